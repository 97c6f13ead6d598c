//! Whether evidence from one platform speaks for a job on another.

use itertools::Itertools;

use crate::facets::refines;
use crate::model::{Facets, Tag, facet};

/// The facets that say where something runs.
pub const PLATFORM_FACETS: [&str; 4] = [facet::ADAPTER, facet::COMPILER, facet::OS, facet::ARCH];

/// Whether a job that is silent on `tag`'s facet may be taken to have `tag`. A job on anything rarer says so.
pub fn is_usual(tag: &Tag, job: &Facets) -> bool {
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

pub fn names_of(facets: &Facets) -> impl Iterator<Item = &str> {
    facets.tags().iter().map(|tag| tag.facet.as_str()).filter(|name| *name != facet::WORKFLOW).dedup()
}

/// A version on one side alone decides nothing.
fn is_same(one: &Tag, other: &Tag) -> bool {
    one.value == other.value
        && one.detail.iter().zip(&other.detail).all(|(one, other)| refines(one, other) || refines(other, one))
}

pub fn overlap(name: &str, one: &Facets, other: &Facets) -> bool {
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
