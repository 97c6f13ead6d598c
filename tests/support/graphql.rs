//! Answers to the program's GraphQL queries, which are told apart by name.

use serde_json::{Value, json};

use super::message::{Reply, Request};
use super::payload::{self, AUTHOR, OPENED, PUSHED};
use super::scenario::{Access, BASE, NUMBER, REPO, Run, Scenario, VIEWER};

pub(super) fn answer(scenario: &Scenario, request: &Request) -> Reply {
    if request.authorization.is_none() {
        return Reply::refusal(401, "This endpoint requires you to be authenticated.");
    }
    let variables = &request.body["variables"];
    let nodes = |node: &dyn Fn(&str) -> Option<Value>| {
        let ids = variables["ids"].as_array().filter(|ids| ids.len() <= 100).ok_or("ARGUMENT_LIMIT")?;
        let found: Option<Vec<Value>> = ids.iter().map(|id| node(id.as_str()?.split_once('_')?.1)).collect();
        Ok(json!({ "nodes": found.ok_or("NOT_FOUND")? }))
    };
    let data = match request.operation().unwrap_or_default() {
        "Overview" | "Annotations" if scenario.access == Access::FineGrained => Err("FORBIDDEN"),
        "Overview" => overview(scenario, variables).ok_or("NOT_FOUND"),
        "Annotations" => nodes(&|id| {
            let annotation = |message| json!({ "annotationLevel": "FAILURE", "message": message, "path": ".github" });
            let all: Vec<_> = scenario.job_by_id(id)?.1.annotations.iter().map(annotation).collect();
            Some(json!({ "annotations": connection(all) }))
        }),
        "Minimized" => nodes(&|id| {
            let comment = scenario.comments.iter().find(|comment| Ok(comment.id) == id.parse())?;
            Some(json!({ "isMinimized": comment.minimized }))
        }),
        "Viewer" => Ok(json!({ "viewer": { "login": viewer(scenario) } })),
        "OpenPulls" => Ok(open_pulls(scenario)),
        unknown => panic!("the simulated GitHub does not know the query `{unknown}`"),
    };
    let failed = |kind| json!({ "data": null, "errors": [{ "type": kind, "message": "The query failed." }] });
    Reply::json(200, &data.map_or_else(failed, |data| json!({ "data": data })))
}

pub(super) fn viewer(scenario: &Scenario) -> &'static str {
    if scenario.access == Access::ActionsJob { "github-actions[bot]" } else { VIEWER }
}

fn connection(all: Vec<Value>) -> Value {
    json!({ "totalCount": all.len(), "nodes": all[..all.len().min(100)] })
}

fn overview(scenario: &Scenario, variables: &Value) -> Option<Value> {
    let name = format!("{}/{}", variables["owner"].as_str()?, variables["name"].as_str()?);
    let is_ours = name.eq_ignore_ascii_case(REPO) || scenario.former_name.as_ref() == Some(&name);
    if !is_ours || variables["number"] != NUMBER {
        return None;
    }
    let head = scenario.head();
    let config = scenario.files.get(variables["config"].as_str()?.strip_prefix("HEAD:")?);
    let rules = scenario.ruled.iter().map(
        |context| json!({ "parameters": { "requiredStatusChecks": [{ "context": context, "integrationId": null }] } }),
    );
    let contexts = scenario.statuses.iter().filter(|status| status.commit == head).map(|status| {
        json!({
            "context": status.context, "state": status.state.to_uppercase(), "description": status.description,
            "targetUrl": status.url, "createdAt": PUSHED,
        })
    });
    let contexts: Vec<_> = contexts.collect();
    let commit = json!({
        "oid": head,
        "status": (!contexts.is_empty()).then(|| json!({ "contexts": contexts })),
        "checkSuites": connection(scenario.runs_on(&head).map(suite).collect()),
    });
    let permission = match scenario.access {
        Access::Admin => Some("ADMIN"),
        Access::Write | Access::FineGrained => Some("WRITE"),
        Access::ReadOnly => Some("READ"),
        Access::ActionsJob => None,
    };
    let binds_viewer = !scenario.protected.is_empty() && scenario.access != Access::Admin;
    let protection = binds_viewer.then(|| json!({ "requiredStatusCheckContexts": scenario.protected }));
    Some(json!({ "repository": {
        "nameWithOwner": REPO, "viewerPermission": permission,
        "config": config.map(|text| json!({ "text": text, "isTruncated": false })),
        "pullRequest": {
            "title": scenario.title, "body": scenario.body, "url": payload::pull(scenario)["html_url"],
            "createdAt": OPENED, "baseRefName": "main", "baseRefOid": BASE, "headRefOid": head,
            "author": { "login": AUTHOR },
            "baseRef": { "refUpdateRule": protection, "rules": connection(rules.collect()) },
            "potentialMergeCommit": null,
            "commits": { "nodes": [{ "commit": commit }] },
        },
    } }))
}

fn suite(run: &Run) -> Value {
    let outcome = run.overall();
    json!({
        "databaseId": run.suite(), "createdAt": PUSHED, "checkRuns": { "totalCount": run.jobs.len() },
        "status": outcome.status().to_uppercase(), "conclusion": outcome.conclusion().map(str::to_uppercase),
        "workflowRun": {
            "databaseId": run.id, "runNumber": payload::run_number(run), "runAttempt": run.attempt, "event": run.event,
            "url": payload::run_url(run),
            "workflow": { "databaseId": payload::workflow_id(run), "name": run.workflow },
        },
    })
}

fn open_pulls(scenario: &Scenario) -> Value {
    let conclusions: Vec<_> = scenario.runs_on(&scenario.head()).map(|run| run.overall().conclusion()).collect();
    let state = match () {
        () if conclusions.contains(&Some("failure")) => "FAILURE",
        () if conclusions.contains(&None) => "PENDING",
        () => "SUCCESS",
    };
    let suites: Vec<_> = conclusions.iter().map(|conclusion| json!({ "conclusion": conclusion })).collect();
    let row = json!({
        "number": NUMBER, "title": scenario.title, "author": { "login": AUTHOR },
        "statusCheckRollup": (!conclusions.is_empty()).then(|| json!({ "state": state })),
        "commits": { "nodes": [{ "commit": { "checkSuites": { "nodes": suites } } }] },
    });
    json!({ "requested": { "nodes": [] }, "repository": { "pullRequests": { "nodes": [row] } } })
}
