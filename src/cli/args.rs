//! Every flag, defined once. Help, completions and the man page are made from these.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

const EXAMPLES: &str = "\
Examples:
  checksift --demo                        look around, with no network or token
  checksift                               the current branch's pull request
  checksift llvm/llvm-project#1234 --filter 'os:windows state:failed'
  checksift list 1234 --watch             follow it until the last check ends
  checksift note 1234 -o triage.md        write the triage note
  checksift mark 1234 Queue.Flush --as flaky --comment 'seen twice today'
  checksift scan build.log                why a log on disk failed

Exit status:
  0  all clear    1  something failed or is open    8  something is untested or unfetched    2  could not answer";

/// Sort a pull request's red checks into new, known and never tested.
///
/// With no command this opens the terminal UI, or acts as `list` when its output is piped.
#[derive(Parser)]
#[command(name = "checksift", version, after_help = EXAMPLES, subcommand_precedence_over_arg = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub interval: Interval,
    /// Leave the mouse to the terminal, for selecting text
    #[arg(long)]
    pub no_mouse: bool,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Args, Clone)]
pub struct Global {
    /// The repository, as OWNER/REPO, HOST/OWNER/REPO or a URL [default: from the git remotes]
    #[arg(short = 'R', long, global = true, value_name = "REPO")]
    pub repo: Option<String>,
    /// Use a bundled pull request: no network or token is needed
    #[arg(long, global = true)]
    pub demo: bool,
    /// Use the last fetch, from the cache
    #[arg(long, global = true)]
    pub offline: bool,
    /// Append a line for each request to FILE. It holds no token
    #[arg(long, global = true, value_name = "FILE")]
    pub debug_log: Option<PathBuf>,
}

#[derive(Args, Clone)]
pub struct Pull {
    /// 123, OWNER/REPO#123, a branch, OWNER/REPO@REF, or the URL of a pull request, run or job [default: the current branch's]
    #[arg(value_name = "PR")]
    pub pull: Option<String>,
}

#[derive(Args, Clone)]
pub struct Selection {
    #[command(flatten)]
    pub pull: Pull,
    /// Only the checks that match, such as 'adapter:hip,cuda -os:windows state:failed'
    #[arg(long, value_name = "QUERY", default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    pub filter: String,
}

#[derive(Args, Clone, Copy)]
pub struct Interval {
    /// Seconds between refreshes [default: 15 while checks run, else 60]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    interval: Option<u64>,
}

impl Interval {
    pub fn duration(self) -> Option<std::time::Duration> {
        self.interval.map(std::time::Duration::from_secs)
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// List the checks, red first. Reads no logs
    List(List),
    /// Write the triage note, or post it as a comment
    Note(Note),
    /// Record your own verdict on a failing test or a check
    Mark(Mark),
    /// Re-run red jobs
    Rerun(Rerun),
    /// Say why a log on disk failed
    Scan(Scan),
    /// Manage the cache
    Cache {
        #[command(subcommand)]
        command: CacheCommand,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

#[derive(Args)]
pub struct List {
    #[command(flatten)]
    pub selection: Selection,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Report changes until the last check ends, then list
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub interval: Interval,
}

#[derive(Args)]
pub struct Note {
    #[command(flatten)]
    pub pull: Pull,
    /// Print JSON, not Markdown
    #[arg(long, conflicts_with = "post")]
    pub json: bool,
    /// Write to FILE, replacing it
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Exit 1 if a finding is open, or 8 if something is untested or unfetched
    #[arg(long)]
    pub exit_status: bool,
    /// Create our one comment on the pull request, or update it
    #[arg(long)]
    pub post: bool,
    /// Post without asking
    #[arg(short, long, requires = "post")]
    pub yes: bool,
}

#[derive(Args)]
pub struct Mark {
    /// The pull request, in any of its forms
    #[arg(value_name = "PR")]
    pub pull: String,
    /// A failing test's name, or a red check's
    pub failure: String,
    /// What it is
    #[arg(long = "as", value_name = "VERDICT", ignore_case = true)]
    pub verdict: Verdict,
    /// The issue that tracks it: N, OWNER/REPO#N, a URL or a tracker key
    #[arg(long, value_name = "N")]
    pub issue: Option<String>,
    /// Your own words: the likely cause, the fixing pull request, who is looking
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub comment: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Verdict {
    /// An issue tracks it
    Known,
    /// It comes and goes
    Flaky,
    /// The CI system's fault: the check counts as untested
    Infra,
    /// This pull request broke it: it stays open
    Real,
    /// Remove the mark
    None,
}

#[derive(Args)]
pub struct Rerun {
    #[command(flatten)]
    pub selection: Selection,
    /// Re-run without asking
    #[arg(short, long)]
    pub yes: bool,
}

#[derive(Args)]
pub struct Scan {
    /// The log, or - for standard input
    pub file: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum CacheCommand {
    /// Delete everything cached. Marks are kept
    Clear,
}
