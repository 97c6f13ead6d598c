//! What a person may type for a value: its name, an alias, a refinement.

use super::Rules;
use super::lexicon::{is_joiner, is_separator};
use super::table::{Role, Value};
use super::version::is_version;
use crate::model::Text;

impl Rules {
    /// The base values of `facet` that the rules know.
    pub fn values(&self, facet: &str) -> impl Iterator<Item = &Text> {
        self.0.values_of(facet).map(|value| &value.name)
    }

    /// The refinements of `facet` that the rules know by name, such as distributions.
    pub fn refinements(&self, facet: &str) -> impl Iterator<Item = &Text> {
        self.0.values_of(facet).flat_map(|value| &value.kinds)
    }

    /// Whether `typed` starts `value` or one of its aliases, so that a picker finds `level-zero` from `l0`.
    pub fn answers_to(&self, facet: &str, value: &str, typed: &str) -> bool {
        let typed = typed.to_lowercase();
        let mut aliases = self.0.values_of(facet).filter(|known| known.name.as_str() == value).flat_map(spellings);
        value.to_lowercase().starts_with(&typed)
            || typed.contains(char::is_alphanumeric) && aliases.any(|alias| squash(alias).starts_with(&squash(&typed)))
    }

    /// The values or refinements that `typed` stands for: `rocm` is `hip`, `g++12` is `gcc-12`. Empty if unknown.
    pub fn canonical(&self, facet: &str, typed: &str) -> Vec<Text> {
        let typed = typed.to_lowercase();
        let mut meant = self.spelled(facet, &typed);
        if meant.is_empty() {
            meant.extend(self.read_whole(facet, &typed));
        }
        if meant.is_empty() {
            meant.extend(self.with_any_version(facet, &typed));
        }
        meant
    }

    fn spelled(&self, facet: &str, typed: &str) -> Vec<Text> {
        let squashed = squash(typed);
        let is_meant = |value: &&Value| {
            value.name.as_str() == typed
                || !squashed.is_empty() && spellings(value).any(|word| squash(word) == squashed)
        };
        let kinds = self.refinements(facet).filter(|kind| kind.as_str() == typed);
        self.0.values_of(facet).filter(is_meant).map(|value| &value.name).chain(kinds).cloned().collect()
    }

    /// Reads `typed` as a job's name would be read. A hint does not do: `gfx90a` is narrower than `hip`.
    fn read_whole(&self, facet: &str, typed: &str) -> Option<Text> {
        let facet = self.0.facet_index(facet)?;
        let mut hits = self.0.hits(typed).into_iter();
        let hit = hits.find(|hit| hit.facet == facet && hit.role != Role::Hint && hit.span == (0..typed.len()))?;
        Some(hit.detail.unwrap_or_else(|| self.0.values[hit.value].name.clone()))
    }

    /// A version that no job's name could give is still a fair question, with no checks as its answer.
    fn with_any_version(&self, facet: &str, typed: &str) -> Option<Text> {
        let (word, version) = typed.rsplit_once(|c| is_joiner(c) && c != '.')?;
        let stem = self.spelled(facet, word).pop().filter(|_| is_version(version))?;
        Some(format!("{stem}-{version}").into())
    }
}

fn spellings(value: &Value) -> impl Iterator<Item = &str> {
    value.aliases.iter().map(String::as_str).chain([value.name.as_str()])
}

fn squash(word: &str) -> String {
    word.replace(is_separator, "")
}
