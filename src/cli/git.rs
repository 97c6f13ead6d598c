//! What the checkout says about where its pull request is. Runs `git`, which honours the user's configuration.

use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use itertools::Itertools;
use url::Url;

use super::pull_name::Place;
use crate::forge::Hosts;
use crate::model::{BranchHead, Locator, Repo};

/// The order in which `gh` takes remotes to be the one that pull requests go to.
const PREFERRED_REMOTES: [&str; 3] = ["upstream", "github", "origin"];

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git")
        .args(arguments)
        .stdin(Stdio::null())
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// The host and repository in a remote's address, whether a URL or `user@host:path`.
fn split_address(address: &str) -> Option<(String, Repo)> {
    let url = match address.split_once(':').filter(|_| !address.contains("://")) {
        Some((host, path)) => Url::parse(&format!("ssh://{host}/{path}")),
        None => Url::parse(address),
    };
    let url = url.ok()?;
    let (name, owner) = url.path().trim_end_matches('/').trim_end_matches(".git").rsplit('/').next_tuple()?;
    Some((url.host_str()?.to_lowercase(), Repo::new(owner, name)?))
}

/// The real host behind an alias in the user's SSH config.
fn ssh_host(alias: &str) -> Option<String> {
    let output = Command::new("ssh").args(["-G", "--", alias]).stdin(Stdio::null()).output().ok()?;
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .find_map(|line| Some(line.strip_prefix("hostname ")?.to_lowercase()))
}

pub struct Checkout {
    /// Each remote's name, host and repository.
    remotes: Vec<(String, String, Repo)>,
    config: Vec<(String, String)>,
}

impl Checkout {
    pub fn here() -> Option<Self> {
        let remotes = git(&["remote", "-v"])?;
        let remotes = remotes.lines().filter(|line| line.contains("(fetch)")).filter_map(|line| {
            let (name, address) = line.split_whitespace().next_tuple()?;
            split_address(address).map(|(host, repo)| (name.to_owned(), host, repo))
        });
        let config = git(&["config", "--get-regexp", r"^(branch|remote|push)\."]).unwrap_or_default();
        let config =
            config.lines().filter_map(|line| line.split_once(' ')).map(|(key, value)| (key.into(), value.into()));
        Some(Self { remotes: remotes.collect(), config: config.collect() })
    }

    fn setting(&self, key: &str) -> Option<&str> {
        self.config.iter().rev().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// The repository that pull requests go to.
    pub fn base(&self, hosts: &Hosts) -> Result<Place> {
        // `gh repo set-default` records its choice here.
        let chosen = |name: &str| self.setting(&format!("remote.{name}.gh-resolved"));
        let rank = |name: &str| {
            (
                chosen(name).is_none(),
                PREFERRED_REMOTES.iter().position(|preferred| *preferred == name).unwrap_or(usize::MAX),
            )
        };
        let place = self.remotes.iter().sorted_by_key(|(name, ..)| rank(name)).find_map(|(name, host, repo)| {
            let site = hosts
                .site_of_remote(host)
                .or_else(|| hosts.site_of_remote(&ssh_host(host).filter(|real| real != host)?))?;
            let repo = chosen(name).and_then(|chosen| chosen.parse().ok()).unwrap_or_else(|| repo.clone());
            Some(Place { site, repo, has_gitea_path: false })
        });
        place.context(
            "no git remote here is on a known forge; pass -R owner/repo, or name its host in GH_HOST or GITEA_HOST",
        )
    }

    /// How to find the checked-out branch's pull request.
    pub fn locator(&self) -> Locator {
        let Some(branch) = git(&["branch", "--show-current"]).filter(|branch| !branch.is_empty()) else {
            return Locator::Checkout(Vec::new());
        };
        let of_branch = |key: &str| self.setting(&format!("branch.{branch}.{key}"));
        let tracked = of_branch("merge").unwrap_or_default();
        // `gh pr checkout` leaves this when it cannot push to the fork.
        if let Some(number) =
            tracked.strip_prefix("refs/pull/").and_then(|rest| rest.strip_suffix("/head")?.parse().ok())
        {
            return Locator::Pull(number);
        }
        let owner_of = |remote: &str| {
            let named = self.remotes.iter().find(|(name, ..)| name == remote).map(|(.., repo)| repo.clone());
            named.or_else(|| Some(split_address(remote)?.1)).map(|repo| repo.owner().into())
        };
        let pushed_to =
            [of_branch("pushremote"), self.setting("remote.pushdefault"), of_branch("remote"), Some("origin")];
        let as_named = pushed_to
            .into_iter()
            .flatten()
            .filter_map(owner_of)
            .map(|owner| BranchHead { owner: Some(owner), name: branch.as_str().into() });
        // A branch made from the trunk tracks the trunk, whose pull requests are not its own.
        let renamed = tracked
            .strip_prefix("refs/heads/")
            .filter(|name| self.setting("push.default") == Some("upstream") || branch.ends_with(name));
        let as_tracked =
            renamed.map(|name| BranchHead { owner: of_branch("remote").and_then(owner_of), name: name.into() });
        let heads = as_named.chain(as_tracked).unique().collect_vec();
        Locator::Checkout(if heads.is_empty() { vec![BranchHead { owner: None, name: branch.into() }] } else { heads })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_remote_address_is_read() {
        for address in [
            "git@GitHub.com:o/r.git",
            "https://me:pw@github.com/o/r/",
            "ssh://git@github.com:22/o/r.git",
            "https://github.com/sub/o/r",
        ] {
            assert_eq!(split_address(address), Some(("github.com".into(), "o/r".parse().unwrap())), "{address}");
        }
        assert_eq!(split_address("../sibling"), None);
    }
}
