//! Someone with an empty home folder, who runs the built program.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::github::GitHub;
use super::scenario::TOKEN;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_checksift");

pub struct User {
    home: TempDir,
    environment: BTreeMap<String, OsString>,
}

impl User {
    /// Has a token, and takes `github` for github.com.
    pub fn of(github: &GitHub) -> Self {
        let home = tempfile::tempdir().unwrap();
        let inherited = ["PATH", "SYSTEMROOT", "LLVM_PROFILE_FILE"]
            .into_iter()
            .filter_map(|name| Some((name.to_owned(), std::env::var_os(name)?)));
        let folders = [
            ("HOME", ""),
            ("USERPROFILE", ""),
            ("XDG_CONFIG_HOME", "config"),
            ("APPDATA", "config"),
            ("XDG_CACHE_HOME", "cache"),
            ("LOCALAPPDATA", "cache"),
            ("XDG_STATE_HOME", "state"),
            // Keeps git from finding a repository above the home folder.
            ("GIT_CEILING_DIRECTORIES", ""),
        ];
        let folders = folders.map(|(name, folder)| (name.to_owned(), home.path().join(folder).into()));
        fs::create_dir(home.path().join("work")).unwrap();
        let user = Self { environment: inherited.chain(folders).collect(), home };
        user.with("GITHUB_API_URL", github.url()).with("GH_TOKEN", TOKEN).with("GIT_CONFIG_NOSYSTEM", "1")
    }

    pub fn with(mut self, variable: &str, value: impl Into<OsString>) -> Self {
        self.environment.insert(variable.into(), value.into());
        self
    }

    pub fn without(mut self, variable: &str) -> Self {
        self.environment.remove(variable);
        self
    }

    /// All of it: nothing else is to be inherited.
    pub fn environment(&self) -> &BTreeMap<String, OsString> {
        &self.environment
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// Where commands run. It starts empty.
    pub fn folder(&self) -> PathBuf {
        self.home().join("work")
    }

    pub fn cache(&self) -> PathBuf {
        self.home().join("cache/checksift")
    }

    /// Writes a file below the home folder.
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn configure(&self, text: impl AsRef<[u8]>) -> PathBuf {
        self.write("config/checksift/config.toml", text)
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).env_clear().envs(&self.environment).current_dir(self.folder()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command(PROGRAM, arguments).output().unwrap().into()
    }

    /// Starts the program, for a test that acts while it runs.
    pub fn start(&self, arguments: &[&str]) -> Running {
        let mut command = self.command(PROGRAM, arguments);
        Running(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    pub fn git(&self, arguments: &[&str]) {
        Output::from(self.command("git", arguments).output().unwrap()).exits(0);
    }
}

/// The program while it runs. A test that fails does not leave it behind.
pub struct Running(Option<Child>);

impl Running {
    pub fn finish(mut self) -> Output {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}

/// Every file below `folder`.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).expect("the output is UTF-8");
        Self { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Output {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that either stream holds `words`.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        let both = format!("{}{}", self.stdout, self.stderr);
        assert!(both.contains(words), "no `{words}` in:\n{both}");
        self
    }

    /// Asserts that it gave no answer: exit 2, and one line that holds `words`.
    #[track_caller]
    pub fn refuses(self, words: &str) -> Self {
        assert!(self.stdout.is_empty() && self.stderr.lines().count() == 1, "not one line: {self:#?}");
        self.exits(2).says(words)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}
