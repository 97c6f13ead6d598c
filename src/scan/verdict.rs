//! Weighs a job's steps against each other, and writes the report.

use itertools::Itertools;

use super::boilerplate::is_formula;
use super::burst::{Burst, MOST_DIAGNOSTICS};
use super::excerpt::{Excerpt, MOST_LINES};
use super::ledger::{Entry, Ledger};
use super::line::unindented;
use super::names::source_file;
use super::rank::{Rank, is_generic};
use super::shapes::{is_commentary, is_listing, is_quotation};
use super::signature::signature;
use super::step::{Ending, Outcome};
use crate::model::{Leftover, LogLine, LogReport};

const MOST_FAILED_STEPS: usize = 32;
/// A line that scores this much is worth showing beside the failing tests.
const RECENT_SCORE: i64 = 25;

#[derive(Default)]
pub struct Verdict {
    failed: Vec<Outcome>,
    /// Where in `failed` the current job begins; `gh run view` prints several.
    job_start: usize,
    /// A step that failed, and then passed when it was run again.
    retried: Option<Outcome>,
    /// The most telling step that the runner did not call failed.
    quiet: Option<Outcome>,
    /// A step before the first failure ran programs.
    job_worked: bool,
}

impl Verdict {
    pub fn begin_job(&mut self) {
        self.job_start = self.failed.len();
    }

    pub fn add(&mut self, step: Outcome) {
        let is_same = |earlier: &Outcome| !step.title.is_empty() && earlier.header == step.header;
        if let Some(index) = self.failed.iter().skip(self.job_start).position(is_same) {
            self.retried = Some(self.failed.remove(self.job_start + index));
        }
        if step.ending >= Ending::Failed {
            self.failed.truncate(MOST_FAILED_STEPS - 1);
            return self.failed.push(step);
        }
        self.job_worked |= self.failed.is_empty() && step.gate.ran_programs();
        let interest = |step: &Outcome| {
            (step.has_failing_tests, step.ending, step.score() >= 0 && !step.is_aftermath(), step.score())
        };
        if !step.tail.is_empty() && self.quiet.as_ref().is_none_or(|quiet| interest(&step) >= interest(quiet)) {
            self.quiet = Some(step);
        }
    }

    pub fn report(mut self, ledger: Ledger) -> LogReport {
        let has_failed_step = !self.failed.is_empty();
        let mut steps = std::mem::take(&mut self.failed);
        // The cause lies elsewhere when no failed step has one: `make || touch failed`, and later `exit 1`.
        let is_telling = |step: &Outcome| {
            step.has_failing_tests || ((step.score() >= 0 || last_words(step).is_some()) && !step.is_aftermath())
        };
        let tests_failed_quietly = self.quiet.as_ref().is_some_and(|step| step.has_failing_tests);
        let is_telling = |step: &Outcome| is_telling(step) && !(tests_failed_quietly && step.only_speaks_of_tests());
        let looks_back = !steps.iter().any(|step| is_telling(step) || step.ending == Ending::Interrupted);
        if looks_back {
            let is_suspect = |step: &Outcome| {
                !has_failed_step || step.has_failing_tests || step.ending == Ending::Annotated || step.stray.is_some()
            };
            let suspect = self.retried.filter(|_| !has_failed_step).or(self.quiet).filter(is_suspect);
            steps.splice(..0, suspect);
        }
        let counts = |line| !has_failed_step || steps.iter().any(|step| step.lines.contains(&line));
        let (entries, leftovers) = ledger.close(counts);
        let mut report = LogReport { leftovers, ..LogReport::default() };
        let Some(main) = main_step(&steps) else { return report };
        let beside = steps.iter().filter(|step| !std::ptr::eq(*step, main));
        report.leftovers.extend(beside.filter_map(|step| trouble_beside(step, main)).map(leftover));
        if entries.is_empty() {
            describe_error(main, &mut report);
            let is_whole_story = report.leftovers.is_empty() && (!has_failed_step || main.ending >= Ending::Failed);
            let mut others = steps.iter().filter(|step| !std::ptr::eq(*step, main) && !step.is_aftermath());
            if is_whole_story && others.all(|step| step.infrastructure().is_some()) {
                report.infrastructure = main.infrastructure().as_ref().map(unindented);
            }
            report.mirrors_other_jobs =
                is_whole_story && steps.iter().all(|it| it.gate.mirrors_other_jobs(self.job_worked));
            if report.infrastructure.is_some() || report.mirrors_other_jobs {
                report.further_errors.clear();
            }
        } else {
            report.leftovers.extend(main.stray.iter().map(leftover));
            describe_tests(entries, main, &mut report);
        }
        report
    }
}

fn leftover(line: &LogLine) -> Leftover {
    Leftover::Error(unindented(line))
}

/// A job goes on past a failure that it tolerates, so of the steps that state a cause the last one ended it.
fn main_step(steps: &[Outcome]) -> Option<&Outcome> {
    if let [only] = steps {
        return Some(only);
    }
    let working = || steps.iter().filter(|step| !step.is_aftermath());
    // A step that runs no program may be passing on what an earlier one found.
    let has_findings = working().any(|step| step.rank() >= Rank::Lint);
    let least_rank = |step: &Outcome| if has_findings && step.gate.only_prints() { Rank::Lint } else { Rank::Error };
    (steps.iter().find(|step| step.has_failing_tests))
        .or_else(|| working().rfind(|step| step.rank() >= least_rank(step)))
        .or_else(|| working().max_by_key(|step| step.score()))
        .or(steps.first())
}

/// What another failed step adds to the failure of `main`.
fn trouble_beside<'a>(step: &'a Outcome, main: &Outcome) -> Option<&'a LogLine> {
    let is_later = step.lines.start() > main.lines.start();
    let has_own_cause =
        !step.has_failing_tests && (step.rank() >= Rank::Lint || (is_later && step.rank() >= Rank::Target));
    let cause = step.bursts.first().filter(|_| has_own_cause).map(|burst| &burst.first);
    let is_new =
        |line: &&LogLine| main.bursts.first().is_none_or(|it| signature(&it.first.text) != signature(&line.text));
    step.stray.as_ref().or(cause).filter(|_| !step.is_aftermath()).filter(is_new)
}

fn describe_error(step: &Outcome, report: &mut LogReport) {
    let best = step.bursts.first();
    // A faint or distant line would pass for a specific error, and might be matched with another job's.
    let least_score = if step.ending == Ending::Interrupted { 35 } else { 0 };
    let generic = step.bursts.iter().find(|burst| burst.rank == Rank::Generic);
    let best = generic.filter(|_| step.score() < least_score).or(best);
    let error = last_words(step).or(best.map(|burst| &burst.first));
    let mut excerpt = Excerpt::default();
    excerpt.add(error, 1);
    excerpt.add_step(&step.bursts, &step.tail);
    if let Some(best) = best.filter(|best| best.rank == Rank::Diagnostic && error == Some(&best.first)) {
        excerpt.keep_to(&best.first);
    } else if let Some(error) = error {
        excerpt.drop_old_warnings(error);
    }
    report.error = error.map(unindented);
    report.excerpt = excerpt.into_lines();
    if let Some(best) = best.filter(|best| best.rank >= Rank::Finding) {
        list_further_errors(best, report);
    }
}

/// What a step said just before it exited, where nothing calls itself an error: `xargs: unmatched quote`, or the
/// name of a file that a formatter would change.
fn last_words(step: &Outcome) -> Option<&LogLine> {
    const WEAK_SCORE: i64 = 20;
    const MOST_LINES_AFTER: u64 = 8;
    const FADED_SCORE: i64 = 5;
    let telling = step.bursts.iter().find(|burst| burst.rank > Rank::Target || !is_generic(&burst.first.text));
    let score = telling.map_or(i64::MIN, |burst| burst.score(*step.lines.end()));
    if step.ending != Ending::Failed || score >= WEAK_SCORE {
        return None;
    }
    let is_aside = |text: &str| is_generic(text) || is_commentary(text) || is_listing(text) || is_quotation(text);
    let line = step.tail.iter().rfind(|line| !is_aside(line.text.trim()))?;
    let text = line.text.trim();
    let is_sentence = text.contains(": ") || text.matches(' ').count() > 1;
    let is_statement = if is_sentence { score < FADED_SCORE } else { source_file(text).is_some() };
    let is_last = step.lines.end() - line.line <= MOST_LINES_AFTER && Rank::of(text) == Rank::Plain;
    (is_last && is_statement).then_some(line)
}

fn list_further_errors(burst: &Burst, report: &mut LogReport) {
    let (listed, unlisted) = burst.others.split_at(burst.others.len().min(MOST_DIAGNOSTICS));
    // Other kinds of error are often restated by each layer above them; a second one follows at once, in the same form.
    let opening = |line: &LogLine| line.text.split_whitespace().next().map(str::to_owned);
    let is_sibling = |(index, line): &(usize, &LogLine)| {
        burst.is_lasting()
            || (line.line - burst.first.line <= 2 * (*index as u64 + 1) && opening(line) == opening(&burst.first))
    };
    let siblings = listed.iter().enumerate().take_while(is_sibling).map(|(_, line)| line).collect_vec();
    if !siblings.is_empty() {
        let distinct = [&burst.first].into_iter().chain(siblings).unique_by(|line| signature(&line.text));
        report.further_errors = distinct.skip(1).map(unindented).collect();
    }
    // Excusing every listed error must not excuse those that were left out.
    report.leftovers.extend(unlisted.iter().map(leftover));
}

fn describe_tests(entries: Vec<Entry>, step: &Outcome, report: &mut LogReport) {
    let reports: Vec<_> = entries.iter().take(MOST_LINES).map(|entry| entry.report.clone()).collect();
    let is_explained = entries[0].output.rank() > Some(Rank::Hint);
    report.tests = entries.into_iter().map(Entry::into_test).collect();
    let first = &report.tests[0];
    let error = first
        .error
        .as_ref()
        .filter(|error| is_explained && !is_formula(&error.text))
        .filter(|error| !is_generic(&error.text) || Rank::of(&error.text) == Rank::Target)
        // A crash says more than the name of a test that printed nothing.
        .or(step
            .stray
            .as_ref()
            .filter(|stray| first.error.is_none() && Rank::of(&stray.text) == Rank::Crash && report.tests.len() == 1))
        .unwrap_or(&reports[0]);
    let mut excerpt = Excerpt::default();
    excerpt.add(first.excerpt.iter().filter(|line| line.line == error.line).chain([error, &reports[0]]), 2);
    excerpt.add(&step.stray, 1);
    excerpt.add_around(&first.excerpt, first.error.as_ref().unwrap_or(error).line, 2, 5);
    let others = report.tests.iter().zip(&reports).skip(1);
    excerpt.add(others.flat_map(|(test, report)| [report].into_iter().chain(&test.error)), 8);
    excerpt.add(&first.excerpt, 8);
    if is_explained {
        // The rest of the step is mostly what passing tests printed.
        let is_recent = |burst: &&Burst| burst.score(*step.lines.end()) >= RECENT_SCORE;
        excerpt.add(step.bursts.iter().filter(is_recent).map(|burst| &burst.first), 2);
        excerpt.add(step.tail.iter().rev().take(4), 4);
    } else {
        excerpt.add_step(&step.bursts, &step.tail);
    }
    excerpt.drop_old_warnings(error);
    report.error = Some(unindented(error));
    report.excerpt = excerpt.into_lines();
}
