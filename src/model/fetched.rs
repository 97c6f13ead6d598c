//! The state of a fact that has to be fetched.

use std::collections::HashMap;
use std::hash::Hash;

use serde::{Deserialize, Serialize};

use super::Text;

/// Keeps "not fetched" apart from "empty", so that missing evidence never reads as good news.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fetched<T> {
    #[default]
    Pending,
    Present(T),
    /// Holds the reason.
    Unavailable(Text),
}

impl<T> Fetched<T> {
    pub fn present(&self) -> Option<&T> {
        match self {
            Self::Present(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_pending(&self) -> bool {
        matches!(self, Self::Pending)
    }

    pub fn why_unavailable(&self) -> Option<&Text> {
        match self {
            Self::Unavailable(reason) => Some(reason),
            _ => None,
        }
    }
}

impl<T, E: std::fmt::Display> From<Result<T, E>> for Fetched<T> {
    fn from(result: Result<T, E>) -> Self {
        result.map_or_else(|error| Self::Unavailable(error.to_string().into()), Self::Present)
    }
}

/// Fetched facts of one kind. A key that is absent is pending.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FactMap<K: Eq + Hash, V>(HashMap<K, Fetched<V>>);

impl<K: Eq + Hash, V> FactMap<K, V> {
    pub fn get(&self, key: &K) -> Option<&Fetched<V>> {
        self.0.get(key)
    }

    pub fn present(&self, key: &K) -> Option<&V> {
        self.get(key)?.present()
    }

    pub fn set(&mut self, key: K, fact: impl Into<Fetched<V>>) {
        self.0.insert(key, fact.into());
    }

    /// Notes that the fact has been asked for, keeping any older answer until the new one comes.
    pub fn expect(&mut self, key: &K)
    where
        K: Clone,
    {
        self.0.entry(key.clone()).or_default();
    }

    /// How many facts have been asked for, whether or not they came.
    pub fn asked(&self) -> usize {
        self.0.len()
    }

    pub fn extend(&mut self, other: &Self)
    where
        K: Clone,
        V: Clone,
    {
        self.0.extend(other.0.clone());
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&K) -> bool) {
        self.0.retain(|key, _| keep(key));
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.0.values_mut().filter_map(|fact| match fact {
            Fetched::Present(value) => Some(value),
            _ => None,
        })
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.0.values().filter_map(Fetched::present)
    }
}

impl<K: Eq + Hash, V> Default for FactMap<K, V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

/// A list that may lack items, with a line for each reason why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Partial<T> {
    pub items: Vec<T>,
    pub gaps: Vec<Text>,
}

impl<T> From<Vec<T>> for Partial<T> {
    fn from(items: Vec<T>) -> Self {
        Self { items, gaps: Vec::new() }
    }
}
