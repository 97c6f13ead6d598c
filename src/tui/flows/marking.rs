//! Recording the user's verdict on findings or whole checks.

use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;
use jiff::Timestamp;
use ratatui::prelude::*;

use super::links::Candidate;
use crate::model::{Check, IssueRef, IssueState, Text, Verdict};
use crate::report::words;
use crate::session::View;
use crate::triage::{Decision, Finding, MarkEdit};
use crate::tui::App;
use crate::tui::board::{Board, Chosen, Tab};
use crate::tui::message::Request;
use crate::tui::overlay::{Choice, Overlay, Picker, Prompt};
use crate::tui::widgets::{fit, theme};

const VERDICTS: [(Option<Verdict>, &str); 5] = [
    (Some(Verdict::Known), "an issue tracks it"),
    (Some(Verdict::Flaky), "it comes and goes"),
    (Some(Verdict::Infra), "the CI's fault: counts as untested"),
    (Some(Verdict::Real), "this PR broke it: stays open"),
    (None, "remove the mark"),
];

/// What is being marked, as it was on the screen when the user began. A refresh meanwhile does not change it.
struct Subject {
    view: Arc<View>,
    findings: Vec<Finding>,
    checks: Vec<Check>,
    name: String,
}

impl Subject {
    fn of(findings: Vec<&Finding>, checks: Vec<&Check>, board: &Board) -> Result<Rc<Self>, &'static str> {
        let view = board.view().clone();
        let checks = checks.into_iter().filter(|check| check.state.is_red()).cloned().collect_vec();
        let name = match (&findings[..], &checks[..]) {
            ([], []) => return Err("Only a failure or a red check can be marked"),
            // The mark would fall on the whole job, and cover failures that nobody has seen yet.
            _ if findings.iter().any(|finding| finding.is_awaited() && !finding.first().has_log()) => {
                return Err("Its log is still being read; mark it once its failures are known");
            }
            ([only], _) => fit::clip(&words::brief_error(words::title(only, &view.listing).as_str()), 48),
            (_, [only]) => format!("all of {}", fit::clip_middle(&only.name, 40)),
            (_, []) => words::count(findings.len(), "finding"),
            _ => format!("{} whole checks", checks.len()),
        };
        // An excuse for the platforms on the screen is none for those that the filter hides.
        let in_sight = |finding: &mut Finding| finding.failures.retain(|failure| board.sifted.shows(failure.check));
        Ok(Rc::new(Self { view, findings: findings.into_iter().cloned().update(in_sight).collect(), checks, name }))
    }

    fn decide(&self, app: &mut App, decision: Option<Decision>) {
        let (listing, now) = (&self.view.listing, Timestamp::now());
        let edit = match self.checks[..] {
            [] => MarkEdit::of_findings(&self.findings, listing, decision.as_ref(), now),
            _ => MarkEdit::of_checks(&self.checks, listing, decision.as_ref(), now),
        };
        let words = match decision {
            Some(Decision { verdict, issue, .. }) => {
                let issue = issue.map(|issue| format!(" {}", issue.relative_to(listing.repo()))).unwrap_or_default();
                format!("Marked {} as {}{issue}", self.name, verdict.name())
            }
            None => format!("Removed any mark on {}", self.name),
        };
        app.board.iter_mut().for_each(|board| board.steer(|sheet, _| sheet.clear_toggled()));
        app.ask(Request::Mark(edit, words.into()));
    }

    /// A mark on a closed issue would lapse at once.
    fn ensure_open(&self, id: &IssueRef) -> Result<(), String> {
        let linked = self.findings.iter().flat_map(|finding| &finding.suggested).map(|link| (&link.id, &link.issue));
        let mentioned = self.view.triage.references.iter().map(|reference| (&reference.id, &reference.issue));
        let state =
            linked.chain(mentioned).find(|(own, _)| *own == id).and_then(|(_, issue)| Some(issue.as_ref()?.state));
        match state {
            Some(IssueState::Closed) => Err(format!(
                "{} is closed, so it excuses nothing until it is reopened",
                id.relative_to(self.view.listing.repo())
            )),
            _ => Ok(()),
        }
    }

    fn prompt_for_issue(self: Rc<Self>, app: &mut App) {
        let likely = self.findings.iter().flat_map(|finding| finding.issues()).next();
        let likely = likely.map(|link| link.id.relative_to(self.view.listing.repo())).unwrap_or_default();
        let forms = "123, owner/repo#123, a URL, or a key such as PROJ-12";
        app.overlays.push(Overlay::Prompt(Prompt::new(
            "The issue that tracks it",
            likely,
            forms,
            move |app, typed| {
                let issue = self.view.parse_issue(typed).ok_or(format!("Give {forms}"))?;
                self.ensure_open(&issue)?;
                self.clone().prompt_for_words(app, Verdict::Known, Some(issue));
                Ok(())
            },
        )));
    }

    fn prompt_for_words(self: Rc<Self>, app: &mut App, verdict: Verdict, issue: Option<IssueRef>) {
        let former = self.findings.iter().map(|finding| finding.mark.as_ref()?.comment.as_ref()).all_equal_value();
        let former = former.ok().flatten().map(ToString::to_string).unwrap_or_default();
        let label = format!("Mark as {}, with your words for the note", verdict.name());
        let placeholder = "optional: the likely cause, the fixing PR, who is looking";
        app.overlays.push(Overlay::Prompt(Prompt::new(label, former, placeholder, move |app, typed| {
            let comment = Some(Text::line(typed.trim())).filter(|comment| !comment.is_empty());
            self.decide(app, Some(Decision { verdict, issue: issue.clone(), comment }));
            Ok(())
        })));
    }
}

impl App {
    pub(in crate::tui) fn mark(&mut self) {
        let Some(board) = &self.board else { return };
        let subject = match board.chosen() {
            Chosen::Findings(findings) => Subject::of(findings, Vec::new(), board),
            Chosen::Checks(checks) => Subject::of(Vec::new(), checks, board),
        };
        let subject = match subject {
            Ok(subject) => subject,
            Err(why) => return self.complain(why),
        };
        let choice = |(verdict, meaning): (Option<Verdict>, _)| {
            Choice::new(verdict.map_or("none", Verdict::name), Span::styled(meaning, theme::FAINT))
        };
        let picker =
            Picker::of_one(format!("Mark {}", subject.name), VERDICTS.map(choice).into(), move |app, index| {
                match VERDICTS[index].0 {
                    Some(Verdict::Known) => subject.prompt_for_issue(app),
                    Some(verdict) => subject.prompt_for_words(app, verdict, None),
                    None => subject.decide(app, None),
                }
            });
        self.overlays.push(Overlay::Picker(picker));
    }

    /// Marks the selected finding as known, with the issue that was claimed or suggested for it.
    pub(in crate::tui) fn accept_issue(&mut self) {
        let Some(board) = &self.board else { return };
        let row = board.row();
        // The likeliest choice comes first.
        let offers =
            row.offers().sorted_by_key(|link| link.issue.as_ref().is_none_or(|issue| issue.state != IssueState::Open));
        let offers = offers.map(|link| Candidate::of_link(link, &board.view().listing)).collect_vec();
        let subject = match offers.len() {
            _ if board.tab() != Tab::Findings => Err("An issue is accepted for a failure, in Findings"),
            _ if board.sheet().toggled() > 0 => Err("An issue is accepted for one finding at a time; m marks several"),
            0 => Err("No issue awaits your verdict here. m marks it with one of yours"),
            _ => Subject::of(row.findings, Vec::new(), board),
        };
        let subject = match subject {
            Ok(subject) => subject,
            Err(why) => return self.complain(why),
        };
        let accept = move |app: &mut App, id: IssueRef, _| match subject.ensure_open(&id) {
            Ok(()) => subject.decide(app, Some(Decision { verdict: Verdict::Known, issue: Some(id), comment: None })),
            Err(why) => app.complain(why),
        };
        self.take_or_pick_issue("Accept which issue?", offers, accept);
    }
}
