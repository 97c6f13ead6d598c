//! The parts of a test's name or a diagnostic.

use super::patterns::Lazy;

/// A test's name without its runner's prefix: lit's suite, or pytest's file.
pub fn whole_name(test: &str) -> &str {
    let test = test.trim();
    let is_file = |prefix: &str| prefix.contains('.') && !prefix.contains([' ', '[', '(', '<']);
    let after_suite = test.split_once(" :: ").filter(|(suite, _)| !suite.contains('['));
    let parts = after_suite.or_else(|| test.split_once("::").filter(|(prefix, _)| is_file(prefix)));
    parts.map(|(_, name)| name).filter(|name| !name.is_empty()).unwrap_or(test)
}

/// The source file that a diagnostic or a test's name points at.
pub fn source_file(line: &str) -> Option<&str> {
    /// Any extension will do before a position; without one, `Suite.Case` must not pass for a file.
    static POSITIONED: Lazy = Lazy::new(
        r#"(?:^|[\s'"(>])((?:[A-Za-z]:[/\\])?[^\s'"():<>]*\.[A-Za-z][\w+]*)(?::\[?\d|\(\d+[,)]|::|", line \d)"#,
    );
    static BARE: Lazy = Lazy::new(concat!(
        r#"(?:^|[\s'"(`])((?:[A-Za-z]:[/\\])?[^\s'"`():<>]+\.(?:c|cc|cpp|cxx|cu|h|hpp|hip|cl|ll|mlir|td|s|test|rs|go|pyi?"#,
        r#"|rb|[cm]?[jt]sx?|java|kt|cs|swift|php|sh|md|rst|json|toml|ya?ml|cmake))(?:$|[\s'"`:,)])"#,
    ));
    let is_address = |path: &&str| line.contains(&format!("://{}", path.trim_start_matches('/')));
    let found = |pattern: &Lazy| pattern.groups(line).map(|[path]| path).filter(|path| !is_address(path));
    found(&POSITIONED).or_else(|| found(&BARE))
}
