//! The running simulation, as a test holds it.

use std::net::TcpListener;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Duration;

use tokio::runtime::Runtime;

use super::fault::{Delivery, Fault};
use super::message::{Origin, Reply, Request};
use super::scenario::Scenario;
use super::{rest, server};

/// Only a broken test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

type Interceptor = Box<dyn FnMut(&Request, &mut Scenario) -> Option<Fault> + Send>;

#[derive(Default)]
struct State {
    scenario: Scenario,
    interceptors: Vec<Interceptor>,
    requests: Vec<Request>,
    delay: Duration,
    at_once: usize,
    most_at_once: usize,
}

pub(super) struct Shared {
    api: String,
    storage: String,
    state: Mutex<State>,
    answered: Condvar,
}

/// An API and a log store, each on a port of its own. Both stop when this is dropped.
pub struct GitHub {
    shared: Arc<Shared>,
    _runtime: Runtime,
}

impl GitHub {
    pub fn start(build: impl FnOnce(&mut Scenario)) -> Self {
        let mut scenario = Scenario::new();
        build(&mut scenario);
        let [api, storage] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let address = |listener: &TcpListener| format!("http://{}", listener.local_addr().unwrap());
        let shared = Arc::new(Shared {
            api: address(&api),
            storage: address(&storage),
            state: Mutex::new(State { scenario, ..State::default() }),
            answered: Condvar::new(),
        });
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        runtime.spawn(server::serve(api, Origin::Api, shared.clone()));
        runtime.spawn(server::serve(storage, Origin::Storage, shared.clone()));
        Self { shared, _runtime: runtime }
    }

    /// The API's address. It also answers as an Enterprise server does, under `/api/v3`.
    pub fn url(&self) -> &str {
        &self.shared.api
    }

    /// The log store's address.
    pub fn storage_url(&self) -> &str {
        &self.shared.storage
    }

    /// Changes the scenario, also while the program runs.
    pub fn change(&self, change: impl FnOnce(&mut Scenario)) {
        change(&mut self.shared.state().scenario);
    }

    /// A copy of the scenario as it is now.
    pub fn scenario(&self) -> Scenario {
        self.shared.state().scenario.clone()
    }

    /// Makes every reply this much later.
    pub fn delay(&self, delay: Duration) {
        self.shared.state().delay = delay;
    }

    /// Sees each request before it is answered. The first interceptor that returns a fault decides.
    pub fn intercept(&self, interceptor: impl FnMut(&Request, &mut Scenario) -> Option<Fault> + Send + 'static) {
        self.shared.state().interceptors.push(Box::new(interceptor));
    }

    /// Spoils every request whose line holds `part`.
    pub fn fail(&self, part: &str, fault: Fault) {
        self.fail_times(part, usize::MAX, fault);
    }

    pub fn fail_times(&self, part: &str, times: usize, fault: Fault) {
        let (part, mut faults) = (part.to_owned(), std::iter::repeat_n(fault, times));
        self.intercept(move |request, _| request.line().contains(&part).then(|| faults.next())?);
    }

    /// Removes every fault and interceptor.
    pub fn heal(&self) {
        self.shared.state().interceptors.clear();
    }

    pub fn requests(&self) -> Vec<Request> {
        self.shared.state().requests.clone()
    }

    /// The requests so far, which are then forgotten.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.shared.state().requests)
    }

    /// How many requests' lines hold `part`.
    pub fn count(&self, part: &str) -> usize {
        count(&self.shared.state(), part)
    }

    /// The lines of the requests that tried to change something.
    pub fn writes(&self) -> Vec<String> {
        self.requests().iter().filter(|request| request.is_write()).map(Request::line).collect()
    }

    /// The most requests that have sat out the delay together.
    pub fn most_at_once(&self) -> usize {
        self.shared.state().most_at_once
    }

    /// Returns once `times` requests whose lines hold `part` have come.
    pub fn wait_for(&self, part: &str, times: usize) {
        let waited =
            self.shared.answered.wait_timeout_while(self.shared.state(), PATIENCE, |state| count(state, part) < times);
        let has_timed_out = waited.unwrap().1.timed_out();
        assert!(!has_timed_out, "fewer than {times} requests for `{part}` came");
    }
}

fn count(state: &State, part: &str) -> usize {
    state.requests.iter().filter(|request| request.line().contains(part)).count()
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub(super) fn address(&self, origin: Origin) -> &str {
        if origin == Origin::Api { &self.api } else { &self.storage }
    }

    pub(super) async fn handle(&self, request: Request) -> Delivery {
        let (delivery, delay) = self.decide(request);
        self.answered.notify_all();
        if !delay.is_zero() {
            let _waiting = Waiting::begin(self);
            tokio::time::sleep(delay).await;
        }
        delivery
    }

    fn decide(&self, request: Request) -> (Delivery, Duration) {
        let State { scenario, interceptors, requests, delay, .. } = &mut *self.state();
        let fault = interceptors.iter_mut().find_map(|interceptor| interceptor(&request, scenario));
        let answer = || match request.origin {
            Origin::Api => rest::answer(scenario, &request, &self.storage),
            Origin::Storage => stored_log(scenario, &request),
        };
        let delivery = Delivery::under(fault, answer, |reply| reply.conditional(&request));
        requests.push(Request { status: delivery.status(), ..request });
        (delivery, *delay)
    }
}

/// Counts a request for as long as its client waits for it.
struct Waiting<'a>(&'a Shared);

impl<'a> Waiting<'a> {
    fn begin(shared: &'a Shared) -> Self {
        let mut state = shared.state();
        state.at_once += 1;
        state.most_at_once = state.most_at_once.max(state.at_once);
        Self(shared)
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.state().at_once -= 1;
    }
}

fn stored_log(scenario: &Scenario, request: &Request) -> Reply {
    let log = request.url.path().strip_prefix("/blobs/").and_then(|id| scenario.job_by_id(id)?.1.log.clone());
    match log {
        _ if request.authorization.is_some() => {
            Reply::new(401, "<Error><Code>InvalidAuthenticationInfo</Code></Error>")
        }
        Some(log) => Reply::new(200, bytes::Bytes::from_owner(Arc::<[u8]>::from(log))),
        None => Reply::new(404, "<Error><Code>BlobNotFound</Code></Error>"),
    }
}
