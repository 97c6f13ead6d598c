//! The user's `config.toml` and a repository's `.checksift.toml`, and the settings that they add up to.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use url::Url;

use crate::facets::{ExtraWords, Rules};
use crate::model::{IssueRef, Link, TestList, Text, Trackers};
use crate::scan::Patterns;

/// The repository's own config, read from its default branch.
pub const REPO_CONFIG: &str = ".checksift.toml";

const LARGEST: usize = 1 << 20;
const TOO_LARGE: &str = "it is larger than the limit of 1 MB";

/// Anyone who can merge to a repository could otherwise redirect a reviewer's token, or hide errors from them.
const USER_ONLY: [&str; 3] = ["gitea", "logs", "mouse"];

#[derive(Debug, thiserror::Error)]
#[error("{file}{}: {problem}", .line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct ConfigError {
    file: Text,
    line: Option<usize>,
    problem: Text,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Contents {
    facets: ExtraWords,
    trackers: std::collections::BTreeMap<String, Spanned<String>>,
    test_lists: Vec<Spanned<TestList>>,
    gitea: Vec<Spanned<GiteaHost>>,
    logs: LogPatterns,
    mouse: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LogPatterns {
    errors: Vec<Spanned<String>>,
    ignore: Vec<Spanned<String>>,
}

impl LogPatterns {
    fn compile(&self, source: &Source) -> Result<Patterns, ConfigError> {
        let LogPatterns { errors, ignore } = self;
        let plain =
            |patterns: &[Spanned<String>]| patterns.iter().map(|pattern| pattern.get_ref().clone()).collect::<Vec<_>>();
        Patterns::new(&plain(errors), &plain(ignore)).map_err(|error| {
            let culprit = errors.iter().chain(ignore).find(|pattern| *pattern.get_ref() == error.pattern);
            source.error(culprit.map(Spanned::span), error)
        })
    }
}

/// A Gitea or Forgejo server.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct GiteaHost {
    pub url: Url,
    pub token_env: Option<String>,
}

/// What both files can set.
#[derive(Clone)]
pub struct Settings {
    pub rules: Rules,
    pub trackers: Trackers,
    pub test_lists: Vec<TestList>,
}

/// The user's own config.
#[derive(Clone)]
pub struct Config {
    pub settings: Settings,
    pub gitea: Vec<GiteaHost>,
    pub patterns: Patterns,
    pub mouse: bool,
}

impl Default for Config {
    fn default() -> Self {
        let settings = Settings { rules: Rules::built_in(), trackers: Trackers::default(), test_lists: Vec::new() };
        Self { settings, gitea: Vec::new(), patterns: Patterns::default(), mouse: true }
    }
}

impl Config {
    pub fn load(folder: &Path) -> Result<Self, ConfigError> {
        Self::read(folder, Self::parse)
    }

    /// The log patterns alone. Building the facet rules takes longer than scanning most logs.
    pub fn load_patterns(folder: &Path) -> Result<Patterns, ConfigError> {
        Self::read(folder, |source| source.contents(&[])?.logs.compile(source))
    }

    fn read<T: Default>(folder: &Path, parse: fn(&Source) -> Result<T, ConfigError>) -> Result<T, ConfigError> {
        let path = folder.join("config.toml");
        let name = path.display().to_string();
        let refuse = |problem: &str| Source::new(&name, "").error(None, problem);
        let mut bytes = Vec::new();
        match File::open(&path).and_then(|file| file.take(LARGEST as u64 + 1).read_to_end(&mut bytes)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(T::default()),
            Err(error) => Err(refuse(&error.to_string())),
            Ok(size) if size > LARGEST => Err(refuse(TOO_LARGE)),
            Ok(_) => {
                let text = str::from_utf8(&bytes).map_err(|_| refuse("it is in another encoding; save it as UTF-8"))?;
                parse(&Source::new(&name, text))
            }
        }
    }

    fn parse(source: &Source) -> Result<Self, ConfigError> {
        let contents = source.contents(&[])?;
        let patterns = contents.logs.compile(source)?;
        let settings = Self::default().settings.extended(source, &contents)?;
        if let Some(host) = contents.gitea.iter().find(|host| Link::parse(host.get_ref().url.as_str()).is_none()) {
            return Err(source.error(Some(host.span()), "a Gitea server's `url` must start with https:// or http://"));
        }
        let gitea = contents.gitea.into_iter().map(Spanned::into_inner).collect();
        Ok(Self { settings, gitea, patterns, mouse: contents.mouse.unwrap_or(true) })
    }
}

impl Settings {
    /// These settings with a repository's added. Where both name a tracker, these keep theirs.
    pub fn with_repository(&self, text: &str) -> Result<Self, ConfigError> {
        let source = Source::new(REPO_CONFIG, text);
        self.extended(&source, &source.contents(&USER_ONLY)?)
    }

    fn extended(&self, source: &Source, contents: &Contents) -> Result<Self, ConfigError> {
        let rules = self.rules.extended(&contents.facets).map_err(|error| {
            let at = source.text.to_ascii_lowercase().find(&format!("facets.{}", error.facet));
            source.error(at.map(|at| at..at), error)
        })?;
        let mut settings = Self { rules, ..self.clone() };
        for (project, address) in &contents.trackers {
            let project = project.to_uppercase();
            if IssueRef::tracker(&format!("{project}-1")).is_none() {
                let problem = "name a tracker by the letters, digits or `_` before the hyphen: PROJ for PROJ-242";
                return Err(source.error(Some(address.span()), problem));
            }
            if !address.get_ref().contains("{key}") || Link::parse(address.get_ref()).is_none() {
                let problem = "a tracker needs an http(s) address that holds {key}, such as \"https://tracker.example.com/browse/{key}\"";
                return Err(source.error(Some(address.span()), problem));
            }
            settings.trackers.0.entry(project).or_insert_with(|| address.get_ref().clone());
        }
        for list in &contents.test_lists {
            globset::Glob::new(&list.get_ref().files).map_err(|error| source.error(Some(list.span()), error))?;
            settings.test_lists.push(list.get_ref().clone());
        }
        Ok(settings)
    }
}

struct Source<'a> {
    name: &'a str,
    text: &'a str,
}

impl<'a> Source<'a> {
    fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text: text.trim_start_matches('\u{feff}') }
    }

    fn error(&self, at: Option<Range<usize>>, problem: impl ToString) -> ConfigError {
        let line = at.map(|at| self.text.bytes().take(at.start).filter(|byte| *byte == b'\n').count() + 1);
        ConfigError { file: self.name.into(), line, problem: problem.to_string().into() }
    }

    /// Text pasted from a web page holds characters that only look like TOML's own.
    fn syntax_error(&self, error: &toml::de::Error) -> ConfigError {
        let mut refusal = self.error(error.span(), error.message());
        let line = refusal.line.and_then(|line| self.text.lines().nth(line - 1)).unwrap_or_default();
        if line.contains(['\u{a0}', '“', '”', '‘', '’']) {
            let hint = "the line has a no-break space or a curly quote, so type it again";
            refusal.problem = format!("{}; {hint}", refusal.problem).into();
        }
        refusal
    }

    fn contents(&self, forbidden: &[&str]) -> Result<Contents, ConfigError> {
        if self.text.len() > LARGEST {
            return Err(self.error(None, TOO_LARGE));
        }
        let invalid = |error: toml::de::Error| self.error(error.span(), error.message());
        let mut table = DeTable::parse(self.text).map_err(|error| self.syntax_error(&error))?;
        self.fold_keys(table.get_mut())?;
        if let Some(key) = table.get_ref().keys().find(|key| forbidden.contains(&key.get_ref().as_ref())) {
            return Err(self.error(
                Some(key.span()),
                format!("`{}` can be set only in a user's own config.toml; remove it here", key.get_ref()),
            ));
        }
        Contents::deserialize(toml::de::Deserializer::from(table)).map_err(invalid)
    }

    /// Keys are read without regard to case.
    fn fold_keys(&self, table: &mut DeTable) -> Result<(), ConfigError> {
        for (key, mut value) in std::mem::take(table) {
            match value.get_mut() {
                DeValue::Table(inner) => self.fold_keys(inner)?,
                DeValue::Array(items) => {
                    for item in items.iter_mut() {
                        if let DeValue::Table(inner) = item.get_mut() {
                            self.fold_keys(inner)?;
                        }
                    }
                }
                _ => {}
            }
            if table.insert(Spanned::new(key.span(), key.get_ref().to_lowercase().into()), value).is_some() {
                return Err(self.error(
                    Some(key.span()),
                    format!("`{}` is set twice, in different letter case; keep one", key.get_ref()),
                ));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problem(text: &str) -> String {
        Config::parse(&Source::new("config.toml", text)).err().unwrap().to_string()
    }

    #[test]
    fn a_file_as_windows_saves_it_reads_as_a_clean_one() {
        let text =
            "\u{feff}\r\n[Facets.GPU]\r\nArc = [\"DG2\"]\r\n\r\n[Trackers]\r\nproj = \"https://t.test/{key}\"\r\n";
        let settings = Config::parse(&Source::new("config.toml", text)).unwrap().settings;
        assert!(settings.rules.classify("e2e on dg2", None, &[]).has("gpu", "arc"));
        assert_eq!(settings.trackers.link("PROJ-1").unwrap().as_str(), "https://t.test/PROJ-1");
    }

    #[test]
    fn an_error_names_the_file_the_line_and_the_fix() {
        assert!(
            problem("\n[facet.gpu]\n")
                .starts_with("config.toml, line 2: unknown field `facet`, expected one of `facets`")
        );
        assert!(
            problem("[trackers]\nA = \"javascript:{key}\"\n")
                .starts_with("config.toml, line 2: a tracker needs an http(s) address")
        );
        assert!(problem("[logs]\nerrors = [\n\"ok\",\n\"(\"]\n").starts_with("config.toml, line 4: "));
    }

    #[test]
    fn a_setting_that_could_never_apply_is_refused() {
        assert!(problem("[trackers]\nPROJ- = \"https://t.test/{key}\"").contains("line 2: name a tracker by"));
        assert!(problem("[[gitea]]\nurl = \"ssh://tea.test\"").contains("must start with https://"));
    }

    #[test]
    fn pasted_look_alikes_are_named() {
        for text in ["mouse =\u{a0}false", "[trackers]\nA = “https://t.test/{key}”"] {
            assert!(problem(text).contains("no-break space or a curly quote"), "{text}");
        }
    }

    #[test]
    fn a_file_is_read_whole_or_refused() {
        let folder = tempfile::tempdir().unwrap();
        let padded = format!("\u{feff}#{}\nmouse = false", " ".repeat(LARGEST));
        for (bytes, cause) in [(padded.as_bytes(), "limit of 1 MB"), (b"\xff\xfe#\0", "save it as UTF-8")] {
            std::fs::write(folder.path().join("config.toml"), bytes).unwrap();
            assert!(Config::load(folder.path()).err().unwrap().to_string().ends_with(cause));
        }
    }

    #[test]
    fn a_repository_cannot_name_hosts() {
        let refused = Config::default().settings.with_repository("[[gitea]]\nurl = \"https://stranger.test\"\n");
        assert!(refused.err().unwrap().to_string().starts_with(".checksift.toml, line 1: `gitea` can be set only"));
    }
}
