//! The scenario's parts, in the shapes of GitHub's REST API.

use serde_json::{Value, json};

use super::job::Job;
use super::scenario::{BASE, Comment, CommentKind, Issue, NUMBER, REPO, Run, Scenario, Status};

pub const SITE: &str = "https://github.com";
pub const AUTHOR: &str = "contributor";
pub const OPENED: &str = "2026-01-05T09:00:00Z";
pub const PUSHED: &str = "2026-01-05T10:00:00Z";
const COMMENTED: &str = "2026-01-05T20:00:00Z";
const LONG_AGO: &str = "2025-12-01T09:00:00Z";

pub fn repository(name: &str) -> Value {
    let parent = (name != REPO).then(|| repository(REPO));
    json!({ "full_name": name, "default_branch": "main", "parent": parent })
}

pub fn head_repository(scenario: &Scenario) -> String {
    scenario.fork.as_ref().map_or(REPO.into(), |owner| format!("{owner}/widgets"))
}

pub fn pull(scenario: &Scenario) -> Value {
    json!({
        "number": NUMBER, "title": scenario.title, "body": scenario.body, "state": "open",
        "user": { "login": AUTHOR }, "created_at": OPENED, "html_url": format!("{SITE}/{REPO}/pull/{NUMBER}"),
        "head": { "ref": scenario.branch, "sha": scenario.head(), "repo": repository(&head_repository(scenario)) },
        "base": { "ref": "main", "sha": BASE, "repo": repository(REPO) },
        "requested_reviewers": [], "merge_commit_sha": null,
    })
}

pub fn run_url(run: &Run) -> String {
    format!("{SITE}/{REPO}/actions/runs/{}", run.id)
}

pub fn workflow_id(run: &Run) -> u32 {
    blake3::hash(run.workflow.as_bytes()).as_bytes()[..3].iter().fold(0, |id, byte| id << 8 | u32::from(*byte))
}

pub fn run_number(run: &Run) -> u64 {
    run.id % 1_000_000
}

pub fn run(scenario: &Scenario, run: &Run) -> Value {
    let (branch, home) =
        if run.commit == BASE { ("main", REPO.into()) } else { (&*scenario.branch, head_repository(scenario)) };
    json!({
        "id": run.id, "name": run.workflow, "path": ".github/workflows/ci.yml", "check_suite_id": run.suite(),
        "workflow_id": workflow_id(run), "event": run.event, "run_number": run_number(run), "run_attempt": run.attempt,
        "status": run.overall().status(), "conclusion": run.overall().conclusion(), "html_url": run_url(run),
        "head_sha": run.commit, "head_branch": branch, "head_repository": repository(&home), "created_at": PUSHED,
    })
}

/// What a job and its check run have in common.
fn execution(run: &Run, job: &Job) -> Value {
    let at = |minute: u32| format!("2026-01-05T{}:{minute:02}:00Z", 9 + job.attempt);
    json!({
        "id": job.id, "node_id": format!("CR_{}", job.id), "name": job.name, "head_sha": run.commit,
        "status": job.outcome.status(), "conclusion": job.outcome.conclusion(),
        "started_at": at(0), "completed_at": job.outcome.conclusion().map(|_| at(12)),
        "html_url": format!("{}/job/{}", run_url(run), job.id),
    })
}

pub fn check_run(run: &Run, job: &Job) -> Value {
    let mut check = execution(run, job);
    check["output"] = json!({ "title": null, "annotations_count": job.annotations.len() });
    check["check_suite"] = json!({ "id": run.suite() });
    check["app"] = json!({ "id": 15368, "slug": "github-actions", "name": "GitHub Actions" });
    if let Some((environment, _)) = &job.deployment {
        check["deployment"] = json!({ "id": job.id, "environment": environment });
    }
    check
}

pub fn job(run: &Run, job: &Job) -> Value {
    let mut payload = execution(run, job);
    payload["run_id"] = json!(run.id);
    payload["labels"] = json!(job.labels);
    payload["check_run_url"] = json!(format!("https://api.github.com/repos/{REPO}/check-runs/{}", job.id));
    payload
}

pub fn annotation(message: &str) -> Value {
    json!({ "annotation_level": "failure", "message": message, "path": ".github" })
}

pub fn status(status: &Status) -> Value {
    json!({
        "context": status.context, "state": status.state, "description": status.description,
        "target_url": status.url, "created_at": PUSHED,
    })
}

pub fn comment(comment: &Comment) -> Value {
    let mut payload = json!({
        "id": comment.id, "node_id": format!("C_{}", comment.id), "body": comment.body,
        "user": { "login": comment.author },
        "html_url": format!("{SITE}/{REPO}/pull/{NUMBER}#issuecomment-{}", comment.id),
    });
    payload[if comment.kind == CommentKind::Review { "submitted_at" } else { "created_at" }] = json!(COMMENTED);
    if comment.kind == CommentKind::Conversation {
        payload["minimized"] = json!(comment.minimized.then(|| json!({ "reason": "outdated" })));
    }
    payload
}

pub fn issue(issue: &Issue) -> Value {
    let labels: Vec<_> = issue.labels.iter().map(|name| json!({ "name": name })).collect();
    json!({
        "number": issue.number, "title": issue.title, "body": issue.body, "labels": labels,
        "state": if issue.is_open { "open" } else { "closed" }, "user": { "login": "maintainer" },
        "html_url": format!("{SITE}/{}/issues/{}", issue.repo, issue.number), "created_at": LONG_AGO,
    })
}
