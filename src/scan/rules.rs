//! The table that ranks single lines. The first rule that matches wins.

use super::patterns::Lazy;
use super::rank::Rank::{self, *};

pub struct Rule {
    pub rank: Rank,
    /// Separated by `|`. One of them must start a word of the line, in any case, before `pattern` is tried.
    pub needles: &'static str,
    /// Matched against the trimmed line. An empty one always matches.
    pub pattern: Lazy,
    /// The rank belongs to the next line, which this one only announces.
    pub is_heading: bool,
}

const fn rule(rank: Rank, needles: &'static str, pattern: &'static str) -> Rule {
    Rule { rank, needles, pattern: Lazy::new(pattern), is_heading: false }
}

const fn heading(rank: Rank, needles: &'static str, pattern: &'static str) -> Rule {
    Rule { rank, needles, pattern: Lazy::new(pattern), is_heading: true }
}

const _: () = assert!(COUNT <= super::needles::Owners::BITS as usize);
const COUNT: usize = 47;

#[rustfmt::skip]
pub static RULES: [Rule; COUNT] = [
    // Lines that only mention trouble.
    rule(Noise, "-- Performing Test|-- Looking for|-- Check for|-- Detecting|(ignored)|conftest.c|CMakeTmp|CMakeScratch|(non-fatal)|CPack: - |-- Installing|-- Up-to-date", ""),
    rule(Noise, "-- Could NOT find|checking ", r"^(-- Could NOT|checking )"),
    rule(Noise, "echo |printf ", r"^(\++ |\$ |(echo|printf) )|\|\| +(\{ )?echo "),
    rule(Noise, "... ok|PASS |PASS:|PASSED|XFAIL|SKIPPED|OK ]|RUN      ]|=== RUN|✓ |✔ |√ ", r"\.\.\. ok$|^(\[gw\d+\] .{0,8})?(--- )?(PASS|PASSED|XFAIL|SKIPPED)\b|^\[ +(OK|RUN) +\]|^=== RUN|^(✓|✔|√) |::\S+ (PASSED|XFAIL|SKIPPED)|Test +#\d+: .* Passed | (PASSED|SKIPPED)$"),
    rule(Recovery, "retrying|will retry|trying again|before trying|tries remaining|Download complete|Successfully |BUILD SUCCESS", r"(?i)retrying|will retry|trying again|tries remaining|^Download complete|^Successfully |BUILD SUCCESS"),
    rule(Fatal, "out of disk space", r"^You are running out"),
    rule(Noise, "warn|note:|remark:|DEBUG", r"^(\S+:? ){0,2}[\[(]?(\w*[Ww]arn(ing)?|WARN(ING)?|note|remark|DEBUG)\b[\]): ]"),

    // Lines that any failed job prints.
    rule(Generic, "exit code|exit status|exited with|exit value|status code|error code|non-zero|returned 1|Exit Code|exitcode|exit 1|with code|return code|ELIFECYCLE", r#"(?i)^(\W*(error|fatal|err!?)\W+)*(# error: )?(\[\w+\] )?((the )?(process|command|script|step script|task|job|build|child|subprocess|run|bash|pwsh|collect2: error: ld|ELIFECYCLE\W+command)\b( ['"`].*['"`])?[a-z ,:.]{0,45}( with)? ?(exit|error|status|return)? ?(code|status|value|returned)|exit ?(code|status)?|exited with( code)?)\W*\d+|ELIFECYCLE|linker command failed|did not complete successfully: exit code|^command did not execute"#),
    rule(Generic, "*** [|*** Waiting|not remade|build stopped|Errors while running CTest|Configuring incomplete|compilation terminated", r"\*\*\* (\[.*\] (Error|Fehler) \d+|Waiting)|not remade|ninja: build stopped|Errors while running|Configuring incomplete|^compilation terminated"),
    rule(Generic, "to reproduce|for more information|for more details|for full details|re-run |rerun |see above|see the log|check the log|complete log|Run with --|run with `RUST|logs above|log above|To see the full|[Help 1]|Get more help", r"(?i)^(\W*(error|npm|err!|note|hint)\W+)*\W*(to reproduce|for more (information|details)|re-?run |(please )?(see|check) (above|the logs?)|a complete log|run with |to see the full|\[Help 1\]|get more help|(doc)?test failed, to rerun|after correcting)"),
    rule(Generic, "operation was cancel|task was cancel|run was cancel|Executing the custom container|aborting due to|could not compile|waiting for other jobs|warnings being treated|too many errors emitted|Traceback (most recent|During handling of|direct cause of the|subprocess-exited-with-error|originates from a subprocess|Failed Tests (|following tests FAILED|There are test failures|There were failing tests|Some errors have detailed|completed with errors|Build failed with an exception|Build completed with|listed below|Output from these tests|--rerun-failed|Error: Process completed", ""),
    rule(Generic, "fail|error", r"(?i)^\W*((error|fatal|failure|info|npm)\W+)*((some|the|one or more|cmake) )?((build|compilation|tests?|test run|test suite|job|step|command|checks?|process|task|ci|lint|script|subcommand) )?(has |have )?(failed|failures?|errors?|fail)( in [\dhms. ]+|\W+(see|check|please|exiting|aborting).*|\W*\d+\W*)?\W*$"),
    rule(Generic, "fail|error|problem", r"(?i)^(\W*(error|info)\W+)?\W*((found|total|summary|tests?( (suites|files|summary|result|run))?|test cases|assertions|snapshots|failed!?|done|ran|executed)\W+(\[.*\] |failed\W+|ok\W+)?)?(\w+[=:] *)?\d+%? ?(\(|,|\||$|(tests?|errors?|warnings?|failed|failing|passed|problems?|examples?|runs?|failures?|skipped)\b)([\d\W]|\b(tests?|errors?|warnings?|failed|failures?|passed|skipped|generated|total|in|out|of|and|files?|checked|source|ignored|measured|filtered|finished|completed|x\w+ed|deselected|reruns?|assertions|skips|pending|run|detected|found|flakes|expected)\b|\d(s|ms|m)\b)*$"),
    rule(Generic, "npm err", r"^npm (ERR!|error)( (code|errno|path|command|syscall|signal|workspace|location|Lifecycle|Exit|Failed at|This is)\b.*)?$"),
    rule(Generic, "jobs|job(s)|required check|dependenc|upstream job|needed job", super::gate::WORDING),

    rule(Fatal, "No space left on device|not enough space on the disk|ENOSPC|received a shutdown signal|lost communication with the server|system is shutting down|exceeded the maximum execution time", ""),
    rule(Fatal, "has timed out", r"^The action "),

    // Crashes.
    rule(Noise, "SUMMARY: ", r"^SUMMARY: \w+Sanitizer: \d+ byte"),
    rule(Crash, "Sanitizer:|runtime error:", r"(ERROR|WARNING|SUMMARY): \w+Sanitizer:|:\d+: runtime error:"),
    rule(Crash, "Assertion ", r"Assertion [`'].*' failed|^Assertion failed: .*(function|file) "),
    heading(Crash, "terminate called after", ""),
    rule(Crash, "Segmentation fault|core dumped|Abort trap|Bus error|Illegal instruction|Fatal Python error|LLVM ERROR|UNREACHABLE executed|stack smashing|double free or|libc++abi: terminating|has overflowed its stack|Windows fatal exception|internal compiler error|Test host process crashed|forked VM terminated|heap out of memory|Killed signal", ""),
    rule(Crash, "panic: |fatal error: |Killed|Aborted|signal", r"^panic: |^fatal error: (all goroutines|concurrent|runtime|out of memory)|^(Killed|Aborted)$|: +\d+ (Killed|Aborted)\b|signal:? (\d+, )?SIG(SEGV|ABRT|BUS|ILL|KILL)"),

    // Compilers, linkers and type checkers.
    rule(Diagnostic, "error", r"(\.[\w+]+|Makefile|>):\d+(:\d+)?:? (- )?(fatal )?[Ee]rror\b|\(\d+(,\d+)*\) ?: (fatal |catastrophic )?error\b|\berror (C|CS|LNK|TS|FS|NU|NETSDK)\d{4}|^error\[E\d+\]|^\[ERROR\] \S+:\[\d+,\d+\]|^(ptxas|nvlink) .*error"),
    rule(Diagnostic, "undefined reference to|multiple definition of|undefined symbol|duplicate symbol|cannot find -l|library not found for|referenced from:|relocation truncated|ld.lld: error|lld-link: error|ld: error|nvcc fatal|ptxas fatal", r"^[^A-Z]|^\w:|^\S+\.\w+:|^LINK"),
    rule(Diagnostic, ".go:|.kt:|.kts:", r"^(vet: )?\S+\.go:\d+:\d+: |^e: "),
    heading(Diagnostic, "CMake Error", r"^CMake Error( at .*| in .*)?:$"),
    rule(Diagnostic, "CMake Error|No rule to make target|ninja: error|configure: error|meson.build:", r"CMake Error|No rule|: (error|ERROR)"),

    // Expectations in tests.
    heading(Assertion, "panicked at|: Failure|: FAILED:", r"panicked at .*:\d+:$|[\d)]: (Failure|FAILED:)$|^unknown file: Failure"),
    rule(Assertion, "AssertionError|AssertionFailed|ComparisonFailure|assertion failed|assertion `|panicked at|Assert.|Check failed:|expect(|[FAILED]", r"^(E +|Caused by: )?[\w.]*(Assertion\w+|ComparisonFailure)\b( \[\w+\])?(:|$)|^assertion |panicked at|^Assert\.\w+(\(\))? [Ff]ail|Check failed:|^(Error: )?expect\(\w+\)\.[\w.]+\((expected)?\)( //.*| failed)?$|^\[FAILED\] "),

    // Linters and formatters.
    rule(Lint, ".py:|.pyi:|.rb:|.ipynb:", r"^\S+:\d+:\d+: ([A-Z]+\d{3,4}:? |[CWEF]: )"),
    rule(Lint, "error", r"^\d+:\d+ +error |^\S+:\d+(:\d+)?: \[error\]|^\[ERROR\] \S+\.\w+:\[?\d+"),
    rule(Lint, "would reformat|Diff in |Code style issues|Formatting violations|format violations|Imports are incorrectly|>>> Lint for|is not formatted|not properly formatted|needs formatting|files were modified by this hook|would have printed", ""),
    rule(Lint, "^-- SC| ==> |(error):|(warning):", r"\bSC\d{4}\b|^\S+:\d+: \S+ ==> "),

    // Other known causes.
    heading(Specific, "What went wrong:|Error Message:", r":$"),
    heading(Specific, "Execution failed for task", r"'\.$"),
    rule(Target, "CalledProcessError|Command failed|failed to run custom build|Failed building wheel|Failed to build|error MSB|failed with exit|exited with|Bad exit status|returned non-zero|not run successfully|script returned exit", ""),
    rule(Specific, "command not found|is not recognized as|: not found|unbound variable|syntax error|Permission denied|No module named|Cannot find module|Module not found|No matching distribution|Could not find a version|Unable to locate package|unmet dependencies|nothing provides|No match for argument|Could not resolve|failed to select a version|Failed to execute goal|out of memory|ERESOLVE|ERR_PNPM|manifest unknown|No solution found|CONFLICT (|Bad credentials|not accessible by integration", ""),
    rule(Specific, "Bad Gateway|Service Unavailable|Gateway Time|Too Many Requests|toomanyrequests|rate limit exceeded|failure in name resolution|Temporary failure resolving|no such host|ENOTFOUND|EAI_AGAIN|ECONNRESET|ETIMEDOUT|TLS handshake timeout|curl: (|Failed to download action|Failed to resolve action", ""),
    rule(Specific, "Error|Exception", r#"^(E +|Caused by: |Uncaught |Unhandled exception\. |Exception in thread ".*" )?([\w$]+(\.|::))*[A-Z]\w*(Error|Exception)( \[\w+\])?: \S"#),

    // Anything else that calls itself an error.
    rule(Noise, "error|fail|exception|fatal|assert|abort|timeout|invalid|missing|cannot|expected", r#"^(\++ |at |File "|#\d+ |\d+: +(0x|\w+::)|>? ?\d* *\| |raise |except\b|if |def |return |throw |import |from \S+ import|// |copying |adding |creating |inflating: |Collecting |Requirement already)"#),
    rule(Target, "FAIL|not ok|✕ |✗ |✘ |● |❌ ", r"^(\[ +|--- |=== )?(FAIL|FAILED)\b|^not ok |^Failed \S+ \[|^(✕|✗|✘|●|❌)|(\.\.\.|\*\*\*) ?Failed| FAILED( \[.*\]| in .*)?$|\.\.\. FAIL$|<<< FAIL"),
    rule(Error, "error|fatal|ERR!|CRITICAL|FAILURE", r"(?i:\b(error|fatal|fatal error|critical)( ?[\[(][\w /.-]+[\])])?:( |$)|^\[?(error|fatal)\b|\[(error|fatal)\])|\b(ERROR|FATAL|CRITICAL|FAILURE)\b[ :]|ERR! "),
    rule(Error, "No such file or directory|timed out|Unable to |Failed to |Could not |Couldn't |Cannot ", r"No such file|^(\S+: )?(Unable to|Failed to|Could not|Couldn't|Cannot|Timed out) "),
    rule(Target, "diff --git|modified:  |[warn] ", r"^(diff --git|modified:|\[warn\] )"),
    rule(Noise, "0 fail|0 error|no error|failed: 0|failures: 0|errors: 0|failed=0", r"(?i)\b(0|no) (fail|error)|[:=] ?0\b"),
    rule(Hint, "fail|error|fatal|exception|cannot|can't|could not|unable to|not found|denied|refused|invalid|missing|mismatch|timed out|timeout|unexpected|expected|unsupported|unknown|unrecognized|does not|doesn't|do not match|out of date|not up to date|outdated|violation|forbidden|must |please run|exceed|differ|abort|vulnerabilit|broken|not allowed", r"(?i)(^|[ (\[])(fail(s|ed|ure|ing)?|errors?|fatal|exception|cannot|can't|could not|unable to|not found|denied|refused|invalid|missing|mismatch\w*|timed out|timeout|(un)?expected|unsupported|unknown|unrecognized|does ?n.t|do not match|out of date|not up to date|outdated|violations?|forbidden|must|please run|exceed\w*|differs?|abort\w*|vulnerabilit\w+|broken|not allowed)([ :,!)\]]|\.?$|\. )"),
];
