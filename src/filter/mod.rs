//! The query language that narrows a list of checks. `docs/filters.md` is its manual.

mod edit;
mod error;
mod resolve;
mod syntax;
mod words;

use regex::Regex;

pub use edit::{complete, values_of, with_values};
pub use error::{Advice, FilterError};

use crate::facets::{Rules, refines};
use crate::model::{Check, State, Text};
use resolve::Resolver;
use words::Property;

/// A parsed query. The default one matches every check.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    terms: Vec<Term>,
}

#[derive(Clone, Debug)]
struct Term {
    negated: bool,
    test: Test,
}

/// Each holds alternatives, of which one must match.
#[derive(Clone, Debug)]
enum Test {
    State(Vec<State>),
    Is(Vec<Property>),
    Facet { facet: Text, values: Vec<Text>, or_none: bool },
    Name { words: Vec<String>, pattern: Regex },
}

impl Filter {
    /// `checks` supply the values that no rule lists, such as the names of workflows.
    pub fn parse(query: &str, rules: &Rules, checks: &[Check]) -> Result<Self, FilterError> {
        let resolver = Resolver { rules, checks };
        let terms = syntax::terms(query)?.into_iter().map(|term| resolver.finished(&term));
        Ok(Self { terms: terms.collect::<Result<_, _>>()? })
    }

    /// For a query that is still being typed: the last term may be unfinished, and bad terms are left out.
    pub fn parse_partial(query: &str, rules: &Rules, checks: &[Check]) -> (Self, Option<FilterError>) {
        let resolver = Resolver { rules, checks };
        let written = match syntax::terms(query) {
            Ok(written) => written,
            Err(error) => return (Self::default(), Some(error)),
        };
        let (mut terms, mut first_error) = (Vec::new(), None);
        for term in written {
            let is_being_typed = term.span.end == query.len();
            match if is_being_typed { resolver.unfinished(term) } else { resolver.finished(&term).map(Some) } {
                Ok(term) => terms.extend(term),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        (Self { terms }, first_error)
    }

    pub fn matches(&self, check: &Check) -> bool {
        self.matches_named(check, &check.name)
    }

    /// As `matches`, if the check had this name.
    pub fn matches_named(&self, check: &Check, name: &str) -> bool {
        self.terms.iter().all(|term| term.test.matches(check, name) != term.negated)
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// The words that names are searched for, in lower case, to highlight.
    pub fn name_words(&self) -> impl Iterator<Item = &str> {
        let words = self.terms.iter().flat_map(|term| match &term.test {
            Test::Name { words, .. } if !term.negated => words.as_slice(),
            _ => &[],
        });
        words.map(String::as_str)
    }
}

impl Test {
    fn matches(&self, check: &Check, name: &str) -> bool {
        match self {
            Self::State(states) => states.contains(&check.state),
            Self::Is(properties) => properties.iter().any(|property| property.holds_for(check)),
            Self::Facet { facet, values, or_none } => {
                *or_none && check.facets.lacks(facet) || values.iter().any(|value| has(check, facet, value))
            }
            Self::Name { pattern, .. } => pattern.is_match(name),
        }
    }
}

/// `wanted` is a base value or a refinement.
fn has(check: &Check, facet: &str, wanted: &str) -> bool {
    let mut tags = check.facets.of(facet);
    tags.any(|tag| tag.value.as_str() == wanted || tag.detail.as_ref().is_some_and(|detail| refines(detail, wanted)))
}

/// Refuses what is wrong whatever the config and the checks, so that nothing need be fetched first.
pub fn check_syntax(query: &str) -> Result<(), FilterError> {
    let rules = Rules::built_in();
    let resolver = Resolver { rules: &rules, checks: &[] };
    syntax::terms(query)?.iter().try_for_each(|term| match term.key.as_deref() {
        Some(words::STATE | words::IS) => resolver.finished(term).map(drop),
        _ => term.require_finished(),
    })
}

#[cfg(test)]
mod tests;
