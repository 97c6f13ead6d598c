//! The rules of `docs/findings.md`, from log text and comments to findings.

mod base;
mod claims;
mod demo;
mod endings;
mod evidence;
mod jobs;
mod marks;
mod naming;
mod note;
mod patterns;
mod platforms;
mod pull;
mod rerun;
mod scale;
mod signatures;
