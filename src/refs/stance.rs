//! Decides what a comment says of one run of references. The first rule that fits wins.

use super::cues::CUES;
use super::line::{Role, first_bytes, last_bytes};
use super::reference::Form;
use super::sentence::{Place, Run, Sentence};
use super::words::{REFERENCE, Topic};
use crate::model::Stance;

/// How far a cue can stand from its reference, in bytes. The bound keeps a sentence of many references linear.
const REACH: usize = 200;
/// How many sentences back a failure can be the subject of "tracked in #12".
const MEMORY: usize = 6;

pub fn stance(place: Place, run: &Run) -> Stance {
    if matches!(place.sentence().role, Role::Quote | Role::Code) {
        return Stance::Unrelated;
    }
    let reading = Reading::new(place, run);
    if reading.closes() {
        Stance::Closes
    } else if reading.denies() {
        Stance::Denies
    } else if reading.is_background() {
        Stance::Unrelated
    } else {
        reading.by_topic()
    }
}

struct Reading<'a> {
    place: Place<'a>,
    is_pull: bool,
    /// The sentence's own words before the reference.
    own: &'a str,
    /// The same, or the lead-in for a reference that opens its line.
    before: &'a str,
    after: &'a str,
}

impl<'a> Reading<'a> {
    fn new(place: Place<'a>, run: &Run) -> Self {
        let words = &place.sentence().words;
        let own = last_bytes(&words[..run.word], REACH);
        let lead = place.leads().next().filter(|lead| own == " " && lead.role != Role::Quote);
        Self {
            place,
            is_pull: run.references.iter().all(|reference| reference.form == Form::Pull),
            own,
            before: lead.map_or(own, |lead| last_bytes(&lead.words, REACH)),
            after: first_bytes(&words[run.word + REFERENCE.len()..], REACH),
        }
    }

    fn closes(&self) -> bool {
        let cues = &CUES.before;
        // After a quoted failure, "fix: #12" answers it.
        let is_answer =
            self.own == " fix : " && self.place.earlier().next().is_some_and(|last| last.role == Role::Quote);
        let says_so = cues.closes.is_in(self.before)
            && !cues.closes_not.is_in(self.before)
            && !cues.fixed_elsewhere.is_in(self.before);
        !self.is_pull && !is_answer && (says_so || CUES.after.closes.is_in(self.after))
    }

    fn denies(&self) -> bool {
        let is_retracted = |next: &Sentence| {
            next.runs.is_empty()
                && next.role == Role::Prose
                && CUES.anywhere.retraction.is_in(first_bytes(&next.words, REACH))
        };
        CUES.before.denies.is_in(self.before)
            || CUES.after.denies.is_in(self.after)
            || CUES.anywhere.retraction.is_in(self.after.split(REFERENCE).next().unwrap_or_default())
            || self.place.next().is_some_and(is_retracted)
    }

    fn is_background(&self) -> bool {
        let words = &self.place.sentence().words;
        let is_question = words.ends_with("? ") && CUES.anywhere.question.is_in(first_bytes(words, REACH));
        is_question
            || CUES.before.closes_not.is_in(self.before)
            || CUES.before.background.is_in(self.before)
            || CUES.after.background.is_in(self.after)
    }

    fn by_topic(&self) -> Stance {
        let sentence = self.place.sentence();
        let topic = sentence.topic();
        let offers = CUES.before.offers.is_in(self.before) || CUES.after.offers.is_in(self.after);
        let is_label = !CUES.anywhere.grammar.is_in(self.own_clause());
        let points = offers || CUES.before.points.is_in(self.before) || CUES.after.points.is_in(self.after);
        if topic.excuse || CUES.before.blames.is_in(self.before) {
            return Stance::Claims;
        }
        let is_subject = topic.ci || topic.names_something();
        if topic.failure && (points || is_label || is_subject) {
            return Stance::Claims;
        }
        let chores = &CUES.anywhere.housekeeping;
        if !offers && (chores.is_in(self.before) || chores.is_in(self.after)) {
            return Stance::Unrelated;
        }
        let labels_a_check = is_label && is_subject && self.own != " " && self.ends_clause() && !self.has_other_lead();
        let claims = topic.failure
            || labels_a_check
            || (offers && (topic.ci || (topic.trouble && is_subject) || self.failure_is_in_mind()))
            || ((points || is_label) && self.failure_is_at_hand());
        match (claims, points || is_label) {
            (true, _) => Stance::Claims,
            (false, true) => Stance::Ambiguous,
            (false, false) => Stance::Unrelated,
        }
    }

    fn own_clause(&self) -> &str {
        self.own.rsplit(REFERENCE).next().unwrap_or_default()
    }

    fn ends_clause(&self) -> bool {
        self.after == " "
            || [" , ", " ; ", " ( ", " ) ", " : ", " and "].iter().any(|sign| self.after.starts_with(sign))
    }

    /// Whether the line is introduced as something other than a list of checks.
    fn has_other_lead(&self) -> bool {
        self.place.leads().any(|lead| CUES.anywhere.housekeeping.is_in(last_bytes(&lead.words, REACH)))
    }

    /// Whether a failure is the subject of the lead-in, or of a sentence right beside this one.
    fn failure_is_at_hand(&self) -> bool {
        let own = self.place.sentence();
        let is_bare = !own.words.contains(|character: char| character.is_alphabetic());
        let reports = |sentence: &Sentence| {
            let topic = sentence.topic();
            topic.failure || (topic.trouble && sentence.role == Role::Code)
        };
        let names_a_check = |sentence: &Sentence| {
            let Topic { ci, name, .. } = sentence.topic();
            is_bare && (ci || name) && !CUES.anywhere.grammar.is_in(first_bytes(&sentence.words, REACH))
        };
        let is_sibling = |sentence: &&Sentence| {
            sentence.lead == own.lead && !sentence.runs.is_empty() && sentence.role != Role::Quote
        };
        let mut earlier =
            self.place.earlier().take(MEMORY).skip_while(|sentence| is_sibling(sentence) && !reports(sentence));
        let next = self
            .place
            .next()
            .filter(|next| next.runs.is_empty() && (next.line == own.line || next.role == Role::Code || is_bare));
        !self.has_other_lead()
            && (self.place.leads().any(|lead| reports(lead) || names_a_check(lead))
                || earlier.next().is_some_and(|last| reports(last) || names_a_check(last))
                || earlier.next().is_some_and(reports)
                || next.is_some_and(reports))
    }

    /// Whether a failure, or a check, comes up anywhere near.
    fn failure_is_in_mind(&self) -> bool {
        let nearby = || self.place.earlier().take(MEMORY).chain(self.place.next()).map(Sentence::topic);
        nearby().any(|topic| topic.failure)
            || (nearby().any(|topic| topic.ci)
                && (self.place.sentence().topic().trouble || nearby().any(|topic| topic.trouble)))
            || self
                .place
                .earlier()
                .next()
                .is_some_and(|last| last.words.contains(" xjob ") || last.words.contains(" xtest "))
    }
}
