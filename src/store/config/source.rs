//! Reads a config file's TOML, and gives each fault its file and line.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::model::Text;

pub const LARGEST: usize = 1 << 20;
const TOO_LARGE: &str = "it is larger than the limit of 1 MB";

#[derive(Debug, thiserror::Error)]
#[error("{file}{}: {problem}", .line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct ConfigError {
    file: Text,
    line: Option<usize>,
    problem: Text,
}

/// `None` where there is no such file.
pub fn read(path: &Path) -> Result<Option<String>, ConfigError> {
    let refuse = |problem: &str| Source::new(&path.display().to_string(), "").error(None, problem);
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(LARGEST as u64 + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(refuse(&error.to_string())),
        Ok(size) if size > LARGEST => Err(refuse(TOO_LARGE)),
        Ok(_) => String::from_utf8(bytes).map(Some).map_err(|_| refuse("it is in another encoding; save it as UTF-8")),
    }
}

pub struct Source<'a> {
    name: &'a str,
    text: &'a str,
}

impl<'a> Source<'a> {
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text: text.trim_start_matches('\u{feff}') }
    }

    /// Where `words` first stand, in any letter case.
    pub fn find(&self, words: &str) -> Option<Range<usize>> {
        let start = self.text.to_ascii_lowercase().find(&words.to_ascii_lowercase())?;
        Some(start..start + words.len())
    }

    pub fn error(&self, at: Option<Range<usize>>, problem: impl ToString) -> ConfigError {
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

    pub fn contents<T: DeserializeOwned>(&self, forbidden: &[&str]) -> Result<T, ConfigError> {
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
        T::deserialize(toml::de::Deserializer::from(table)).map_err(invalid)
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
