//! A new issue for an unexplained failure, as a prefilled page. Nothing is filed until the user submits it.

use itertools::Itertools;
use url::Url;

use super::markdown::{code, code_block, link};
use super::redact::redact;
use super::words;
use crate::model::{Link, Listing};
use crate::scan;
use crate::triage::Finding;

/// Servers refuse addresses of about 8 KB.
const LONGEST_ADDRESS: usize = 7_000;
const LONGEST_TITLE: usize = 200;
const LONGEST_LINE: usize = 200;
const JOBS_NAMED: usize = 5;

pub fn issue_draft(finding: &Finding, listing: &Listing) -> Option<Link> {
    let subject = words::title(finding, listing);
    let place = finding.pattern.as_ref().map(|pattern| format!(" on {}", pattern.label())).unwrap_or_default();
    let title = match finding.test() {
        Some(test) => format!("{} fails{place}", scan::whole_name(test)),
        None => format!("CI failure{place}: {}", words::brief_error(subject.as_str())),
    };
    let title = redact(&title);
    let seen_in = link(code(&listing.target.to_string()), listing.url().as_ref());
    let excerpt = finding.first().excerpt();
    let error_at = excerpt.iter().position(|line| Some(line.line) == finding.first().line).unwrap_or_default();

    // Less and less context, until the address fits.
    (0..=JOBS_NAMED).rev().find_map(|room| {
        let checks = finding.checks().take(room.max(1)).map(|position| &listing.checks[position]);
        let mut jobs = checks.map(|check| {
            format!(
                "- {} {}",
                link(code(&check.name), check.url.as_ref()),
                words::platform(check).map(|value| code(value)).join(" ")
            )
        });
        let near = excerpt.iter().enumerate().filter(|(index, _)| index.abs_diff(error_at) <= room * 4);
        let lines = near.map(|(_, line)| redact(&line.text)).collect_vec();
        let log = if lines.is_empty() {
            String::new()
        } else {
            code_block(lines.iter().map(|line| &line[..line.floor_char_boundary(LONGEST_LINE)]))
        };
        let jobs_count = words::count(finding.checks().count(), "job");
        let body = format!(
            "{} fails in {jobs_count} of {seen_in} at {}:\n\n{}\n\n{log}\n",
            code(subject.as_str()),
            listing.commit.short(),
            jobs.join("\n")
        );
        let fields = [("title", &title[..title.floor_char_boundary(LONGEST_TITLE)]), ("body", &body)];
        let url = Url::parse_with_params(listing.page(listing.repo(), "issues/new")?.as_str(), fields).ok()?;
        Link::from_url(url).filter(|link| link.as_str().len() <= LONGEST_ADDRESS)
    })
}
