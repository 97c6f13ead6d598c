//! From the command line's words to a session.

use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::args::Global;
use super::console;
use super::git::Checkout;
use super::pull_name::{self, Place, PullName};
use crate::forge::Hosts;
use crate::model::Locator;
use crate::session::{Connection, Depth, Opened, Session, View, Workspace};
use crate::store::{Config, Folders};

/// Reads config, git and the environment. Sends nothing.
pub fn open(pull: Option<&str>, global: &Global) -> Result<Opened> {
    let folders = Folders::of_user()?;
    let config = Config::load(&folders.config)?;
    if global.demo {
        return Opened::demo(config, &folders).context("the bundled demo is damaged");
    }
    let environment = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.to_string_lossy().into_owned())));
    let hosts = Hosts::new(environment.collect(), &config.gitea)?;
    let (Place { site, repo, has_gitea_path }, locator) = resolve(pull, global, &hosts)?;
    let host = hosts.host(&site, has_gitea_path)?;
    let connection = if global.offline { Connection::Offline(host) } else { Connection::Live(host) };
    Ok(Opened { workspace: Workspace::new(connection, config, &folders), repo, locator })
}

fn resolve(pull: Option<&str>, global: &Global, hosts: &Hosts) -> Result<(Place, Locator)> {
    let named = pull.map(|pull| pull_name::parse(pull, hosts)).transpose()?;
    let flagged = global.repo.clone().or_else(|| std::env::var("GH_REPO").ok().filter(|repo| !repo.is_empty()));
    let flagged = flagged.map(|repo| pull_name::parse_repo(&repo, hosts)).transpose()?;
    let no_branch = || Locator::Checkout(Vec::new());
    let locator = match named {
        Some(PullName { place: Some(place), locator }) => return Ok((place, locator.unwrap_or_else(no_branch))),
        named => named.and_then(|named| named.locator),
    };
    if let (Some(place), Some(locator)) = (&flagged, &locator) {
        return Ok((place.clone(), locator.clone()));
    }
    let checkout = Checkout::here();
    let place = match (flagged, &checkout) {
        (Some(place), _) => place,
        (None, Some(checkout)) => checkout.base(hosts)?,
        // Outside a checkout, `owner/repo` cannot be a branch's name.
        (None, None) => match pull.and_then(|pull| pull_name::parse_repo(pull, hosts).ok()) {
            Some(place) => return Ok((place, no_branch())),
            None => {
                bail!("this is not a git repository; name the pull request as owner/repo#123 or by URL, or try --demo")
            }
        },
    };
    Ok((place, locator.unwrap_or_else(|| checkout.as_ref().map_or_else(no_branch, Checkout::locator))))
}

/// A session that has fetched all that `depth` needs.
pub async fn fetch(opened: &Opened, depth: Depth) -> Result<(Session, Arc<View>)> {
    let Opened { workspace, repo, locator } = opened;
    console::progress("Fetching checks…");
    let target = workspace.locate(repo, locator).await?;
    let target = target.with_context(|| {
        format!("the current branch has no pull request in {repo}; name one, as 123 or owner/repo@REF")
    })?;
    let mut session = Session::new(workspace.clone(), target, depth);
    session.start()?;
    let pruned = workspace.prune_cache();
    let view = session.settle(|view| console::progress(&format!("Fetching evidence: {} to go…", view.waiting))).await?;
    pruned.await?;
    console::progress("");
    console::say_caveats(&view);
    Ok((session, view))
}
