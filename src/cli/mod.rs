//! The command line: a file for each command.

mod args;
mod console;
mod git;
mod list;
mod mark;
mod note;
mod open;
mod pull_name;
mod rerun;
mod scan;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::{CommandFactory, Parser};
use tracing_subscriber::prelude::*;

use self::args::{CacheCommand, Cli, Command};
use crate::model::Text;
use crate::store::{Cache, Folders};
use crate::{filter, tui};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Exit {
    Clear,
    Failing,
    Incomplete,
    Unanswered,
    Signal(u8),
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Clear => 0,
            Exit::Failing => 1,
            Exit::Unanswered => 2,
            Exit::Incomplete => 8,
            Exit::Signal(number) => 128 + number,
        })
    }
}

pub fn run() -> ExitCode {
    let exit = execute(Cli::parse()).unwrap_or_else(|error| {
        console::say(format_args!("checksift: {}", Text::line(&format!("{error:#}"))));
        Exit::Unanswered
    });
    exit.into()
}

fn execute(cli: Cli) -> Result<Exit> {
    if let Some(path) = &cli.global.debug_log {
        start_debug_log(path)?;
    }
    let global = &cli.global;
    if cli.command.is_some() && (cli.selection.pull.pull.is_some() || !cli.selection.filter.is_empty()) {
        bail!("the pull request and --filter go after the command, as in `checksift list 123 --filter os:linux`");
    }
    match cli.command {
        Some(Command::List(list)) => on_runtime(list::run(list, global)),
        Some(Command::Note(note)) => on_runtime(note::run(note, global)),
        Some(Command::Mark(mark)) => on_runtime(mark::run(mark, global)),
        Some(Command::Rerun(rerun)) => on_runtime(rerun::run(rerun, global)),
        Some(Command::Scan(scan)) => scan::run(&scan),
        Some(Command::Cache { command: CacheCommand::Clear }) => {
            let folder = Folders::of_user()?.cache;
            let bytes = Cache::clear(&folder).with_context(|| format!("could not clear {}", folder.display()))?;
            console::print(format!("Cleared {:.1} MB from {}\n", bytes as f64 / 1e6, folder.display()))
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "checksift", &mut script);
            console::print(script)
        }
        Some(Command::Man) => console::print(man_page()?),
        None if io::stdout().is_terminal() => {
            filter::check_syntax(&cli.selection.filter)?;
            let (pull, global) = (cli.selection.pull.pull, global.clone());
            let options =
                tui::Options { query: cli.selection.filter, interval: cli.interval.duration(), mouse: !cli.no_mouse };
            let screen = tui::run(move || open::open(pull.as_deref(), &global), options);
            on_runtime(async { Ok(screen.await?.map_or(Exit::Clear, Exit::Signal)) })
        }
        None => on_runtime(list::run(
            args::List { selection: cli.selection, json: false, watch: false, interval: cli.interval },
            global,
        )),
    }
}

fn on_runtime(command: impl Future<Output = Result<Exit>>) -> Result<Exit> {
    let cores = std::thread::available_parallelism().map_or(2, usize::from);
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(cores.clamp(2, 4)).enable_all().build()?;
    let exit = runtime.block_on(command);
    // Quitting must not wait for a download or a scan that nobody wants any more.
    runtime.shutdown_background();
    exit
}

/// One page, with each command's options after the main ones.
fn man_page() -> io::Result<Vec<u8>> {
    let mut page = Vec::new();
    let man = clap_mangen::Man::new(Cli::command());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;
    for command in Cli::command().get_subcommands() {
        let mut section = Vec::new();
        let man = clap_mangen::Man::new(command.clone().bin_name(format!("checksift {}", command.get_name())));
        man.render_synopsis_section(&mut section)?;
        man.render_description_section(&mut section)?;
        man.render_options_section(&mut section)?;
        let body = String::from_utf8_lossy(&section).replace(".SH ", ".SS ");
        page.extend(format!(".SH \"CHECKSIFT {}\"\n{body}", command.get_name().to_uppercase()).bytes());
    }
    man.render_extra_section(&mut page)?;
    Ok(page)
}

fn start_debug_log(path: &Path) -> Result<()> {
    let file = std::fs::File::options()
        .create(true)
        .append(true)
        .open(path)
        .with_context(|| format!("could not open {}", path.display()))?;
    // Only our own events: the HTTP libraries' can hold headers.
    let ours = tracing_subscriber::filter::Targets::new().with_target("checksift", tracing::Level::DEBUG);
    tracing_subscriber::registry().with(tracing_subscriber::fmt::layer().with_writer(file)).with(ours).init();
    Ok(())
}
