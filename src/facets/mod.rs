//! Job names to facets, by the rule table in `assets/`.

mod cues;
mod extend;
mod hits;
mod lexicon;
mod names;
mod prose;
mod table;
mod version;
mod vocabulary;

use std::sync::{Arc, LazyLock};

pub use extend::{ExtraWords, RuleError};
pub use prose::Platforms;
pub use version::refines;

use crate::model::facet;
use table::Table;

/// The filter's own keys, which no facet may take as its name.
pub const RESERVED_KEYS: [&str; 3] = ["state", "is", "name"];

/// In a filter, stands for having no value of a facet.
pub const NO_VALUE: &str = "none";

/// The words that stand for each value of each facet. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Rules(Arc<Table>);

impl Rules {
    pub fn built_in() -> Self {
        static BUILT_IN: LazyLock<Rules> = LazyLock::new(|| Rules(Arc::new(Table::built_in())));
        BUILT_IN.clone()
    }

    /// In display order: the built-in facets, the user's, then `workflow`.
    pub fn facet_names(&self) -> impl Iterator<Item = &str> {
        self.0.facets.iter().map(|name| name.as_str()).chain([facet::WORKFLOW])
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::built_in()
    }
}

/// Whether `text` can stand before the colon of a filter term.
pub fn is_key(text: &str) -> bool {
    text.starts_with(char::is_alphabetic) && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'))
}

#[cfg(test)]
mod tests;
