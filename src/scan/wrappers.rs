//! What one tool puts before each line of another that it runs.

/// `text` without the prefix of BuildKit, Compose, act, mock, a monorepo's task runner or a timestamper.
#[inline]
pub fn without_wrapper(text: &str) -> &str {
    let inner = match text.as_bytes() {
        [b'#', b'0'..=b'9', ..] => after_buildkit(text),
        [b'[', b'2', _, _, _, b'-', _, _, b'-', _, _, b'T', ..] => text.split_once("Z] ").map(|(_, inner)| inner),
        [b'2', _, _, _, b'-', _, _, b'-', _, _, b'T', ..] => {
            Some(first_word(text)).filter(|(time, _)| time.ends_with('Z')).map(|(_, inner)| inner)
        }
        [b'[', b'0'..=b'2', _, b':', _, _, b':', _, _, b']', ..] => Some(first_word(text).1),
        [b'[', b'A'..=b'z', ..] => after_act(text),
        [b'D', b'E', b'B', b'U', b'G', b' ', ..] => after_mock(text),
        [b'a'..=b'z' | b'@', ..] => after_task(text),
        _ => None,
    };
    inner.unwrap_or(text)
}

/// What a test printed, if `text` is an event of `go test -json`. Other events print nothing.
#[cold]
pub fn go_event_output(text: &str) -> Option<String> {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Event {
        #[serde(rename = "Action")]
        _action: serde::de::IgnoredAny,
        #[serde(default)]
        output: String,
    }
    let is_event = text.starts_with("{\"Time\":") || text.starts_with("{\"ImportPath\":");
    is_event.then(|| serde_json::from_str::<Event>(text).ok())?.map(|event| event.output)
}

fn first_word(text: &str) -> (&str, &str) {
    memchr::memchr(b' ', text.as_bytes()).map_or((text, ""), |space| (&text[..space], &text[space + 1..]))
}

fn after_bar(text: &str) -> Option<&str> {
    let inner = text.trim_ascii_start().strip_prefix('|')?;
    Some(inner.strip_prefix(' ').unwrap_or(inner))
}

/// `#7 1.25 `
fn after_buildkit(text: &str) -> Option<&str> {
    let (seconds, inner) = first_word(first_word(text).1);
    (seconds.contains('.') && seconds.parse::<f32>().is_ok()).then_some(inner)
}

/// `[workflow/job]   | `
fn after_act(text: &str) -> Option<&str> {
    let (_, rest) = text.split_once(']').filter(|(job, _)| job.contains('/'))?;
    after_bar(rest).or(Some(rest.trim_ascii_start()).filter(|rest| rest.starts_with(['⭐', '❌', '✅', '🏁'])))
}

/// `DEBUG util.py:44:  `
fn after_mock(text: &str) -> Option<&str> {
    let (place, inner) = first_word(first_word(text).1);
    place.contains(".py:").then(|| inner.strip_prefix(' ').unwrap_or(inner))
}

/// `web:test: `, `packages/web test: ` or `web-1  | `
fn after_task(text: &str) -> Option<&str> {
    const TASKS: [&str; 6] = ["test", "build", "lint", "typecheck", "check", "e2e"];
    let is_task = |task: &str| {
        task.ends_with(':')
            && TASKS.iter().any(|it| task.strip_prefix(it).is_some_and(|rest| rest.starts_with([':', '-'])))
    };
    let (word, rest) = first_word(text);
    match word.as_bytes() {
        [.., b'-' | b'_', b'1'..=b'9'] => after_bar(rest),
        [.., b'a'..=b'z', b':'] => word.split_once(':').filter(|(_, task)| is_task(task)).map(|_| rest),
        _ => Some(first_word(rest)).filter(|(task, _)| is_task(task) && word.contains('/')).map(|(_, inner)| inner),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_go_and_indentation_stays() {
        let prefixes = [
            "#7 1.25 ",
            "[CI/linux]   | ",
            "DEBUG util.py:44:  ",
            "@a/web:test:unit: ",
            "apps/web test: ",
            "db-1  | ",
            "[08:38:45]: ",
            "2026-01-02T03:04:05.6Z ",
        ];
        for prefix in prefixes {
            assert_eq!(without_wrapper(&format!("{prefix}  output")), "  output");
        }
    }

    #[test]
    fn a_tools_own_opening_stays() {
        for line in ["a.c:3: error: x", "pool::tests: failed", "#0 0x55d0 in main", "go test: no files", "[a/b] ok"] {
            assert_eq!(without_wrapper(line), line);
        }
    }
}
