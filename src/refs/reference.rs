//! The ways to write a reference: `#12`, `GH-12`, `owner/repo#12`, an address, a tracker key.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::Context;
use super::cues::CUES;
use crate::model::{IssueRef, Link, Repo};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `#12`, which is also how people number builds and attempts.
    Number,
    Key,
    /// The address of a pull request, which no closing keyword can close.
    Pull,
    /// The address of an issue.
    Issue,
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub issue: IssueRef,
    pub url: Option<Link>,
    pub form: Form,
}

pub enum Found {
    Reference(Reference),
    /// A web address that is no issue.
    Address,
}

static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    let address = r#"https?://[!#-;=?-_a-z~]+"#;
    let shapes = format!(r"{address}|(?-u:(?:[\w.-]+/[\w.-]+)?#\d+\b|\b(?:gh|[A-Z][A-Z0-9_]+)-\d+\b)");
    Regex::new(&shapes).expect("the pattern is valid")
});

/// A quick test that spares most comments the Markdown parser. Every form has a digit after one of these signs.
pub fn may_hold_reference(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr3_iter(b'#', b'-', b'/', bytes).any(|at| bytes.get(at + 1).is_some_and(u8::is_ascii_digit))
}

/// The references and other addresses in plain text, in order.
pub fn scan<'a>(text: &'a str, context: &'a Context) -> impl Iterator<Item = (Range<usize>, Found)> + 'a {
    SHAPES.find_iter(text).filter_map(|shape| {
        if shape.as_str().contains("://") {
            let address = without_closing_punctuation(shape.as_str());
            let found = Reference::at(address, context).map_or(Found::Address, Found::Reference);
            return Some((shape.start()..shape.start() + address.len(), found));
        }
        let (before, after) = (&text[..shape.start()], &text[shape.end()..]);
        Some((shape.range(), Found::Reference(Reference::written(before, shape.as_str(), after, context)?)))
    })
}

pub fn references<'a>(text: &'a str, context: &'a Context) -> impl Iterator<Item = Reference> + 'a {
    scan(text, context).filter_map(|(_, found)| match found {
        Found::Reference(reference) => Some(reference),
        Found::Address => None,
    })
}

fn without_closing_punctuation(address: &str) -> &str {
    address.trim_end_matches(['.', ',', ':', ';', '!', '?', ')', ']', '\'', '*', '_', '~'])
}

impl Reference {
    /// The issue that a web address leads to.
    pub fn at(address: &str, context: &Context) -> Option<Self> {
        let url = Url::parse(address).ok()?;
        let (issue, form) = on_forge(&url, context.site).or_else(|| Some((in_tracker(&url, context)?, Form::Key)))?;
        Some(Self { issue, url: Some(Link::from_url(url)?), form })
    }

    fn written(before: &str, shape: &str, after: &str, context: &Context) -> Option<Self> {
        let on_forge = |repo: Repo, digits, form| {
            Some(Self { issue: IssueRef::Forge { repo, number: issue_number(digits)? }, url: None, form })
        };
        if continues_with(after, &['.'], |next| next.is_ascii_digit()) {
            return None;
        }
        match shape.split_once('#') {
            Some(("", digits)) => {
                let glued = before.ends_with(|last: char| last.is_ascii_alphanumeric() || "&_#".contains(last));
                let is_stack_frame = after.trim_start_matches(' ').starts_with("0x");
                (!glued && !is_stack_frame).then(|| on_forge(context.repo.clone(), digits, Form::Number))?
            }
            Some(_) if before.ends_with('/') => None,
            Some((repo, digits)) => on_forge(repo.parse().ok()?, digits, Form::Other),
            None => match shape.split_once('-')? {
                ("GH" | "gh", digits) => on_forge(context.repo.clone(), digits, Form::Other),
                _ => Self::bare_key(before, shape, after, context),
            },
        }
    }

    fn bare_key(before: &str, key: &str, after: &str, context: &Context) -> Option<Self> {
        let url = context.trackers.link(key);
        let (project, digits) = key.split_once('-')?;
        let in_longer_name = continues_with(after, &['-', '.'], |next| next.is_ascii_alphanumeric())
            || before.strip_suffix(['-', '.']).is_some_and(|rest| rest.ends_with(char::is_alphanumeric));
        // Versions, standards and part numbers have the same shape, but seldom so large a number.
        let plausible = || {
            let family = project.trim_end_matches(|last: char| last.is_ascii_digit() || last == '_');
            issue_number(digits).is_some_and(|number| number >= 100 || project.len() > 2)
                && !CUES.not_trackers.contains(family)
        };
        let issue = IssueRef::tracker(key).filter(|_| !in_longer_name && (url.is_some() || plausible()))?;
        Some(Self { issue, url, form: Form::Key })
    }
}

fn continues_with(after: &str, joiners: &[char], next: fn(char) -> bool) -> bool {
    after.strip_prefix(joiners).is_some_and(|rest| rest.starts_with(next))
}

/// Forges count in 32 bits from 1, so `#0` is a stack frame and `#003366` a colour.
fn issue_number(digits: &str) -> Option<u64> {
    let number: i32 = digits.parse().ok().filter(|_| !digits.starts_with(['0', '+']))?;
    number.try_into().ok()
}

fn on_forge(url: &Url, site: &Url) -> Option<(IssueRef, Form)> {
    let host = url.host_str()?;
    if ![host, host.strip_prefix("www.").unwrap_or(host)].contains(&site.host_str()?) || url.port() != site.port() {
        return None;
    }
    let mut path = url.path().strip_prefix(site.path().trim_end_matches('/'))?.strip_prefix('/')?.split('/');
    let repo = Repo::new(path.next()?, path.next()?)?;
    let form = match path.next()? {
        "issues" => Form::Issue,
        "pull" | "pulls" => Form::Pull,
        _ => return None,
    };
    let digits = path.next()?.split(|character: char| !character.is_ascii_digit()).next()?;
    // A pull request's checks tab is how people link a job.
    (path.next() != Some("checks")).then_some((IssueRef::Forge { repo, number: issue_number(digits)? }, form))
}

fn in_tracker(url: &Url, context: &Context) -> Option<IssueRef> {
    let segments = || url.path().split('/');
    let after_keyword = segments()
        .zip(segments().skip(1))
        .find_map(|(keyword, key)| matches!(keyword, "browse" | "issue" | "issues").then(|| IssueRef::tracker(key))?);
    after_keyword.or_else(|| {
        let key = url.as_str().rsplit(['/', '=']).next()?;
        IssueRef::tracker(key).filter(|_| context.trackers.link(key).is_some_and(|link| link.as_str() == url.as_str()))
    })
}

#[cfg(test)]
mod tests {
    use super::super::testing::context;
    use super::*;

    fn found(text: &str, context: &Context) -> Vec<String> {
        references(text, context).map(|reference| reference.issue.relative_to(context.repo)).collect()
    }

    #[test]
    fn every_spelling_resolves() {
        let text = "#1, GH-2 (gh-3) a/b#4 https://github.com/Octo/Kit/pull/5/files#r9. \
                    (http://www.github.com/a/b/issues/6) KIT-7 https://jira.example/browse/OS_X-8?focus=1 \
                    https://bugs.example.com/GPU-9 #10/#11";
        assert_eq!(
            found(text, &context()),
            ["#1", "#2", "#3", "a/b#4", "#5", "a/b#6", "KIT-7", "OS_X-8", "GPU-9", "#10", "#11"]
        );
    }

    #[test]
    fn look_alikes_are_not_references() {
        for text in [
            "UTF-8 SHA-256 GCC-12 CVE-2031-1234 ISO-8859-1 X86-64 RHEL-9.4 LLVM-19 AVX-512 FOO-12-bar",
            "#0 #3 0x7f00 in main, #003366 #12ab C#9 &#39; src/a/b.rs#12 #99999999999 #1.5",
            "https://github.com.evil.example/a/b/issues/1 https://github.com@evil.example/a/b/issues/1",
            "https://evil.example/github.com/a/b/issues/1#2 https://github.com:8443/a/b/issues/1",
            "https://github.com/a/b/actions/runs/1 https://github.com/a/b/pull/1/checks?check_run_id=2 https://ci.example/job/PR-1234/",
        ] {
            assert_eq!(found(text, &context()), [""; 0], "{text}");
        }
    }

    #[test]
    fn a_forge_may_live_under_a_port_and_a_path() {
        let site = "http://forge.example:3000/git/".parse().unwrap();
        let text = "http://forge.example:3000/git/a/b/pulls/1 http://forge.example/git/a/b/pulls/2 \
                    http://forge.example:3000/gitx/a/b/pulls/3 https://github.com/a/b/pull/4";
        assert_eq!(found(text, &Context { site: &site, ..context() }), ["a/b#1"]);
    }
}
