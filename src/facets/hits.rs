//! The table's words in a text, with their versions: the step that names and sentences share.

use std::ops::Range;

use super::lexicon::is_joiner;
use super::table::{Meaning, Role, Sense, Table};
use super::version::{self, refines};
use crate::model::{Tag, Text};

#[derive(Clone, Debug)]
pub struct Hit {
    /// The word and its version.
    pub span: Range<usize>,
    pub facet: usize,
    pub value: usize,
    pub role: Role,
    pub detail: Option<Text>,
}

impl Table {
    /// In text order. Within a facet, a word hides the shorter ones that start inside it.
    pub fn hits(&self, text: &str) -> Vec<Hit> {
        let mut hits = Vec::new();
        let mut taken = vec![0..0; self.facets.len()];
        for (word, meaning) in self.lexicon.find(text) {
            let (facet, hit) = match meaning {
                Meaning::Nothing { facet } => (*facet, None),
                Meaning::Names(sense) => match self.hit(text, &word, sense) {
                    Some(hit) => (hit.facet, Some(hit)),
                    None => continue,
                },
            };
            // The very same word can have several meanings, a user's among them.
            if word.start >= taken[facet].end || word == taken[facet] {
                taken[facet] = word;
                hits.extend(hit);
            }
        }
        hits
    }

    fn hit(&self, text: &str, word: &Range<usize>, sense: &Sense) -> Option<Hit> {
        let value = &self.values[sense.value];
        let mut hit = Hit {
            span: word.clone(),
            facet: value.facet,
            value: sense.value,
            role: sense.role,
            detail: sense.kind.clone(),
        };
        if sense.role == Role::Item {
            return is_list_item(text, word).then_some(Hit { role: Role::Hint, ..hit });
        }
        // Where a value has kinds, they have the versions: there is an Ubuntu 22, but no Linux 22.
        let stem = match &sense.kind {
            Some(kind) => Some(kind).filter(|kind| !kind.contains(is_joiner)),
            None => Some(&value.name).filter(|_| value.kinds.is_empty() && sense.role != Role::Hint),
        };
        match stem.and_then(|stem| Some((stem, version::read(&text[word.end..], &value.versions)?))) {
            Some((stem, (version, length))) => {
                hit.span.end += length;
                hit.detail = Some([stem, "-", &version.replace('_', ".")].concat().into());
            }
            None if sense.role == Role::Versioned => return None,
            None => {}
        }
        Some(hit)
    }

    /// Adds the tag for `hit`, keeping only the most exact of `gcc`, `gcc-12` and `gcc-12.3`.
    pub fn add_tag(&self, tags: &mut Vec<Tag>, hit: &Hit) {
        /// Keeps the search for a repeat short, whatever the text.
        const MAX_DETAILS: usize = 8;
        let (facet, value) = (&self.facets[hit.facet], &self.values[hit.value].name);
        let mut details = 0;
        for tag in tags.iter_mut().filter(|tag| tag.value == *value && tag.facet == *facet) {
            let Some(new) = &hit.detail else { return };
            if tag.detail.as_ref().is_none_or(|old| refines(new, old)) {
                tag.detail = Some(new.clone());
                return;
            }
            details += 1;
            if refines(tag.exact(), new) || details == MAX_DETAILS {
                return;
            }
        }
        tags.push(Tag { facet: facet.clone(), value: value.clone(), detail: hit.detail.clone() });
    }
}

/// A matrix value by itself, in lower case: `(ubuntu, intel, debug)`, `build/intel/static`, `el8-intel-mpi`.
fn is_list_item(text: &str, word: &Range<usize>) -> bool {
    let (before, after) = (&text[..word.start], &text[word.end..]);
    let before = before.strip_suffix(' ').filter(|list| !list.ends_with('-')).unwrap_or(before);
    (before.is_empty() || before.ends_with(['(', ',', '/', '-', '_']))
        && (after.is_empty() || after.starts_with([')', ',', '/', '-', '_']))
        && !text[word.clone()].contains(char::is_uppercase)
}
