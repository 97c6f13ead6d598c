//! The rules of `docs/findings.md`, from log text and comments to findings.

mod demo;
