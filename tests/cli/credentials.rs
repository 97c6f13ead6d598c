//! What each kind of token can do, and where a token may go. Every server here is the test's own, on loopback.

use std::fs;

use crate::answer::{Answer, list, note};
use crate::pulls::{MIXED_CAUSES, RED_TEST, mixed, one_red};
use crate::support::{Access, Fault, GitHub, Origin, PULL, Reply, TOKEN, User, files_in};

fn tokens_seen(github: &GitHub, origin: Origin) -> Vec<bool> {
    let requests = github.requests().into_iter().filter(|request| request.origin == origin);
    let mut seen: Vec<bool> = requests.map(|request| request.authorization.is_some()).collect();
    seen.sort();
    seen.dedup();
    seen
}

#[test]
fn without_a_token_a_public_pull_request_is_listed_and_nothing_is_excused_unread() {
    let github = GitHub::start(mixed);
    let user = User::of(&github).without("GH_TOKEN");
    let answer = Answer::from(user.run(&["note", PULL, "--json"]).says("No token"));
    assert_eq!(answer.checks.len(), 97);
    assert!(!answer.findings.iter().any(|finding| ["known-issue", "fails-on-base"].contains(&&*finding.cause)));
    answer.assert_problem("needs a token");
    assert!(github.requests().len() <= 30 && github.count("/graphql") + github.count("/logs") == 0);

    user.run(&["rerun", PULL, "--yes"]).exits(2).says("needs a token");
    user.run(&["note", PULL, "--post", "--yes"]).exits(2).says("needs a token");
    assert_eq!(github.writes(), [""; 0]);
    github.change(|pull| pull.is_private = true);
    user.run(&["list", PULL]).refuses("GH_TOKEN");
}

#[test]
fn a_bad_token_is_named_by_its_variable_and_not_tried_again() {
    let github = GitHub::start(one_red);
    let user = User::of(&github).with("GITHUB_TOKEN", TOKEN).with("GH_TOKEN", "expired");
    user.run(&["list", PULL]).refuses("rejected the token from GH_TOKEN");
    assert!(github.requests().len() <= 2);
    user.with("GH_TOKEN", "").run(&["list", PULL]).exits(1);
}

#[test]
fn a_fine_grained_token_falls_back_to_jobs_and_statuses() {
    let github = GitHub::start(mixed);
    let rows = list(&User::of(&github)).rows();
    github.change(|pull| pull.access = Access::FineGrained);
    let answer = note(&User::of(&github));
    assert_eq!(answer.rows(), rows);
    assert_eq!(["Event.Wait", "Pool.Grow"].map(|test| &*answer.finding(test).cause), ["known-issue", "fails-on-base"]);
    answer.assert_problem("Checks API");
}

#[test]
fn a_token_that_cannot_see_the_runs_is_told_so() {
    let github = GitHub::start(crate::pulls::green);
    github.fail("Overview", Fault::partial_data());
    github.fail("/actions/", Fault::refusal(404, "Not Found"));
    User::of(&github).run(&["list", PULL]).exits(8).says("read access to Actions");
}

#[test]
fn a_read_only_token_triages_and_is_told_why_it_cannot_write() {
    let github = GitHub::start(mixed);
    github.change(|pull| pull.access = Access::ReadOnly);
    let user = User::of(&github);
    assert_eq!(note(&user).causes(), MIXED_CAUSES);
    user.run(&["note", PULL, "--post", "--yes"]).refuses("write access");
    user.run(&["rerun", PULL, "--yes", "--filter", "package"]).exits(2).says("write access");
}

#[test]
fn an_enterprise_host_gets_its_own_token_at_its_own_paths() {
    let (public, enterprise) = (GitHub::start(one_red), GitHub::start(mixed));
    let user = User::of(&public).with("GH_TOKEN", "for-github.com").with("GH_ENTERPRISE_TOKEN", TOKEN);
    let user = user.with("GH_HOST", enterprise.url());
    for name in [PULL, &format!("{}/acme/widgets/pull/7", enterprise.url())] {
        assert_eq!(Answer::from(user.run(&["note", name, "--json"])).causes(), MIXED_CAUSES);
    }
    for request in enterprise.requests().iter().filter(|request| request.origin == Origin::Api) {
        assert!(request.url.path().starts_with("/api/v3/") || request.url.path() == "/api/graphql", "{request:?}");
    }
    assert!(public.requests().is_empty() && enterprise.count("/api/graphql") > 0);
}

#[test]
fn a_host_that_only_a_link_names_gets_no_token() {
    let (public, stranger) = (GitHub::start(one_red), GitHub::start(one_red));
    let user = User::of(&public).with("GH_ENTERPRISE_TOKEN", TOKEN).with("GITEA_TOKEN", TOKEN);
    user.run(&["list", &format!("{}/acme/widgets/pull/7", stranger.url())]).exits(1);
    user.run(&["list", &format!("{}/acme/widgets/pulls/7", stranger.url())]).exits(2);
    assert_eq!(tokens_seen(&stranger, Origin::Api), [false]);
}

#[test]
fn a_logs_redirects_never_get_the_token_back() {
    let github = GitHub::start(one_red);
    let detour = format!("{}/detour", github.url());
    github.intercept(move |request, _| {
        (request.origin == Origin::Storage).then(|| Fault::Reply(Reply::redirect(302, &detour)))
    });
    note(&User::of(&github));
    let detours: Vec<_> = github.requests().into_iter().filter(|request| request.url.path() == "/detour").collect();
    assert!(!detours.is_empty() && detours.iter().all(|request| request.authorization.is_none()));
    assert_eq!(tokens_seen(&github, Origin::Storage), [false]);
}

#[test]
fn an_enterprise_log_on_the_apis_own_origin_gets_no_token() {
    let github = GitHub::start(one_red);
    github.fail("/logs", Fault::Reply(Reply::redirect(302, "/_services/signed?sig=SIGNATURE")));
    let user = User::of(&github).with("GH_HOST", github.url()).with("GH_ENTERPRISE_TOKEN", TOKEN);
    user.run(&["note", PULL, "--debug-log", "debug.log"]).exits(0);
    let signed = github.requests().into_iter().find(|request| request.line().contains("/_services/")).unwrap();
    assert_eq!(signed.authorization, None);
    assert!(!fs::read_to_string(user.folder().join("debug.log")).unwrap().contains("SIGNATURE"));
}

#[test]
fn a_link_or_redirect_to_another_origin_is_not_followed() {
    let (github, stranger) = (GitHub::start(one_red), GitHub::start(one_red));
    let user = User::of(&github);
    github.fail("/comments", Fault::Header("link", format!("<{}/more?page=2>; rel=\"next\"", stranger.url())));
    github.fail("/reviews", Fault::Reply(Reply::redirect(301, stranger.url())));
    let answer = note(&user);
    answer.assert_problem("refusing a redirect");
    assert!(answer.finding(RED_TEST).open && stranger.requests().is_empty());
}

#[test]
fn no_token_or_signed_address_reaches_a_file_or_a_message() {
    let github = GitHub::start(mixed);
    let user = User::of(&github);
    let broken_log = format!("/blobs/{}", github.scenario().job("package").id);
    github.fail_times(&broken_log, 1, Fault::Hangup);
    github.fail("/reviews", Fault::refusal(400, &format!("Could not parse `Bearer {TOKEN}`")));
    let output = user.run(&["note", PULL, "--debug-log", "debug.log"]).says("Could not parse");
    let files = files_in(user.home());
    assert!(files.len() > 10 && fs::read_to_string(user.folder().join("debug.log")).unwrap().contains("check-runs"));
    let in_files = files.iter().map(|file| format!("{file:?} {}", String::from_utf8_lossy(&fs::read(file).unwrap())));
    for text in in_files.chain([output.stdout, output.stderr]) {
        assert!(!text.contains(TOKEN) && !text.contains("SIGNATURE"), "{text}");
    }
}

#[test]
fn a_proxy_is_never_shown_a_token_for_loopback() {
    let (github, proxy) = (GitHub::start(one_red), GitHub::start(one_red));
    User::of(&github).with("HTTP_PROXY", proxy.url()).run(&["list", PULL]).exits(1);
    assert!(proxy.requests().is_empty());
}

/// Linux takes 0.0.0.0 for this machine, so it leads to the test's own server while not counting as loopback.
#[cfg(target_os = "linux")]
#[test]
fn any_other_host_is_reached_through_the_proxy_and_gets_no_token_in_the_clear() {
    let (github, proxy) = (GitHub::start(one_red), GitHub::start(one_red));
    let user = User::of(&github).with("GITHUB_API_URL", github.url().replace("127.0.0.1", "0.0.0.0"));
    let user = user.with("HTTP_PROXY", proxy.url());
    user.run(&["list", PULL]).refuses("plain http");
    user.without("GH_TOKEN").run(&["list", PULL]).exits(1);
    assert!(github.requests().is_empty());
    assert_eq!(tokens_seen(&proxy, Origin::Api), [false]);
}

#[cfg(unix)]
#[test]
fn gh_is_asked_for_a_hosts_token_but_not_for_a_replaced_api() {
    use std::os::unix::fs::symlink;

    let github = GitHub::start(one_red);
    let user = User::of(&github).without("GH_TOKEN");
    // A shell stands in for gh, and so reads the script that its first argument names.
    user.write("work/auth", format!("echo {TOKEN}"));
    let programs = user.folder();
    symlink("/bin/sh", programs.join("gh")).unwrap();
    let user = user.with("PATH", programs);
    user.run(&["list", PULL]).says("No token");
    github.take_requests();
    user.run(&["list", &format!("{}/acme/widgets/pull/7", github.url())]).exits(1);
    assert_eq!(tokens_seen(&github, Origin::Api), [true]);
}
