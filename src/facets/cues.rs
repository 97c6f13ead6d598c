//! The words around a platform in a sentence: whether they make it a place, and whether the failure is there.

/// How far a cue can stand from its platform. It keeps the work for each platform constant.
const REACH_BYTES: usize = 120;

const PREPOSITIONS: &[&str] = &["on", "with", "under", "using", "for", "in"];
/// "on Metal" is a place; "for Metal" and "in windows" need not be.
const PLACING: &[&str] = &["on", "with", "under", "using", "non", "except", "only"];
const HEADINGS: &[&str] =
    &["platform", "platforms", "os", "backend", "backends", "adapter", "adapters", "compiler", "compilers", "affects"];
const PLACE_NOUNS: &[&str] = &[
    "only", "specific", "job", "jobs", "runner", "runners", "ci", "build", "builds", "bot", "bots", "backend",
    "adapter", "gpu", "gpus", "machine", "machines", "failure", "failures", "leg", "legs",
];
const FILLERS: &[&str] = &[
    "the",
    "a",
    "an",
    "all",
    "any",
    "both",
    "either",
    "our",
    "only",
    "also",
    "still",
    "just",
    "even",
    "always",
    "is",
    "are",
    "was",
    "were",
    "be",
    "been",
    "to",
    "it",
    "this",
    "me",
    "locally",
    "seem",
    "seems",
    "looks",
    "look",
    "appear",
    "ever",
    "longer",
    "yet",
    "when",
    "run",
    "running",
    "built",
    "does",
    "do",
    "did",
    "has",
    "have",
    "reliably",
    "consistently",
];
const EXCEPTIONS: &[&str] = &["except", "excluding", "non", "unlike", "without", "outside", "than", "apart"];
const EVERYWHERE: &[&str] = &["everywhere", "everything", "platform", "platforms"];
const NEGATIONS: &[&str] = &["not", "no", "never", "cannot", "neither", "nor", "unable", "stopped"];
const SUCCESS: &[&str] = &[
    "pass",
    "passes",
    "passed",
    "passing",
    "work",
    "works",
    "worked",
    "working",
    "succeed",
    "succeeds",
    "succeeded",
    "fine",
    "ok",
    "okay",
    "green",
    "unaffected",
    "successfully",
    "correctly",
];
/// Starts of words that say that the failure shows.
const OCCURRENCE: &[&str] = &[
    "fail", "repro", "happen", "occur", "affect", "seen", "see", "observ", "crash", "flak", "hang", "broken", "issue",
    "problem", "trigger",
];
const CONJUNCTIONS: &[&str] = &["but", "and", "while", "whereas", "though", "although", "so", "however"];
const CONNECTORS: &[&str] = &["and", "or", "nor"];

/// The words of a platform's own clause on either side of it, nearest first, in lower case.
pub struct Surroundings {
    before: Vec<String>,
    after: Vec<String>,
    /// `[HIP]`, `HIP: ...` or `Platforms: slow, HIP`.
    is_tag: bool,
}

impl Surroundings {
    pub fn new(before: &str, after: &str) -> Self {
        let opens_line = before.is_empty() || before.ends_with('\n');
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(REACH_BYTES))..];
        let after = &after[..after.floor_char_boundary(REACH_BYTES)];
        let is_label = (opens_line || before.ends_with("- ") || before.ends_with("* ")) && after.starts_with(':');
        let line = before.rsplit('\n').next().unwrap_or_default();
        let heading = line.rsplit_once(':').filter(|(_, list)| !list.contains(". ")).map(|(heading, _)| heading);
        let is_listed = heading.and_then(|text| words(text).next_back()).is_some_and(|word| among(&word, HEADINGS));
        Self {
            is_tag: is_label || is_listed || before.ends_with(['[', '(']) && after.starts_with([']', ')']),
            before: words(before.rsplit(ends_clause).next().unwrap_or_default()).rev().collect(),
            after: words(after.split(ends_clause).next().unwrap_or_default()).collect(),
        }
    }

    /// Whether even an everyday word would be a platform here.
    pub fn make_a_place(&self) -> bool {
        let lead = self.before.iter().find(|word| !matches!(word.as_str(), "both" | "all" | "either"));
        self.is_tag
            || lead.is_some_and(|word| among(word, PLACING) || among(word, HEADINGS))
            || self.after.first().is_some_and(|word| among(word, PLACE_NOUNS))
    }

    pub fn follow_a_preposition(&self) -> bool {
        self.before.first().is_some_and(|word| among(word, PREPOSITIONS))
    }

    /// "except X", "not on X", "passes on X", "does not fail on X".
    pub fn exclude_before(&self) -> bool {
        let is_cue = |word: &String| !among(word, FILLERS) && !among(word, PREPOSITIONS) && word != "from";
        let Some(at) = self.before.iter().position(is_cue) else { return false };
        let (between, cue) = (&self.before[..at], self.before[at].as_str());
        // "does not work correctly" has one verdict in two words.
        let earlier =
            self.before[at + 1..].iter().find(|word| is_cue(word) && !(among(word, SUCCESS) && among(cue, SUCCESS)));
        let earlier = earlier.map_or("", String::as_str);

        if cue == "not" && between.last().is_some_and(|word| among(word, &["only", "just"])) {
            false
        } else if among(cue, EXCEPTIONS) || is_negation(cue) || cue == "but" && among(earlier, EVERYWHERE) {
            // "passes everywhere except X" says that X fails.
            !self.report_success()
        } else if among(cue, SUCCESS) {
            // Without a preposition it is another verb: "passing CUDA streams".
            between.iter().any(|word| among(word, PREPOSITIONS))
                && !is_negation(earlier)
                && !earlier.starts_with("fail")
        } else {
            is_occurrence(cue) && is_negation(earlier)
        }
    }

    fn report_success(&self) -> bool {
        let mut words = self.before.iter().skip_while(|word| !among(word, SUCCESS) && !is_occurrence(word));
        words
            .next()
            .is_some_and(|verdict| among(verdict, SUCCESS) != words.next().is_some_and(|word| is_negation(word)))
    }

    /// "X passes", "X is fine", "X jobs are not affected".
    pub fn exclude_after(&self) -> bool {
        let mut words = self.after.iter().filter(|word| !among(word, FILLERS) && !among(word, PLACE_NOUNS));
        match (words.next(), words.next()) {
            (Some(first), Some(second)) if is_negation(first) => is_occurrence(second),
            (Some(first), second) => {
                among(first, SUCCESS) && second.is_none_or(|word| among(word, SUCCESS) || among(word, CONJUNCTIONS))
            }
            (None, _) => false,
        }
    }
}

/// Whether `gap` only separates the items of a list.
pub fn continues_list(gap: &str) -> bool {
    !gap.contains(|c| c != ',' && ends_clause(c)) && words(gap).all(|word| among(&word, CONNECTORS))
}

fn ends_clause(c: char) -> bool {
    matches!(c, '.' | ',' | ';' | '!' | '?' | '\n' | '(' | ')' | '|' | '—')
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '\'' | '’' | '_'));
    words.filter(|word| word.contains(char::is_alphanumeric)).map(str::to_lowercase)
}

fn among(word: &str, list: &[&str]) -> bool {
    list.contains(&word)
}

fn is_negation(word: &str) -> bool {
    among(word, NEGATIONS) || word.ends_with("n't") || word.ends_with("n’t")
}

fn is_occurrence(word: &str) -> bool {
    OCCURRENCE.iter().any(|start| word.starts_with(start))
}
