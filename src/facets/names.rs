//! A check's facets, from its name, its workflow's name and its runner's labels.

use itertools::Itertools;

use super::Rules;
use super::hits::Hit;
use super::lexicon::{is_joiner, is_separator};
use super::table::Role;
use super::version::is_cut_short;
use crate::model::{Facets, Tag, Text, facet};

/// A word this short, at the point where a name was cut, is more likely the start of another: `cl...`.
const STUMP: usize = 3;

impl Rules {
    /// Takes each facet from the name, else from the workflow's name, else from the labels.
    pub fn classify(&self, name: &str, workflow: Option<&str>, runner_labels: &[Text]) -> Facets {
        let mut denied = Vec::new();
        let mut chosen = Vec::new();
        self.choose([name], &mut chosen, &mut denied);
        self.choose(workflow, &mut chosen, &mut denied);
        self.choose(runner_labels.iter().map(Text::as_str), &mut chosen, &mut denied);
        chosen.sort_by_key(|hit| hit.facet);

        let mut tags = Vec::with_capacity(chosen.len() + 1);
        chosen.iter().for_each(|hit| self.0.add_tag(&mut tags, hit));
        let workflow = workflow.filter(|name| !name.is_empty());
        tags.extend(workflow.map(|name| Tag { facet: facet::WORKFLOW.into(), value: name.into(), detail: None }));
        tags.into_iter().collect()
    }

    /// Adds what one source says about the facets that earlier sources left open.
    fn choose<'a>(&self, source: impl IntoIterator<Item = &'a str>, chosen: &mut Vec<Hit>, denied: &mut Vec<usize>) {
        let mut hits = Vec::new();
        for text in source {
            for hit in self.0.hits(text) {
                if is_switched_off(text, &hit) {
                    // "no nvcc" does not rule out CUDA.
                    denied.extend((hit.role != Role::Hint).then_some(hit.value));
                } else if hit.span.len() > STUMP || !is_cut_short(&text[hit.span.end..]) {
                    hits.push(hit);
                }
            }
        }
        if hits.is_empty() {
            return;
        }
        denied.extend(hits.iter().map(|hit| hit.value).unique().flat_map(|value| self.0.hidden_by(value)));
        denied.sort_unstable();
        hits.retain(|hit| denied.binary_search(&hit.value).is_err());
        let mut settled = vec![false; self.0.facets.len()];
        for hints in [false, true] {
            chosen.iter().for_each(|hit| settled[hit.facet] = true);
            chosen.extend(hits.extract_if(.., |hit| (hit.role == Role::Hint) == hints && !settled[hit.facet]));
        }
    }
}

/// `no-cuda`, `!debug`, `-DUSE_CUDA=OFF`, `cuda_off`.
fn is_switched_off(text: &str, hit: &Hit) -> bool {
    let (before, after) = (&text[..hit.span.start], &text[hit.span.end..]);
    let lead = before.strip_suffix(is_joiner).unwrap_or(before);
    let is_led_by = |word: &str| {
        let parts = lead.len().checked_sub(word.len()).and_then(|start| lead.split_at_checked(start));
        parts.is_some_and(|(head, tail)| tail.eq_ignore_ascii_case(word) && !head.ends_with(char::is_alphanumeric))
    };
    let setting = after.strip_prefix(['=', ':']).and_then(|rest| {
        rest.strip_prefix(' ').unwrap_or(rest).split(|c: char| !c.is_alphanumeric() && c != '.').next()
    });
    let next_word = after.strip_prefix(is_joiner).and_then(|rest| rest.split(is_separator).next());
    before.ends_with('!')
        || next_word.is_some_and(|word| ["off", "disabled"].iter().any(|off| word.eq_ignore_ascii_case(off)))
        || ["no", "non", "not", "without", "w/o", "disable", "except"].into_iter().any(is_led_by)
        || setting.is_some_and(|setting| {
            ["off", "false", "no", "none", "0"].iter().any(|off| setting.eq_ignore_ascii_case(off))
        })
}
