//! Fits styled text to a width in terminal columns.

use std::ops::Range;

use ratatui::prelude::*;
use unicode_truncate::UnicodeTruncateStr;
use unicode_width::UnicodeWidthStr;

pub fn clip(text: &str, width: usize) -> String {
    match text.unicode_truncate(width) {
        (all, _) if all.len() == text.len() || width == 0 => all.into(),
        _ => format!("{}…", text.unicode_truncate(width - 1).0),
    }
}

/// Keeps both ends: what tells two names apart is often last.
pub fn clip_middle(text: &str, width: usize) -> String {
    if text.width() <= width || width < 8 {
        return clip(text, width);
    }
    let (head, taken) = text.unicode_truncate(width / 3);
    format!("{head}…{}", text.unicode_truncate_start(width - taken - 1).0)
}

/// Exactly `width` columns.
pub fn column(text: &str, width: usize) -> String {
    let clipped = clip(text, width);
    let gap = width.saturating_sub(clipped.width());
    clipped + &" ".repeat(gap)
}

pub fn clip_line(line: Line<'_>, width: usize) -> Line<'_> {
    if line.width() <= width {
        return line;
    }
    let kept = line.to_string().unicode_truncate(width.saturating_sub(1)).0.len();
    slice(&line, 0..kept).chain((width > 0).then(|| "…".into())).collect()
}

/// `left`, then `right` against the right edge. `left` gives way.
pub fn spread<'a>(left: Line<'a>, right: Line<'a>, width: usize) -> Line<'a> {
    let room = width.saturating_sub(right.width());
    let mut line = clip_line(left, room.saturating_sub(usize::from(right.width() > 0)));
    line.push_span(" ".repeat(room.saturating_sub(line.width())));
    line.extend(right);
    line
}

/// Wraps at spaces, behind `gutter` on the first row and as much blank on the others.
pub fn wrap(gutter: Span<'static>, line: &Line, width: usize) -> Vec<Line<'static>> {
    let text = line.to_string();
    let options = textwrap::Options::new(width.saturating_sub(gutter.width()).max(1))
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let blank = Span::raw(" ".repeat(gutter.width()));
    let mut gutter = Some(gutter);
    let mut end = 0;
    let rows = textwrap::wrap(&text, options).into_iter().map(|row| {
        let start = end + text[end..].find(&*row).unwrap_or_default();
        end = start + row.len();
        Line::from_iter([gutter.take().unwrap_or_else(|| blank.clone())].into_iter().chain(slice(line, start..end)))
    });
    rows.collect()
}

pub fn paragraph(line: impl Into<Line<'static>>, width: usize) -> Vec<Line<'static>> {
    wrap(Span::default(), &line.into(), width)
}

/// Adds `style` to these byte ranges of the line's text. They must be in order.
pub fn highlight(line: &Line, ranges: impl IntoIterator<Item = Range<usize>>, style: Style) -> Line<'static> {
    let (mut lit, mut done) = (Line::default(), 0);
    for range in ranges {
        let start = range.start.max(done);
        lit.extend(slice(line, done..start));
        done = range.end.max(start);
        lit.extend(slice(line, start..done).map(|span| span.patch_style(style)));
    }
    lit.extend(slice(line, done..usize::MAX));
    lit
}

fn slice(line: &Line, bytes: Range<usize>) -> impl Iterator<Item = Span<'static>> {
    let mut offset = 0;
    line.spans.iter().filter_map(move |span| {
        let within = bytes.start.saturating_sub(offset)..bytes.end.saturating_sub(offset).min(span.content.len());
        offset += span.content.len();
        let text = span.content.get(within).filter(|text| !text.is_empty())?;
        Some(Span::styled(text.to_owned(), line.style.patch(span.style)))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn wrapping_keeps_styles_and_indents_under_the_gutter() {
        let rows = wrap("> ".into(), &Line::from(vec!["one ".into(), "two three".bold()]), 9);
        assert_eq!(
            rows,
            [Line::from(vec!["> ".into(), "one ".into(), "two".bold()]), vec!["  ".into(), "three".bold()].into()]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn nothing_outgrows_its_width(parts in prop::collection::vec("[a 日é…]{0,12}", 0..4), width in 2..30usize) {
            let line = Line::from_iter(parts.clone());
            prop_assert!(clip_line(line.clone(), width).width() <= width);
            prop_assert!(clip_middle(&parts.concat(), width).width() <= width);
            prop_assert_eq!(column(&parts.concat(), width).width(), width);
            let rows = paragraph(line, width);
            prop_assert!(rows.iter().all(|row| row.width() <= width));
            prop_assert_eq!(rows.iter().map(Line::to_string).collect::<String>().replace(' ', ""), parts.concat().replace(' ', ""));
        }
    }
}
