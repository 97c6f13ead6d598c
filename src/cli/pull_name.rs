//! The ways to name a pull request or a repository on the command line.

use anyhow::{Context, Result, bail, ensure};
use percent_encoding::percent_decode_str;
use url::Url;

use crate::forge::Hosts;
use crate::model::{BranchHead, Locator, Repo, Text};

const FORMS: &str = "try 123, owner/repo#123, owner/repo@REF, a branch, or a URL";

/// A repository, and the forge that it is on.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub site: Url,
    pub repo: Repo,
    /// The address had the shape of a Gitea page.
    pub has_gitea_path: bool,
}

#[derive(Debug, PartialEq)]
pub struct PullName {
    pub place: Option<Place>,
    /// Absent when only a repository was named.
    pub locator: Option<Locator>,
}

pub fn parse_repo(text: &str, hosts: &Hosts) -> Result<Place> {
    let text = text.trim().trim_end_matches('/');
    if let Ok(repo) = text.trim_end_matches(".git").parse() {
        return Ok(Place { site: hosts.default_site().clone(), repo, has_gitea_path: false });
    }
    let place = as_address(text).and_then(|url| parse_url(&url, hosts).ok()?.place);
    place.with_context(|| format!("`{}` is not a repository; try owner/repo, host/owner/repo or a URL", shown(text)))
}

pub fn parse(text: &str, hosts: &Hosts) -> Result<PullName> {
    let text = text.trim();
    let is_page = text.contains("://")
        || (text.matches('/').count() >= 4 && text.split('/').next().is_some_and(|host| host.contains('.')));
    if is_page {
        return parse_url(
            &as_address(text).with_context(|| format!("that is not an http(s) address; {FORMS}"))?,
            hosts,
        );
    }
    if let Some((repo, name)) = text.split_once('@').filter(|(repo, _)| repo.parse::<Repo>().is_ok()) {
        return Ok(PullName { place: Some(parse_repo(repo, hosts)?), locator: Some(Locator::Ref(ref_name(name)?)) });
    }
    if let Some((repo, digits)) =
        text.split_once('#').or_else(|| text.bytes().all(|byte| byte.is_ascii_digit()).then_some(("", text)))
    {
        let number =
            pull_number(digits).with_context(|| format!("`{}` is not a pull request; {FORMS}", shown(text)))?;
        let place = (!repo.is_empty()).then(|| parse_repo(repo, hosts)).transpose()?;
        return Ok(PullName { place, locator: Some(Locator::Pull(number)) });
    }
    let (owner, name) = text.split_once(':').map_or((None, text), |(owner, name)| (Some(owner), name));
    let head = BranchHead { owner: owner.map(ref_name).transpose()?, name: ref_name(name)? };
    Ok(PullName { place: None, locator: Some(Locator::Branch(head)) })
}

fn pull_number(digits: &str) -> Option<u64> {
    let is_plain = digits.bytes().all(|byte| byte.is_ascii_digit());
    digits.parse().ok().filter(|number| is_plain && (1..=i32::MAX as u64).contains(number))
}

fn as_address(text: &str) -> Option<Url> {
    let url = Url::parse(&if text.contains("://") { text.to_owned() } else { format!("https://{text}") }).ok()?;
    matches!(url.scheme(), "http" | "https").then_some(url)
}

fn parse_url(url: &Url, hosts: &Hosts) -> Result<PullName> {
    let unknown = || format!("that address is not a pull request, commit, run or job; {FORMS}");
    let site = hosts.site_of(url).with_context(unknown)?;
    let path = percent_decode_str(url.path().strip_prefix(site.path()).unwrap_or_default()).decode_utf8_lossy();
    let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    let [owner, name, page @ ..] = &segments[..] else { bail!(unknown()) };
    let repo = Repo::new(owner, name.trim_end_matches(".git")).with_context(unknown)?;
    let id =
        |digits: &str| digits.split('.').next().and_then(|digits| digits.parse::<u64>().ok()).with_context(unknown);
    let locator = match page {
        [] | ["pulls"] => None,
        ["pull" | "pulls" | "issues", number, ..] => {
            Some(Locator::Pull(number.split('.').next().and_then(pull_number).with_context(unknown)?))
        }
        ["actions", "runs", run, .., "job", job] => Some(Locator::Run { id: id(run)?, job: Some(id(job)?) }),
        ["actions", "runs", run, ..] => Some(Locator::Run { id: id(run)?, job: None }),
        ["runs", check, ..] => Some(Locator::CheckRun(id(check)?)),
        ["commit", commit, ..] => Some(Locator::Ref(ref_name(commit)?)),
        ["tree" | "commits", name @ ..] | ["src", "branch", name @ ..] => {
            Some(Locator::Ref(ref_name(&name.join("/"))?))
        }
        _ => bail!(unknown()),
    };
    let has_gitea_path = matches!(page, ["pulls", _, ..] | ["src", ..]);
    Ok(PullName { place: Some(Place { site, repo, has_gitea_path }), locator })
}

/// By git's rules for the name of a branch, which also keep it from meaning anything else in a path.
fn ref_name(name: &str) -> Result<Text> {
    let has_bad_part = name.split('/').any(|part| part.is_empty() || part.starts_with('.')) || name.contains("..");
    let has_bad_character = name.contains(|character: char| {
        character.is_whitespace() || Text::is_unsafe(character) || "~^:?*[\\".contains(character)
    });
    ensure!(
        !has_bad_part && !has_bad_character && name.len() <= 255,
        "`{}` is not a branch or commit; {FORMS}",
        shown(name)
    );
    Ok(name.into())
}

/// Short, and without the credentials that a pasted address can hold.
fn shown(text: &str) -> &str {
    let text = text.rsplit_once('@').filter(|(before, _)| before.contains("://")).map_or(text, |(_, after)| after);
    &text[..text.floor_char_boundary(80)]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(text: &str) -> Result<(Option<String>, Option<Locator>)> {
        let hosts = Hosts::new([("GITEA_HOST".into(), "https://tea.test/git".into())].into(), &[])?;
        let PullName { place, locator } = parse(text, &hosts)?;
        Ok((place.map(|place| format!("{}{}", place.site, place.repo)), locator))
    }

    #[test]
    fn every_form_names_what_it_should() {
        let here = Some("https://github.com/o/r");
        let branch = |owner: Option<&str>, name: &str| {
            Locator::Branch(BranchHead { owner: owner.map(Into::into), name: name.into() })
        };
        for (text, place, locator) in [
            ("12", None, Locator::Pull(12)),
            (" #12\r\n", None, Locator::Pull(12)),
            ("o/r#12", here, Locator::Pull(12)),
            ("o/r@release/1.x", here, Locator::Ref("release/1.x".into())),
            ("fix/leak", None, branch(None, "fix/leak")),
            ("fork:fix", None, branch(Some("fork"), "fix")),
            ("github.com/o/r/pull/12", here, Locator::Pull(12)),
            ("HTTPS://WWW.GitHub.com/o/r/pull/12/files?w=1#diff-0", here, Locator::Pull(12)),
            ("https://github.com/o/r/actions/runs/5/attempts/2", here, Locator::Run { id: 5, job: None }),
            ("https://github.com/o/r/actions/runs/5/job/6?pr=12#step:3:1", here, Locator::Run { id: 5, job: Some(6) }),
            ("https://github.com/o/r/runs/7", here, Locator::CheckRun(7)),
            ("https://github.com/o/r/commit/abc1234/checks", here, Locator::Ref("abc1234".into())),
            ("http://git.corp.test:8080/o/r/pull/12", Some("http://git.corp.test:8080/o/r"), Locator::Pull(12)),
            ("https://tea.test/git/o/r/pulls/12", Some("https://tea.test/git/o/r"), Locator::Pull(12)),
        ] {
            assert_eq!(read(text).unwrap(), (place.map(Into::into), Some(locator)), "{text}");
        }
    }

    #[test]
    fn what_names_nothing_is_refused() {
        for text in [
            "",
            "0",
            "#",
            "o/r#",
            "o/r#+1",
            "99999999999999999999",
            "o/r@",
            "o/r@../x",
            "a b",
            "ftp://h/o/r/pull/1",
            "https://github.com/o/r/wiki",
            "https://github.com/o/r/pull/0",
            "https://github.com/o/r/pull/21474836477",
        ] {
            assert!(read(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_name_escapes_its_place_in_a_path(text in "(https://tea.test/|o/r|[#@:/.%é ?]|%2e|pull|tree|git/|[0-9]{1,3}|x){0,10}") {
            if let Ok((_, Some(Locator::Ref(name) | Locator::Branch(BranchHead { name, .. })))) = read(&text) {
                prop_assert!(!name.is_empty() && !name.contains("..") && !name.contains([' ', '?']));
            }
        }
    }
}
