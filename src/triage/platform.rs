//! Whether evidence from one platform speaks for a job on another.

use itertools::Itertools;

use crate::facets::{Platforms, Rules, refines};
use crate::model::{Check, Facets, Issue, Tag, Text, facet};
use crate::refs;

/// The facets that say where something runs.
pub const PLATFORM_FACETS: [&str; 4] = [facet::ADAPTER, facet::COMPILER, facet::OS, facet::ARCH];

/// Whether a job that is silent on `tag`'s facet may be taken to have `tag`. A job on anything rarer says so.
fn is_usual(tag: &Tag, job: &Facets) -> bool {
    let on = |system| job.has(facet::OS, system);
    match (tag.facet.as_str(), tag.value.as_str()) {
        (facet::OS, "linux") | (facet::ARCH, "x86-64") | (facet::BUILD, "debug" | "release") | (facet::STD, _) => true,
        (facet::COMPILER, "gcc") => job.lacks(facet::OS) || on("linux"),
        (facet::COMPILER, "msvc") => on("windows"),
        (facet::COMPILER, "clang") | (facet::ARCH, "arm64") => on("macos"),
        (facet::COMPILER, "nvcc") => job.has(facet::ADAPTER, "cuda"),
        (facet::COMPILER, "hipcc") => job.has(facet::ADAPTER, "hip"),
        _ => false,
    }
}

fn names_of(facets: &Facets) -> impl Iterator<Item = &str> {
    facets.tags().iter().map(|tag| tag.facet.as_str()).filter(|name| *name != facet::WORKFLOW).dedup()
}

/// A version on one side alone decides nothing.
fn is_same(one: &Tag, other: &Tag) -> bool {
    one.value == other.value
        && one.detail.iter().zip(&other.detail).all(|(one, other)| refines(one, other) || refines(other, one))
}

fn overlap(name: &str, one: &Facets, other: &Facets) -> bool {
    one.of(name).any(|tag| other.of(name).any(|own| is_same(tag, own)))
}

/// Whether a failure in the `base` job can speak for `check`. Versions are not compared.
pub fn agree(check: &Facets, base: &Facets) -> bool {
    let agrees_on = |name: &str| {
        let mut extra = base.of(name).filter(|tag| !check.has(name, &tag.value));
        let is_narrower = || check.values(name).all(|value| base.has(name, value));
        if name == facet::COMPILER && check.lacks(name) {
            true
        } else if name == facet::BUILD || check.lacks(name) {
            extra.all(|tag| is_usual(tag, check) && is_narrower())
        } else {
            extra.next().is_none() || is_narrower()
        }
    };
    let has_system = !base.lacks(facet::OS) || check.of(facet::OS).all(|tag| is_usual(tag, base));
    has_system && names_of(base).all(agrees_on)
}

/// Whether jobs that agree also have the same versions, and both or neither use an adapter.
pub fn agree_closely(check: &Facets, base: &Facets) -> bool {
    check.lacks(facet::ADAPTER) == base.lacks(facet::ADAPTER)
        && names_of(base).all(|name| check.lacks(name) || overlap(name, check, base))
}

/// Whether a base job that agrees runs on just the check's platform, so that its result stands for the check's.
pub fn is_alike(check: &Facets, base: &Facets) -> bool {
    let stated = |facets: &Facets| [facet::ADAPTER, facet::COMPILER, facet::OS].map(|name| !facets.lacks(name));
    stated(check) == stated(base) && (!check.lacks(facet::ADAPTER) || !check.lacks(facet::COMPILER))
}

/// One of the alternatives on an issue's `Platforms:` line.
enum Listed {
    Known(Facets),
    /// A project's own word, such as `slow`, which a job then has in its name.
    Word(String),
}

impl Listed {
    fn fits(&self, check: &Check) -> bool {
        match self {
            Self::Known(facets) => names_of(facets).all(|name| overlap(name, facets, &check.facets)),
            Self::Word(word) => {
                check.workflow.iter().chain([&check.name]).any(|name| name.to_lowercase().contains(word.as_str()))
            }
        }
    }
}

/// Where an issue says that its failure happens.
pub struct IssuePlatforms {
    title: Platforms,
    listed: Vec<Listed>,
    /// What the body's sentences with "only" name.
    limits: Platforms,
    body: Platforms,
    labels: Facets,
}

impl IssuePlatforms {
    /// `read` finds the platforms in prose.
    pub fn new(issue: &Issue, rules: &Rules, read: impl Fn(&str) -> Platforms) -> Self {
        let prose = refs::prose_of(&issue.body);
        let has_any = |text: &str, words: &[&str]| {
            text.split(|character: char| !character.is_alphanumeric())
                .any(|word| words.iter().any(|one| one.eq_ignore_ascii_case(word)))
        };
        let lower = prose.to_lowercase();
        let list = lower.lines().find_map(|line| line.strip_prefix("platforms:"));
        let list = list.filter(|list| !has_any(list, &["all", "any", "every", "various", "unknown"]));
        let items = list.into_iter().flat_map(|list| list.split([',', ';', '/'])).flat_map(|item| item.split(" and "));
        let listed = |item: &str| match rules.classify(item, None, &[]) {
            facets if facets.tags().is_empty() => Listed::Word(item.into()),
            facets => Listed::Known(facets),
        };
        let sentences = prose.lines().flat_map(|line| line.split_inclusive(". "));
        let limits = sentences.filter(|sentence| has_any(sentence, &["only", "exclusively", "specific"])).join("\n");
        Self {
            title: read(&issue.title),
            listed: items.map(str::trim).filter(|item| !item.is_empty()).map(listed).collect(),
            limits: read(&limits),
            body: read(&prose),
            labels: rules.classify("", None, &issue.labels),
        }
    }

    /// The platforms that the issue is about, if `check` is on none of them. `row` is what the issue's list or table
    /// says beside the failing test.
    pub fn elsewhere(&self, row: &Platforms, check: &Check) -> Option<Text> {
        let job = &check.facets;
        let spelled = |name: &str, facets: &Facets| facets.of(name).map(Tag::exact).join(", ");
        for Platforms { named, excluded } in [row, &self.title, &self.body] {
            if let Some(name) =
                names_of(excluded).find(|name| overlap(name, excluded, job) && !overlap(name, named, job))
            {
                return Some(format!("not {}", spelled(name, excluded)).into());
            }
        }
        if !self.listed.is_empty() && !self.listed.iter().any(|listed| listed.fits(check)) {
            // The issue may be private, so only our own vocabulary is repeated.
            let known = self.listed.iter().flat_map(|listed| match listed {
                Listed::Known(facets) => facets.tags(),
                Listed::Word(_) => &[],
            });
            let known = known.map(Tag::exact).join(", ");
            return Some(if known.is_empty() { "see its list".into() } else { known.into() });
        }

        // These bind even a check that is silent on the facet. The first to name a facet decides it.
        let binding = [&row.named, &self.title.named, &self.limits.named];
        let source = |name: &str| binding.into_iter().find(|named| !named.lacks(name));
        for name in binding.into_iter().flat_map(names_of) {
            let named = source(name)?;
            let is_assumed = job.lacks(name) && name != facet::OS && named.of(name).any(|tag| is_usual(tag, job));
            if !is_assumed && !overlap(name, named, job) {
                return Some(spelled(name, named).into());
            }
        }

        // Any other word may only say where the reporter happened to be, so it counts against another value, but not
        // against silence or another version.
        let undecided = |name: &&str| self.listed.is_empty() && source(name).is_none() && !job.lacks(name);
        PLATFORM_FACETS.into_iter().filter(undecided).find_map(|name| {
            let hints = || self.body.named.values(name).chain(self.labels.values(name)).filter(|value| is_place(value));
            (hints().next().is_some() && !hints().any(|value| job.has(name, value)))
                .then(|| hints().unique().join(", ").into())
        })
    }

    pub fn names_a_system(&self) -> bool {
        let prose = [&self.title, &self.body].into_iter().flat_map(|platforms| [&platforms.named, &platforms.excluded]);
        prose.chain([&self.labels]).any(|facets| !facets.lacks(facet::OS))
    }
}

/// As a label, each of these tags a whole project.
fn is_place(value: &str) -> bool {
    !matches!(value, "sycl" | "openmp")
}
