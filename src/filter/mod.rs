//! The query language that narrows checks.
