//! The platforms that a title or a sentence puts a failure on, or rules out.

use std::ops::Range;

use super::Rules;
use super::cues::{Surroundings, continues_list};
use super::hits::Hit;
use super::table::Role;
use crate::model::{Facets, Tag, Text};

/// Everyday words of up to this many bytes (`Win`, `CL`) are common with capitals too.
const SHORT: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Platforms {
    /// Where the failure is said to be.
    pub named: Facets,
    /// Where it is said not to be. One value can be on both sides with different details: `gcc-12`, not `gcc-13`.
    pub excluded: Facets,
}

/// A run of text without spaces or brackets that holds platform words: `HIP`, `CUDA/HIP`, `linux-gcc12-build`.
struct Compound<'a> {
    span: Range<usize>,
    hits: Vec<&'a Hit>,
    /// It would be a platform in any sentence.
    is_certain: bool,
}

impl Rules {
    /// The platforms that an issue's labels name. One that tags a whole project names none.
    pub fn in_labels(&self, labels: &[Text]) -> Facets {
        let is_umbrella = |tag: &Tag| self.0.values.iter().any(|value| value.umbrella && value.name == tag.value);
        self.classify("", None, labels).tags().iter().filter(|tag| !is_umbrella(tag)).cloned().collect()
    }

    /// Stricter than [`Rules::classify`]: everyday words, identifiers, paths and test names name nothing.
    pub fn in_prose(&self, text: &str) -> Platforms {
        let mut hits = self.0.hits(text);
        hits.retain(|hit| !self.0.values[hit.value].umbrella && can_be_meant(text, hit));
        let compounds = compounds(text, &hits);
        let (mut named, mut excluded) = (Vec::new(), Vec::new());
        for list in compounds.chunk_by(|one, next| continues_list(&text[one.span.end..next.span.start])) {
            for part in split_off_subject(text, list) {
                let around = surroundings(text, part);
                if around.make_a_place() || part.iter().any(|compound| compound.is_certain) {
                    let is_excluded = around.exclude_before() || around.exclude_after();
                    let tags = if is_excluded { &mut excluded } else { &mut named };
                    self.without_overruled_hints(part).for_each(|hit| self.0.add_tag(tags, hit));
                }
            }
        }
        // "on gfx90a but not on gfx942" is HIP both times.
        excluded.retain(|tag| !named.contains(tag));
        Platforms { named: named.into_iter().collect(), excluded: excluded.into_iter().collect() }
    }

    /// "Vulkan NVIDIA" is not CUDA; "NVIDIA and Vulkan" is.
    fn without_overruled_hints<'a>(&self, list: &'a [Compound]) -> impl Iterator<Item = &'a Hit> {
        let phrases = list.chunk_by(|one, next| next.span.start - one.span.end <= 1);
        phrases.flat_map(|phrase| {
            let hits = || phrase.iter().flat_map(|compound| compound.hits.iter().copied());
            let mut has_word = vec![false; self.0.facets.len()];
            hits().filter(|hit| hit.role != Role::Hint).for_each(|hit| has_word[hit.facet] = true);
            hits().filter(move |hit| hit.role != Role::Hint || !has_word[hit.facet])
        })
    }
}

fn can_be_meant(text: &str, hit: &Hit) -> bool {
    let (before, after) = (&text[..hit.span.start], &text[hit.span.end..]);
    let is_numbered = after.strip_prefix(' ').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    // "CL 1234" is a change, not a compiler.
    let is_label = hit.role == Role::Everyday && hit.span.len() <= SHORT && is_numbered;
    let is_glued = before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
    hit.role != Role::NameOnly && !is_label && !is_glued
}

fn is_inside_compound(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | '/' | '\\' | ':' | '+' | '@' | '=')
}

fn compounds<'a>(text: &str, hits: &'a [Hit]) -> Vec<Compound<'a>> {
    let mut compounds = Vec::new();
    let mut rest = hits;
    while let Some(first) = rest.first() {
        let start = text[..first.span.start].trim_end_matches(is_inside_compound).len();
        let (mut end, mut count) = (first.span.start, 0);
        while let Some(hit) = rest.get(count).filter(|hit| hit.span.start <= end) {
            if hit.span.end > end {
                end = text.len() - text[hit.span.end..].trim_start_matches(is_inside_compound).len();
            }
            count += 1;
        }
        let inside;
        (inside, rest) = rest.split_at(count);
        compounds.extend(compound(text, without_emphasis(text, start..end), inside));
    }
    compounds
}

/// `_Windows_` is Markdown, not an identifier.
fn without_emphasis(text: &str, span: Range<usize>) -> Range<usize> {
    let inner =
        text[span.clone()].trim_end_matches(['.', ':']).strip_prefix('_').and_then(|rest| rest.strip_suffix('_'));
    inner.map_or(span.clone(), |inner| span.start + 1..span.start + 1 + inner.len())
}

/// `None` for an identifier, a path or an address.
fn compound<'a>(text: &str, whole: Range<usize>, hits: &'a [Hit]) -> Option<Compound<'a>> {
    let (before, after) = (&text[..whole.start], &text[whole.end..]);
    let is_argument = before.strip_suffix(['[', '(', '<']).is_some_and(|name| name.ends_with(char::is_alphanumeric));
    if is_argument || after.starts_with("()") {
        return None;
    }
    let (mut covered, mut other_words) = (whole.start, 0);
    for span in hits.iter().map(|hit| hit.span.clone()).chain(std::iter::once(whole.end..whole.end)) {
        if span.start > covered {
            let gap = &text[covered..span.start];
            if is_code(gap, covered == whole.start, span.is_empty()) {
                return None;
            }
            other_words += gap.split(|c: char| !c.is_alphabetic()).filter(|word| !is_affix(word)).count();
        }
        covered = covered.max(span.end);
    }
    // A word of one facet can hint at another, but "passes with MSVC" does not clear all of Windows.
    let same_words = hits.chunk_by(|one, next| one.span.start == next.span.start);
    let meant = same_words.clone().flat_map(|same| {
        let has_word = same.iter().any(|hit| hit.role != Role::Hint);
        same.iter().filter(move |hit| hit.role != Role::Hint || !has_word)
    });
    let meant: Vec<&Hit> = meant.collect();
    let is_mostly_platforms = other_words == 0 || same_words.count() > 1;
    let is_certain = is_mostly_platforms && meant.iter().any(|hit| is_unmistakable(&text[hit.span.clone()], hit));
    // Affixes stay outside, where they are cues: "non-Windows", "Linux-only".
    let span = if other_words == 0 {
        hits.first()?.span.start..hits.iter().map(|hit| hit.span.end).max()?
    } else {
        whole.start..whole.start + text[whole].trim_end_matches(['.', ':']).len()
    };
    Some(Compound { span, hits: meant, is_certain })
}

/// Judges the text between, before or after the platform words of a compound.
fn is_code(gap: &str, is_first: bool, is_last: bool) -> bool {
    let gap = if is_last { gap.trim_end_matches(['.', ':']) } else { gap };
    let has_member = gap.split('.').skip(1).any(|member| !member.starts_with(|c: char| c.is_ascii_digit()));
    let is_path_or_flag = is_first && gap.starts_with(['/', '-']) || is_last && gap.ends_with('/');
    has_member || is_path_or_flag || gap.contains(['_', '\\', '@']) || gap.contains("::") || gap.contains("//")
}

fn is_affix(word: &str) -> bool {
    ["", "non", "only", "specific", "based"].iter().any(|affix| word.eq_ignore_ascii_case(affix))
}

fn is_unmistakable(word: &str, hit: &Hit) -> bool {
    let is_proper_noun =
        word.len() > SHORT && word.starts_with(char::is_uppercase) && word.chars().all(char::is_alphabetic);
    match hit.role {
        Role::Word => true,
        Role::Everyday => is_proper_noun || hit.detail.is_some(),
        Role::Hint => word.starts_with(char::is_alphabetic) && word.contains(char::is_numeric),
        Role::NameOnly | Role::Versioned | Role::Item => false,
    }
}

fn surroundings(text: &str, list: &[Compound]) -> Surroundings {
    let (start, end) = (list[0].span.start, list[list.len() - 1].span.end);
    Surroundings::new(&text[..start], &text[end..])
}

/// In "fails on Windows, Linux is fine", what looks like one list ends one clause and starts the next.
fn split_off_subject<'a, 'b>(text: &str, list: &'a [Compound<'b>]) -> impl Iterator<Item = &'a [Compound<'b>]> {
    let around = (list.len() > 1).then(|| surroundings(text, list));
    let has_two_clauses = around.is_some_and(|around| around.follow_a_preposition() && around.exclude_after());
    let after_comma = |index: &usize| text[list[index - 1].span.end..list[*index].span.start].contains(',');
    let subject = has_two_clauses.then(|| (1..list.len()).rfind(after_comma).unwrap_or(list.len() - 1));
    let (first, second) = list.split_at(subject.unwrap_or(0));
    [first, second].into_iter().filter(|part| !part.is_empty())
}
