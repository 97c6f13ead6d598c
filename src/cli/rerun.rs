//! `checksift rerun`

use anyhow::{Context, Result, bail};

use super::args::{Global, Rerun};
use super::{Exit, console, open};
use crate::filter::{self, Filter};
use crate::report::words;
use crate::session::Depth;
use crate::triage::RerunPlan;

pub async fn run(rerun: Rerun, global: &Global) -> Result<Exit> {
    let query = &rerun.selection.filter;
    filter::check_syntax(query)?;
    let opened = open::open(rerun.selection.pull.pull.as_deref(), global)?;
    opened.workspace.ensure_writable().context("cannot re-run")?;
    console::ensure_consent_possible(rerun.yes, "re-run")?;
    let (_, view) = open::fetch(&opened, if query.is_empty() { Depth::Checks } else { Depth::Facets }).await?;
    if let Some(reason) = view.abilities.no_rerun {
        bail!(reason);
    }
    let listing = &*view.listing;
    let filter = Filter::parse(query, &view.settings.rules, &listing.checks)?;
    let plan = RerunPlan::new(listing, listing.checks.iter().filter(|check| filter.matches(check)));
    view.triage.problems.iter().for_each(|problem| console::say(format_args!("Problem: {problem}")));
    if plan.reruns.is_empty() {
        return match plan.refusals.first() {
            Some(refusal) => bail!("nothing can be re-run: {refusal}"),
            None => console::print("No red job to re-run\n"),
        };
    }

    console::print(plan.describe().join("\n") + "\n")?;
    plan.refusals.iter().for_each(console::say);
    if !rerun.yes && !console::confirm("Re-run these?")? {
        console::say("Nothing was re-run");
        return Ok(Exit::Unanswered);
    }
    let refusals = opened.workspace.rerun(listing, &plan).await.context("could not re-run")?;
    refusals.iter().for_each(|refusal| console::say(format_args!("checksift: {refusal}")));
    if refusals.len() < plan.reruns.len() {
        console::print(format!("Started {}\n", words::count(plan.reruns.len() - refusals.len(), "re-run")))?;
    }
    Ok(if refusals.is_empty() { Exit::Clear } else { Exit::Unanswered })
}
