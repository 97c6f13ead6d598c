//! What a check runs on: its adapter, compiler, operating system and so on.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Text;

/// The names of the built-in facets. Config can add others.
pub mod facet {
    pub const ADAPTER: &str = "adapter";
    pub const COMPILER: &str = "compiler";
    pub const OS: &str = "os";
    pub const ARCH: &str = "arch";
    pub const BUILD: &str = "build";
    pub const STD: &str = "std";
    pub const WORKFLOW: &str = "workflow";
}

/// One value of one facet.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tag {
    pub facet: Text,
    /// The base value: `gcc`, `linux`.
    pub value: Text,
    /// The version or distribution, where the name gives one: `gcc-12`, `ubuntu-22.04`.
    pub detail: Option<Text>,
}

impl Tag {
    /// The most exact spelling: the detail, else the base value.
    pub fn exact(&self) -> &Text {
        self.detail.as_ref().unwrap_or(&self.value)
    }
}

/// A check's tags. A facet can have several values, or none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Facets(Arc<[Tag]>);

impl Facets {
    pub fn tags(&self) -> &[Tag] {
        &self.0
    }

    pub fn of<'a>(&'a self, facet: &str) -> impl Iterator<Item = &'a Tag> {
        self.0.iter().filter(move |tag| tag.facet.as_str() == facet)
    }

    /// The distinct base values of `facet`.
    pub fn values<'a>(&'a self, facet: &str) -> impl Iterator<Item = &'a Text> {
        let is_first = |index: usize, tag: &Tag| {
            !self.0[..index].iter().any(|earlier| earlier.facet == tag.facet && earlier.value == tag.value)
        };
        let tags = self.0.iter().enumerate();
        tags.filter(move |(index, tag)| tag.facet.as_str() == facet && is_first(*index, tag)).map(|(_, tag)| &tag.value)
    }

    pub fn has(&self, facet: &str, value: &str) -> bool {
        self.of(facet).any(|tag| tag.value.as_str() == value)
    }

    pub fn lacks(&self, facet: &str) -> bool {
        self.of(facet).next().is_none()
    }
}

impl FromIterator<Tag> for Facets {
    fn from_iter<I: IntoIterator<Item = Tag>>(tags: I) -> Self {
        Self(tags.into_iter().collect())
    }
}
