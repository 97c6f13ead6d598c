//! Why a log failed, in one streaming pass.
