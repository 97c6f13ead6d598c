//! What a second look costs, and what the cache may never do to an answer.

use std::fs;

use crate::answer::{Answer, note};
use crate::pulls::{MIXED_CAUSES, RED_JOB, RED_TEST, mixed, one_red};
use crate::support::{Fault, GitHub, Job, PULL, Request, User, files_in};

const OFFLINE: [&str; 4] = ["note", PULL, "--json", "--offline"];

#[test]
fn a_second_look_is_charged_one_request_and_reads_no_log_again() {
    let github = GitHub::start(mixed);
    let user = User::of(&github);
    let first = note(&user);
    assert_eq!((github.count("/blobs/"), github.count("/logs")), (6, 6));
    github.take_requests();
    assert_eq!(note(&user), first);
    let charged: Vec<_> = github.requests().iter().filter(|request| request.is_charged()).map(Request::line).collect();
    assert_eq!(charged, ["POST /graphql Overview"]);
}

#[test]
fn a_second_look_sees_what_changed() {
    let github = GitHub::start(mixed);
    let user = User::of(&github);
    note(&user);
    github.change(|pull| {
        pull.retry(Job::failing("test (ubuntu, gcc, cuda)", &["Queue.Drain"])).issues[0].is_open = false;
    });
    let answer = note(&user);
    assert_eq!(["Queue.Drain", "Event.Wait"].map(|test| &*answer.finding(test).cause), ["unexplained", "claimed"]);
}

#[test]
fn offline_gives_the_last_answer_and_sends_nothing() {
    let github = GitHub::start(mixed);
    let user = User::of(&github);
    user.run(&OFFLINE).refuses("without --offline");
    let live = note(&user);
    user.run(&["list", PULL, "--json"]).exits(1);
    github.take_requests();
    assert_eq!(Answer::from(user.run(&OFFLINE).says("Offline: as fetched at")), live);
    assert!(github.requests().is_empty());
}

#[test]
fn offline_after_only_a_list_excuses_nothing() {
    let github = GitHub::start(mixed);
    let user = User::of(&github);
    user.run(&["list", PULL]).exits(1);
    let answer = Answer::from(user.run(&OFFLINE));
    assert!(!answer.problems.is_empty() && answer.findings.iter().all(|finding| finding.open), "{answer:#?}");
}

#[test]
fn another_account_or_host_sees_none_of_it() {
    let (github, other) = (GitHub::start(one_red), GitHub::start(one_red));
    let user = User::of(&github);
    note(&user);
    let user = user.with("GITHUB_API_URL", other.url());
    user.run(&OFFLINE).refuses("the cache has nothing");
    user.with("GITHUB_API_URL", github.url())
        .with("GH_TOKEN", "another")
        .run(&OFFLINE)
        .refuses("the cache has nothing");
}

#[test]
fn a_damaged_cache_changes_no_answer() {
    let github = GitHub::start(mixed);
    let user = User::of(&github);
    let clean = note(&user);
    let damages: [fn(&mut Vec<u8>); 3] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.iter_mut().skip(60).for_each(|byte| *byte ^= 1),
    ];
    for damage in damages {
        for file in files_in(&user.cache()) {
            let mut bytes = fs::read(&file).unwrap();
            damage(&mut bytes);
            fs::write(file, bytes).unwrap();
        }
        user.run(&OFFLINE).refuses("the cache has nothing");
        assert_eq!(note(&user), clean);
    }
}

#[test]
fn a_cache_that_cannot_be_made_is_done_without() {
    let github = GitHub::start(mixed);
    let user = User::of(&github);
    user.write("cache", "a file where the folder should be");
    assert_eq!(note(&user).causes(), MIXED_CAUSES);
}

#[test]
fn what_is_not_the_whole_log_is_never_kept_as_it() {
    crate::for_each([Fault::Cut, Fault::Page(200)], |fault| {
        let github = GitHub::start(one_red);
        let user = User::of(&github);
        github.fail("/blobs/", fault);
        note(&user).assert_problem(RED_JOB);
        github.heal();
        assert_eq!(note(&user).findings[0].tests, [RED_TEST]);
    });
}

#[test]
fn many_processes_can_share_it_and_one_may_be_killed() {
    let github = GitHub::start(mixed);
    let user = User::of(&github);
    github.fail("/blobs/", Fault::Drip(std::time::Duration::from_millis(20)));
    let doomed = user.start(&["note", PULL]);
    github.wait_for("/blobs/", 3);
    drop(doomed);
    github.heal();
    crate::for_each(0..4, |_| assert_eq!(note(&user).causes(), MIXED_CAUSES));
}

#[test]
fn clearing_it_leaves_no_file() {
    let github = GitHub::start(one_red);
    let user = User::of(&github);
    note(&user);
    assert!(!files_in(&user.cache()).is_empty());
    user.run(&["cache", "clear"]).exits(0);
    assert!(files_in(&user.cache()).is_empty());
}

#[cfg(unix)]
#[test]
fn only_the_user_can_read_the_cache_and_marks() {
    use std::os::unix::fs::PermissionsExt;

    let github = GitHub::start(one_red);
    let user = User::of(&github);
    user.run(&["mark", PULL, RED_TEST, "--as", "flaky"]).exits(0);
    for root in [user.cache(), user.home().join("state/checksift")] {
        let files = files_in(&root);
        assert!(!files.is_empty());
        for folder in files.iter().flat_map(|file| file.ancestors().skip(1)).filter(|path| path.starts_with(&root)) {
            assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700, "{folder:?}");
        }
    }
}
