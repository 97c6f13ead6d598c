//! One line of a log, with its own colours and nothing else that a terminal would act on.

use ansi_to_tui::IntoText;
use ratatui::prelude::*;

use super::file::LONGEST_LINE;
use crate::model::Text as Clean;
use crate::scan::{self, RunnerLine, RunnerMarker};
use crate::tui::widgets::theme;

pub struct Styled {
    /// The time of day.
    pub time: Clean,
    pub body: Line<'static>,
    pub is_error: bool,
}

pub fn is_error(line: RunnerLine) -> bool {
    match line.marker {
        None => scan::looks_like_error(line.body),
        Some(marker) => marker == RunnerMarker::Error,
    }
}

impl Styled {
    pub fn new(raw: &[u8]) -> Self {
        let line = RunnerLine::parse(raw);
        let is_error = is_error(line);
        let base = match line.marker {
            _ if is_error => theme::BAD,
            Some(RunnerMarker::Warning) => theme::DOUBT,
            Some(RunnerMarker::Group) => theme::STRONG,
            Some(RunnerMarker::Command) => theme::ACCENT,
            Some(RunnerMarker::Debug) => theme::FAINT,
            _ => Style::new(),
        };
        let text = String::from_utf8_lossy(line.body).replace('\t', "    ").replace('\r', " ");
        let coloured = text.into_text().unwrap_or_default();
        let spans = coloured.lines.into_iter().flatten();
        let spans =
            spans.map(|span| Span::styled(Clean::line(&span.content).to_string(), base.patch(legible(span.style))));
        let cut =
            (raw.len() >= LONGEST_LINE).then(|| Span::styled(" … the rest of this line is not shown", theme::FAINT));
        let time = line.timestamp.and_then(|stamp| stamp.get(11..19)).map(String::from_utf8_lossy).unwrap_or_default();
        Self { time: Clean::line(&time), body: spans.chain(cut).collect(), is_error }
    }
}

/// A log's colours were chosen for a dark page, and may try to hide text.
fn legible(style: Style) -> Style {
    let is_a_background = |colour: &Color| matches!(colour, Color::Reset | Color::Black | Color::White | Color::Gray);
    let kept = style.add_modifier & (Modifier::BOLD | Modifier::DIM | Modifier::ITALIC | Modifier::UNDERLINED);
    Style { fg: style.fg.filter(|colour| !is_a_background(colour)), ..Style::new().add_modifier(kept) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colour_is_kept_and_everything_else_is_disarmed() {
        let styled =
            Styled::new(b"2026-01-02T03:04:05.678Z \x1b[32mok\x1b[0m\x1b]0;title\x07\x1b[2J \x1b[8;37mshown\xff\r\n");
        assert_eq!(styled.time.as_str(), "03:04:05");
        assert_eq!(styled.body.to_string(), "ok shown\u{fffd}");
        assert_eq!(styled.body.spans.first().map(|span| span.style), Some(theme::GOOD));
        assert_eq!(styled.body.spans.last().map(|span| span.style), Some(Style::new()));
    }
}
