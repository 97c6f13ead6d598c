//! Finds one failure's cause. The order of the tests here is the order of precedence.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::base::Base;
use super::claims::{Claim, Claims};
use super::confirm::IssueReader;
use super::edits::ChangedFiles;
use super::evidence::{Evidence, Seen};
use super::marks::Marks;
use super::signatures::{self, KnownBuildError};
use super::{BaseResult, Case, Cause, Doubt, Failure, Finding, IssueLink, Reference, Remark, Search, gate};
use crate::model::{Check, Issue, IssueRef, Listing, MOST_CHECKS, MOST_TESTS, Mark, State, Trackers};

/// More unconfirmed issues than this on one failure tell a reader nothing.
const MOST_LINKS: usize = 10;

pub struct Causes<'a> {
    listing: &'a Listing,
    trackers: &'a Trackers,
    evidence: &'a Evidence<'a>,
    reader: &'a IssueReader<'a>,
    marks: Marks<'a>,
    claims: Claims<'a>,
    fixed_here: HashSet<&'a IssueRef>,
    build_errors: Vec<KnownBuildError<'a>>,
    changed: Seen<ChangedFiles<'a>>,
    comments: Seen<()>,
    /// There are more checks or failing tests than can be read, so nothing is excused.
    is_past_a_limit: bool,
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
        let comments = if listing.pull.is_some() { evidence.all_comments_read() } else { Seen::Known(()) };
        let is_settled = listing.awaiting.is_none()
            && !comments.is_awaited()
            && !changed.is_awaited()
            && !failures.iter().any(|failure| failure.awaited)
            && !references.iter().any(|reference| reference.awaited);
        let claims = Claims::new(references, &listing.checks, reader, case.rules);
        // A linked one may be in another repository, where the search for the label does not reach.
        let build_errors = build_errors.iter().chain(claims.iter().filter_map(|claim| claim.reference.issue.as_ref()));
        let build_errors = build_errors.unique_by(|issue| &issue.id).filter_map(KnownBuildError::of).collect();
        let fixed = references.iter().filter(|reference| reference.fixed_here);
        Self {
            listing,
            trackers: case.trackers,
            evidence,
            reader,
            marks: Marks::new(case.marks, listing),
            claims,
            fixed_here: fixed
                .flat_map(|reference| {
                    std::iter::once(&reference.id).chain(reference.issue.as_ref().map(|issue| &issue.id))
                })
                .collect(),
            build_errors,
            changed: changed.map(ChangedFiles::new),
            comments,
            is_past_a_limit: is_past_a_limit(listing, failures, evidence),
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
        finding.base = if self.is_past_a_limit { None } else { self.base.result(failure) };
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
        let found = |issue: &Arc<Issue>| IssueLink::found(issue, self.doubts(issue, finding));
        let linked = |claim: &Claim| {
            let remark = claim.remark_on(&failure, self.check(&failure)).or(claim.reference.offers.last());
            self.claimed(claim, remark, finding, None)
        };
        let claims = self.claims.candidates(&failure).into_iter();
        let by_name = claims.filter(|claim| claim.reference.issue.as_deref().is_some_and(is_about_it)).map(linked);
        let by_pattern = KnownBuildError::matching(&self.build_errors, &failure).into_iter().map(|known| {
            let claim = self
                .claims
                .iter()
                .find(|claim| claim.reference.issue.as_ref().is_some_and(|it| it.id == known.issue.id));
            claim.map_or_else(|| found(known.issue), linked)
        });
        let links = by_name.chain(by_pattern).unique_by(|link| link.id.clone());
        let mut matching = links.map(|link| (link, true)).collect_vec();

        let is_confirmed = |(link, may_excuse): &(IssueLink, bool)| *may_excuse && link.doubts.is_empty();
        let mut search = Search::Needless;
        if let Some(test) = failure.test().filter(|_| self.may_search && !matching.iter().any(is_confirmed)) {
            let results =
                signatures::search_phrase(&test.name).map_or(Seen::Lacking, |phrase| self.evidence.search(&phrase));
            search = if results == Seen::Lacking { Search::NotDone } else { Search::Done };
            for issue in results.known().unwrap_or_default() {
                let is_linked = |(link, _): &(IssueLink, bool)| link.issue.as_ref().is_some_and(|it| it.id == issue.id);
                if is_about_it(issue) && !matching.iter().any(is_linked) {
                    matching.push((found(issue), self.reader.reading(issue).disables(&test.name)));
                }
            }
        }
        finding.search = search;
        let (confirmed, others): (Vec<_>, Vec<_>) = matching.into_iter().partition(is_confirmed);
        finding.links = confirmed.into_iter().map(|(link, _)| link).collect();
        if finding.links.is_empty() {
            finding.suggested = others.into_iter().map(|(link, _)| link).take(MOST_LINKS).collect();
            for link in &mut finding.suggested {
                if let Some(denial) = self.claims.denial(&link.id, &failure, self.check(&failure)) {
                    link.remark = Some(denial.clone());
                    link.doubts.push(Doubt::Disputed);
                }
            }
        }
    }

    /// The doubts about an issue that does match the finding's failure.
    fn doubts(&self, issue: &Issue, finding: &Finding) -> Vec<Doubt> {
        let check = self.check(finding.first());
        let mut doubts = self.reader.standing_doubts(issue, self.listing.pull.as_ref(), finding.first(), check);
        doubts.extend(self.fixed_here.contains(&issue.id).then_some(Doubt::FixedHere));
        doubts.extend((finding.test().is_some() && finding.edited.is_some()).then_some(Doubt::TestEdited));
        if doubts.is_empty() && finding.first().is_comparable() {
            let system =
                if self.reader.names_a_system(issue) { self.evidence.settle_facets(check) } else { Seen::Known(()) };
            let facts = [self.changed.as_ref().map(drop), self.comments, system];
            if facts.contains(&Seen::Awaited) {
                doubts.push(Doubt::Checking);
            } else if facts.contains(&Seen::Lacking) || self.is_past_a_limit {
                doubts.push(Doubt::Unchecked);
            }
        }
        doubts
    }

    fn claimed(
        &self,
        claim: &Claim,
        remark: Option<&Arc<Remark>>,
        finding: &Finding,
        mismatch: Option<Doubt>,
    ) -> IssueLink {
        let reference = claim.reference;
        let mut doubts = match (&reference.issue, &reference.id) {
            (Some(issue), _) => mismatch.into_iter().chain(self.doubts(issue, finding)).collect(),
            (None, _) if reference.awaited => vec![Doubt::Checking],
            (None, IssueRef::Tracker(_)) => vec![Doubt::OutsideTracker],
            (None, IssueRef::Forge { .. }) => vec![Doubt::Unreadable],
        };
        doubts.extend(claim.is_disputed(finding.first(), self.check(finding.first())).then_some(Doubt::Disputed));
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
        let is_unspent = |claim: &&Claim| !spent.contains(&claim.reference.id);
        for findings in judged.chunk_by_mut(|one, next| one.first().check == next.first().check) {
            let check = self.check(findings[0].first());
            let on_check = self.claims.on_check(check).filter(is_unspent).take(MOST_LINKS).collect_vec();
            for finding in findings.iter_mut().filter(|finding| finding.cause == Cause::Unexplained) {
                let claims = self.claims.on_test(finding.first()).filter(is_unspent).chain(on_check.iter().copied());
                let claims = claims.unique_by(|claim| &claim.reference.id);
                let links = claims.filter_map(|claim| self.unconfirmed(claim, finding)).take(MOST_LINKS).collect_vec();
                if !links.is_empty() {
                    finding.suggested.retain(|suggested| !links.iter().any(|link| link.id == suggested.id));
                    finding.links = links;
                    finding.cause = Cause::Claimed;
                }
            }
        }
    }

    /// `None` where the claim is not made for the finding's failure.
    fn unconfirmed(&self, claim: &Claim, finding: &Finding) -> Option<IssueLink> {
        let failure = finding.first();
        let remark = claim.remark_on(failure, self.check(failure))?;
        // An issue whose pattern matches has been held against the failure already.
        let matched = finding.suggested.iter().find(|link| link.id == claim.reference.id && link.remark.is_some());
        let mismatch = || claim.reference.issue.as_deref().and_then(|issue| self.reader.mismatch(issue, failure));
        Some(self.claimed(claim, Some(remark), finding, matched.is_none().then(mismatch).flatten()))
    }
}

fn is_past_a_limit(listing: &Listing, failures: &[&Failure], evidence: &Evidence) -> bool {
    let mut reports = failures.iter().filter_map(|failure| failure.report.as_ref());
    // A log's tests past the limit are only counted, as a leftover.
    let has_too_many_tests = failures.iter().filter(|failure| failure.test.is_some()).count() > MOST_TESTS
        || reports.any(|report| report.tests.len() >= MOST_TESTS && !report.leftovers.is_empty());
    if has_too_many_tests {
        evidence.report(format!("Nothing is excused: there are more failing tests than the limit of {MOST_TESTS}"));
    }
    has_too_many_tests || (listing.checks.len() >= MOST_CHECKS && !listing.gaps.is_empty())
}
