//! `checksift list`

use std::io::{IsTerminal, stderr, stdout};
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use jiff::{Timestamp, ZonedDateTime};

use super::args::{Global, List};
use super::{Exit, console, open};
use crate::filter::{self, Filter};
use crate::model::{Check, Counts, Need, State};
use crate::report::{self, Layout, json, words};
use crate::session::{Depth, Pace, Session, View};
use crate::triage::Changes;

pub async fn run(list: List, global: &Global) -> Result<Exit> {
    let query = &list.selection.filter;
    filter::check_syntax(query)?;
    // Runner labels cost a round trip, and only facets come from them.
    let depth = if list.json || query.contains(':') { Depth::Facets } else { Depth::Checks };
    let opened = open::open(list.selection.pull.pull.as_deref(), global)?;
    let (mut session, mut view) = open::fetch(&opened, depth).await?;
    let filter = Filter::parse(query, &view.settings.rules, &view.listing.checks)?;
    if list.watch && opened.workspace.is_live() {
        view = watch(&mut session, view, &filter, Pace::new(list.interval.duration())).await?;
    }

    let checks: Vec<&Check> = view.listing.checks.iter().filter(|check| filter.matches(check)).collect();
    let counts: Counts = checks.iter().copied().collect();
    if list.json {
        console::print(console::json(&json::list(
            &view.listing,
            checks,
            &view.triage.problems,
            &view.settings.rules,
        ))?)?;
    } else {
        let size = stdout()
            .is_terminal()
            .then(|| crossterm::terminal::size().ok().filter(|size| size.0 > 0).unwrap_or((80, 24)));
        let layout = size
            .map_or(Layout::Piped, |(columns, rows)| Layout::Terminal { columns: columns.into(), rows: rows.into() });
        console::print(report::table(&checks, layout))?;
        console::say(summary(&view, counts));
        view.triage.problems.iter().for_each(|problem| console::say(format_args!("Problem: {problem}")));
    }
    Ok(if counts.red() > 0 {
        Exit::Failing
    } else if counts.total() == 0 || counts.awaited() > 0 || !view.listing.gaps.is_empty() || may_hide_red(&view, query)
    {
        Exit::Incomplete
    } else {
        Exit::Clear
    })
}

/// A red job whose runner could not be looked up may belong among the rows that a facet selects.
fn may_hide_red(view: &View, query: &str) -> bool {
    let is_labelled_red =
        |check: &Check| check.state.is_red() && view.triage.needs.contains(&Need::RunnerLabels(check.id.clone()));
    query.contains(':') && !view.triage.problems.is_empty() && view.listing.checks.iter().any(is_labelled_red)
}

fn summary(view: &View, shown: Counts) -> String {
    let all = view.listing.counts();
    let states = if shown.total() == 0 { String::new() } else { format!(": {shown}") };
    let hidden = match all.red() - shown.red() {
        0 => String::new(),
        hidden => format!("; the filter hides {hidden} red"),
    };
    format!(
        "{} at {}, {} of {}{states}{hidden}",
        view.listing.target,
        view.listing.commit.short(),
        shown.total(),
        words::count(all.total(), "check")
    )
}

/// Reports what changes until none of the filter's checks is running.
async fn watch(session: &mut Session, mut view: Arc<View>, filter: &Filter, mut pace: Pace) -> Result<Arc<View>> {
    let counts = |view: &View| view.listing.checks.iter().filter(|check| filter.matches(check)).collect::<Counts>();
    let say = |words: String| console::say(format_args!("{} {words}", ZonedDateTime::now().strftime("%H:%M:%S")));
    // Straight after a push there are no checks yet, which is not the end of them.
    let is_running = |view: &View, has_waited: bool| {
        counts(view).of(State::Pending) > 0 || (has_waited && view.listing.checks.is_empty())
    };
    let mut has_waited = false;
    while is_running(&view, has_waited) {
        if !std::mem::replace(&mut has_waited, true) {
            say(format!("Watching: {}", counts(&view)));
        }
        tokio::time::sleep(pace.pause(session.usage(), true, Timestamp::now())).await;
        session.refresh(false);
        let next = match session.settle(|_| {}).await {
            Ok(next) if next.listing.has_more_gaps_than(&view.listing) => {
                say(format!("Will try again: {}", next.listing.gaps.iter().join("; ")));
                continue;
            }
            Ok(next) => next,
            Err(error) if error.is_fatal() => return Err(error.into()),
            Err(error) => {
                say(format!("Will try again: {error}"));
                continue;
            }
        };
        if next.listing.commit != view.listing.commit {
            say(format!("New push: {}", next.listing.commit.short()));
        }
        let (changes, is_new_commit) =
            (Changes::between(&view.listing, &next.listing), next.listing.commit != view.listing.commit);
        for (position, check) in next.listing.checks.iter().enumerate().filter(|(_, check)| filter.matches(check)) {
            if let Some(change) = changes.of(position).filter(|change| is_new_commit || change.is_news()) {
                say(format!("{}: {}", change.name(), check.name));
            }
        }
        if counts(&next) != counts(&view) {
            say(counts(&next).to_string());
        }
        view = next;
    }
    if has_waited && stderr().is_terminal() {
        console::progress("\x07");
    }
    Ok(view)
}
