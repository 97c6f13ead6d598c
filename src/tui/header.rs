//! The top of the screen: which commit this is, how fresh, how red, and anything that the reader must know first.

use jiff::tz::TimeZone;
use ratatui::prelude::*;

use super::board::{Sifted, labels};
use super::widgets::{fit, theme};
use crate::model::{Counts, State, Target};
use crate::report::words;
use crate::session::{Freshness, View};
use crate::triage::Standing;

const SHORTEST_BAR: usize = 8;
const LONGEST_BAR: usize = 40;
const BANNER_ROWS: usize = 2;

pub fn opening(target: Option<&Target>) -> Line<'static> {
    format!(" {}", target.map_or("checksift".into(), ToString::to_string)).bold().into()
}

pub fn lines(sifted: &Sifted, is_refreshing: bool, zone: &TimeZone, width: usize) -> Vec<Line<'static>> {
    let view = &*sifted.view;
    let mut title = opening(Some(&view.listing.target));
    title.extend(view.listing.pull.iter().map(|pull| Span::raw(format!("  {}", pull.title))));
    let commit = Span::styled(format!("{} · ", view.listing.commit.short()), theme::FAINT);
    let age = vec![commit, freshness(view, is_refreshing, zone), " ".into()];
    let banners = banners(view).flat_map(|banner| fit::wrap(" ".into(), &banner, width).into_iter().take(BANNER_ROWS));
    [fit::spread(title, age.into(), width), summary(sifted, width)].into_iter().chain(banners).collect()
}

/// A time of day and not an age, which would need a redraw every minute.
fn freshness(view: &View, is_refreshing: bool, zone: &TimeZone) -> Span<'static> {
    let fetched = view.listing.fetched.to_zoned_datetime(zone.clone());
    let (words, style) = match (view.freshness, view.listing.awaiting) {
        (Freshness::Demo, _) => ("demo".into(), theme::FAINT),
        (Freshness::Offline, _) => (fetched.strftime("offline, from %b %-d %H:%M").to_string(), theme::DOUBT),
        (Freshness::Stored, _) => (fetched.strftime("cached %b %-d %H:%M, unconfirmed").to_string(), theme::DOUBT),
        (_, Some(expected)) => (format!("loading checks {}/{expected}…", view.listing.checks.len()), theme::ACCENT),
        _ if view.waiting > 0 => (format!("loading, {} to go…", view.waiting), theme::ACCENT),
        _ if is_refreshing => ("refreshing…".into(), theme::ACCENT),
        _ => (fetched.strftime("as of %H:%M:%S").to_string(), theme::FAINT),
    };
    Span::styled(words, style)
}

fn summary(sifted: &Sifted, width: usize) -> Line<'static> {
    let (triage, counts) = (&sifted.view.triage, sifted.all);
    let count = |number: usize, words: String, standing: Standing| {
        Span::styled(words, if number == 0 { theme::FAINT } else { labels::standing_style(standing).bold() })
    };
    let (open, untested) = (triage.open().count(), triage.untested.len());
    let verdict = Line::from(vec![
        count(open, format!("{open} open"), Standing::Open),
        Span::styled(" · ", theme::FAINT),
        count(untested, format!("{untested} not tested "), Standing::Untested),
    ]);
    // Where there is no room for every state's name, the greenest give way to their symbols first.
    let states = |named: usize| {
        let spans = counts.occurring().enumerate().map(|(index, (state, number))| {
            let words =
                if index < named { format!(" {number} {state} ") } else { format!(" {}{number} ", state.symbol()) };
            Span::styled(words, theme::state(state))
        });
        spans.collect::<Line>()
    };
    let room = |states: &Line| width.checked_sub(states.width() + verdict.width() + 1);
    let states =
        (1..=State::ALL.len()).rev().map(states).find(|line| room(line).is_some()).unwrap_or_else(|| states(0));
    let bar_width =
        room(&states).map(|room| room.saturating_sub(4).min(LONGEST_BAR)).filter(|room| *room >= SHORTEST_BAR);
    let bar =
        bar_width.into_iter().flat_map(|width| [" ".into()].into_iter().chain(bar(counts, width)).chain([" ".into()]));
    let line = bar.chain(states).collect();
    fit::spread(line, verdict, width)
}

/// Every state that occurs gets a cell, so that one failure among thousands shows.
fn bar(counts: Counts, width: usize) -> impl Iterator<Item = Span<'static>> {
    let spare = width.checked_sub(counts.occurring().count());
    let mut before = 0;
    counts.occurring().filter_map(move |(state, number)| {
        let edge = |checks: usize| Some(checks * spare? / counts.total());
        let cells = 1 + edge(before + number)? - edge(before)?;
        before += number;
        let shade = if matches!(state, State::Pending | State::Skipped) { "─" } else { "━" };
        Some(Span::styled(shade.repeat(cells), theme::state(state)))
    })
}

fn banners(view: &View) -> impl Iterator<Item = Line<'static>> {
    let problems = &view.triage.problems;
    let problem = problems.first().map(|first| match problems.len() {
        1 => format!("! {first}"),
        all => format!("! {all} problems; ! lists them. {first}"),
    });
    let moved_on = words::moved_on(&view.listing);
    let advice = view.abilities.advice.filter(|_| problems.is_empty()).map(String::from);
    let warnings = [problem, moved_on, advice].into_iter().flatten().map(|words| Span::styled(words, theme::DOUBT));
    let news = view.news().map(|since| {
        let is_push = since.listing.commit != view.listing.commit;
        let when = if is_push {
            format!("New push. Since {}", since.listing.commit.short())
        } else {
            "Since the last look".into()
        };
        Span::styled(format!("{when}: {}", since.changes), theme::ACCENT)
    });
    warnings.chain(news).map(Line::from)
}
