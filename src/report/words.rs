//! Short names for things, the same on the screen and in the note.

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use crate::model::{Check, Listing, Origin, State, Text, facet};
use crate::scan;
use crate::triage::{self, Cause, Finding, Identity, Standing};

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn duration(duration: SignedDuration) -> String {
    match duration.as_secs() {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m", seconds / 60),
        seconds => format!("{}h{:02}m", seconds / 3600, seconds % 3600 / 60),
    }
}

pub fn utc(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

pub fn standing(standing: Standing) -> &'static str {
    match standing {
        Standing::Open => "Open",
        Standing::Explained => "Explained",
        Standing::Untested => "Not tested",
    }
}

/// What a finding is called: words of ours, or remote text.
pub enum Title {
    Ours(&'static str),
    Theirs(Text),
}

impl Title {
    pub fn as_str(&self) -> &str {
        match self {
            Self::Ours(words) => words,
            Self::Theirs(text) => text,
        }
    }
}

pub fn title(finding: &Finding, listing: &Listing) -> Title {
    let check = &listing.checks[finding.first().check];
    let several = finding.checks().nth(1).is_some();
    match (&finding.first().identity, finding.error()) {
        (Identity::Test(name), _) => Title::Theirs(name.clone()),
        (Identity::Stopped, _) => Title::Ours(match finding.cause {
            Cause::Superseded => "Cancelled for a newer run",
            Cause::FailFast => "Stopped by fail-fast",
            Cause::Cancelled | Cause::Marked => "Cancelled",
            _ if finding.is_awaited() => "Cancelled, fetching the reason",
            _ => "Cancelled, reason not fetched",
        }),
        (Identity::Error(_) | Identity::Loose(_), Some(error)) => Title::Theirs(error.trim().into()),
        (Identity::Unread { stem, .. }, _) if several => Title::Theirs(format!("{stem} (…)").into()),
        _ => Title::Theirs(check.name.clone()),
    }
}

/// A diagnostic without its folders and position, which would fill a row before the message began.
pub fn brief_error(error: &str) -> String {
    match (scan::source_file_name(error), triage::message_of(error)) {
        (Some(file), Some(message)) if !message.contains(file) => format!("{file}: {message}"),
        _ => error.to_owned(),
    }
}

/// A diagnostic without the folders in front, which differ from one runner to the next.
pub(super) fn without_folders(error: &str) -> &str {
    let path = scan::source_file(error).filter(|path| error.starts_with(path) && triage::message_of(error).is_some());
    path.and_then(|path| path.rfind(['/', '\\'])).map_or(error, |slash| &error[slash + 1..])
}

/// A check's facets, as exactly as its name gives them.
pub fn platform(check: &Check) -> impl Iterator<Item = &Text> {
    check.facets.tags().iter().filter(|tag| tag.facet.as_str() != facet::WORKFLOW).map(|tag| tag.exact()).unique()
}

/// What else there is to know about a check than its state.
pub fn remarks(check: &Check) -> Vec<String> {
    let remarks = [
        (check.required && check.origin != Origin::Requirement).then(|| "required".into()),
        check.passed_on_retry.then(|| "passed on retry".into()),
        check
            .deployment
            .as_ref()
            .map(|deployment| format!("deployment to {}: {}", deployment.environment, deployment.state)),
    ];
    remarks.into_iter().flatten().collect()
}

pub fn moved_on(listing: &Listing) -> Option<String> {
    listing
        .moved_on_to()
        .map(|head| format!("This is an older commit: the pull request has moved on to {}", head.short()))
}

/// Why a check in this state has no result, where no finding says.
pub fn why_untested(state: State) -> &'static str {
    match state {
        State::Missing => "Required, but never reported",
        State::Blocked => "Awaiting approval",
        State::Pending => "Not finished",
        State::Skipped => "Skipped in a red run",
        State::Cancelled => "Cancelled (see above)",
        State::Failed | State::Passed => "Ended without a result",
    }
}
