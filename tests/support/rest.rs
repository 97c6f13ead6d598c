//! The routes of the simulated API.

use itertools::Itertools;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::job::{Job, Outcome};
use super::message::{Reply, Request};
use super::scenario::{Access, BASE, CommentKind, Issue, NUMBER, REPO, Run, Scenario, TOKEN};
use super::{graphql, payload};

/// `Link` headers, and the redirects of a renamed repository, name it by its id.
const BY_ID: &str = "/repositories/4242";
const NOT_ACCESSIBLE: &str = "Resource not accessible by personal access token";

pub(super) fn answer(scenario: &mut Scenario, request: &Request, storage: &str) -> Reply {
    if request.authorization.as_ref().is_some_and(|given| *given != format!("Bearer {TOKEN}")) {
        return Reply::refusal(401, "Bad credentials");
    }
    let is_hidden = scenario.is_private && request.authorization.is_none();
    let reply = if is_hidden { None } else { route(scenario, request, storage) };
    reply.unwrap_or_else(|| Reply::refusal(404, "Not Found"))
}

fn route(scenario: &mut Scenario, request: &Request, storage: &str) -> Option<Reply> {
    let path = percent_decode_str(request.url.path()).decode_utf8_lossy();
    let path = path.trim_start_matches("/api/v3").replacen(BY_ID, &format!("/repos/{REPO}"), 1);
    let (repo, rest) = match path.split('/').skip(1).collect_vec()[..] {
        ["graphql"] | ["api", "graphql"] => return Some(graphql::answer(scenario, request)),
        ["user"] if scenario.access == Access::ActionsJob => {
            return Some(Reply::refusal(403, "Resource not accessible by integration"));
        }
        ["user"] => return ok(json!({ "login": graphql::viewer(scenario) })),
        ["search", "issues"] => return search(scenario, &request.parameter("q")?),
        ["repos", owner, name, ref rest @ ..] => (format!("{owner}/{name}").to_lowercase(), rest.to_vec()),
        _ => return None,
    };
    if scenario.former_name.as_ref() == Some(&repo) {
        let to = request.url.as_str().replacen(&format!("/repos/{repo}"), BY_ID, 1);
        return Some(Reply::redirect(if request.method == "GET" { 301 } else { 307 }, &to));
    }
    let is_fork = repo != REPO && repo == payload::head_repository(scenario);
    match rest[..] {
        _ if request.is_write() => write(scenario, request, &rest).filter(|_| repo == REPO),
        ["issues", number] => {
            let is_it = |issue: &&Issue| issue.repo == repo && Ok(issue.number) == number.parse();
            ok(payload::issue(scenario.issues.iter().find(is_it)?))
        }
        [] if repo == REPO || is_fork => ok(payload::repository(&repo)),
        ["pulls"] if is_fork => ok(json!([])),
        _ if repo != REPO => None,
        _ => checks(scenario, request, &rest, storage)
            .or_else(|| discussion(scenario, request, &rest))
            .or_else(|| git(scenario, request, &rest)),
    }
}

fn ok(body: Value) -> Option<Reply> {
    Some(Reply::json(200, &body))
}

/// One page of `all`: a bare array, or under `key` beside the count.
fn page<T>(request: &Request, key: Option<&str>, all: Vec<T>, shape: impl Fn(T) -> Value) -> Option<Reply> {
    let number_in = |name| request.parameter(name).and_then(|value| value.parse::<usize>().ok());
    let (size, number) = (number_in("per_page").unwrap_or(30).clamp(1, 100), number_in("page").unwrap_or(1).max(1));
    let (total, last) = (all.len(), all.len().div_ceil(size));
    let items = all.into_iter().skip((number - 1) * size).take(size).map(shape).collect_vec();
    let reply = ok(key.map_or_else(|| json!(items), |key| json!({ "total_count": total, key: items })))?;
    let link = |(relation, number): (&str, usize)| {
        let mut url = request.url.clone();
        url.set_path(&request.url.path().replacen(&format!("/repos/{REPO}"), BY_ID, 1));
        let kept = request.url.query_pairs().filter(|(name, _)| name != "page");
        url.query_pairs_mut().clear().extend_pairs(kept).append_pair("page", &number.to_string());
        format!("<{url}>; rel=\"{relation}\"")
    };
    let earlier = [("prev", number - 1), ("first", 1)].into_iter().filter(|_| number > 1);
    let later = [("next", number + 1), ("last", last)].into_iter().filter(|_| number < last);
    let links = earlier.chain(later).map(link).join(", ");
    Some(if links.is_empty() { reply } else { reply.header("link", links) })
}

fn checks(scenario: &Scenario, request: &Request, path: &[&str], storage: &str) -> Option<Reply> {
    let jobs = |run: &Run, attempt: u32| {
        page(request, Some("jobs"), run.jobs_in(attempt).collect(), |job| payload::job(run, job))
    };
    match *path {
        ["commits", .., "check-runs"] | ["check-runs", ..] if scenario.access == Access::FineGrained => {
            Some(Reply::refusal(403, NOT_ACCESSIBLE))
        }
        ["commits", ref name @ .., "check-runs"] => {
            let Some(commit) = scenario.resolve(&name.join("/")) else {
                return Some(Reply::refusal(422, "No commit found for SHA"));
            };
            let all = scenario.runs_on(&commit).flat_map(|run| run.jobs.iter().map(move |job| (run, job)));
            let mut all = all.sorted_by_key(|(_, job)| std::cmp::Reverse(job.id)).collect_vec();
            if request.parameter("filter").as_deref() != Some("all") {
                all = all.into_iter().unique_by(|(run, job)| (run.id, &job.name)).collect();
            }
            page(request, Some("check_runs"), all, |(run, job)| payload::check_run(run, job))
        }
        ["commits", commit, "status"] => {
            let statuses = scenario.statuses.iter().filter(|status| status.commit == commit);
            page(request, Some("statuses"), statuses.collect(), payload::status)
        }
        ["check-runs", id] => scenario.job_by_id(id).and_then(|(run, job)| ok(payload::check_run(run, job))),
        ["check-runs", id, "annotations"] => {
            let all = scenario.job_by_id(id)?.1.annotations.iter().map(String::as_str);
            page(request, None, all.collect(), payload::annotation)
        }
        ["deployments", id, "statuses"] => ok(json!([{ "state": scenario.job_by_id(id)?.1.deployment.as_ref()?.1 }])),
        ["actions", "runs"] => {
            let commit = request.parameter("head_sha")?;
            let runs = scenario.runs_on(&commit).rev().collect();
            page(request, Some("workflow_runs"), runs, |run| payload::run(scenario, run))
        }
        ["actions", "runs", id] => ok(payload::run(scenario, scenario.run_by_id(id)?)),
        ["actions", "runs", id, "jobs"] => scenario.run_by_id(id).and_then(|run| jobs(run, run.attempt)),
        ["actions", "runs", id, "attempts", attempt, "jobs"] => jobs(scenario.run_by_id(id)?, attempt.parse().ok()?),
        ["actions", "jobs", id] => scenario.job_by_id(id).and_then(|(run, job)| ok(payload::job(run, job))),
        ["actions", "jobs", _, "logs"] if request.authorization.is_none() => {
            Some(Reply::refusal(403, "Must have admin rights to Repository."))
        }
        ["actions", "jobs", id, "logs"] => Some(Reply::redirect(302, &format!("{storage}/blobs/{id}?sig=SIGNATURE"))),
        _ => None,
    }
}

fn discussion(scenario: &Scenario, request: &Request, path: &[&str]) -> Option<Reply> {
    let comments = |kind| {
        let all = scenario.comments.iter().filter(|comment| comment.kind == kind);
        page(request, None, all.collect(), payload::comment)
    };
    match *path {
        ["pulls" | "issues", number, ..] if number.parse() != Ok(NUMBER) => None,
        ["pulls"] => {
            let label = format!("{}:{}", scenario.fork.as_deref().unwrap_or("acme"), scenario.branch);
            let is_wanted = request.parameter("head").is_none_or(|head| head == label);
            ok(is_wanted.then(|| payload::pull(scenario)).into_iter().collect())
        }
        ["pulls", _] => ok(payload::pull(scenario)),
        ["pulls", _, "files"] => {
            page(request, None, scenario.changed_files.iter().collect(), |path| json!({ "filename": path }))
        }
        ["issues", _, "comments"] => comments(CommentKind::Conversation),
        ["pulls", _, "reviews"] => comments(CommentKind::Review),
        ["pulls", _, "comments"] => comments(CommentKind::Inline),
        ["issues"] => {
            let label = request.parameter("labels")?;
            let labelled = open_issues(scenario).filter(|issue| issue.labels.contains(&label));
            page(request, None, labelled.collect(), payload::issue)
        }
        _ => None,
    }
}

fn open_issues(scenario: &Scenario) -> impl Iterator<Item = &Issue> {
    scenario.issues.iter().filter(|issue| issue.is_open && issue.repo == REPO)
}

/// Matches the quoted phrase word by word, as GitHub does.
fn search(scenario: &Scenario, query: &str) -> Option<Reply> {
    let words = |text: &str| {
        let text = text.to_lowercase();
        format!(" {} ", text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).join(" "))
    };
    let phrase = words(query.split('"').nth(1)?);
    let found =
        open_issues(scenario).filter(|issue| words(&format!("{} {}", issue.title, issue.body)).contains(&phrase));
    let items = found.map(payload::issue).collect_vec();
    ok(json!({ "total_count": items.len(), "incomplete_results": false, "items": items }))
}

fn git(scenario: &Scenario, request: &Request, path: &[&str]) -> Option<Reply> {
    match *path {
        ["commits"] => {
            let history = [scenario.resolve(&request.parameter("sha")?)?, BASE.into()];
            page(request, None, history.into_iter().dedup().collect(), |sha| json!({ "sha": sha }))
        }
        // GitHub does not tie a fork's commit to its pull request.
        ["commits", commit, "pulls"] => {
            ok((commit != BASE && scenario.fork.is_none()).then(|| payload::pull(scenario)).into_iter().collect())
        }
        ["compare", ..] => ok(json!({ "merge_base_commit": { "sha": BASE } })),
        ["branches", "main"] => {
            let required = json!({ "enforcement_level": "everyone", "contexts": scenario.protected, "checks": [] });
            ok(json!({ "name": "main", "protection": { "required_status_checks": required } }))
        }
        ["branches", ref name @ ..] => scenario.resolve(&name.join("/")).and_then(|_| ok(json!({}))),
        ["rules", "branches", ..] => page(request, None, scenario.ruled.iter().collect(), |context| {
            let parameters = json!({ "required_status_checks": [{ "context": context }] });
            json!({ "type": "required_status_checks", "parameters": parameters })
        }),
        ["contents", ref file @ ..] => Some(Reply::new(200, scenario.files.get(&file.join("/"))?.clone())),
        ["git", "trees", ref tree @ ..] => {
            let folder = tree.join("/").split_once(':').map(|(_, folder)| format!("{folder}/")).unwrap_or_default();
            let below = scenario.files.keys().filter_map(|path| path.strip_prefix(&folder));
            let entries = below.map(|path| json!({ "path": path, "type": "blob" })).collect_vec();
            ok(json!({ "tree": entries, "truncated": false }))
        }
        _ => None,
    }
}

fn write(scenario: &mut Scenario, request: &Request, path: &[&str]) -> Option<Reply> {
    let body = request.body["body"].as_str().unwrap_or_default();
    match (request.method.as_str(), path) {
        _ if request.authorization.is_none() => Some(Reply::refusal(401, "Requires authentication")),
        _ if scenario.access == Access::ReadOnly => Some(Reply::refusal(403, NOT_ACCESSIBLE)),
        _ if body.chars().count() > 65_536 => Some(Reply::refusal(422, "Validation Failed")),
        ("POST", ["issues", _, "comments"]) => {
            let comment = scenario.add_comment(CommentKind::Conversation, graphql::viewer(scenario), body);
            Some(Reply::json(201, &payload::comment(comment)))
        }
        ("PATCH", ["issues", "comments", id]) => {
            let comment = scenario.comments.iter_mut().find(|comment| Ok(comment.id) == id.parse())?;
            comment.body = body.into();
            ok(payload::comment(comment))
        }
        ("POST", ["actions", "jobs", id, "rerun"]) => {
            let (run, chosen) = scenario.job_by_id(id).map(|(run, job)| (run.id, job.id))?;
            rerun(scenario, run, |job| job.id == chosen)
        }
        ("POST", ["actions", "runs", id, "rerun-failed-jobs"]) => {
            rerun(scenario, id.parse().ok()?, |job| matches!(job.outcome, Outcome::Failed | Outcome::Cancelled))
        }
        ("POST", ["actions", "runs", id, "rerun"]) => rerun(scenario, id.parse().ok()?, |_| true),
        _ => None,
    }
}

fn rerun(scenario: &mut Scenario, run: u64, is_chosen: impl Fn(&Job) -> bool) -> Option<Reply> {
    if scenario.run_by_id(&run.to_string())?.overall() == Outcome::Running {
        return Some(Reply::refusal(403, "This workflow is already running"));
    }
    scenario.new_attempt(run, |job| is_chosen(job).then(|| Job::running(&job.name)));
    Some(Reply::json(201, &json!({})))
}
