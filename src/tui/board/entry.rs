//! One row of the Findings view.

use itertools::Itertools;
use ratatui::prelude::*;

use super::{Sifted, labels};
use crate::model::{State, facet};
use crate::report::words;
use crate::triage::{Finding, Standing};
use crate::tui::widgets::{fit, theme};

const WIDEST_VERDICT: usize = 22;
/// A title gives up what it has beyond this to a pattern over several jobs.
const AMPLE_TITLE: usize = 36;

pub enum Entry {
    Heading(Standing),
    Finding(usize),
    /// Checks without a finding that the reader must still hear of, by their state.
    Group(State, Vec<usize>),
}

/// Each entry comes with what stands before it. Causes and counts line up.
pub fn lines<'a>(
    rows: impl Iterator<Item = (&'a Entry, Span<'static>)>,
    sifted: &Sifted,
    width: usize,
) -> Vec<Line<'static>> {
    let rows = rows.map(|(entry, tick)| (entry, tick, entry.verdict_and_count(sifted))).collect_vec();
    let [verdicts, counts] =
        [0, 1].map(|column| rows.iter().map(|(.., own)| own[column].width()).max().unwrap_or_default());
    let lines = rows.into_iter().map(|(entry, tick, [verdict, count])| {
        if let Entry::Heading(standing) = entry {
            let heading = Span::styled(words::standing(*standing), labels::standing_style(*standing).bold());
            return labels::rule(heading.into(), width);
        }
        let count = Span::styled(format!(" {:>counts$}", count.content), count.style);
        let columns = Line::from(vec![labels::cell(verdict, verdicts.min(WIDEST_VERDICT)), count]);
        let mut line = Line::from(tick);
        line.extend(entry.title_and_place(sifted, width.saturating_sub(line.width() + columns.width() + 1)));
        fit::spread(line, columns, width)
    });
    lines.collect()
}

impl Entry {
    pub fn finding<'a>(&self, sifted: &'a Sifted) -> Option<&'a Finding> {
        let Self::Finding(index) = self else { return None };
        sifted.view.triage.findings.get(*index)
    }

    pub fn standing(&self, sifted: &Sifted) -> Option<Standing> {
        match self {
            Self::Group(State::Passed, _) => Some(Standing::Explained),
            Self::Group(..) => Some(Standing::Untested),
            _ => self.finding(sifted).map(Finding::standing),
        }
    }

    /// Those that the filter leaves.
    pub fn jobs(&self, sifted: &Sifted) -> Vec<usize> {
        match self {
            Self::Group(_, positions) => positions.clone(),
            _ => self.finding(sifted).into_iter().flat_map(Finding::checks).filter(|&at| sifted.shows(at)).collect(),
        }
    }

    fn verdict_and_count(&self, sifted: &Sifted) -> [Span<'static>; 2] {
        let (shown, finding) = (self.jobs(sifted).len(), self.finding(sifted));
        let verdict = finding.map(|finding| labels::verdict(finding, &sifted.view.listing)).unwrap_or_default();
        let count = match finding.map_or(shown, |finding| finding.checks().count()) {
            all if all == shown => words::count(all, "job"),
            all => format!("{shown}/{all} jobs"),
        };
        [verdict, Span::styled(count, theme::FAINT)]
    }

    /// What fails, and the most exact account of where that there is room for.
    fn title_and_place(&self, sifted: &Sifted, width: usize) -> Line<'static> {
        let (jobs, finding) = (self.jobs(sifted), self.finding(sifted));
        let pattern = finding.and_then(|finding| finding.pattern.as_ref()).filter(|pattern| pattern.failing > 1);
        let pattern = pattern.map(|pattern| Span::styled(format!("  {}", pattern.label()), theme::ACCENT));
        let room = width.saturating_sub(2);
        let room = room.min(room.saturating_sub(pattern.as_ref().map_or(0, Span::width)).max(AMPLE_TITLE));
        let mut line = match (self, finding) {
            (Self::Group(State::Passed, _), _) => vec![theme::symbol(State::Passed), "Passed on retry".into()].into(),
            (Self::Group(state, _), _) => vec![theme::symbol(*state), words::why_untested(*state).into()].into(),
            (_, Some(finding)) => {
                let symbol = labels::standing_symbol(finding.standing());
                [symbol].into_iter().chain(labels::finding_title(finding, sifted, room)).collect()
            }
            (_, None) => Line::default(),
        };
        let title = line.to_string();
        let only = jobs.iter().exactly_one().ok().map(|&only| sifted.checks()[only].name.to_string());
        let places = only.into_iter().chain([shared_platform(&jobs, sifted)]);
        let places = places
            .take_while(|place| !title.ends_with(place))
            .map(|place| Span::styled(format!("  {place}"), theme::FAINT));
        let room = width.saturating_sub(line.width());
        line.extend(pattern.into_iter().chain(places).find(|place| place.width() <= room));
        line
    }
}

/// The adapter, compiler and system that all of `jobs` have.
fn shared_platform(jobs: &[usize], sifted: &Sifted) -> String {
    let facets = || jobs.iter().map(|&job| &sifted.checks()[job].facets);
    let shared = [facet::ADAPTER, facet::COMPILER, facet::OS].into_iter().flat_map(|name| {
        let of_first = facets().take(1).flat_map(move |first| first.values(name));
        of_first.filter(move |value| facets().all(|other| other.has(name, value)))
    });
    shared.into_iter().join(" ")
}
