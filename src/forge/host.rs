//! Which forge lives at an address, and which token, if any, it may be sent.

use std::collections::HashMap;
use std::process::{Command, Stdio};

use secrecy::{ExposeSecret, SecretString};
use url::Url;

use crate::model::Text;
use crate::store::GiteaHost;
use crate::tokens::{ENTERPRISE_TOKENS, GITEA_TOKEN, GITHUB_TOKENS};

const GITHUB: &str = "github.com";

#[derive(Debug, thiserror::Error)]
pub enum HostError {
    #[error("{variable} is not a host or an http(s) address")]
    BadAddress { variable: &'static str },
    #[error("the token from {0} holds a space, a line break or another character that no token has; set it again")]
    BadToken(Text),
    #[error("refusing to send the token from {origin} to {host} over plain http; use https, or unset the token")]
    PlainHttp { origin: Text, host: Text },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    GitHub,
    Gitea,
}

impl Kind {
    pub(super) fn page_size_parameter(self) -> &'static str {
        match self {
            Self::GitHub => "per_page",
            Self::Gitea => "limit",
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub secret: SecretString,
    /// The variable or command that it came from.
    pub origin: Text,
}

/// A forge, ready to be connected to.
#[derive(Clone, Debug)]
pub struct Host {
    pub(super) kind: Kind,
    pub(super) site: Url,
    /// Ends in a slash.
    pub(super) api: Url,
    pub(super) token: Option<Token>,
    /// Where a token for this host is looked for.
    pub(super) variable: &'static str,
}

impl Host {
    pub fn api(&self) -> &Url {
        &self.api
    }

    /// Tells accounts apart without revealing anything about the token.
    pub fn account(&self) -> String {
        let digest = |token: &Token| {
            blake3::Hash::from(blake3::derive_key("checksift cache account", token.secret.expose_secret().as_bytes()))
        };
        self.token.as_ref().map_or_else(|| "anonymous".into(), |token| digest(token).to_hex()[..16].into())
    }

    pub(super) fn is_loopback(&self) -> bool {
        match self.api.host() {
            Some(url::Host::Ipv4(address)) => address.is_loopback(),
            Some(url::Host::Ipv6(address)) => address.is_loopback(),
            Some(url::Host::Domain(name)) => name == "localhost",
            None => false,
        }
    }
}

/// The hosts that the user has named, in the environment and in config.
#[derive(Clone)]
pub struct Hosts {
    environment: HashMap<String, String>,
    gitea: Vec<GiteaHost>,
    enterprise: Option<Url>,
    /// Replaces github.com's API.
    api: Option<Url>,
    /// The web site that belongs to `api`.
    server: Url,
}

impl Hosts {
    pub fn new(environment: HashMap<String, String>, configured: &[GiteaHost]) -> Result<Self, HostError> {
        let address = |variable: &'static str| {
            let value = environment.get(variable).map(|value| value.trim()).filter(|value| !value.is_empty());
            value.map(|value| folder_url(value).ok_or(HostError::BadAddress { variable })).transpose()
        };
        let api = address("GITHUB_API_URL")?;
        let server = address("GITHUB_SERVER_URL")?.filter(|_| api.is_some()).or_else(|| folder_url(GITHUB));
        let named = address("GITEA_HOST")?.map(|url| GiteaHost { url, token_env: None });
        let configured = configured
            .iter()
            .filter_map(|host| Some(GiteaHost { url: folder_url(host.url.as_str())?, ..host.clone() }));
        Ok(Self {
            gitea: named.into_iter().chain(configured).collect(),
            enterprise: address("GH_HOST")?.filter(|url| url.host_str() != Some(GITHUB)),
            server: server.ok_or(HostError::BadAddress { variable: "GITHUB_SERVER_URL" })?,
            api,
            environment,
        })
    }

    /// Where a bare `owner/repo` lives.
    pub fn default_site(&self) -> &Url {
        self.enterprise.as_ref().unwrap_or(&self.server)
    }

    /// The web root of the forge that `page` is on.
    pub fn site_of(&self, page: &Url) -> Option<Url> {
        if let Some(host) = self.gitea.iter().find(|host| page.as_str().starts_with(host.url.as_str())) {
            return Some(host.url.clone());
        }
        if page.host_str().is_some_and(|host| host.strip_prefix("www.").unwrap_or(host) == GITHUB) {
            return folder_url(GITHUB);
        }
        folder_url(&page.origin().ascii_serialization())
    }

    /// The web root for a git remote's host, if that is a forge which the user has named or logged in to.
    pub fn site_of_remote(&self, host: &str) -> Option<Url> {
        let host = host.strip_prefix("ssh.").filter(|bare| *bare == GITHUB).unwrap_or(host);
        let mut named = self.gitea.iter().map(|host| &host.url).chain(&self.enterprise).chain([&self.server]);
        let by_name = named.find(|site| site.host_str() == Some(host)).cloned();
        by_name.or_else(|| (host == GITHUB || gh_token(host).is_some()).then(|| folder_url(host))?)
    }

    /// `has_gitea_path` decides for a host that nothing but a link names. Such a host gets no token.
    pub fn host(&self, site: &Url, has_gitea_path: bool) -> Result<Host, HostError> {
        let join = |path: &str| site.join(path).map_err(|_| HostError::BadAddress { variable: "the address" });
        let name = site.authority();
        let gitea = self.gitea.iter().position(|host| host.url == *site);
        let (kind, api, token, variable) = if name == GITHUB || *site == self.server {
            let api = self.api.clone().filter(|_| *site == self.server);
            let is_replaced = api.is_some();
            // In an Enterprise server's Actions job, the token in the environment is that server's.
            let own = (*site == self.server).then(|| self.token_in(&GITHUB_TOKENS)).flatten();
            let token = own.or_else(|| (!is_replaced).then(|| gh_token(GITHUB))?);
            (Kind::GitHub, api.map_or_else(|| join("https://api.github.com/"), Ok)?, token, GITHUB_TOKENS[0])
        } else if gitea.is_some() || (has_gitea_path && !self.names_enterprise(site)) {
            (Kind::Gitea, join("api/v1/")?, gitea.and_then(|_| self.gitea_token(site)), "GITEA_TOKEN and GITEA_HOST")
        } else {
            let is_tenant = name.ends_with(".ghe.com");
            let variables = if is_tenant { GITHUB_TOKENS } else { ENTERPRISE_TOKENS };
            let from_environment = || self.token_in(&variables);
            let token = if self.names_enterprise(site) {
                from_environment().or_else(|| gh_token(name))
            } else {
                gh_token(name).map(|stored| from_environment().unwrap_or(stored))
            };
            let api = if is_tenant { join(&format!("https://api.{name}/"))? } else { join("api/v3/")? };
            (
                Kind::GitHub,
                api,
                token,
                if is_tenant { "GH_TOKEN and GH_HOST" } else { "GH_ENTERPRISE_TOKEN and GH_HOST" },
            )
        };
        let host = Host { kind, site: site.clone(), api, token, variable };
        match &host.token {
            Some(token) if !token.secret.expose_secret().bytes().all(|byte| byte.is_ascii_graphic()) => {
                Err(HostError::BadToken(token.origin.clone()))
            }
            Some(token) if host.api.scheme() != "https" && !host.is_loopback() => {
                Err(HostError::PlainHttp { origin: token.origin.clone(), host: host.api.authority().into() })
            }
            _ => Ok(host),
        }
    }

    fn names_enterprise(&self, site: &Url) -> bool {
        self.enterprise.as_ref().is_some_and(|named| named.authority() == site.authority())
    }

    /// `GITEA_TOKEN` belongs to one host only: `GITEA_HOST`, else the first in config.
    fn gitea_token(&self, site: &Url) -> Option<Token> {
        let own_variable =
            self.gitea.iter().filter(|host| host.url == *site).find_map(|host| host.token_env.as_deref());
        let is_first = self.gitea.first().is_some_and(|host| host.url == *site);
        self.token_in(&own_variable.into_iter().chain(is_first.then_some(GITEA_TOKEN)).collect::<Vec<_>>())
    }

    fn token_in(&self, variables: &[&str]) -> Option<Token> {
        variables.iter().find_map(|&variable| token(self.environment.get(variable)?, variable))
    }
}

fn token(value: &str, origin: &str) -> Option<Token> {
    let value = value.trim();
    (!value.is_empty()).then(|| Token { secret: value.into(), origin: origin.into() })
}

/// The token that `gh` has stored for `host`. With the variables left in place, it would print them for any host.
fn gh_token(host: &str) -> Option<Token> {
    let mut gh = Command::new("gh");
    gh.args(["auth", "token", &format!("--hostname={host}")]).stdin(Stdio::null());
    for variable in GITHUB_TOKENS.iter().chain(&ENTERPRISE_TOKENS) {
        gh.env_remove(variable);
    }
    let output = gh.output().ok().filter(|output| output.status.success())?;
    token(&String::from_utf8_lossy(&output.stdout), "`gh auth token`")
}

/// A host name or address, as an http(s) base to which paths can be joined.
fn folder_url(address: &str) -> Option<Url> {
    let scheme = if address.contains("://") { "" } else { "https://" };
    let url = Url::parse(&format!("{scheme}{}/", address.trim_end_matches('/'))).ok()?;
    let is_plain =
        url.username().is_empty() && url.password().is_none() && url.query().is_none() && url.fragment().is_none();
    (matches!(url.scheme(), "http" | "https") && is_plain).then_some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hosts(variables: &[(&str, &str)], gitea: &[(&str, Option<&str>)]) -> Hosts {
        let environment = variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        let gitea: Vec<_> = gitea
            .iter()
            .map(|(url, variable)| GiteaHost { url: url.parse().unwrap(), token_env: variable.map(Into::into) })
            .collect();
        Hosts::new(environment, &gitea).unwrap()
    }

    fn token_for(hosts: &Hosts, page: &str) -> Result<Option<String>, HostError> {
        let host = hosts.host(&hosts.site_of(&page.parse().unwrap()).unwrap(), page.contains("/pulls/"))?;
        Ok(host.token.map(|token| token.secret.expose_secret().to_owned()))
    }

    #[test]
    fn each_token_goes_only_to_its_own_host() {
        let variables = [
            ("GH_TOKEN", "public"),
            ("GH_ENTERPRISE_TOKEN", "work"),
            ("GH_HOST", "git.corp.test"),
            ("GITEA_TOKEN", "tea"),
            ("OTHER", "other"),
        ];
        let hosts = hosts(
            &variables,
            &[("https://tea.test/git", None), ("https://second.test", None), ("https://third.test", Some("OTHER"))],
        );
        for (page, wanted) in [
            ("https://github.com/a/b/pull/1", Some("public")),
            ("https://git.corp.test/a/b/pull/1", Some("work")),
            ("https://tea.test/git/a/b/pulls/1", Some("tea")),
            ("https://third.test/a/b/pulls/1", Some("other")),
            ("https://second.test/a/b/pulls/1", None),
            ("https://tea.test/a/b/pulls/1", None),
            ("https://git.corp.test:8443/a/b/pull/1", None),
            ("https://github.com.stranger.test/a/b/pull/1", None),
            ("https://github.com@stranger.test/a/b/pull/1", None),
            ("https://stranger.ghe.com/a/b/pull/1", None),
        ] {
            assert_eq!(token_for(&hosts, page).unwrap().as_deref(), wanted, "{page}");
        }
    }

    #[test]
    fn a_token_never_travels_in_the_clear() {
        let hosts = hosts(&[("GH_ENTERPRISE_TOKEN", "work"), ("GH_HOST", "git.corp.test")], &[]);
        assert!(matches!(token_for(&hosts, "http://git.corp.test/a/b/pull/1"), Err(HostError::PlainHttp { .. })));
    }

    #[test]
    fn a_token_is_trimmed_and_a_broken_one_refused() {
        let page = "https://github.com/a/b/pull/1";
        assert_eq!(token_for(&hosts(&[("GH_TOKEN", "abc\r\n")], &[]), page).unwrap().as_deref(), Some("abc"));
        assert!(matches!(token_for(&hosts(&[("GH_TOKEN", "a\nb")], &[]), page), Err(HostError::BadToken(_))));
    }
}
