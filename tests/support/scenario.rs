//! What the simulated GitHub holds: one repository, with one pull request.

use std::collections::BTreeMap;

use super::job::{Job, Outcome};

pub const REPO: &str = "acme/widgets";
pub const NUMBER: u64 = 7;
pub const PULL: &str = "acme/widgets#7";
pub const TOKEN: &str = "ghp_simulatedTokenThatOpensNothing000001";
/// The owner of `TOKEN`.
pub const VIEWER: &str = "reviewer";
/// The tip of `main`, where the pull request branched.
pub const BASE: &str = "ba5eba5eba5eba5eba5eba5eba5eba5eba5eba5e";

/// The pull request's head after this many pushes, the first included.
pub fn sha(push: u32) -> String {
    blake3::hash(&push.to_le_bytes()).to_hex()[..40].into()
}

/// What `TOKEN` may do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Access {
    #[default]
    Write,
    /// Is not bound by branch protection, so GraphQL shows it none.
    Admin,
    ReadOnly,
    /// Has no Checks API.
    FineGrained,
    /// The token of an Actions job, which is no user's.
    ActionsJob,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub id: u64,
    pub workflow: String,
    pub commit: String,
    pub event: &'static str,
    pub attempt: u32,
    /// Of every attempt.
    pub jobs: Vec<Job>,
    /// Set where it does not follow from the jobs.
    pub outcome: Option<Outcome>,
}

impl Run {
    pub(super) fn suite(&self) -> u64 {
        self.id + 1_000_000_000
    }

    pub(super) fn jobs_in(&self, attempt: u32) -> impl Iterator<Item = &Job> {
        self.jobs.iter().filter(move |job| job.attempt <= attempt && job.replaced_in.is_none_or(|by| by > attempt))
    }

    pub(super) fn overall(&self) -> Outcome {
        let is_met = |outcome: &Outcome| self.jobs_in(self.attempt).any(|job| job.outcome == *outcome);
        let worst = || [Outcome::Running, Outcome::Failed, Outcome::Cancelled].into_iter().find(is_met);
        self.outcome.or_else(worst).unwrap_or(Outcome::Passed)
    }
}

#[derive(Clone, Debug)]
pub struct Status {
    pub commit: String,
    pub context: String,
    pub state: &'static str,
    pub description: String,
    pub url: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CommentKind {
    Conversation,
    Review,
    Inline,
}

#[derive(Clone, Debug)]
pub struct Comment {
    pub id: u64,
    pub kind: CommentKind,
    pub author: String,
    pub body: String,
    pub minimized: bool,
}

#[derive(Clone, Debug)]
pub struct Issue {
    pub repo: String,
    pub number: u64,
    pub title: String,
    pub body: String,
    pub is_open: bool,
    pub labels: Vec<String>,
}

impl Issue {
    pub fn open(number: u64, title: &str) -> Self {
        Self { repo: REPO.into(), number, title: title.into(), body: String::new(), is_open: true, labels: Vec::new() }
    }

    pub fn closed(number: u64, title: &str) -> Self {
        Self { is_open: false, ..Self::open(number, title) }
    }

    pub fn body(self, body: &str) -> Self {
        Self { body: body.into(), ..self }
    }

    pub fn label(mut self, label: &str) -> Self {
        self.labels.push(label.into());
        self
    }
}

#[derive(Clone, Debug, Default)]
pub struct Scenario {
    pub title: String,
    pub body: String,
    pub branch: String,
    /// The owner of the fork that holds `branch`.
    pub fork: Option<String>,
    /// A name that the repository once had.
    pub former_name: Option<String>,
    pub is_private: bool,
    pub access: Access,
    pub runs: Vec<Run>,
    pub statuses: Vec<Status>,
    /// The checks that branch protection requires.
    pub protected: Vec<String>,
    /// The checks that a ruleset requires.
    pub ruled: Vec<String>,
    pub comments: Vec<Comment>,
    pub issues: Vec<Issue>,
    pub changed_files: Vec<String>,
    /// The default branch's files, by path.
    pub files: BTreeMap<String, String>,
    pushes: u32,
    last_id: u64,
}

impl Scenario {
    pub(super) fn new() -> Self {
        // Real ids are past 32 bits.
        let (title, branch) = ("Flush the queue on exit".into(), "flush-queue".into());
        Self { title, branch, pushes: 1, last_id: 50_000_000_000, ..Self::default() }
    }

    pub fn head(&self) -> String {
        sha(self.pushes)
    }

    /// Moves the pull request to a new commit, which has no checks yet.
    pub fn push(&mut self) -> &mut Self {
        self.pushes += 1;
        self
    }

    /// A run on the pull request's head. It replaces an earlier one of the same workflow.
    pub fn run(&mut self, workflow: &str, jobs: impl IntoIterator<Item = Job>) -> &mut Self {
        self.add_run(workflow, self.head(), "pull_request", jobs)
    }

    /// A run that never had a job.
    pub fn empty_run(&mut self, workflow: &str, outcome: Outcome) -> &mut Self {
        self.run(workflow, []).runs.last_mut().unwrap().outcome = Some(outcome);
        self
    }

    /// A run on `main`.
    pub fn base_run(&mut self, workflow: &str, jobs: impl IntoIterator<Item = Job>) -> &mut Self {
        self.add_run(workflow, BASE.into(), "push", jobs)
    }

    /// A new attempt of the run that has a job of this name, in which `job` takes that one's place.
    pub fn retry(&mut self, job: Job) -> &mut Self {
        let former = self.job(&job.name).id;
        let run = self.job_by_id(&former.to_string()).unwrap().0.id;
        self.new_attempt(run, |old| (old.id == former).then(|| job.clone()));
        self
    }

    /// `successor` gives the job that takes an old one's place, if one does.
    pub(super) fn new_attempt(&mut self, run: u64, successor: impl Fn(&Job) -> Option<Job>) {
        let run = self.runs.iter_mut().find(|candidate| candidate.id == run).unwrap();
        (run.attempt, run.outcome) = (run.attempt + 1, None);
        let mut successors = Vec::new();
        for old in run.jobs.iter_mut().filter(|job| job.replaced_in.is_none()) {
            if let Some(job) = successor(old) {
                self.last_id += 1;
                old.replaced_in = Some(run.attempt);
                successors.push(Job { id: self.last_id, attempt: run.attempt, ..job });
            }
        }
        run.jobs.extend(successors);
    }

    /// Ends the running job of this name as `job` says.
    pub fn finish(&mut self, job: Job) -> &mut Self {
        let running = self.job(&job.name);
        *running = Job { id: running.id, attempt: running.attempt, ..job };
        self
    }

    /// The newest job of this name on the pull request's head.
    pub fn job(&mut self, name: &str) -> &mut Job {
        let head = self.head();
        let jobs = self.runs.iter_mut().filter(|run| run.commit == head).flat_map(|run| &mut run.jobs);
        jobs.filter(|job| job.name == name).last().unwrap_or_else(|| panic!("the scenario has no job `{name}`"))
    }

    pub fn status(&mut self, context: &str, state: &'static str, description: &str) -> &mut Self {
        let (commit, url) = (self.head(), "https://ci.example.com/builds/1".into());
        self.statuses.push(Status { commit, context: context.into(), state, description: description.into(), url });
        self
    }

    pub fn comment(&mut self, author: &str, body: &str) -> &mut Self {
        self.add_comment(CommentKind::Conversation, author, body);
        self
    }

    pub fn add_comment(&mut self, kind: CommentKind, author: &str, body: &str) -> &mut Comment {
        let id = self.next_id();
        self.comments.push(Comment { id, kind, author: author.into(), body: body.into(), minimized: false });
        self.comments.last_mut().unwrap()
    }

    pub fn issue(&mut self, issue: Issue) -> &mut Self {
        self.issues.push(issue);
        self
    }

    pub fn file(&mut self, path: &str, text: &str) -> &mut Self {
        self.files.insert(path.into(), text.into());
        self
    }

    fn add_run(
        &mut self,
        workflow: &str,
        commit: String,
        event: &'static str,
        jobs: impl IntoIterator<Item = Job>,
    ) -> &mut Self {
        let id = self.next_id();
        let jobs = jobs.into_iter().map(|job| Job { id: self.next_id(), ..job }).collect();
        self.runs.push(Run { id, workflow: workflow.into(), commit, event, attempt: 1, jobs, outcome: None });
        self
    }

    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    /// The commit that a branch, a pull request's ref or the start of a SHA stands for.
    pub(super) fn resolve(&self, name: &str) -> Option<String> {
        if name == "main" {
            return Some(BASE.into());
        }
        if name == format!("refs/pull/{NUMBER}/head") || (name == self.branch && self.fork.is_none()) {
            return Some(self.head());
        }
        (1..=self.pushes).map(sha).chain([BASE.into()]).find(|commit| name.len() >= 7 && commit.starts_with(name))
    }

    pub(super) fn runs_on<'a>(&'a self, commit: &'a str) -> impl DoubleEndedIterator<Item = &'a Run> {
        self.runs.iter().filter(move |run| run.commit == commit)
    }

    pub(super) fn run_by_id(&self, id: &str) -> Option<&Run> {
        self.runs.iter().find(|run| Ok(run.id) == id.parse())
    }

    pub(super) fn job_by_id(&self, id: &str) -> Option<(&Run, &Job)> {
        let id: u64 = id.parse().ok()?;
        self.runs.iter().find_map(|run| Some((run, run.jobs.iter().find(|job| job.id == id)?)))
    }
}
