//! Which tests an issue is about. Its pasted logs and its prose also name tests that are fine.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::naming::{Names, method_of};
use super::phrases::cue;
use crate::model::{Issue, Text};

/// How many bytes on each side of a name say what is meant.
const CONTEXT: usize = 100;

/// The words that can stand next to a name made of words, without being more of that name.
const WORDS_BEFORE: &str = "test tests case flaky failing flake in of the for and or disabled fail failed failure fix \
    that also but because";
const WORDS_AFTER: &str = "is was has fails failed failing failure flaky flakes hangs crashes segfaults times timed test \
    broken and on still keeps again sometimes intermittently randomly occasionally";

struct Cues {
    withdrawn: Regex,
    row: Regex,
    harmless_list: Regex,
    starts: Regex,
    passed_before: Regex,
    denied_before: Regex,
    passed_after: Regex,
    hedge: Regex,
    python_scope: Regex,
}

static CUES: LazyLock<Cues> = LazyLock::new(|| {
    let before = |words: &str| cue(&format!(r"({words})[\s`*]*(\S+ :: )?$"));
    Cues {
        withdrawn: cue(r"(?s:<!--.*?-->)|~~[^~\n]+~~"),
        row: cue(r"^\s*([-*+] |\d+\. |\|)"),
        harmless_list: cue(r"(?i)^\W*((expectedly failed|unsupported|passed|passing|skipped|slowest) tests)\b"),
        starts: before(r"\[ RUN +\]|=== (RUN|CONT|PAUSE)|Start +\d+:"),
        passed_before: before(
            r"\b(OK|PASS|PASSED|XFAIL|UNSUPPORTED|SKIP|SKIPPED)\b[ \]:]*|^\s*ok( \d+)?( -)?|[✓✔√]|\[[xX]\]",
        ),
        denied_before: before(
            r"(?i)\b(unlike|not|nor|except( for)?|(unrelated|not related|similar) to|instead of|rather than|different from)",
        ),
        passed_after: cue(concat!(
            r"(?i)^[`*]*[\s.|:,(-]*(which |still |always )*(ok|pass|passe[sd]|skipped|ignored|works|succeeds|never fails",
            r"|(is|are) (fine|ok|green|stable|fixed|unaffected|not affected)|does(n't| not) fail)\b",
        )),
        python_scope: cue(r"\b(Test[A-Z_]\w*|[A-Z]\w*Test\w*|test_\w+\.py|\w+_test\.py)\b|__main__\.\w+"),
        hedge: cue(concat!(
            r"(?i)^[^.;]*(\b(locally|retr|re-?run|only|sometimes|usually|most|times|when\b|if\b|alone|isolation|unexpected)",
            r"|(but|and|then|yet|\|) *(it |then )?(fail|hang|crash|time|not))",
        )),
    }
});

#[derive(PartialEq)]
enum Meaning {
    Fails,
    /// A log shows it start. With no pass after that, it is the one that crashed.
    Starts,
    IsFine,
}

impl Cues {
    fn meaning(&self, before: &str, after: &str, is_title: bool) -> Meaning {
        let passes = self.passed_after.find(after).is_some_and(|said| !self.hedge.is_match(&after[said.end()..]));
        // A title that opens with "XFAIL" or "SKIP" asks for that.
        if passes || self.denied_before.is_match(before) || (!is_title && self.passed_before.is_match(before)) {
            Meaning::IsFine
        } else if self.starts.is_match(before) {
            Meaning::Starts
        } else {
            Meaning::Fails
        }
    }
}

/// The tests that `issue` is about, each with the list items and table rows that name it.
pub fn blamed(issue: &Issue, tests: &Names) -> HashMap<Text, Vec<String>> {
    let mut blamed: HashMap<Text, Vec<String>> = HashMap::new();
    let cues = &*CUES;
    let (mut started, mut fine) = (HashSet::new(), HashSet::new());
    let body = cues.withdrawn.replace_all(&issue.body, " ");
    let scopes = LazyCell::new(|| {
        let found = [&*issue.title, &*body].map(|text| cues.python_scope.find_iter(text));
        found.into_iter().flatten().map(|scope| scope.as_str().trim_start_matches("__main__.")).unique().collect_vec()
    });
    // Beside another class or file, a method's name may be that one's.
    let is_anothers = |test: &str, said: &str| {
        let is_own = |scope: &&str| test.split([':', '/', '\\']).contains(scope);
        method_of(test) == Some(said) && !scopes.iter().all(is_own)
    };
    let mut is_in_harmless_list = false;
    for (index, line) in std::iter::once(issue.title.as_str()).chain(body.lines()).enumerate() {
        let is_title = index == 0;
        is_in_harmless_list &= line.starts_with([' ', '\t', '-']);
        for (test, range) in tests.occurrences(line) {
            let (before, after) = around(line, &range);
            if is_anothers(test, &line[range.clone()]) || !is_whole(before, &line[range], after, is_title) {
                continue;
            }
            match if is_in_harmless_list { Meaning::IsFine } else { cues.meaning(before, after, is_title) } {
                Meaning::IsFine => drop(fine.insert(test)),
                Meaning::Starts => drop(started.insert(test)),
                Meaning::Fails => {
                    let row = cues.row.is_match(line).then(|| line[..line.floor_char_boundary(5 * CONTEXT)].to_owned());
                    blamed.entry(test.clone()).or_default().extend(row);
                }
            }
        }
        is_in_harmless_list |= !is_title && cues.harmless_list.is_match(line);
    }
    for test in started.difference(&fine) {
        blamed.entry((*test).clone()).or_default();
    }
    blamed
}

fn around<'a>(line: &'a str, name: &Range<usize>) -> (&'a str, &'a str) {
    let start = line.floor_char_boundary(name.start.saturating_sub(CONTEXT));
    (&line[start..name.start], &line[name.end..line.floor_char_boundary(name.end + CONTEXT)])
}

/// A name made of everyday words may be a piece of a sentence, or of a longer such name.
fn is_whole(before: &str, name: &str, after: &str, is_title: bool) -> bool {
    let name = name.rsplit(" :: ").next().unwrap_or(name);
    let is_one_word = name.chars().skip(1).all(char::is_lowercase);
    if !is_one_word && !name.contains(' ') {
        return true;
    }
    if is_one_word && !is_title && !before.ends_with('`') {
        return false;
    }
    let is_apart = |own: Option<&str>, neighbour: Option<&str>, allowed: &str| {
        let is_word = |word: &&str| word.chars().all(char::is_alphanumeric);
        let neighbour = neighbour.filter(|word| !word.is_empty() && own.as_ref().is_some_and(is_word));
        neighbour.is_none_or(|neighbour| allowed.split(' ').any(|word| word.eq_ignore_ascii_case(neighbour)))
    };
    let ends_word = |character: char| !character.is_alphanumeric() && !">›".contains(character);
    let word_before =
        before.strip_suffix(' ').filter(|before| *before != ">").and_then(|it| it.rsplit(ends_word).next());
    let word_after = after.strip_prefix(' ').and_then(|after| after.split(ends_word).next());
    is_apart(name.split(' ').next(), word_before, WORDS_BEFORE)
        && is_apart(name.rsplit(' ').next(), word_after, WORDS_AFTER)
}
