//! Finds the words that say which jobs or tests a reference is about.

use itertools::Itertools;

use super::cues::CUES;
use super::line::{Role, first_bytes, last_bytes};
use super::sentence::{Place, Sentence};
use super::words::{self, Topic};

/// The most that is kept on either side of a reference, or of a neighbouring sentence, in bytes.
const REACH: usize = 400;
/// A sentence with more references than this is no one's writing, and not worth reading its neighbours for each.
const MOST_RUNS: usize = 20;
/// Strongest first.
const SEPARATORS: [&str; 6] = [";", " but ", " while ", " whereas ", ",", " and "];

/// The clause of the sentence's `run`th run, after whatever its lead-in or the sentences before add to it.
pub fn about(place: Place, run: usize) -> String {
    let clause = clause(place.sentence(), run);
    if place.sentence().runs.len() > MOST_RUNS {
        return clause.to_owned();
    }
    let words = words::plain(clause);
    let mut topic = Topic::of(&words);
    let mut parts = vec![clause];
    // "The other one is #12" is about anything but what came before.
    let refers_back = !topic.names_something() && !CUES.anywhere.contrast.is_in(&words);
    let earlier = place.earlier().take(if refers_back { 2 } else { 0 }).take_while(|earlier| earlier.runs.is_empty());
    let same_item =
        earlier.take_while(|earlier| place.sentence().lead.is_none() || earlier.line == place.sentence().line);
    for neighbour in same_item.chain(place.leads().filter(|lead| lead.runs.is_empty())) {
        let mut theirs = neighbour.topic();
        // A log mentions platforms in passing.
        theirs.platform &= neighbour.role != Role::Code;
        let adds_platform = theirs.platform && !topic.platform && !(theirs.name && topic.name);
        let adds_name = theirs.name && !topic.name && !(theirs.platform && topic.platform);
        let adds_job = !topic.names_something() && (theirs.failure || theirs.ci);
        if adds_platform || adds_name || adds_job {
            parts.push(first_bytes(neighbour.text, REACH));
            topic.name |= theirs.name;
            topic.platform |= theirs.platform;
        }
    }
    parts.iter().rev().map(|part| part.trim()).unique().join(" ")
}

/// The text around a run, which is its whole sentence unless that is very long.
pub fn said<'a>(sentence: &Sentence<'a>, run: usize) -> &'a str {
    let (start, end) = reach(sentence, run);
    sentence.text[start..end].trim_matches([' ', '|'])
}

fn reach(sentence: &Sentence, run: usize) -> (usize, usize) {
    let place = &sentence.runs[run].text;
    let start = place.start - last_bytes(&sentence.text[..place.start], REACH).len();
    (start, place.start + first_bytes(&sentence.text[place.start..], REACH).len())
}

fn clause<'a>(sentence: &Sentence<'a>, run: usize) -> &'a str {
    if sentence.role == Role::Row {
        return said(sentence, run);
    }
    let (text, runs) = (sentence.text, &sentence.runs);
    let (first, last) = reach(sentence, run);
    let own = &runs[run].text;
    let cut_after = |index: usize| {
        let (left, right) = (runs.get(index)?.text.end, runs.get(index + 1)?.text.start);
        Some(left + boundary(&text[left..right])?)
    };
    let start = run.checked_sub(1).and_then(cut_after).unwrap_or(0).max(first);
    let end = cut_after(run).unwrap_or(last).min(last);
    // "Windows is my fault, but Linux is #12": a contrast ends the clause, if that leaves it a subject.
    let contrasts = &SEPARATORS[..4];
    let opening =
        contrasts.iter().filter_map(|sign| Some(start + text[start..own.start].rfind(sign)? + sign.len())).max();
    let closing = contrasts.iter().filter_map(|sign| Some(own.start + text[own.start..end].find(sign)?)).min();
    let narrow = &text[opening.unwrap_or(start)..closing.unwrap_or(end)];
    let stands_alone = || {
        let words = words::plain(narrow);
        Topic::of(&words).names_something() || CUES.anywhere.contrast.is_in(&words)
    };
    let is_narrower = opening.or(closing).is_some();
    if is_narrower && stands_alone() { narrow } else { &text[start..end] }.trim_matches([' ', ',', ';'])
}

/// Where the text between two references passes from the first one's clause to the second's.
fn boundary(between: &str) -> Option<usize> {
    let bare = between.trim_start_matches(')');
    if SEPARATORS.iter().any(|sign| bare.starts_with(sign)) {
        return Some(between.len() - bare.len());
    }
    if SEPARATORS.iter().any(|sign| between.trim_end().ends_with(sign.trim_end())) {
        return Some(between.len());
    }
    SEPARATORS.iter().find_map(|sign| between.find(sign)).or_else(|| between.trim_end().ends_with(':').then_some(0))
}
