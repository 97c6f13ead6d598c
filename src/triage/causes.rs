//! Finds one failure's cause. The order of the tests here is the order of precedence.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::base::Base;
use super::claims::Claim;
use super::confirm::IssueReader;
use super::edits::ChangedFiles;
use super::evidence::{Evidence, Seen};
use super::marks::Marks;
use super::signatures::{self, KnownBuildError};
use super::{BaseResult, Case, Cause, Doubt, Failure, Finding, IssueLink, Reference, Remark, Search, gate};
use crate::model::{Check, Issue, IssueRef, Listing, Mark, State, Trackers};

/// More unconfirmed issues than this on one failure tell a reader nothing.
const MOST_LINKS: usize = 10;

pub struct Causes<'a> {
    listing: &'a Listing,
    trackers: &'a Trackers,
    evidence: &'a Evidence<'a>,
    reader: &'a IssueReader<'a>,
    marks: Marks<'a>,
    claims: Vec<Claim<'a>>,
    fixed_here: HashSet<&'a IssueRef>,
    build_errors: Vec<KnownBuildError<'a>>,
    changed: Seen<ChangedFiles<'a>>,
    comments: Seen<()>,
    base: Base<'a>,
    red_by_run: HashMap<u64, Vec<&'a Check>>,
    /// Searches are few, so none is spent until it is clear which failures need one.
    may_search: bool,
}

impl<'a> Causes<'a> {
    pub fn new(
        case: &Case<'a>,
        evidence: &'a Evidence<'a>,
        reader: &'a IssueReader<'a>,
        references: &'a [Reference],
        failures: &[&Failure],
        red_by_run: HashMap<u64, Vec<&'a Check>>,
    ) -> Self {
        let listing = &*case.snapshot.listing;
        let base = Base::new(listing, evidence);
        // These are asked for beside the logs, not after them, which saves two round trips.
        let may_read_logs = case.allowance.is_some_and(|allowance| allowance.logs > 0);
        let expects_logs = failures.iter().any(|failure| {
            failure.is_comparable()
                || (may_read_logs && failure.awaited && listing.checks[failure.check].state == State::Failed)
        });
        if failures.iter().any(|failure| failure.awaited) && expects_logs {
            base.lineage(None);
        }
        let build_errors = expects_logs.then(|| evidence.known_build_errors().known()).flatten().unwrap_or_default();
        let changed = if expects_logs && listing.pull.is_some() {
            evidence.changed_files(&listing.commit)
        } else {
            Seen::Known(&[][..])
        };
        let comments = if listing.pull.is_some() { evidence.comments().map(drop) } else { Seen::Known(()) };
        let is_settled = listing.awaiting.is_none()
            && !comments.is_awaited()
            && !changed.is_awaited()
            && !failures.iter().any(|failure| failure.awaited)
            && !references.iter().any(|reference| reference.awaited);
        let has_offers = references.iter().any(Reference::is_offered);
        let fixed = references.iter().filter(|reference| reference.fixed_here);
        Self {
            listing,
            trackers: case.trackers,
            evidence,
            reader,
            marks: Marks::new(case.marks, listing),
            claims: if has_offers {
                Claim::all(references, &listing.checks, reader.tests(), case.rules)
            } else {
                Vec::new()
            },
            fixed_here: fixed
                .flat_map(|reference| {
                    std::iter::once(&reference.id).chain(reference.issue.as_ref().map(|issue| &issue.id))
                })
                .collect(),
            build_errors: build_errors.iter().filter_map(KnownBuildError::of).collect(),
            changed: changed.map(ChangedFiles::new),
            comments,
            base,
            red_by_run,
            may_search: is_settled,
        }
    }

    fn check(&self, failure: &Failure) -> &'a Check {
        &self.listing.checks[failure.check]
    }

    /// Every cause but `claimed`, which depends on how the other failures came out.
    pub fn judge(&self, failure: &Failure) -> Finding {
        let mut finding = Finding::unexplained(failure.clone());
        if let Seen::Known(changed) = &self.changed {
            finding.edited = changed.behind(failure).cloned();
        }
        finding.base = self.base.result(failure);
        match self.marks.on(failure, self.evidence) {
            Some((mark, None)) => {
                return Finding {
                    cause: Cause::Marked,
                    links: self.link_of(mark).into_iter().collect(),
                    mark: Some(mark.clone()),
                    ..finding
                };
            }
            Some((mark, Some(lapse))) => finding.lapsed = Some((mark.clone(), lapse)),
            None => {}
        }
        if failure.is_comparable() {
            self.match_issues(&mut finding);
        }
        let siblings = self.check(failure).run_id().and_then(|run| self.red_by_run.get(&run));
        finding.cause = if !finding.links.is_empty() {
            Cause::KnownIssue
        } else if matches!(finding.base, Some(BaseResult::Same { .. })) {
            Cause::FailsOnBase
        } else if let Some(cause) = failure.ended_by {
            cause
        } else if siblings.is_some_and(|siblings| gate::is_gate(failure, self.check(failure), siblings)) {
            Cause::Gate
        } else {
            Cause::Unexplained
        };
        finding
    }

    fn link_of(&self, mark: &Mark) -> Option<IssueLink> {
        let id = mark.issue.clone()?;
        let url = match &id {
            IssueRef::Tracker(key) => self.trackers.link(key),
            IssueRef::Forge { .. } => self.listing.issue_url(&id),
        };
        Some(IssueLink {
            issue: self.evidence.issue(&id).known().flatten().cloned(),
            id,
            url,
            remark: None,
            doubts: Vec::new(),
        })
    }

    /// Links the issues that are confirmed for the finding's failure, and suggests the others that match it.
    fn match_issues(&self, finding: &mut Finding) {
        let failure = finding.first().clone();
        let is_about_it = |issue: &Issue| self.reader.mismatch(issue, &failure).is_none();
        let mut matching: Vec<(IssueLink, bool)> = Vec::new();
        for claim in self.claims.iter().filter(|claim| claim.reference.issue.as_deref().is_some_and(is_about_it)) {
            let remark = claim.remark_on(&failure, self.check(&failure)).or(claim.reference.offers.last());
            matching.push((self.claimed(claim.reference, remark, finding), true));
        }
        let found = |issue: &Arc<Issue>| IssueLink::found(issue, self.doubts(issue, finding));
        matching.extend(
            self.build_errors.iter().filter(|known| known.matches(&failure)).map(|known| (found(known.issue), true)),
        );

        let is_confirmed = |(link, may_excuse): &(IssueLink, bool)| *may_excuse && link.doubts.is_empty();
        let mut search = Search::Needless;
        if let Some(test) = failure.test().filter(|_| self.may_search && !matching.iter().any(is_confirmed)) {
            let results =
                signatures::search_phrase(&test.name).map_or(Seen::Lacking, |phrase| self.evidence.search(&phrase));
            search = if results == Seen::Lacking { Search::NotDone } else { Search::Done };
            for issue in results.known().unwrap_or_default() {
                let disables = signatures::disables(issue, &test.name);
                if (disables || is_about_it(issue)) && !matching.iter().any(|(link, _)| link.id == issue.id) {
                    matching.push((found(issue), disables));
                }
            }
        }
        finding.search = search;
        let (confirmed, others): (Vec<_>, Vec<_>) = matching.into_iter().partition(is_confirmed);
        finding.links = confirmed.into_iter().map(|(link, _)| link).collect();
        if finding.links.is_empty() {
            finding.suggested = others.into_iter().map(|(link, _)| link).take(MOST_LINKS).collect();
        }
    }

    /// The doubts about an issue that does match the finding's failure.
    fn doubts(&self, issue: &Issue, finding: &Finding) -> Vec<Doubt> {
        let check = self.check(finding.first());
        let mut doubts = self.reader.standing_doubts(issue, self.listing.pull.as_ref(), &check.facets);
        doubts.extend(self.fixed_here.contains(&issue.id).then_some(Doubt::FixedHere));
        doubts.extend((finding.test().is_some() && finding.edited.is_some()).then_some(Doubt::TestEdited));
        if doubts.is_empty() && finding.first().is_comparable() {
            if self.changed.is_awaited() || self.comments.is_awaited() {
                doubts.push(Doubt::Checking);
            } else if matches!(self.changed, Seen::Lacking) || self.comments == Seen::Lacking {
                doubts.push(Doubt::Unchecked);
            }
        }
        doubts
    }

    fn claimed(&self, reference: &Reference, remark: Option<&Arc<Remark>>, finding: &Finding) -> IssueLink {
        let mut doubts = match (&reference.issue, &reference.id) {
            (Some(issue), _) => {
                let mismatch = self.reader.mismatch(issue, finding.first());
                let is_disabled = finding.test().is_some_and(|test| signatures::disables(issue, test));
                mismatch.filter(|_| !is_disabled).into_iter().chain(self.doubts(issue, finding)).collect()
            }
            (None, _) if reference.awaited => vec![Doubt::Checking],
            (None, IssueRef::Tracker(_)) => vec![Doubt::OutsideTracker],
            (None, IssueRef::Forge { .. }) => vec![Doubt::Unreadable],
        };
        doubts.extend(reference.is_disputed().then_some(Doubt::Disputed));
        IssueLink {
            id: reference.id.clone(),
            url: reference.url.clone(),
            issue: reference.issue.clone(),
            remark: remark.cloned(),
            doubts,
        }
    }

    /// Turns unexplained findings into claimed ones. A link that is confirmed for one failure is no claim on the others.
    pub fn attach_claims(&self, judged: &mut [Finding]) {
        let spent: HashSet<IssueRef> =
            judged.iter().flat_map(|finding| &finding.links).map(|link| link.id.clone()).collect();
        let claims: Vec<_> = self.claims.iter().filter(|claim| !spent.contains(&claim.reference.id)).collect();
        for finding in judged.iter_mut().filter(|finding| finding.cause == Cause::Unexplained) {
            let failure = finding.first();
            let on_it = claims
                .iter()
                .filter_map(|claim| Some((claim.reference, claim.remark_on(failure, self.check(failure))?)));
            let links: Vec<_> = on_it
                .take(MOST_LINKS)
                .map(|(reference, remark)| self.claimed(reference, Some(remark), finding))
                .collect();
            if !links.is_empty() {
                finding.suggested.retain(|suggested| !links.iter().any(|link| link.id == suggested.id));
                finding.links = links;
                finding.cause = Cause::Claimed;
            }
        }
    }
}
