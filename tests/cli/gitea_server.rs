//! A real Gitea on loopback, with its data in a temporary folder, and a runner that reports what a test tells it to.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::support::Output;

const OWNER: &str = "acme";

/// The ids of `nobody`. Gitea does not run as root, so root starts it as that user.
const NOBODY: u32 = 65_534;

pub struct Gitea {
    pub url: String,
    pub token: String,
    server: Child,
    client: reqwest::Client,
    runtime: Runtime,
    folder: TempDir,
}

/// A runner's id and secret.
pub struct Runner([(&'static str, String); 2]);

fn gitea(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new("gitea");
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.env("HOME", folder).env("GITEA_WORK_DIR", folder).current_dir(folder);
    command.arg("--config").arg(folder.join("app.ini")).args(arguments.split(' ')).stdin(Stdio::null());
    if folder.metadata().unwrap().uid() == NOBODY {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

/// Gitea does much of its work in the background.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let found = (0..600).find_map(|_| {
        attempt().or_else(|| {
            std::thread::sleep(Duration::from_millis(50));
            None
        })
    });
    found.unwrap_or_else(|| panic!("gave up waiting for {what}"))
}

impl Gitea {
    pub fn is_installed() -> bool {
        Command::new("gitea").arg("--version").output().is_ok()
    }

    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let url = format!("http://127.0.0.1:{port}");
        let settings = folder.path().join("app.ini");
        fs::write(&settings, include_str!("fixtures/gitea.ini").replace("{port}", &port.to_string())).unwrap();
        if settings.metadata().unwrap().uid() == 0 {
            [folder.path(), &settings]
                .map(|path| chown(path, Some(NOBODY), Some(NOBODY)))
                .into_iter()
                .for_each(Result::unwrap);
        }
        let run = |arguments: &str| Output::from(gitea(folder.path(), arguments).output().unwrap()).exits(0).stdout;
        run("migrate");
        let account = format!("--username {OWNER} --email {OWNER}@example.com --random-password --access-token");
        let created = run(&format!("admin user create {account} --must-change-password=false"));
        let token = created.split_whitespace().find(|word| word.len() == 40).expect(&created).to_owned();

        let log = File::create(folder.path().join("web.log")).unwrap();
        let server = gitea(folder.path(), "web").stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let gitea = Self { url, token, server, client, runtime, folder };
        eventually("Gitea to start", || gitea.send(gitea.client.get(format!("{}/api/v1/version", gitea.url))).ok());
        gitea
    }

    fn send(&self, request: reqwest::RequestBuilder) -> anyhow::Result<Value> {
        self.runtime.block_on(async {
            let response = request.header("content-type", "application/json").send().await?;
            let (status, body) = (response.status(), response.text().await?);
            anyhow::ensure!(status.is_success(), "{status}: {body}");
            Ok(serde_json::from_str(&body)?)
        })
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.send(self.client.get(format!("{}/api/v1/{path}", self.url)).bearer_auth(&self.token)).unwrap()
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        let request = self.client.post(format!("{}/api/v1/{path}", self.url));
        self.send(request.bearer_auth(&self.token).body(body.to_string())).unwrap()
    }

    #[track_caller]
    fn as_runner(&self, headers: &[(&str, String)], procedure: &str, body: Value) -> Value {
        let request = self.client.post(format!("{}/api/actions/runner.v1.RunnerService/{procedure}", self.url));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        self.send(request.body(body.to_string())).unwrap()
    }

    pub fn register_runner(&self, repo: &str) -> Runner {
        let token = &self.post(&format!("repos/{repo}/actions/runners/registration-token"), json!({}))["token"];
        let registered = self.as_runner(&[], "Register", json!({ "name": "test", "token": token, "labels": ["any"] }));
        let field = |name: &str| registered["runner"][name].as_str().unwrap().to_owned();
        Runner([("x-runner-uuid", field("uuid")), ("x-runner-token", field("token"))])
    }

    /// Takes the next job that is waiting, and fails it with `log`.
    pub fn fail_next_job(&self, Runner(runner): &Runner, log: &str) {
        let task = eventually("a job", || self.as_runner(runner, "FetchTask", json!({})).pointer("/task/id").cloned());
        let now = jiff::Timestamp::now();
        let rows: Vec<_> = log.lines().map(|line| json!({ "time": now, "content": line })).collect();
        self.as_runner(runner, "UpdateLog", json!({ "taskId": task, "rows": rows, "noMore": true }));
        let state = json!({ "id": task, "result": "RESULT_FAILURE", "stoppedAt": now });
        self.as_runner(runner, "UpdateTask", json!({ "state": state }));
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).ok();
        if std::thread::panicking() {
            eprintln!("Gitea's log:\n{}", fs::read_to_string(self.folder.path().join("web.log")).unwrap_or_default());
        }
    }
}
