//! Reads every page of a list, in parallel, and notices when the pages do not add up.
//!
//! Pages are asked for by number. `Link` addresses are read for their numbers and never followed.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::marker::PhantomData;

use futures_util::future::{BoxFuture, try_join_all};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use http::HeaderMap;
use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::{Client, Extent, header};
use crate::forge::{Error, Result};

/// Pages are offsets, so they shift while CI adds checks. A list that does not add up is read this many times.
const PASSES: usize = 3;

/// A page that keeps failing is asked for again in this many parts.
const PARTS: usize = 4;

pub trait Keyed {
    type Key: Hash + Eq;

    fn key(&self) -> Self::Key;
}

/// The body of one page.
pub trait Body: DeserializeOwned + Send + Sync {
    type Item: Keyed + Send + Sync;

    fn items_and_total(self) -> (Vec<Self::Item>, Option<usize>);
}

impl<T: Keyed + DeserializeOwned + Send + Sync> Body for Vec<T> {
    type Item = T;

    fn items_and_total(self) -> (Vec<T>, Option<usize>) {
        (self, None)
    }
}

/// A page that is wrapped in an object with the whole list's count.
#[derive(Deserialize)]
pub struct Counted<T> {
    total_count: usize,
    #[serde(alias = "check_runs", alias = "jobs", alias = "workflow_runs", alias = "statuses")]
    items: Option<Vec<T>>,
}

impl<T: Keyed + DeserializeOwned + Send + Sync> Body for Counted<T> {
    type Item = T;

    fn items_and_total(self) -> (Vec<T>, Option<usize>) {
        (self.items.unwrap_or_default(), Some(self.total_count))
    }
}

#[derive(Clone)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub extent: Extent,
}

/// A list, and why it is incomplete if it is.
pub struct Pages<T> {
    pub items: Vec<T>,
    pub shortfall: Option<Error>,
}

impl<T> Pages<T> {
    pub fn whole(self) -> Result<Vec<T>> {
        self.shortfall.map_or(Ok(self.items), Err)
    }
}

impl<T> From<Vec<T>> for Pages<T> {
    fn from(items: Vec<T>) -> Self {
        Self { items, shortfall: None }
    }
}

pub struct Pager<'a, B> {
    client: &'a Client,
    url: Url,
    size: usize,
    /// A longer list is cut here, and that is its shortfall.
    most: usize,
    expected: usize,
    body: PhantomData<B>,
}

impl<'a, B: Body> Pager<'a, B> {
    pub fn new(client: &'a Client, url: Url, size: usize, most: usize) -> Self {
        Self { client, url, size, most, expected: 0, body: PhantomData }
    }

    /// Asks for the pages of this many items at once, without waiting for the first to give the count.
    pub fn expecting(self, expected: usize) -> Self {
        Self { expected, ..self }
    }

    pub async fn page(&self, number: usize) -> Result<Page<B::Item>> {
        match self.sized_page(number, self.size).await {
            // Some lists time out at full size every time, and load at a smaller one.
            Err(Error::Server(_)) if self.size.is_multiple_of(PARTS) => {
                let numbers = (number - 1) * PARTS + 1..=number * PARTS;
                let parts = try_join_all(numbers.map(|part| self.sized_page(part, self.size / PARTS))).await?;
                let extent = Extent {
                    last_page: parts
                        .iter()
                        .filter_map(|part| part.extent.last_page)
                        .max()
                        .map(|last| last.div_ceil(PARTS)),
                    total: parts.iter().filter_map(|part| part.extent.total).max(),
                };
                Ok(Page { items: parts.into_iter().flat_map(|part| part.items).collect(), extent })
            }
            other => other,
        }
    }

    async fn sized_page(&self, number: usize, size: usize) -> Result<Page<B::Item>> {
        let mut url = self.url.clone();
        url.query_pairs_mut()
            .append_pair(self.client.host.kind.page_size_parameter(), &size.to_string())
            .append_pair("page", &number.to_string());
        let (body, extent) = self.client.get_with_extent::<B>(&url).await?;
        let (items, count) = body.items_and_total();
        Ok(Page { items, extent: Extent { total: extent.total.or(count), ..extent } })
    }

    /// An error only when nothing at all could be read.
    pub async fn all(&self) -> Result<Pages<B::Item>> {
        self.all_from(self.page(1).boxed(), &|_| {}).await
    }

    /// Like `all`, with a first page that is already on its way, and word of each page as it arrives.
    pub async fn all_from<'b>(
        &'b self,
        first: BoxFuture<'b, Result<Page<B::Item>>>,
        arrived: &(dyn Fn(&[B::Item]) + Sync),
    ) -> Result<Pages<B::Item>> {
        let (mut pages, mut total) = self.pass(first, arrived).await?;
        for pass in 1.. {
            pages.items = pages.items.into_iter().unique_by(Keyed::key).collect();
            if pages.shortfall.is_some() || pages.items.len() >= total {
                break;
            }
            if pass == PASSES {
                pages.shortfall = Some(Error::other(format!("only {} of {total} were returned", pages.items.len())));
                break;
            }
            let earlier = pages.items;
            (pages, total) = self.pass(self.page(1).boxed(), &|_| {}).await?;
            pages.items.extend(earlier);
        }
        Ok(pages)
    }

    /// Reads each page once. Also returns the highest count that any of them gave.
    async fn pass<'b>(
        &'b self,
        first: BoxFuture<'b, Result<Page<B::Item>>>,
        arrived: &(dyn Fn(&[B::Item]) + Sync),
    ) -> Result<(Pages<B::Item>, usize)> {
        let most_pages = self.most.div_ceil(self.size);
        let mut waiting = FuturesUnordered::from_iter([first.map(|page| (1, page)).boxed()]);
        let (mut asked, mut last_page, mut total) = (1, self.expected.div_ceil(self.size), 0);
        let (mut read, mut shortfall) = (BTreeMap::new(), None);
        // A full page of an uncounted list may have a successor that nothing announces: a 304 keeps the old `Link`.
        let mut possible_page = 0;
        loop {
            while asked < last_page.min(most_pages).max(possible_page) {
                asked += 1;
                waiting.push(self.page(asked).map(move |page| (asked, page)).boxed());
            }
            match waiting.next().await {
                Some((number, Ok(page))) => {
                    total = total.max(page.extent.total.unwrap_or(0));
                    last_page = last_page.max(page.extent.last_page.unwrap_or(0)).max(total.div_ceil(self.size));
                    if page.extent.total.is_none() && page.items.len() == self.size && number <= most_pages {
                        possible_page = possible_page.max(number + 1);
                    }
                    arrived(&page.items);
                    read.insert(number, page.items);
                }
                Some((_, Err(error))) if error.is_fatal() => return Err(error),
                Some((_, Err(error))) => shortfall = Some(error),
                None => break,
            }
        }
        if let Some(error) = shortfall.take_if(|_| read.values().all(Vec::is_empty)) {
            return Err(error);
        }
        let has_surplus = read.remove(&(most_pages + 1)).is_some_and(|items| !items.is_empty());
        let past_limit = (last_page > most_pages || has_surplus)
            .then(|| Error::other(format!("there are more than the limit of {}", self.most)));
        Ok((Pages { items: read.into_values().flatten().collect(), shortfall: shortfall.or(past_limit) }, total))
    }
}

pub(super) fn extent(headers: &HeaderMap) -> Extent {
    let links = header::<String>(headers, "link").unwrap_or_default();
    let pages = links.split('<').filter_map(|link| {
        let url = Url::parse(link.split_once('>')?.0).ok()?;
        url.query_pairs().find(|(name, _)| name == "page")?.1.parse().ok()
    });
    Extent { last_page: pages.max(), total: header(headers, "x-total-count") }
}
