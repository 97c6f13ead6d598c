//! The version that follows a word: `gcc-12`, `cuda12_1`, `ubuntu-latest`.

use super::lexicon::is_joiner;

const LATEST: &str = "latest";
const MAX_PARTS: usize = 3;
const MAX_DIGITS: usize = 4;

/// Whether `detail` is `wanted` or a more exact form of it: `gcc-12.3` refines `gcc-12` and `gcc`, but not `gcc-1`.
pub fn refines(detail: &str, wanted: &str) -> bool {
    detail.strip_prefix(wanted).is_some_and(|rest| match rest.strip_prefix('-') {
        Some(version) => is_version(version),
        None => rest.is_empty() || rest.starts_with('.'),
    })
}

pub fn is_version(text: &str) -> bool {
    text == LATEST || text.split('.').all(|part| !part.is_empty() && leading_number(part) == part)
}

/// The version at the start of `rest`, and how many bytes it takes there. Its first number must fit one of `shapes`.
pub fn read<'a>(rest: &'a str, shapes: &[String]) -> Option<(&'a str, usize)> {
    if shapes.is_empty() {
        return None;
    }
    let text = rest.strip_prefix(is_joiner).unwrap_or(rest);
    let gap = rest.len() - text.len();
    if text.starts_with(LATEST) {
        return Some((LATEST, gap + LATEST.len()));
    }
    let major = leading_number(text);
    if !shapes.iter().any(|shape| fits(major, shape)) {
        return None;
    }
    let mut length = major.len();
    for _ in 1..MAX_PARTS {
        let minor = text[length..].strip_prefix(['.', '_']).map_or("", leading_number);
        if !(1..=MAX_DIGITS).contains(&minor.len()) {
            break;
        }
        length += 1 + minor.len();
    }
    let (version, after) = text.split_at(length);
    (!(is_cut_short(after) || gap > 0 && counts_something(after))).then_some((version, gap + length))
}

/// Forges cut long names, anywhere, and end them with dots.
pub fn is_cut_short(after: &str) -> bool {
    after.starts_with("...") || after.starts_with('…')
}

/// `4xlarge`, `32-bit`, the shard `1/4`.
fn counts_something(after: &str) -> bool {
    let unit = after.strip_prefix(is_joiner).unwrap_or(after);
    after.starts_with(char::is_alphabetic)
        || ["bit", "core", "of "].iter().any(|name| unit.starts_with(name))
        || after.strip_prefix('/').is_some_and(|total| !leading_number(total).is_empty())
}

fn leading_number(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_digit).count()]
}

fn fits(number: &str, shape: &str) -> bool {
    number.len() == shape.len() && number.bytes().zip(shape.bytes()).all(|(got, want)| want == b'#' || want == got)
}
