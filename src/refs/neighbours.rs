//! What the sentences around a reference add to its own.

use super::cues::CUES;
use super::line::Role;
use super::sentence::{Place, Sentence};
use super::words::{JOB_ADDRESS, TEST_NAME, Topic};

/// How many sentences back a failure can be the subject of "tracked in #12".
const MEMORY: usize = 6;
/// How many lines of references can follow one report of a failure without being a Markdown list.
const SIBLINGS: usize = 30;

/// Whether the line is introduced as something other than a list of checks.
pub fn has_other_lead(place: Place) -> bool {
    place.leads().any(|lead| !lead.topic().failure && CUES.anywhere.housekeeping.is_in(lead.closing()))
}

/// Whether a failure is the subject of the lead-in, or of a sentence right beside this one.
pub fn failure_is_at_hand(place: Place) -> bool {
    let own = place.sentence();
    let is_bare = !own.opening().contains(char::is_alphabetic);
    let introduces = |sentence: &Sentence| reports_failure(sentence) || (is_bare && names_a_check(sentence));
    let is_sibling = |sentence: &&Sentence| {
        sentence.lead == own.lead
            && !sentence.runs.is_empty()
            && sentence.role != Role::Quote
            && !reports_failure(sentence)
    };
    let mut earlier = place.earlier().take(SIBLINGS).skip_while(is_sibling);
    let goes_on =
        |next: &&Sentence| next.runs.is_empty() && (next.line == own.line || next.role == Role::Code || is_bare);
    !has_other_lead(place)
        && (place.leads().any(introduces)
            || earlier.next().is_some_and(introduces)
            || earlier.next().is_some_and(reports_failure)
            || place.next().filter(goes_on).is_some_and(reports_failure)
            || (own.opening().len() < 30 && failure_is_in_mind(place) && place.next().is_none()))
}

/// Whether a failure, or a check in trouble, comes up anywhere near.
pub fn failure_is_in_mind(place: Place) -> bool {
    let nearby = || place.earlier().take(MEMORY).chain(place.next()).map(Sentence::topic);
    let shows_a_check = |last: &Sentence| [JOB_ADDRESS, TEST_NAME].iter().any(|sign| last.closing().contains(sign));
    nearby().any(|topic| topic.failure)
        || (nearby().any(|topic| topic.ci) && nearby().chain([place.sentence().topic()]).any(|topic| topic.trouble))
        || place.earlier().next().is_some_and(shows_a_check)
}

fn reports_failure(sentence: &Sentence) -> bool {
    let Topic { failure, trouble, .. } = sentence.topic();
    failure || (trouble && sentence.role == Role::Code)
}

fn names_a_check(sentence: &Sentence) -> bool {
    sentence.topic().is_of_a_check()
        && (sentence.role == Role::Quote || !CUES.anywhere.grammar.is_in(sentence.opening()))
}
