//! The one way to read a fetched fact. Reading a fact asks for it, and a fact that cannot be had is a problem.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use crate::model::{
    Allowance, Annotation, Check, Comment, Facts, Fetched, Issue, IssueRef, LogReport, MOST_COMMENTS, Marker, Need,
    Partial, Sha, Text, facet,
};

/// A fact as the judge sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seen<T> {
    Awaited,
    Known(T),
    /// Already reported as a problem.
    Lacking,
}

impl<T> Seen<T> {
    pub fn known(self) -> Option<T> {
        match self {
            Self::Known(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_awaited(&self) -> bool {
        matches!(self, Self::Awaited)
    }

    pub fn as_ref(&self) -> Seen<&T> {
        match self {
            Self::Awaited => Seen::Awaited,
            Self::Known(value) => Seen::Known(value),
            Self::Lacking => Seen::Lacking,
        }
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Seen<U> {
        match self {
            Self::Awaited => Seen::Awaited,
            Self::Known(value) => Seen::Known(convert(value)),
            Self::Lacking => Seen::Lacking,
        }
    }
}

/// Problems are reported a line for each kind of fact and reason, however many facts share them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Log,
    WholeLog,
    Annotations,
    Comments,
    ChangedFiles,
    Issue,
    Search,
    KnownBuildErrors,
    Base,
    RunnerLabels,
    Markers,
}

impl Kind {
    fn describe(self, subjects: &[Text]) -> String {
        let whose = |plural: &str| match subjects {
            [only] => only.to_string(),
            several => format!("{} {plural}", several.len()),
        };
        match self {
            Self::Log => format!("No log for {}", whose("jobs")),
            Self::WholeLog => format!("Only part of the log for {}", whose("jobs")),
            Self::Annotations => format!("No annotations for {}", whose("checks")),
            Self::Comments => "Comments not read".into(),
            Self::ChangedFiles => "Changed files not read".into(),
            Self::Issue => format!("Not looked up: {}", whose("issues")),
            Self::Search => format!("Issues not searched for {}", whose("failures")),
            Self::KnownBuildErrors => "Known Build Error issues not read".into(),
            Self::Base => "Base branch not compared".into(),
            Self::RunnerLabels => format!("No runner labels for {}", whose("jobs")),
            Self::Markers => "In-tree markers not read".into(),
        }
    }
}

#[derive(Default)]
struct Ledger {
    needs: Vec<Need>,
    needed: HashSet<Need>,
    refused: HashSet<Need>,
    spent: BTreeMap<Kind, usize>,
    lacking: BTreeMap<(Kind, Text), Vec<Text>>,
    other_problems: Vec<Text>,
}

pub struct Evidence<'a> {
    facts: &'a Facts,
    /// `None` offline, where nothing more will arrive.
    allowance: Option<Allowance>,
    ledger: RefCell<Ledger>,
}

impl<'a> Evidence<'a> {
    pub fn new(facts: &'a Facts, allowance: Option<Allowance>) -> Self {
        // Logs are asked for while the listing still grows, so those already asked for are spent, whichever they are.
        let ledger = Ledger { spent: [(Kind::Log, facts.logs.asked())].into(), ..Ledger::default() };
        Self { facts, allowance, ledger: ledger.into() }
    }

    fn limit(&self, kind: Kind) -> usize {
        match (self.allowance, kind) {
            (None, _) => 0,
            (Some(allowance), Kind::Log) => allowance.logs,
            (Some(allowance), Kind::Annotations) => allowance.annotations,
            (Some(allowance), Kind::RunnerLabels) => allowance.runner_labels,
            (Some(allowance), Kind::Issue) => allowance.issues,
            (Some(allowance), Kind::Search) => allowance.searches,
            (Some(_), _) => usize::MAX,
        }
    }

    fn read<T>(&self, kind: Kind, subject: &Text, need: Need, fact: Option<&'a Fetched<T>>) -> Seen<&'a T> {
        let ledger = &mut *self.ledger.borrow_mut();
        let is_paid_for = kind == Kind::Log && fact.is_some() && self.limit(kind) > 0;
        let fact = fact.filter(|fact| !fact.is_pending());
        if !ledger.needed.contains(&need) && !ledger.refused.contains(&need) {
            let spent = ledger.spent.entry(kind).or_default();
            let allowed = is_paid_for || *spent < self.limit(kind);
            let reason = match fact {
                Some(fact) => fact.why_unavailable().cloned(),
                None if allowed => None,
                None => Some(match self.allowance.map(|allowance| allowance.shortage) {
                    None => "not in the last fetch".into(),
                    Some(Some(shortage)) => shortage.into(),
                    Some(None) => format!("past the limit of {}", self.limit(kind)).into(),
                }),
            };
            if let Some(reason) = reason {
                ledger.lacking.entry((kind, reason)).or_default().push(subject.clone());
            }
            if allowed {
                *spent += usize::from(!is_paid_for);
                ledger.needs.push(need.clone());
                ledger.needed.insert(need.clone());
            } else {
                ledger.refused.insert(need.clone());
            }
        }
        match fact {
            Some(Fetched::Present(value)) => Seen::Known(value),
            None if ledger.needed.contains(&need) => Seen::Awaited,
            _ => Seen::Lacking,
        }
    }

    fn read_list<T>(&self, kind: Kind, need: Need, fact: &'a Fetched<Arc<Partial<T>>>) -> Seen<&'a [T]> {
        self.read(kind, &Text::default(), need, Some(fact)).map(|list| {
            list.gaps.iter().for_each(|gap| self.report(gap.clone()));
            list.items.as_slice()
        })
    }

    pub fn report(&self, problem: impl Into<Text>) {
        self.ledger.borrow_mut().other_problems.push(problem.into());
    }

    /// Reports that the forge has no log for a job that should have one.
    pub fn report_absent_log(&self, check: &Check) {
        self.report_lack(Kind::Log, "the server has none", check);
    }

    pub fn report_cut_off_log(&self, check: &Check) {
        self.report_lack(Kind::WholeLog, "the end is cut off", check);
    }

    fn report_lack(&self, kind: Kind, reason: &str, check: &Check) {
        self.ledger.borrow_mut().lacking.entry((kind, reason.into())).or_default().push(check.name.clone());
    }

    pub fn comments(&self) -> Seen<&'a [Comment]> {
        self.read_list(Kind::Comments, Need::Comments, &self.facts.comments)
    }

    /// Lacking past the limit, where the unread comments may dispute any claim.
    pub fn all_comments_read(&self) -> Seen<()> {
        let is_cut = |list: &Arc<Partial<Comment>>| list.items.len() >= MOST_COMMENTS && !list.gaps.is_empty();
        match (self.comments(), &self.facts.comments) {
            (_, Fetched::Present(list)) if is_cut(list) => Seen::Lacking,
            (comments, _) => comments.map(drop),
        }
    }

    pub fn changed_files(&self, commit: &Sha) -> Seen<&'a [Text]> {
        let fact = self.facts.changed_files.get(commit);
        self.read(Kind::ChangedFiles, &Text::default(), Need::ChangedFiles(commit.clone()), fact).map(|files| &**files)
    }

    /// Asks for a job's runner labels when nothing else names its operating system. Known once its facets are final.
    pub fn settle_facets(&self, check: &Check) -> Seen<()> {
        if check.job_id().is_none() || !check.facets.lacks(facet::OS) {
            return Seen::Known(());
        }
        let fact = self.facts.runner_labels.get(&check.id);
        self.read(Kind::RunnerLabels, &check.name, Need::RunnerLabels(check.id.clone()), fact).map(drop)
    }

    pub fn annotations(&self, check: &Check) -> Seen<&'a [Annotation]> {
        if check.annotations_key.is_none() {
            return Seen::Known(&[]);
        }
        let fact = self.facts.annotations.get(&check.id);
        self.read(Kind::Annotations, &check.name, Need::Annotations(check.id.clone()), fact).map(|list| &**list)
    }

    pub fn log(&self, check: &Check) -> Seen<Option<&'a Arc<LogReport>>> {
        self.read(Kind::Log, &check.name, Need::Log(check.id.clone()), self.facts.logs.get(&check.id))
            .map(Option::as_ref)
    }

    /// A ticket in an outside tracker cannot be read, so it is known to be absent.
    pub fn issue(&self, issue: &IssueRef) -> Seen<Option<&'a Arc<Issue>>> {
        if matches!(issue, IssueRef::Tracker(_)) {
            return Seen::Known(None);
        }
        let fact = self.facts.issues.get(issue);
        self.read(Kind::Issue, &issue.to_string().into(), Need::Issue(issue.clone()), fact).map(Option::as_ref)
    }

    pub fn search(&self, phrase: &Text) -> Seen<&'a [Arc<Issue>]> {
        self.read(Kind::Search, phrase, Need::Search(phrase.clone()), self.facts.searches.get(phrase))
            .map(Vec::as_slice)
    }

    pub fn known_build_errors(&self) -> Seen<&'a [Arc<Issue>]> {
        self.read(
            Kind::KnownBuildErrors,
            &Text::default(),
            Need::KnownBuildErrors,
            Some(&self.facts.known_build_errors),
        )
        .map(Vec::as_slice)
    }

    pub fn merge_base(&self, commit: &Sha) -> Seen<&'a Sha> {
        self.read(Kind::Base, &Text::default(), Need::MergeBase(commit.clone()), self.facts.merge_base.get(commit))
    }

    pub fn history(&self, commit: &Sha) -> Seen<&'a [Sha]> {
        self.read(Kind::Base, &Text::default(), Need::History(commit.clone()), self.facts.history.get(commit))
            .map(Vec::as_slice)
    }

    pub fn base_checks(&self, commit: &Sha) -> Seen<&'a [Check]> {
        let fact = self.facts.base_checks.get(commit);
        self.read(Kind::Base, &Text::default(), Need::BaseChecks(commit.clone()), fact).map(|checks| checks.as_slice())
    }

    pub fn test_lists(&self) -> Seen<&'a [Marker]> {
        self.read_list(Kind::Markers, Need::TestLists, &self.facts.test_lists)
    }

    pub fn test_source(&self, test: &Text) -> Seen<&'a [Marker]> {
        self.read(Kind::Markers, test, Need::TestSource(test.clone()), self.facts.test_sources.get(test))
            .map(Vec::as_slice)
    }

    /// What was needed, and the problems met.
    pub fn close(self) -> (Vec<Need>, Vec<Text>) {
        let ledger = self.ledger.into_inner();
        let lacking = ledger
            .lacking
            .iter()
            .map(|((kind, reason), subjects)| format!("{}: {reason}", kind.describe(subjects)).into());
        (ledger.needs, lacking.chain(ledger.other_problems).collect())
    }
}
