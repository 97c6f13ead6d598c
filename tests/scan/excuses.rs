//! Faults of the infrastructure, and gates.

use super::*;

#[test]
fn a_fault_that_ended_the_job_is_infrastructure() {
    let logs: [&[&str]; 8] = [
        &["Error response from daemon: received unexpected HTTP status: 503 Service Unavailable"],
        &[NO_DNS],
        &[NO_DNS, "Retrying in 5 s", NO_DNS],
        &["a.cpp:9:1: fatal error: error writing to /tmp/cc1.s: No space left on device", "make: *** [a.o] Error 1"],
        &["Error response from daemon: toomanyrequests: You have reached your pull rate limit."],
        &["npm error code E503", "npm error 503 Service Unavailable - GET https://registry.npmjs.org/left-pad"],
        &[
            "Err:1 http://archive.ubuntu.com/ubuntu noble InRelease",
            "E: Failed to fetch http://archive.ubuntu.com/a.deb  Temporary failure resolving 'archive.ubuntu.com'",
            "E: Unable to fetch some archives",
        ],
        &[
            "[ RUN      ] Pool.Slow",
            "##[error]The runner has received a shutdown signal.",
            "##[error]The operation was canceled.",
        ],
    ];
    for log in logs {
        let report = failing(log);
        assert!(report.infrastructure.is_some() && report.tests.is_empty(), "{log:?}: {report:?}");
    }
}

#[test]
fn nothing_that_the_change_may_have_caused_is() {
    let logs: [&[&str]; 20] = [
        &["a.md:3:1: the link leads nowhere", NO_DNS],
        &[NO_DNS, "Linkwalk saw 2 failures"],
        &[NO_DNS, "INFO the manifest is invalid"],
        &[NO_DNS, "Retrying in 5 s"],
        &[NO_DNS, "Cloning into 'b'...", "Receiving objects: 100% (9/9), done.", "Checking the licences"],
        &[NO_DNS, "a.c:1:1: error: unknown type"],
        &[NO_DNS, "error: the manifest has no name"],
        &[NO_DNS, "[1/9] Building C object a.o"],
        &["error: the manifest has no name", NO_DNS],
        &[FAILING_TEST, NO_DNS],
        &["[ RUN      ] Disk.Full", "write: No space left on device", "[       OK ] Disk.Full (1 ms)"],
        &["##[error]The action 'Build' has timed out after 60 minutes."],
        &["c++: fatal error: Killed signal terminated program cc1plus"],
        &["RuntimeError: CUDA out of memory."],
        &["npm error 404 Not Found - GET https://registry.npmjs.org/lefft-pad"],
        &["curl: (6) Could not resolve host: github.com.example"],
        &["curl: (6) Could not resolve host: apii.github.com"],
        &["curl: (7) Failed to connect to localhost port 80: Connection refused"],
        &["error: feed returned HTTP 503 for package x"],
        &["error: build step 503 failed, see https://github.com/a/b/issues/500"],
    ];
    for log in logs {
        assert_eq!(failing(log).infrastructure, None, "{log:?}");
    }
}

#[test]
fn gates_mirror_other_jobs() {
    let gates = [
        step("exit 1", &[EXIT]),
        step("if [[ \"failure\" != \"success\" ]]; then\necho \"Linux is red\"\nexit 1\nfi", &["Linux is red", EXIT]),
        step("echo 'Some jobs failed' && exit 1", &["Some jobs failed", EXIT]),
        step(
            "./gate.sh",
            &["-- Performing Test X - Failed", "One or more jobs that this one needs did not succeed.", EXIT],
        ),
        step(
            "python -m normalize_needed_jobs_status",
            &[
                "# ❌ Some of the required to succeed jobs failed 😢😢😢",
                "📝 Job statuses:",
                "📝 test → ❌ failure [required to succeed]",
                EXIT,
            ],
        ),
    ];
    for gate in gates {
        assert!(read(&job(std::slice::from_ref(&gate))).mirrors_other_jobs, "{gate}");
    }
}

#[test]
fn a_step_with_work_or_words_of_its_own_is_no_gate() {
    let jobs = [
        vec![step("git diff --quiet", &[EXIT])],
        vec![step("test -z \"$(gofmt -l .)\" || exit 1", &[EXIT])],
        vec![step("echo 'Add a changelog entry'\nexit 1", &["Add a changelog entry", EXIT])],
        vec![step("./gate.sh", &["error: no such file", "Some jobs failed", EXIT])],
        vec![step("./all.sh", &["[1/2] Building C object a.o", "Some jobs failed", EXIT])],
        vec![step("./check-format > changed", &[]), step("exit 1", &[EXIT])],
    ];
    for steps in jobs {
        assert!(!read(&job(&steps)).mirrors_other_jobs, "{steps:?}");
    }
}
