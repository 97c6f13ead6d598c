//! A pull request in memory, which answers the judge's needs as a forge would.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use checksift::facets::Rules;
use checksift::model::{
    Allowance, Check, CheckId, Comment, Facts, Fetched, Issue, IssueRef, IssueState, Link, Listing, Mark, Need, Origin,
    Pull, Run, Sha, Snapshot, Target, Text, Trackers,
};
use checksift::report;
use checksift::triage::{Case, Doubt, Finding, Triage, judge};
use itertools::Itertools;

use crate::jobs::{Job, at};

pub fn sha(digit: usize) -> Sha {
    format!("{digit:x}").repeat(40).parse().unwrap()
}

pub const HEAD: usize = 15;

#[derive(Clone)]
pub struct Pr {
    pub listing: Listing,
    pub comments: Vec<Comment>,
    pub marks: Vec<Mark>,
    /// The base branch's commits, oldest first. The n-th is `sha(n)`.
    pub base: Vec<Vec<Check>>,
    pub merge_base: Option<Sha>,
    pub unavailable: HashSet<Need>,
    pub allowance: Allowance,
    jobs: HashMap<CheckId, Job>,
    issues: Vec<(IssueRef, Arc<Issue>)>,
    changed: Vec<Text>,
}

pub fn pr(jobs: impl IntoIterator<Item = Job>) -> Pr {
    let pull = Pull {
        number: 900,
        title: "Change the queue".into(),
        body: Text::default(),
        author: Some("contributor".into()),
        created: Some(at(0)),
        url: Link::parse("https://github.com/octo/kit/pull/900"),
        head: sha(HEAD),
        base: None,
    };
    let listing = Listing {
        site: "https://github.com/".parse().unwrap(),
        target: Target::pull("octo/kit".parse().unwrap(), pull.number),
        pull: Some(pull),
        base_branch: "main".into(),
        commit: sha(HEAD),
        pushed: Some(at(5)),
        fetched: at(60),
        checks: Vec::new(),
        awaiting: None,
        gaps: Vec::new(),
        problems: Vec::new(),
        config: None,
    };
    let mut pr = Pr {
        listing,
        comments: Vec::new(),
        marks: Vec::new(),
        base: Vec::new(),
        merge_base: None,
        unavailable: HashSet::new(),
        allowance: Allowance::FULL,
        jobs: HashMap::new(),
        issues: Vec::new(),
        changed: Vec::new(),
    };
    pr.listing.checks = pr.checks(jobs);
    pr
}

impl Pr {
    fn checks(&mut self, jobs: impl IntoIterator<Item = Job>) -> Vec<Check> {
        let mut check = |job: Job| {
            let (number, workflow) = (self.jobs.len() as u64, format!("Run {}", job.run));
            let run_url = format!("https://github.com/octo/kit/actions/runs/{}", job.run);
            let check = Check {
                id: CheckId(number.to_string().into()),
                name: job.name.as_str().into(),
                state: job.state,
                url: Link::parse(&format!("{run_url}/job/{number}")),
                origin: Origin::Job(number),
                run: Some(Arc::new(Run { id: job.run, finished: true, url: Link::parse(&run_url), ..Run::default() })),
                started: Some(at(job.started)),
                finished: Some(at(job.started + 10)),
                annotations_key: (!job.annotations.is_empty()).then(Text::default),
                facets: Rules::built_in().classify(&job.name, Some(&workflow), &[]),
                workflow: Some(workflow.into()),
                ..Check::default()
            };
            self.jobs.insert(check.id.clone(), job);
            check
        };
        jobs.into_iter().map(&mut check).sorted_by_key(|check| check.state).collect()
    }

    pub fn pushed(mut self, jobs: impl IntoIterator<Item = Job>) -> Self {
        self.listing.checks = self.checks(jobs);
        self.listing.commit = sha(HEAD - 1);
        self.listing.pull.as_mut().unwrap().head = sha(HEAD - 1);
        self
    }

    /// Adds a commit to the base branch.
    pub fn on_base(mut self, jobs: impl IntoIterator<Item = Job>) -> Self {
        let checks = self.checks(jobs);
        self.base.push(checks);
        self
    }

    pub fn comment(mut self, body: &str) -> Self {
        let author = Some("reviewer".into());
        self.comments.push(Comment { author, body: Text::block(body), created: Some(at(40)), ..Comment::default() });
        self
    }

    pub fn described(mut self, body: &str) -> Self {
        self.listing.pull.as_mut().unwrap().body = Text::block(body);
        self
    }

    pub fn issue(self, issue: Issue) -> Self {
        self.issue_at(issue.id.clone(), issue)
    }

    pub fn issue_at(mut self, address: IssueRef, issue: Issue) -> Self {
        self.issues.retain(|(known, _)| *known != address);
        self.issues.push((address, Arc::new(issue)));
        self
    }

    /// Adds the issue, and a comment that offers it.
    pub fn claiming(self, issue: Issue) -> Self {
        self.comment(&format!("This is a known failure: {}", issue.id)).issue(issue)
    }

    pub fn editing(mut self, path: &str) -> Self {
        self.changed.push(path.into());
        self
    }

    pub fn without(mut self, need: Need) -> Self {
        self.unavailable.insert(need);
        self
    }

    pub fn id(&self, position: usize) -> CheckId {
        self.listing.checks[position].id.clone()
    }

    fn answer(&self, need: &Need, facts: &mut Facts) {
        fn fact<T>(pr: &Pr, need: &Need, value: T) -> Fetched<T> {
            if pr.unavailable.contains(need) {
                Fetched::Unavailable("HTTP 502".into())
            } else {
                Fetched::Present(value)
            }
        }
        let open = |is_wanted: &dyn Fn(&Issue) -> bool| {
            let here =
                self.issues.iter().map(|(_, issue)| issue).filter(|it| it.id.to_string().starts_with("octo/kit#"));
            here.filter(|issue| issue.state == IssueState::Open && is_wanted(issue)).cloned().collect_vec()
        };
        let depth = |commit: &Sha| (0..self.base.len()).position(|index| sha(index) == *commit);
        match need.clone() {
            Need::Comments => facts.comments = fact(self, need, Arc::new(self.comments.clone().into())),
            Need::ChangedFiles(at) => facts.changed_files.set(at, fact(self, need, self.changed[..].into())),
            Need::RunnerLabels(id) => {
                facts.runner_labels.set(id.clone(), fact(self, need, self.jobs[&id].labels[..].into()));
            }
            Need::Annotations(id) => {
                facts.annotations.set(id.clone(), fact(self, need, self.jobs[&id].annotations[..].into()));
            }
            Need::Log(id) => facts.logs.set(id.clone(), fact(self, need, self.jobs[&id].log.clone())),
            Need::Issue(id) => {
                let issue = self.issues.iter().find(|(address, _)| *address == id).map(|(_, issue)| issue.clone());
                facts.issues.set(id, fact(self, need, issue));
            }
            Need::Search(phrase) => {
                let found = open(&|issue| issue.title.contains(&*phrase) || issue.body.contains(&*phrase));
                facts.searches.set(phrase, fact(self, need, found));
            }
            Need::KnownBuildErrors => {
                let found = open(&|issue| issue.labels.contains(&"Known Build Error".into()));
                facts.known_build_errors = fact(self, need, found);
            }
            Need::MergeBase(head) => {
                let newest = sha(self.base.len().saturating_sub(1));
                facts.merge_base.set(head, fact(self, need, self.merge_base.clone().unwrap_or(newest)));
            }
            Need::History(commit) => {
                let earlier = (0..depth(&commit).unwrap_or_default()).rev().map(sha);
                facts.history.set(commit.clone(), fact(self, need, [commit].into_iter().chain(earlier).collect()));
            }
            Need::BaseChecks(commit) => {
                let checks = depth(&commit).map(|depth| self.base[depth].clone()).unwrap_or_default();
                facts.base_checks.set(commit, fact(self, need, Arc::new(checks)));
            }
            Need::TestLists => facts.test_lists = fact(self, need, Arc::new(Vec::new().into())),
            Need::TestSource(test) => facts.test_sources.set(test, fact(self, need, Vec::new())),
        }
    }

    pub fn judge(&self, snapshot: &Snapshot) -> Triage {
        judge(&Case {
            snapshot,
            marks: &self.marks.iter().cloned().map(Arc::new).collect_vec(),
            rules: &Rules::built_in(),
            trackers: &Trackers::default(),
            has_test_lists: false,
            allowance: Some(self.allowance),
        })
    }

    /// Answers needs until there are no new ones. `watch` sees each judgement on the way.
    pub fn settle(&self, mut watch: impl FnMut(&Triage)) -> (Snapshot, Triage) {
        let mut snapshot = Snapshot { listing: Arc::new(self.listing.clone()), facts: Facts::default() };
        let mut answered = HashSet::new();
        loop {
            let triage = self.judge(&snapshot);
            watch(&triage);
            let new = triage.needs.iter().filter(|need| answered.insert((*need).clone())).collect_vec();
            if new.is_empty() {
                return (snapshot, triage);
            }
            new.into_iter().for_each(|need| self.answer(need, &mut snapshot.facts));
            apply_runner_labels(&mut snapshot);
        }
    }

    pub fn triage(&self) -> Triage {
        self.settle(|_| {}).1
    }

    pub fn note(&self) -> String {
        report::note(&self.listing, &self.triage(), false)
    }

    /// The findings' causes, in their order.
    pub fn causes(&self) -> String {
        let name = |finding: &Finding| serde_json::to_value(finding.cause).unwrap().as_str().unwrap().to_owned();
        self.triage().findings.iter().map(name).join(" ")
    }

    #[track_caller]
    pub fn finding(&self) -> Finding {
        self.triage().findings.into_iter().exactly_one().unwrap_or_else(|_| panic!("findings: {}", self.causes()))
    }

    /// The doubts about the issues that are claimed for the one finding.
    #[track_caller]
    pub fn doubts(&self) -> Vec<Doubt> {
        assert_eq!(self.causes(), "claimed");
        self.finding().links.into_iter().flat_map(|link| link.doubts).collect()
    }
}

fn apply_runner_labels(Snapshot { listing, facts }: &mut Snapshot) {
    let base = facts.base_checks.values_mut().flat_map(Arc::make_mut);
    for check in Arc::make_mut(listing).checks.iter_mut().chain(base) {
        if let Some(labels) = facts.runner_labels.present(&check.id) {
            check.facets = Rules::built_in().classify(&check.name, check.workflow.as_deref(), labels);
        }
    }
}

/// Reports every row that comes out wrong, not only the first.
#[track_caller]
pub fn assert_each<T: std::fmt::Debug>(wanted: &str, rows: impl IntoIterator<Item = T>, build: impl Fn(&T) -> Pr) {
    let wrong = rows.into_iter().map(|row| (build(&row).causes(), row)).filter(|(got, _)| got != wanted).collect_vec();
    assert!(wrong.is_empty(), "wanted {wanted}:\n{}", wrong.iter().map(|row| format!("{row:?}")).join("\n"));
}
