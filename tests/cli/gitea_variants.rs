//! Where Forgejo and older Gitea servers answer differently from the one in `gitea.rs`.

use serde_json::{Value, json};

use crate::answer::Answer;
use crate::support::{BASE, Fault, GitHub, Reply, Request, TOKEN, User, gtest_log, sha};

const JOB: &str = "/acme/widgets/actions/runs/4/jobs/0";

fn body(request: &Request) -> Option<Value> {
    Some(match request.url.path().strip_prefix("/api/v1/repos/acme/widgets/")? {
        "pulls/7" => json!({
            "number": 7, "state": "open", "merge_base": BASE,
            "head": { "ref": "flush-queue", "sha": sha(1) }, "base": { "ref": "main", "sha": BASE },
        }),
        path if path == format!("commits/{}/status", sha(1)) => {
            let passed = (1..=100).map(|id| json!({ "id": id, "context": format!("shard {id}"), "status": "success" }));
            let failed = json!({ "id": 101, "context": "CI / test (push)", "status": "failure", "target_url": JOB });
            let earlier_pages = request.parameter("page")?.parse::<usize>().ok()? - 1;
            let page: Vec<_> = passed.chain([failed]).skip(earlier_pages * 50).take(50).collect();
            json!({ "total_count": page.len(), "statuses": page })
        }
        "actions/runs" => {
            let run = json!({ "id": 40, "html_url": "/acme/widgets/actions/runs/4", "head_sha": sha(1) });
            json!({ "total_count": 1, "workflow_runs": [run] })
        }
        "actions/runs/40/jobs" => json!([{ "id": 400, "html_url": JOB }]),
        _ => return None,
    })
}

#[test]
fn statuses_with_no_total_and_jobs_as_a_bare_list_are_read() {
    let server = GitHub::start(|_| {});
    server.fail("/actions/jobs/400/logs", Fault::Reply(Reply::new(200, gtest_log(&["Queue.Flush"]))));
    server.intercept(|request, _| Some(Fault::Reply(Reply::json(200, &body(request)?))));
    let user = User::of(&server).with("GITEA_HOST", server.url()).with("GITEA_TOKEN", TOKEN);
    let answer = Answer::from(user.run(&["note", &format!("{}/acme/widgets/pulls/7", server.url()), "--json"]));
    assert_eq!((answer.checks.len(), answer.finding("Queue.Flush").open), (101, true));
}
