//! The variables that hold tokens: `forge` sends their values, and `report` keeps them out of exports.

pub const GITHUB_TOKENS: [&str; 2] = ["GH_TOKEN", "GITHUB_TOKEN"];
pub const ENTERPRISE_TOKENS: [&str; 2] = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
pub const GITEA_TOKEN: &str = "GITEA_TOKEN";

/// The tokens in the usual variables, whichever hosts they are for.
pub fn tokens_in_environment() -> impl Iterator<Item = String> {
    let variables = GITHUB_TOKENS.into_iter().chain(ENTERPRISE_TOKENS).chain([GITEA_TOKEN]);
    variables.filter_map(|variable| Some(std::env::var(variable).ok()?.trim().to_owned()))
}
