//! CTest, with GoogleTest or Catch2 inside it.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;

use super::catch2::Catch2;
use super::gtest::GoogleTest;
use super::{Claim, Tool, after_number, before_last, count_before, fingerprint};
use crate::model::{LogLine, Text};
use crate::scan::ledger::{Ledger, TestId};
use crate::scan::line::Line;
use crate::scan::passage::Passage;
use crate::scan::rank::Rank;

const MOST_RUNNING: usize = 64;
const MOST_FAILURES: usize = 100_000;

/// What one test has printed.
struct Output {
    passage: Passage,
    gtest: GoogleTest,
    catch2: Catch2,
    cases: Ledger,
    /// It came before the result, and `--output-on-failure` will only repeat it.
    is_complete: bool,
}

impl Output {
    fn new(siblings: usize) -> Self {
        let (passage, gtest, catch2) = Default::default();
        Self { passage, gtest, catch2, cases: Ledger::nested(siblings), is_complete: false }
    }

    fn read(&mut self, line: &Line) {
        if self.is_complete {
            return;
        }
        self.passage.push(line);
        self.gtest.read(line, &mut self.cases);
        self.catch2.read(line, &mut self.cases);
    }
}

struct Failure {
    number: u32,
    name: Text,
    report: LogLine,
    output: Output,
}

#[derive(Default)]
pub struct CTest {
    /// The test that has just failed, whose output follows.
    open: Option<Failure>,
    /// With `--verbose`, output comes before the result, and each line begins with the test's number.
    running: BTreeMap<u32, Output>,
    /// The name and the ledger's entries for each failed test of this run, by number.
    failed: BTreeMap<u32, (u64, Range<TestId>)>,
    /// The run before, of which this one may be the `--rerun-failed`. By name, since a filter changes the numbers.
    previous: BTreeMap<u64, Range<TestId>>,
    previous_count: usize,
    project: String,
    summary: Option<(LogLine, u64)>,
    is_in_list: bool,
}

impl Tool for CTest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let text = line.trimmed;
        if let Some(result) = TestResult::parse(text) {
            self.close_failure(ledger);
            self.read_result(&result, line, ledger);
        } else if let Some(project) = text.strip_prefix("Test project ") {
            self.begin_run(project, ledger);
        } else if let Some((number, _)) = text.strip_prefix("Start ").and_then(|it| after_number(it.trim_start(), ": "))
        {
            self.close_failure(ledger);
            if self.running.len() < MOST_RUNNING {
                self.running.insert(number, Output::new(MOST_RUNNING));
            }
        } else if after_number(text, "% tests passed").is_some() {
            self.close_failure(ledger);
            self.running.clear();
            self.summary = count_before(text, " tests failed").map(|failures| (line.stored(), failures));
        } else if self.open.is_some() && text.strip_prefix("test ").is_some_and(|it| it.parse::<u32>().is_ok()) {
            self.close_failure(ledger);
        } else if text == "The following tests FAILED:" {
            self.close_failure(ledger);
            self.is_in_list = true;
        } else {
            return self.read_other(line, ledger);
        }
        Claim::Enclosed
    }

    fn finish(&mut self, ledger: &mut Ledger, _: bool) {
        self.close_failure(ledger);
        if let Some((summary, failures)) = self.summary.take().filter(|(_, count)| *count > self.failed.len() as u64) {
            ledger.note_shortfall(summary, failures - self.failed.len() as u64);
        }
    }
}

impl CTest {
    fn begin_run(&mut self, project: &str, ledger: &mut Ledger) {
        self.finish(ledger, false);
        let failed = std::mem::take(&mut self.failed).into_values();
        let previous: BTreeMap<_, _> = failed.filter(|_| project == self.project).collect();
        *self = Self { previous_count: previous.len(), previous, project: project.to_owned(), ..Self::default() };
    }

    fn read_result(&mut self, result: &TestResult, line: &Line, ledger: &mut Ledger) {
        // The result of a repeat has no counter. A run of more tests than failed before is not a re-run of those.
        let earlier = match result.total {
            None => self.failed.remove(&result.number).map(|(_, entries)| entries),
            Some(total) if total == self.previous_count => self.previous.remove(&fingerprint(result.name)),
            Some(_) => None,
        };
        ledger.withdraw_all(earlier.unwrap_or_default());
        let printed = self.running.remove(&result.number).filter(|output| output.passage.rank().is_some());
        if result.has_failed {
            let output = printed.map_or_else(|| Output::new(1), |output| Output { is_complete: true, ..output });
            self.open =
                Some(Failure { number: result.number, name: result.name.into(), report: line.stored(), output });
        }
    }

    fn read_other(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        if self.is_in_list {
            if let Some((number, rest)) = after_number(line.trimmed, " - ") {
                if !self.failed.contains_key(&number) {
                    let (name, report) = (before_last(rest, " (").into(), line.stored());
                    self.open = Some(Failure { number, name, report, output: Output::new(1) });
                    self.close_failure(ledger);
                }
                return Claim::Enclosed;
            }
            self.is_in_list = line.rank == Rank::Generic || line.is_blank();
        }
        if !self.running.is_empty()
            && let Some((number, text)) = after_number(line.text, ":")
            && let Some(output) = self.running.get_mut(&number)
        {
            const PREAMBLE: [&str; 4] = [" Test command:", " Working Directory:", " Test timeout", " Environment var"];
            if !PREAMBLE.iter().any(|words| text.starts_with(words)) {
                output.read(&line.unframed(text.strip_prefix(' ').unwrap_or(text)));
            }
        } else if let Some(failure) = &mut self.open {
            failure.output.read(line);
        } else {
            return Claim::None;
        }
        Claim::Enclosed
    }

    /// A program of many cases is reported as the cases that failed, so that a known one cannot cover for a new one.
    fn close_failure(&mut self, ledger: &mut Ledger) {
        let Some(Failure { number, name, report, mut output }) = self.open.take() else { return };
        let report = Line::new(report.line, None, &report.text);
        let ended_abruptly = !report.text.contains("Failed");
        let died_outside_cases = ended_abruptly && !output.gtest.is_in_test();
        output.gtest.finish(&mut output.cases, false);
        if ended_abruptly {
            output.passage.push(&report.ranked(Rank::Error));
        }
        let first = ledger.next_id();
        let only_case = output.cases.names().exactly_one().ok().filter(|case| name.contains(case));
        if let Some(id) = only_case.and_then(|case| output.cases.find(case, TestId::default())) {
            output.cases.rename(id, &name);
            output.cases.set_report(id, &report);
            if ended_abruptly {
                output.cases.note(id, &report.ranked(Rank::Error));
            }
        }
        let has_cases = output.cases.names().next().is_some();
        ledger.absorb(output.cases);
        if (!has_cases || died_outside_cases && ledger.find(&name, first).is_none())
            && let Some(id) = ledger.add(&name, &report)
        {
            ledger.attach(id, output.passage);
        }
        if self.failed.len() < MOST_FAILURES {
            self.failed.insert(number, (fingerprint(&name), first..ledger.next_id()));
        }
    }
}

/// ` 3/20 Test  #3: name ......***Failed    0.41 sec`
struct TestResult<'a> {
    total: Option<usize>,
    number: u32,
    name: &'a str,
    has_failed: bool,
}

impl<'a> TestResult<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (counter, rest) = text.strip_suffix(" sec")?.split_once("Test ")?;
        let (number, rest) = after_number(rest.trim_start().strip_prefix('#')?, ": ")?;
        let (name, status) =
            ["***", "   Passed", "Subprocess ", "Child "].iter().find_map(|it| Some(rest.split_at(rest.rfind(it)?)))?;
        Some(Self {
            total: counter.trim_end().rsplit_once('/').and_then(|(_, total)| total.parse().ok()),
            number,
            name: name.trim_end_matches('.').trim_end(),
            has_failed: !["Passed", "***Skipped", "(Disabled)"].iter().any(|word| status.contains(word)),
        })
    }
}
