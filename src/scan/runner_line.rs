//! What a runner puts around a line of output.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunnerMarker {
    Group,
    EndGroup,
    Error,
    Warning,
    Notice,
    Debug,
    Command,
    Other,
}

/// One line of a log, taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RunnerLine<'a> {
    pub timestamp: Option<&'a [u8]>,
    pub marker: Option<RunnerMarker>,
    /// What the job printed, with its colour codes.
    pub body: &'a [u8],
}

impl<'a> RunnerLine<'a> {
    /// Strips a byte order mark, `gh run view`'s prefix, the timestamp, the marker and the line end.
    pub fn parse(line: &'a [u8]) -> Self {
        let end = line.iter().rposition(|byte| !matches!(byte, b'\r' | b'\n')).map_or(0, |last| last + 1);
        Self::parse_with_origin(&line[..end]).1
    }

    /// Also gives the `job TAB step` that `gh run view --log` puts first, or nothing.
    #[inline]
    pub(super) fn parse_with_origin(line: &'a [u8]) -> (&'a [u8], Self) {
        let line = without_bom(line);
        let stamped = split_timestamp(line).map(|parts| (&line[..0], parts)).or_else(|| split_origin(line));
        let (origin, timestamp, rest) = match stamped {
            Some((origin, (timestamp, rest))) => (origin, Some(timestamp), rest),
            None => (&line[..0], None, line),
        };
        let (marker, body) = split_marker(rest).map_or((None, rest), |(marker, body)| (Some(marker), body));
        (origin, Self { timestamp, marker, body })
    }
}

type Halves<'a> = (&'a [u8], &'a [u8]);

fn without_bom(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
}

#[inline]
fn split_timestamp(line: &[u8]) -> Option<Halves<'_>> {
    const SECONDS_END: usize = "2000-01-01T00:00:00".len();
    const USUAL_END: usize = "2000-01-01T00:00:00.0000000".len();
    let [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _, b'T', _, _, b':', _, _, b':', _, _, fraction @ ..] = line else {
        return None;
    };
    let zone = match line.get(USUAL_END) {
        Some(b'Z') if fraction[0] == b'.' => USUAL_END,
        _ => SECONDS_END + fraction.iter().position(|byte| !matches!(byte, b'.' | b'0'..=b'9'))?,
    };
    match &line[zone..] {
        [b'Z', b' ', rest @ ..] => Some((&line[..=zone], rest)),
        [b'Z'] => Some((line, &[])),
        _ => None,
    }
}

fn split_origin(line: &[u8]) -> Option<(&[u8], Halves<'_>)> {
    let second_tab = memchr::memchr_iter(b'\t', line).nth(1)?;
    let (origin, rest) = (&line[..second_tab], without_bom(&line[second_tab + 1..]));
    Some((origin, split_timestamp(rest)?))
}

#[inline]
fn split_marker(text: &[u8]) -> Option<(RunnerMarker, &[u8])> {
    match text {
        [b'#', b'#', b'[', rest @ ..] => {
            let end = memchr::memchr(b']', rest)?;
            Some((named(&rest[..end]).unwrap_or(RunnerMarker::Other), &rest[end + 1..]))
        }
        // Gitea's runner leaves workflow commands as the job wrote them: `::error file=a.c::message`.
        [b':', b':', rest @ ..] => {
            let end = memchr::memmem::find(rest, b"::")?;
            Some((named(rest[..end].split(|&byte| byte == b' ').next()?)?, &rest[end + 2..]))
        }
        [b'[', b'c', ..] => Some((RunnerMarker::Command, text.strip_prefix(b"[command]")?)),
        _ => None,
    }
}

fn named(name: &[u8]) -> Option<RunnerMarker> {
    Some(match name {
        b"group" => RunnerMarker::Group,
        b"endgroup" => RunnerMarker::EndGroup,
        b"error" => RunnerMarker::Error,
        b"warning" => RunnerMarker::Warning,
        b"notice" => RunnerMarker::Notice,
        b"debug" => RunnerMarker::Debug,
        b"command" => RunnerMarker::Command,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everything_around_the_body_is_stripped() {
        let line = RunnerLine::parse("job\tstep\t\u{feff}2026-01-02T03:04:05.678Z ##[error]\x1b[31mno\r\n".as_bytes());
        let timestamp = Some(&b"2026-01-02T03:04:05.678Z"[..]);
        assert_eq!(line, RunnerLine { timestamp, marker: Some(RunnerMarker::Error), body: b"\x1b[31mno" });
    }

    #[test]
    fn a_plain_line_is_all_body() {
        for body in [&b"a\tb\tc"[..], b"::std::vector::at", b"2026-01-02T03:04:05", b"##[", b""] {
            assert_eq!(RunnerLine::parse(body), RunnerLine { timestamp: None, marker: None, body });
        }
    }
}
