//! The parts of a test's name or a diagnostic.

use super::patterns::Lazy;

/// A test's name without its runner's prefix: lit's suite, or the file that pytest, Vitest or Playwright gives.
pub fn whole_name(test: &str) -> &str {
    static SCRIPT: Lazy = Lazy::new(r"^(?:\[[^\]]+\] › )?\S+\.[cm]?[jt]sx?(?::\d+:\d+)? (?:>|›) (.+)");
    let test = test.trim();
    let is_file = |prefix: &str| prefix.contains('.') && !prefix.contains([' ', '[', '(', '<']);
    let after_suite = test.split_once(" :: ").filter(|(suite, _)| !suite.contains('['));
    let parts = after_suite.or_else(|| test.split_once("::").filter(|(prefix, _)| is_file(prefix)));
    let after_script = || SCRIPT.groups(test).map(|[name]| name);
    let name = parts.map(|(_, name)| name).or_else(|| test.contains(['>', '›']).then(after_script)?);
    name.filter(|name| !name.is_empty()).unwrap_or(test)
}

/// The source file that a diagnostic or a test's name points at.
pub fn source_file(line: &str) -> Option<&str> {
    /// Any extension will do before a position; without one, `Suite.Case` must not pass for a file.
    static POSITIONED: Lazy = Lazy::new(
        r#"(?:^|[\s'"(>])((?:[A-Za-z]:[/\\])?[^\s'"():<>]*\.[A-Za-z][\w+]*)(?::\[?\d|\(\d+[,)]|::|", line \d)"#,
    );
    static BARE: Lazy = Lazy::new(concat!(
        r#"(?:^|[\s'"(`])((?:[A-Za-z]:[/\\])?[^\s'"`():<>]+\.(?:c|cc|cpp|cxx|cu|h|hpp|hip|cl|ll|mlir|td|s|test|rs|go|pyi?"#,
        r#"|rb|[cm]?[jt]sx?|java|kt|cs|swift|php|sh|md|rst|json|toml|dart|scala|exs?|tf|proto|s?css|vue|lua|zig|ya?ml|cmake))(?:$|[\s'"`:,)])"#,
    ));
    let is_address = |path: &&str| line.contains(&format!("://{}", path.trim_start_matches('/')));
    let found = |pattern: &Lazy| pattern.groups(line).map(|[path]| path).filter(|path| !is_address(path));
    found(&POSITIONED).or_else(|| found(&BARE))
}

/// The [`source_file`] without its folders.
pub fn source_file_name(line: &str) -> Option<&str> {
    source_file(line)?.rsplit(['/', '\\']).next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_name_has_no_suite_or_file() {
        let names = [
            ("SYCL :: a/b.cpp", "a/b.cpp"),
            ("test/test_ops.py::TestOps::test_add", "TestOps::test_add"),
            ("x.py::test_a[1 :: 2]", "test_a[1 :: 2]"),
            ("[firefox] › cart.spec.ts:4:2 › cart › adds", "cart › adds"),
            ("pool::tests::grows", "pool::tests::grows"),
            ("Typed/0.Holds<std::string>", "Typed/0.Holds<std::string>"),
        ];
        for (printed, whole) in names {
            assert_eq!(whole_name(printed), whole);
        }
    }

    #[test]
    fn source_files_are_found() {
        let lines = [
            (r"D:\a\x\event.cpp(212,9): error: no member", Some(r"D:\a\x\event.cpp")),
            ("tests/test_a.py::test_b", Some("tests/test_a.py")),
            ("SYCL :: USM/a.cpp", Some("USM/a.cpp")),
            ("[ERROR] /w/A.java:[4,2] cannot find symbol", Some("/w/A.java")),
            ("CMake Error at cmake/deps.txt:4 (message):", Some("cmake/deps.txt")),
            ("Pool.Grows", None),
            ("cannot reach https://example.com:443/a.json", None),
        ];
        for (line, file) in lines {
            assert_eq!(source_file(line), file, "{line}");
        }
    }
}
