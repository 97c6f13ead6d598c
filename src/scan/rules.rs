//! The table that ranks single lines. The first rule that matches wins.

use super::boilerplate::is_stock_phrase;
use super::patterns::Lazy;
use super::rank::Rank::{self, *};
use super::shapes::{is_passing_test, is_warning, tally};

pub struct Rule {
    pub rank: Rank,
    /// Separated by `|`. One of them must start a word of the line, in any case, before `test` is tried.
    pub needles: &'static str,
    pub test: Test,
    /// The rank belongs to the next line, which this one only announces.
    pub is_heading: bool,
}

/// Applied to the trimmed line.
pub enum Test {
    /// An empty pattern always matches.
    Pattern(Lazy),
    Function(fn(&str) -> bool),
    /// The needle must be a whole word of prose, and not part of a path or an option.
    WholeWord,
}

const fn rule(rank: Rank, needles: &'static str, pattern: &'static str) -> Rule {
    custom(rank, needles, Test::Pattern(Lazy::new(pattern)))
}

const fn heading(rank: Rank, needles: &'static str, pattern: &'static str) -> Rule {
    Rule { rank, needles, test: Test::Pattern(Lazy::new(pattern)), is_heading: true }
}

const fn custom(rank: Rank, needles: &'static str, test: Test) -> Rule {
    Rule { rank, needles, test, is_heading: false }
}

/// What stands in for a rule whose words turn out to be quoted.
pub static QUOTATION: Rule = rule(Noise, "", "");

#[rustfmt::skip]
pub static RULES: [Rule; 65] = [
    // Lines that only mention trouble.
    rule(Noise,
        "-- Performing Test|-- Looking for|-- Check for|-- Detecting|(ignored)|conftest.c|CMakeTmp|CMakeScratch\
        |(non-fatal)|CPack: - |-- Installing|-- Up-to-date", ""),
    rule(Noise, "-- Could NOT find|checking ", r"^(-- Could NOT|checking )"),
    rule(Noise, "Unable to find image", r" locally$"),
    rule(Noise, "echo |printf ", r"^(\++ |\$ |(echo|printf) )|\|\| +(\{ )?echo "),
    custom(Noise,
        "... ok|PASS |PASS:|PASSED|XFAIL|SKIPPED|OK ]|RUN      ]|=== RUN|✓ |✔ |√ ",
                Test::Function(is_passing_test)),
rule(Recovery,
        "retrying|will retry|trying again|before trying|tries remaining|Download complete|Successfully \
        |BUILD SUCCESS",
        r"(?i)retrying|will retry|trying again|tries remaining|^Download complete|^Successfully |BUILD SUCCESS"),
    rule(Fatal, "out of disk space", r"^You are running out"),
    rule(Crash, "DATA RACE", r"^WARNING: DATA RACE"),
    custom(Warning, "warn|note:|remark:|DEBUG|⚠️", Test::Function(is_warning)),

    // Lines that any failed job prints.
    custom(Generic, "fail|error|problem|issue|exit|returned|non-zero", Test::Function(is_stock_phrase)),
    rule(Generic,
        "exit code|exit status|exited with|exit value",
        concat!(
            r#"^(Error: )?(The process|Process) '[^']*' (failed|finished) with|^(\[\w+\] )?Step script exited"#,
            r#"|^\W*(nox > )?Command .* failed with exit code \d+$"#,
        )),
    rule(Generic,
        "linker command failed|did not complete successfully: exit|did not execute successfully|failed as expected\
        |for documentation about this|Failure - Main", ""),
    rule(Generic,
        "*** [|*** Waiting|*** Deleting|not remade|build stopped|Errors while running CTest|Configuring incomplete\
        |compilation terminated",
        concat!(
            r"\*\*\* (\[.*\] Error \d+|Waiting|Deleting)|not remade|ninja: build stopped|Errors while running",
            r"|Configuring incomplete|^compilation terminated",
        )),
    rule(Generic,
        "to reproduce|for more information|for more details|for full details|re-run |rerun |see above|see the log\
        |check the log|complete log|Run with --|run with `RUST|logs above|log above|To see the full|[Help 1]\
        |Get more help",
        concat!(
            r"(?i)^(\W*(error|npm|err!|note|hint)\W+)*\W*(to reproduce|for more (information|details)|re-?run ",
            r"|(please )?(see|check) (above|the logs?)|a complete log|run with |to see the full|\[Help 1\]",
            r"|get more help|(doc)?test failed, to rerun|after correcting)",
        )),
    rule(Generic,
        "operation was cancel|task was cancel|run was cancel|Executing the custom container|aborting due to\
        |could not compile|waiting for other jobs|warnings being treated|too many errors emitted\
        |Traceback (most recent|During handling of|direct cause of the|subprocess-exited-with-error\
        |originates from a subprocess|Failed Tests (|following tests FAILED|There are test failures\
        |There were failing tests|Some errors have detailed|completed with errors|Build failed with an exception\
        |Build completed with|tests, listed below|test, listed below|Compilation failed; see\
        |Error is not recoverable|Child returned status|RPM build errors|Output from these tests|--rerun-failed\
        |Error: Process completed|Code style issues found|Too many retries|warnings in strict mode|Build did NOT complete|Some errors were emitted|See full trace", ""),
    rule(Generic,
        "npm err",
        concat!(
            r"^npm (ERR!|error)( (code|errno|path|command|syscall|signal|workspace|location|Lifecycle|Exit",
            r"|Failed at|This is)\b.*)?$",
        )),
    rule(Generic, "jobs|job(s)|required check|dependenc|upstream job|needed job", super::gate::WORDING),

    rule(Fatal,
        "No space left on device|not enough space on the disk|ENOSPC|received a shutdown signal\
        |lost communication with the server|system is shutting down|exceeded the maximum execution time", ""),
    rule(Fatal, "has timed out", r"^The action "),

    // Crashes.
    rule(Noise, "SUMMARY: ", r"^SUMMARY: \w+Sanitizer: \d+ byte"),
    rule(Crash, "Sanitizer:|runtime error:", r"(ERROR|WARNING|SUMMARY): \w+Sanitizer:|:\d+: runtime error:"),
    rule(Crash,
        "Invalid read|Invalid write|Invalid free|uninitialised|definitely lost in",
        r"^=+(\d+=+)? [\w,]"),
    rule(Crash, "Assertion ", r"Assertion [`'].*' failed|^Assertion failed: .*(function|file) "),
    heading(Crash, "terminate called after", ""),
    rule(Crash,
        "Segmentation fault|core dumped|Abort trap|Bus error|Illegal instruction|Fatal Python error|LLVM ERROR\
        |UNREACHABLE executed|stack smashing|double free or|libc++abi: terminating|has overflowed its stack\
        |Windows fatal exception|internal compiler error|Test host process crashed|forked VM terminated\
        |Memory access fault by GPU|device-side assert|heap out of memory|Killed signal|Fatal glibc error|Exception: SegFault", ""),
    rule(Crash,
        "panic: |fatal error: |Killed|Aborted|signal",
        concat!(
            r"^panic: |^fatal error: (all goroutines|concurrent|runtime|out of memory)|^(Killed|Aborted)$",
            r"|: +\d+ (Killed|Aborted)\b|signal:? (\d+[,:] )?SIG(SEGV|ABRT|BUS|ILL|KILL)",
        )),

    // Compilers, linkers and type checkers.
    heading(Diagnostic, "following warning is treated as an error", ""),
    rule(Diagnostic,
        "error",
        concat!(
            r"(\.[\w+]+|Makefile|>):\d+(:\d+)?:? (- )?(fatal )?[Ee]rror\b|\(\d+(,\d+)*\) ?: (fatal ",
            r"|catastrophic )?error\b|\berror (C|CS|LNK|TS|FS|NU|NETSDK)\d{4}|^error\[E\d+\]",
            r"|^Type error: |^\[error\] \S+\.\w+:\d+:\d+|Compiler Error \(|^error (•|-) .*:\d+:\d+|^\*\* \(CompileError\) \S+\d",
            r"|^\[ERROR\] \S+:\[\d+,\d+\]|^(ptxas|nvlink) .*error",
        )),
    rule(Diagnostic,
        "undefined reference to|multiple definition of|undefined symbol|duplicate symbol|cannot find -l\
        |library not found for|referenced from:|relocation truncated|ld.lld: error|lld-link: error|ld: error\
        |nvcc fatal|ptxas fatal",
        r"^[^A-Z]|^\w:|^\S+\.\w+:|^LINK"),
    rule(Diagnostic, ".go:|.kt:|.kts:", r"^(vet: )?\S+\.go:\d+:\d+: |^e: "),
    heading(Diagnostic, "CMake Error", r"^CMake Error( at .*| in .*)?:$"),
    rule(Diagnostic,
        "CMake Error|No rule to make target|ninja: error|configure: error|meson.build:",
        r"CMake Error|No rule|: (error|ERROR)"),

    // Expectations in tests.
    heading(Assertion,
        "panicked at|: Failure|: FAILED:",
        r"panicked at .*:\d+:$|[\d)]: (Failure|FAILED:)$|^unknown file: Failure"),
    rule(Assertion,
        "AssertionError|AssertionFailed|ComparisonFailure|assertion failed|assertion `|panicked at|Assert.\
        |Check failed:|expect(|[FAILED]",
        concat!(
            r"^(E +|Caused by: )?[\w.]*(Assertion\w+|ComparisonFailure)\b( \[\w+\])?(:|$)|^assertion |panicked at",
            r"|^Assert\.\w+(\(\))? [Ff]ail|Check failed:|^(Error: )?expect\(\w+\)\.[\w.]+\((expected)?\)( //.*",
            r"| failed)?$|^\[FAILED\] ",
        )),

    // Linters and formatters.
    rule(Lint, ".py:|.pyi:|.rb:|.ipynb:", r"^\S+:\d+:\d+: ([A-Z]+\d{3,4}:? |[CWEF]: )"),
    rule(Lint, "error", r"^\d+:\d+ +error |^\S+:\d+(:\d+)?: \[error\]|^\[ERROR\] \S+\.\w+:\[?\d+"),
    rule(Lint,
        "would reformat|Diff in |Formatting violations|format violations|Imports are incorrectly\
        |>>> Lint for|is not formatted|not properly formatted|needs formatting|files were modified by this hook\
        |would have printed", ""),
    rule(Lint, "^-- SC| ==> |(error):|(warning):", r"\bSC\d{4}\b|^\S+:\d+: \S+ ==> "),
    rule(Lint, "[warn] ", r"^\[warn\] \S+\.\w+$"),
    rule(Lint, "✖  ", r"^\d+:\d+ +✖"),
    rule(Lint, "MD00|MD01|MD02|MD03|MD04|MD05", r"^\S+:\d+(:\d+)? (error )?MD\d{3}"),

    // Other known causes.
    heading(Error, "What went wrong:", ""),
    heading(Specific, "Error Message:", r":$"),
    rule(Error, "Execution failed for task", ""),
    custom(Target, "FAILED", Test::Function(|text| text.starts_with("> Task ") && text.ends_with(" FAILED"))),
    rule(Target, "failure occurred while|Compilation error", r"^> A failure|^(> |== )?Compilation error"),
    rule(Specific, "error MSB", r"error MSB(1|4|80[0-5]|36)"),
    rule(Target,
        "CalledProcessError|Command failed|failed to run custom build|Failed building wheel|Failed to build\
        |error MSB|failed with exit|exited with|Bad exit status|returned non-zero|not run successfully\
        |script returned exit|ERR_PNPM_RECURSIVE|failed to push some refs|Unable to build", ""),
    rule(Target, "exit code|exit status|exited (", r"(?i)fail.*(exit (code|status):? |exited \()\d+\W*$"),
    rule(Specific,
        "command not found|is not recognized as|: not found|unbound variable|syntax error|Permission denied\
        |No module named|Cannot find module|Module not found|No matching distribution|Could not find a version\
        |Unable to locate package|unmet dependencies|nothing provides|No match for argument|Could not resolve\
        |failed to select a version|Failed to execute goal|out of memory|ERESOLVE|ERR_PNPM|manifest unknown\
        |No solution found|CONFLICT (|No tests found|No matching package|is needed by|FAILED at |unpackaged) file\
        |Bad credentials|not accessible by integration|error while loading shared|no installation candidate|[rejected]\
        |[remote rejected]|remote: Permission to|conflicting dependencies|Authentication failed\
        |Authentication error", ""),
    rule(Specific,
        "lock file|lockfile|.lock |go.sum",
        r"out of date|outdated|needs to be updated|would have been modified|changed significantly|in sync|missing go\.sum"),
    rule(Specific, "coverage", r"(?i)(threshold|required|minimum).*(not met|not reached)|does not meet|less than fail"),
    rule(Specific,
        "Bad Gateway|Service Unavailable|Gateway Time|Too Many Requests|toomanyrequests|rate limit exceeded\
        |failure in name resolution|Temporary failure resolving|no such host|ENOTFOUND|EAI_AGAIN|ECONNRESET\
        |ETIMEDOUT|TLS handshake timeout|curl: (|Failed to download action|Failed to resolve action", ""),
    rule(Specific,
        "Error|Exception|NotFound|Invalid|[cause]",
        concat!(
            r"^\[cause\]: |^\*\* \([\w.]+Error\) |^[A-Z]\w*(::[A-Z]\w*)+: \S|\.rb:\d+:in .* \([\w:]+\)$|",
            r#"^(E +|Caused by: |---> |Uncaught |Unhandled exception\. |Exception in thread ".*" )?([\w$]+(\."#,
            r#"|::))*([A-Z]\w*Error|\w*Exception)( \[\w+\])?: \S"#,
        )),

    // Anything else that calls itself an error.
        custom(Generic, "error|problem|issue|failure|violation|offense", Test::Function(|text| tally(text).is_some())),
    rule(Error, "[ERROR]", r"^\W+\[ERROR\] "),
    rule(Target,
        "FAIL|not ok|✕ |✗ |✘ |✖ |● |❌ | [E]",
        concat!(
            r"^(\[ *|--- |=== )?(FAIL|FAILED)\b|^not ok |^Failed \S+ \[|^(✕|✗|✘|✖|●|❌)| \[E\]$|(\.\.\.|\*\*\*) ?Failed",
            r"| FAILED( \[.*\]| in .*)?$|\.\.\. FAIL$|<<< FAIL",
        )),
    rule(Error,
        "error|fatal|ERR!|CRITICAL|FAILURE",
        concat!(
            r"\b([Ee]rror|[Ff]atal)( ?[\[(][\w /.-]+[\])])?:( |$)|(^|: |\[)([Ee]rror|[Ff]atal)[ \]]|\b(ERROR|FATAL",
            r#"|CRITICAL|FAILURE)[ :\]]|ERR! |level"?[=:]"?(error|fatal)|^[EF]\d{4} \d|^An error occurred \("#,
        )),
    rule(Error,
        "No such file or directory|timed out|Unable to |Failed to |Could not |Couldn't |Cannot ",
        r"No such file|^(\S+ ?: )?(Unable to|Failed to|Could not|Couldn't|Cannot|Timed out) "),
    rule(Finding, "diff --git|+++ |modified:  ", r"^(diff --git |\+\+\+ \S*[./]\S*($|\t| +\(| +\d{4}-)|modified:)"),
    rule(Target, "[warn] |would be reformatted", ""),
    rule(Finding, ">> Issue: ", ""),
    rule(Noise, "error|fail|undefined", r"^[A-Za-z ]+[: ] +0$"),
    rule(Noise, " 0 fail| 0 error|no error|failed: 0|failures: 0|errors: 0|failed=0", ""),
    custom(Hint,
        "fail|fails|failed|failure|failing|error|errors|fatal|exception|cannot|can't|could not|unable to|not found\
        |denied|refused|invalid|missing|mismatch|mismatched|timed out|timeout|unexpected|expected|unsupported\
        |unknown|unrecognized|does not|doesn't|do not match|out of date|not up to date|outdated|too many warnings\
        |violation|violations|forbidden|must|please run|exceeds|exceeded|differ|differs|aborting|vulnerabilities\
        |broken|not allowed|rejected|illegal|incompatible|conflict|undefined|unresolved|incorrect|wrong|too large\
        |too long|not met|is required|no such|not valid|not set|not supported|not available|not installed|not permitted\
        |already exists|nothing to commit|vulnerability|may not|unauthorized|uncommitted|is empty",
        Test::WholeWord),
];
