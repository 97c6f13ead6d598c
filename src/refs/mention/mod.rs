//! The references in one comment, and whether each offers a known issue.

use std::collections::HashMap;

use super::about::{about, said};
use super::cues::CUES;
use super::line::Line;
use super::reference::{Reference, may_hold_reference};
use super::sentence::{Place, sentences};
use super::stance::stance;
use super::words::{self, Topic};
use super::{Context, markdown};
use crate::model::{Issue, IssueRef, Mention, Stance, Text};

/// An issue that is claimed many times over keeps this many bytes of what the claims are about.
const ABOUT_LIMIT: usize = 2000;

/// One mention for each distinct issue in a comment, in order, with the stance that counts most.
pub fn mentions(body: &str, context: &Context) -> Vec<Mention> {
    if !may_hold_reference(body) {
        return Vec::new();
    }
    let lines = markdown::lines(body, context);
    if !lines.iter().any(Line::has_reference) {
        return Vec::new();
    }
    let all = sentences(&lines);
    let mut found = Mentions::default();
    for (index, sentence) in all.iter().enumerate() {
        let place = Place { all: &all, index };
        for reference in &sentence.withdrawn {
            found.add(reference, Stance::Unrelated, &Text::default(), &Text::default());
        }
        for (number, run) in sentence.runs.iter().enumerate() {
            let (stance, said, about) =
                (stance(place, run), said(sentence, number).into(), about(place, number).into());
            for reference in &run.references {
                found.add(reference, stance, &said, &about);
            }
        }
    }
    found.in_order
}

/// Whether the comment offers the issue as the tracker, cause or fix of a CI failure.
pub fn offers_known_issue(mention: &Mention, issue: Option<&Issue>) -> bool {
    match mention.stance {
        Stance::Claims => true,
        Stance::Ambiguous => issue.is_some_and(is_about_failing_ci),
        Stance::Closes | Stance::Denies | Stance::Unrelated => false,
    }
}

fn is_about_failing_ci(issue: &Issue) -> bool {
    let says_so = |text: &Text| CUES.anywhere.failure_label.is_in(&words::plain(&text.replace('_', " ")));
    let title = Topic::of(&words::plain(&issue.title));
    (title.failure && (title.ci || title.excuse || (title.name && title.platform)))
        || says_so(&issue.title)
        || issue.labels.iter().any(says_so)
}

#[derive(Default)]
struct Mentions {
    in_order: Vec<Mention>,
    places: HashMap<IssueRef, usize>,
}

impl Mentions {
    fn add(&mut self, reference: &Reference, stance: Stance, said: &Text, about: &Text) {
        let Reference { issue, url, .. } = reference.clone();
        let new = Mention { issue: issue.clone(), url, stance, said: said.clone(), about: about.clone() };
        let place = *self.places.entry(issue).or_insert(self.in_order.len());
        let Some(old) = self.in_order.get_mut(place) else { return self.in_order.push(new) };
        let url = old.url.take().or_else(|| new.url.clone());
        if old.stance != stance && weight(stance) >= weight(old.stance) {
            *old = new;
        } else if old.stance == stance && old.about.len() < ABOUT_LIMIT && !old.about.contains(about.as_str()) {
            old.about = format!("{}; {about}", old.about).into();
        }
        old.url = url;
    }
}

/// A claim and a denial weigh the same, so the author's last word stands.
fn weight(stance: Stance) -> u8 {
    match stance {
        Stance::Unrelated => 0,
        Stance::Ambiguous => 1,
        Stance::Claims | Stance::Denies => 2,
        Stance::Closes => 3,
    }
}

#[cfg(test)]
mod tests;
