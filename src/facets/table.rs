//! The rule table: its form in `assets/facets.toml`, and its form in memory.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::lexicon::Lexicon;
use crate::model::{Text, facet};

const SOURCE: &str = include_str!("../../assets/facets.toml");
const DISPLAY_ORDER: [&str; 6] = [facet::ADAPTER, facet::COMPILER, facet::OS, facet::ARCH, facet::BUILD, facet::STD];

#[derive(Deserialize)]
struct FacetRules {
    #[serde(default)]
    ignore: Vec<String>,
    #[serde(flatten)]
    values: BTreeMap<String, ValueRules>,
}

/// The head of `assets/facets.toml` explains the fields.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ValueRules {
    words: Vec<String>,
    everyday: Vec<String>,
    names: Vec<String>,
    versioned: Vec<String>,
    items: Vec<String>,
    hints: Vec<String>,
    hides: Vec<Text>,
    kinds: BTreeMap<String, Vec<String>>,
    aliases: Vec<String>,
    versions: Vec<String>,
    umbrella: bool,
}

/// How firmly a word stands for its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Word,
    Everyday,
    NameOnly,
    Versioned,
    Item,
    Hint,
}

#[derive(Clone, Debug)]
pub struct Sense {
    /// An index into `Table::values`.
    pub value: usize,
    pub role: Role,
    /// The refinement that the word itself gives: `ubuntu`, `debian-12`.
    pub kind: Option<Text>,
}

#[derive(Clone, Debug)]
pub enum Meaning {
    Names(Sense),
    /// A phrase that hides the shorter words inside it from this facet.
    Nothing {
        facet: usize,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Value {
    /// An index into `Table::facets`.
    pub facet: usize,
    pub name: Text,
    /// Lower-case spellings that a filter accepts.
    pub aliases: Vec<String>,
    pub hides: Vec<Text>,
    pub kinds: Vec<Text>,
    pub versions: Vec<String>,
    pub umbrella: bool,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub facets: Vec<Text>,
    pub values: Vec<Value>,
    pub lexicon: Lexicon<Meaning>,
}

impl Table {
    pub fn built_in() -> Self {
        let mut source: BTreeMap<String, FacetRules> = toml::from_str(SOURCE).expect("the bundled table is valid");
        let facets = DISPLAY_ORDER.map(Text::line).into();
        let mut table = Self { facets, values: Vec::new(), lexicon: Lexicon::new() };
        for (facet, name) in DISPLAY_ORDER.into_iter().enumerate() {
            let rules = source.remove(name).expect("the bundled table has every built-in facet");
            for phrase in &rules.ignore {
                table.lexicon.add_pattern(phrase, &Meaning::Nothing { facet });
            }
            for (name, rules) in rules.values {
                table.add_value(facet, &name, rules);
            }
        }
        table
    }

    fn add_value(&mut self, facet: usize, name: &str, rules: ValueRules) {
        let value = self.values.len();
        let mut add = |patterns: &[String], role, kind| {
            let meaning = Meaning::Names(Sense { value, role, kind });
            patterns.iter().for_each(|pattern| self.lexicon.add_pattern(pattern, &meaning));
        };
        add(&rules.words, Role::Word, None);
        add(&rules.everyday, Role::Everyday, None);
        add(&rules.names, Role::NameOnly, None);
        add(&rules.versioned, Role::Versioned, None);
        add(&rules.items, Role::Item, None);
        add(&rules.hints, Role::Hint, None);
        for (kind, patterns) in &rules.kinds {
            add(patterns, Role::Word, Some(Text::line(kind)));
        }
        let spellings = [rules.words, rules.everyday, rules.names, rules.aliases].into_iter().flatten();
        self.values.push(Value {
            facet,
            name: name.into(),
            aliases: spellings.filter(|word| !word.contains('#')).map(|word| word.replace('*', "")).collect(),
            hides: rules.hides,
            kinds: rules.kinds.into_keys().map(Text::from).collect(),
            versions: rules.versions,
            umbrella: rules.umbrella,
        });
    }

    pub fn facet_index(&self, name: &str) -> Option<usize> {
        self.facets.iter().position(|known| known.as_str() == name)
    }

    pub fn hidden_by(&self, value: usize) -> impl Iterator<Item = usize> {
        let Value { facet, hides, .. } = &self.values[value];
        hides
            .iter()
            .filter_map(|name| self.values.iter().position(|other| other.facet == *facet && other.name == *name))
    }

    pub fn values_of(&self, facet: &str) -> impl Iterator<Item = &Value> {
        let facet = self.facet_index(facet);
        self.values.iter().filter(move |value| Some(value.facet) == facet)
    }
}
