//! Where an issue says that its failure happens.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::phrases::{cue, has_any};
use super::platform::{PLATFORM_FACETS, is_usual, names_of, overlap};
use crate::facets::{Platforms, Rules};
use crate::model::{Check, Facets, Issue, Tag, Text, facet};
use crate::refs;

struct Cues {
    /// Between the items of a list: first without commas, which may also stand inside an item.
    separators: [Regex; 2],
    also: Regex,
    everywhere: Regex,
    not_limited: Regex,
}

static CUES: LazyLock<Cues> = LazyLock::new(|| {
    let separator = |more: &str| cue(&format!(r"\b(?:and|or)\b|[&;\n{more}]"));
    Cues {
        separators: [separator(""), separator(",")],
        // With any other subject, the sentence may be about another failure.
        also: cue(concat!(
            r"(?i)^\W*((update|edit)\W+)?((it|this)('s| is| has| was)? )?(now )?also (been )?",
            r"(seen|observed|fails|failing|happens|occurs|reproduces) (on|with)\b",
        )),
        everywhere: cue(
            r"(?i)\b(fails?|failing|flaky|happens|occurs|seen) (on|across) (all|every) (platforms?|systems?)\b",
        ),
        not_limited: cue(r"(?i)\bnot ((only|just) (on|with)|(specific|limited) to|\w+-specific)\b"),
    }
});

/// The platforms in a title, in some sentences or in the rows of a list.
#[derive(Default)]
pub struct Places {
    all: Platforms,
    /// Each item of a list such as "Windows CUDA and Linux HIP", which says nothing of Linux CUDA.
    combinations: Vec<Facets>,
}

impl Places {
    /// `read` finds the platforms in prose.
    pub fn new(text: &str, read: impl Fn(&str) -> Platforms) -> Self {
        let all = read(text);
        let is_combination = |facets: &Facets| names_of(facets).count() > 1;
        let items = |separator: &Regex| {
            let items = separator.split(text).map(|item| read(item).named).filter(|item| !item.tags().is_empty());
            Some(items.collect_vec()).filter(|items| items.iter().filter(|item| is_combination(item)).count() > 1)
        };
        let cues = is_combination(&all.named).then_some(&*CUES);
        Self { combinations: cues.and_then(|cues| cues.separators.iter().find_map(items)).unwrap_or_default(), all }
    }
}

/// Whether `job` has one of the values that `named` gives for the facet.
fn runs_on(name: &str, named: &Facets, job: &Facets) -> bool {
    let is_assumed = job.lacks(name) && name != facet::OS && named.of(name).any(|tag| is_usual(tag, job));
    is_assumed || overlap(name, named, job)
}

fn runs_on_all(named: &Facets, job: &Facets) -> bool {
    names_of(named).all(|name| runs_on(name, named, job))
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

pub struct IssuePlatforms {
    title: Places,
    listed: Vec<Listed>,
    /// What the body's sentences with "only" name.
    limits: Places,
    /// What each sentence such as "Also seen on Linux" adds.
    additions: Vec<Facets>,
    is_everywhere: bool,
    body: Platforms,
    labels: Facets,
}

impl IssuePlatforms {
    /// `read` finds the platforms in prose.
    pub fn new(issue: &Issue, rules: &Rules, read: impl Fn(&str) -> Platforms) -> Self {
        let says = |cue: fn(&Cues) -> &Regex, sentence: &str| {
            cue(&CUES).is_match(sentence) && !has_any(sentence, &["but", "except", "only", "never", "if"])
        };
        // "Not only on Windows" neither binds the failure to Windows nor rules it out.
        let is_idle =
            |sentence: &&str| CUES.not_limited.is_match(sentence) && !has_any(sentence, &["but", "also", "too"]);
        let prose = refs::prose_of(&issue.body);
        let prose = prose.lines().map(|line| line.split_inclusive(". ").filter(|it| !is_idle(it)).join("")).join("\n");
        let lower = prose.to_lowercase();
        let list = lower.lines().find_map(|line| line.strip_prefix("platforms:"));
        let list = list.filter(|list| !has_any(list, &["all", "any", "every", "various", "unknown"]));
        let items = list.into_iter().flat_map(|list| list.split([',', ';', '/'])).flat_map(|item| item.split(" and "));
        let listed = |item: &str| match rules.classify(item, None, &[]) {
            facets if facets.tags().is_empty() => Listed::Word(item.into()),
            facets => Listed::Known(facets),
        };
        let sentences = prose.lines().flat_map(|line| line.split_inclusive(". "));
        let limits =
            sentences.clone().filter(|sentence| has_any(sentence, &["only", "exclusively", "specific"])).join("\n");
        Self {
            title: Places::new(&issue.title, &read),
            additions: sentences.clone().filter(|it| says(|cues| &cues.also, it)).map(|it| read(it).named).collect(),
            is_everywhere: sentences
                .chain([issue.title.as_str()])
                .any(|it| says(|cues| &cues.everywhere, it) && !has_any(it, &["not", "t"])),
            listed: items.map(str::trim).filter(|item| !item.is_empty()).map(listed).collect(),
            limits: Places::new(&limits, &read),
            body: read(&prose),
            labels: rules.in_labels(&issue.labels),
        }
    }

    /// The platforms that the issue is about, if `check` is on none of them. `row` is what the issue's list or table
    /// says beside the failing test.
    pub fn elsewhere(&self, row: &Places, check: &Check) -> Option<Text> {
        let job = &check.facets;
        let spelled = |name: &str, facets: &Facets| facets.of(name).map(Tag::exact).join(", ");
        for Platforms { named, excluded } in [&row.all, &self.title.all, &self.body] {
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
        let binding = [row, &self.title, &self.limits];
        let source = |name: &str| binding.into_iter().map(|places| &places.all.named).find(|named| !named.lacks(name));
        let additions = self.additions.iter().filter(|added| runs_on_all(added, job));
        let is_added = |name: &str| row.all.named.lacks(name) && additions.clone().any(|added| !added.lacks(name));
        for name in binding.into_iter().flat_map(|places| names_of(&places.all.named)) {
            let named = source(name)?;
            if !runs_on(name, named, job) && !is_added(name) {
                return Some(spelled(name, named).into());
            }
        }
        let combinations = binding.into_iter().map(|places| &places.combinations).find(|items| !items.is_empty());
        if let Some(items) = combinations.filter(|items| !items.iter().any(|item| runs_on_all(item, job))) {
            return Some(
                items.iter().map(|item| item.tags().iter().map(Tag::exact).join(" + ")).unique().join(", ").into(),
            );
        }

        // Any other word may only say where the reporter happened to be, so it counts against another value, but not
        // against silence or another version.
        let undecided =
            |name: &&str| self.listed.is_empty() && !self.is_everywhere && source(name).is_none() && !job.lacks(name);
        PLATFORM_FACETS.into_iter().filter(undecided).find_map(|name| {
            let hints = || self.body.named.values(name).chain(self.labels.values(name));
            (hints().next().is_some() && !hints().any(|value| job.has(name, value)))
                .then(|| hints().unique().join(", ").into())
        })
    }

    pub fn names_a_system(&self) -> bool {
        let prose =
            [&self.title.all, &self.body].into_iter().flat_map(|platforms| [&platforms.named, &platforms.excluded]);
        prose.chain([&self.labels]).any(|facets| !facets.lacks(facet::OS))
    }
}
