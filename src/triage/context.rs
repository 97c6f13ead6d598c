//! Adds to findings what helps a reader but excuses nothing: patterns and in-tree markers.

use std::collections::HashMap;

use itertools::Itertools;

use super::evidence::Evidence;
use super::pattern::Patterns;
use super::{Case, Cause, Finding, Identity, Standing};
use crate::model::Marker;
use crate::scan;

/// Each lit test's source costs a request.
const LIT_SOURCES_READ: usize = 20;

pub fn add_patterns(findings: &mut [Finding], case: &Case) {
    let mut patterns = Patterns::new(&case.snapshot.listing.checks);
    let is_about_the_code = |finding: &&mut Finding| {
        finding.standing() != Standing::Untested
            && finding.cause != Cause::Gate
            && finding.first().identity != Identity::Stopped
    };
    for finding in findings.iter_mut().filter(is_about_the_code) {
        finding.pattern = patterns.of(finding.checks());
    }
}

pub fn add_markers(findings: &mut [Finding], case: &Case, evidence: &Evidence) {
    let wants_lists = case.has_test_lists && findings.iter().any(|finding| finding.test().is_some());
    let listed = wants_lists.then(|| evidence.test_lists().known()).flatten().unwrap_or_default();
    let listed: HashMap<&str, Vec<&Marker>> = listed.iter().into_group_map_by(|marker| marker.test.as_str());
    let mut sources_left = LIT_SOURCES_READ;
    for finding in findings {
        let Some(test) = finding.test().cloned() else { continue };
        // CTest lists each instance of a Catch2 template test as `Name - Type`.
        let name = scan::whole_name(&test).split(" - ").next().unwrap_or_default();
        finding.markers.extend(listed.get(name).into_iter().flatten().copied().cloned());
        if test.contains(" :: ") && finding.standing() == Standing::Open && sources_left > 0 {
            sources_left -= 1;
            finding.markers.extend(evidence.test_source(&test).known().into_iter().flatten().cloned());
        }
    }
}
