//! Fetches the files that hold in-tree markers. They are read from the base branch, where the change cannot edit them.

use std::collections::HashMap;

use futures_util::future::join_all;
use globset::GlobBuilder;
use itertools::Itertools;

use crate::forge::{Error, Forge, Result};
use crate::model::{Listing, Marker, Partial, TestList, Text};
use crate::store::Settings;
use crate::{refs, scan};

const MOST_FILES: usize = 500;

fn context<'a>(listing: &'a Listing, settings: &'a Settings) -> refs::Context<'a> {
    refs::Context { repo: listing.repo(), site: &listing.site, trackers: &settings.trackers }
}

pub async fn in_test_lists(forge: &dyn Forge, listing: &Listing, settings: &Settings) -> Result<Partial<Marker>> {
    let mut found = Partial::from(Vec::new());
    let mut files_left = MOST_FILES;
    for list in &settings.test_lists {
        let paths = matching_files(forge, listing, list).await?;
        files_left = files_left
            .checked_sub(paths.len())
            .ok_or_else(|| Error::Other(format!("more than the limit of {MOST_FILES} files match").into()))?;
        let read = |path: &str| {
            let path = path.to_owned();
            async move {
                forge
                    .file(listing.repo(), &listing.base_branch, &path)
                    .await?
                    .ok_or(Error::NoSuch(format!("there is no {path}").into()))
            }
        };
        // With no file to read, as in a repository that a user's own list is not meant for, no prelude is missed.
        let prelude = match list.prelude.as_deref().filter(|_| !paths.is_empty()) {
            Some(path) => Some(read(path).await?),
            None => None,
        };
        for (path, yaml) in paths.iter().zip(join_all(paths.iter().map(|path| read(path)).collect_vec()).await) {
            let parse = |yaml: String| {
                refs::test_list_markers(path, &yaml, prelude.as_deref(), &context(listing, settings))
                    .map_err(|error| error.to_string())
            };
            match yaml.map_err(|error| format!("{path}: {error}")).and_then(parse) {
                Ok(markers) => found.items.extend(markers),
                Err(problem) => found.gaps.push(format!("In-tree markers not read: {problem}").into()),
            }
        }
    }
    Ok(found)
}

async fn matching_files(forge: &dyn Forge, listing: &Listing, list: &TestList) -> Result<Vec<String>> {
    let pattern = list.files.trim_start_matches("./").trim_start_matches('/');
    let glob = GlobBuilder::new(pattern)
        .literal_separator(true)
        .build()
        .map_err(|error| Error::Other(error.to_string().into()))?
        .compile_matcher();
    let fixed_part = pattern.split(['*', '?', '[', '{']).next().unwrap_or_default();
    let folder = fixed_part.rsplit_once('/').map_or("", |(folder, _)| folder);
    let files = forge.tree(listing.repo(), &listing.base_branch, folder).await?;
    Ok(files.into_iter().filter(|path| glob.is_match(path) && Some(path) != list.prelude.as_ref()).collect())
}

/// One answer for each of `tests`, which are named `SUITE :: path`.
pub async fn in_lit_tests(
    forge: &dyn Forge,
    listing: &Listing,
    settings: &Settings,
    tests: &[Text],
) -> Vec<Result<Vec<Marker>>> {
    let suite = |test: &Text| test.split(" :: ").next().unwrap_or_default().to_lowercase();
    let mut trees = HashMap::new();
    for suite in tests.iter().map(suite).unique().collect_vec() {
        let tree = suite_files(forge, listing, &suite).await;
        trees.insert(suite, tree);
    }
    let of_test = |test: &Text| {
        let (test, tree) = (test.clone(), trees.get(&suite(test)));
        async move {
            let tail = format!("/{}", scan::whole_name(&test));
            let files = tree.map_or(Ok(&[][..]), |tree| tree.as_deref().map_err(Error::clone))?;
            let Some(path) =
                files.iter().filter(|path| path.ends_with(&tail) || **path == tail[1..]).min_by_key(|path| path.len())
            else {
                return Ok(Vec::new());
            };
            let source = forge.file(listing.repo(), &listing.base_branch, path).await?.unwrap_or_default();
            Ok(refs::lit_markers(path, &test, &source, &context(listing, settings)))
        }
    };
    join_all(tests.iter().map(of_test).collect_vec()).await
}

/// A monorepo is too large to list whole, but keeps each suite under a folder of its name.
async fn suite_files(forge: &dyn Forge, listing: &Listing, suite: &str) -> Result<Vec<String>> {
    let folder = suite.split(|character: char| !character.is_ascii_alphanumeric()).next().unwrap_or_default();
    match forge.tree(listing.repo(), &listing.base_branch, folder).await? {
        files if files.is_empty() => forge.tree(listing.repo(), &listing.base_branch, "").await,
        files => Ok(files),
    }
}
