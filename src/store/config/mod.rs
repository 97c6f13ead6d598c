//! The user's `config.toml` and a repository's `.checksift.toml`, and the settings that they add up to.

mod source;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use url::Url;

pub use self::source::ConfigError;
use self::source::Source;
use crate::facets::{ExtraWords, Rules};
use crate::model::{IssueRef, Link, TestList, Trackers};
use crate::scan::Patterns;

/// The repository's own config, read from its default branch.
pub const REPO_CONFIG: &str = ".checksift.toml";

/// Anyone who can merge to a repository could otherwise redirect a reviewer's token, or hide errors from them.
const USER_ONLY: [&str; 3] = ["gitea", "logs", "mouse"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Contents {
    facets: ExtraWords,
    trackers: BTreeMap<String, Spanned<String>>,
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
        Self::read(folder, |source| source.contents::<Contents>(&[])?.logs.compile(source))
    }

    fn read<T: Default>(folder: &Path, parse: fn(&Source) -> Result<T, ConfigError>) -> Result<T, ConfigError> {
        let path = folder.join("config.toml");
        let name = path.display().to_string();
        source::read(&path)?.map_or_else(|| Ok(T::default()), |text| parse(&Source::new(&name, &text)))
    }

    fn parse(source: &Source) -> Result<Self, ConfigError> {
        let contents: Contents = source.contents(&[])?;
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
        let rules = self.rules.extended(&contents.facets);
        let rules = rules.map_err(|error| source.error(source.find(&format!("facets.{}", error.facet)), error))?;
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
        let padded = format!("\u{feff}#{}\nmouse = false", " ".repeat(source::LARGEST));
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
