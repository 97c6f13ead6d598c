//! What is kept on disk: the cache, marks and config.

mod cache;
mod config;
mod folders;
mod marks;

pub use cache::Cache;
pub use config::{Config, ConfigError, GiteaHost, REPO_CONFIG, Settings};
pub use folders::Folders;
pub use marks::{MarkError, MarkFile};
