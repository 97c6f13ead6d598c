//! Decides what a comment says of one run of references. The first rule that fits wins.

use super::cues::CUES;
use super::line::{Role, first_bytes, last_bytes};
use super::neighbours::{failure_is_at_hand, failure_is_in_mind, has_other_lead};
use super::reference::Form;
use super::sentence::{Place, REACH, Run, Sentence};
use super::words::{REFERENCE, Topic};
use crate::model::Stance;

/// About ten words.
const ASIDE_BYTES: usize = 50;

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
    run: &'a Run<'a>,
    /// The sentence's own words before the reference.
    own: &'a str,
    /// The same, or the lead-in for a reference that opens its line.
    before: &'a str,
    after: &'a str,
}

impl<'a> Reading<'a> {
    fn new(place: Place<'a>, run: &'a Run) -> Self {
        let words = &place.sentence().words;
        let own = last_bytes(&words[..run.word], REACH);
        let lead = place.leads().next().filter(|lead| own == " " && lead.role != Role::Quote);
        Self {
            place,
            run,
            own,
            before: lead.map_or(own, |lead| lead.closing()),
            after: first_bytes(&words[run.word + REFERENCE.len()..], REACH),
        }
    }

    fn closes(&self) -> bool {
        let cues = &CUES.before;
        // "Fix: #12" points at another change when it answers a quoted failure, or one that is not this change's.
        let answers = |last: &Sentence| last.role == Role::Quote || last.topic().disowns;
        let is_answer = self.own == " fix : " && self.place.earlier().next().is_some_and(answers);
        let says_so = cues.closes.is_in(self.before)
            && !cues.closes_not.is_in(self.before)
            && !cues.fixed_elsewhere.is_in(self.before);
        !self.is_written_as(Form::Pull) && !is_answer && (says_so || CUES.after.closes.is_in(self.after))
    }

    fn denies(&self) -> bool {
        let is_retracted = |next: &Sentence| {
            next.runs.is_empty() && next.role == Role::Prose && CUES.anywhere.retraction.is_in(next.opening())
        };
        CUES.before.denies.is_in(self.before)
            || CUES.after.denies.is_in(self.after)
            || CUES.anywhere.retraction.is_in(self.after.split(REFERENCE).next().unwrap_or_default())
            || self.place.next().is_some_and(is_retracted)
    }

    fn is_background(&self) -> bool {
        let sentence = self.place.sentence();
        let is_question = sentence.words.ends_with("? ") && CUES.anywhere.question.is_in(sentence.opening());
        is_question
            || (self.own == " " && has_other_lead(self.place))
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
        let is_subject = topic.is_of_a_check();
        if topic.failure && (points || is_label || is_subject) {
            return Stance::Claims;
        }
        let chores = &CUES.anywhere.housekeeping;
        if !offers && (chores.is_in(self.before) || chores.is_in(self.after)) {
            return Stance::Unrelated;
        }
        let labels_a_check = is_label && Topic::of(self.own_clause()).is_of_a_check() && self.ends_clause();
        // A long sentence with no check in it has moved on from the failure beside it.
        let stays_on_topic = self.own_clause().len() <= ASIDE_BYTES || is_subject || topic.trouble;
        let is_aside = (points || (is_label && !CUES.after.verbs.is_in(self.after))) && stays_on_topic;
        let claims = topic.failure
            || (labels_a_check && !has_other_lead(self.place))
            || (offers && (topic.ci || (topic.trouble && is_subject) || failure_is_in_mind(self.place)))
            || ((offers || is_aside) && failure_is_at_hand(self.place))
            // People link pull requests for many reasons, but an issue beside a check for few.
            || (points && topic.ci && self.is_written_as(Form::Issue));
        match (claims, points || is_label) {
            (true, _) => Stance::Claims,
            (false, true) => Stance::Ambiguous,
            (false, false) => Stance::Unrelated,
        }
    }

    fn is_written_as(&self, form: Form) -> bool {
        self.run.references.iter().all(|reference| reference.form == form)
    }

    fn own_clause(&self) -> &str {
        self.own.rsplit(REFERENCE).next().unwrap_or_default()
    }

    fn ends_clause(&self) -> bool {
        let after = self.after.strip_prefix(" )").unwrap_or(self.after);
        after == " " || [" , ", " ; ", " ( ", " : ", " and "].iter().any(|sign| after.starts_with(sign))
    }
}
