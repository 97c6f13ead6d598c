//! Faults strike at random all through a triage. The answer is then the clean one, or says what it lacks.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;

use crate::answer::{Answer, note};
use crate::pulls::mixed;
use crate::support::{Fault, GitHub, PULL, Reply, Request, User};

const SEEDS: u64 = 32;

fn any_fault(random: &mut Rng, request: &Request) -> Fault {
    let faults = [
        Fault::refusal(500, "Oops"),
        Fault::refusal(403, "Forbidden"),
        Fault::refusal(422, "Unprocessable"),
        Fault::Page(502),
        Fault::Page(200),
        Fault::Cut,
        Fault::Hangup,
        Fault::secondary_limit(0),
        Fault::single_sign_on(),
        Fault::Reply(Reply::redirect(302, request.url.as_str())),
        if request.operation().is_some() { Fault::partial_data() } else { Fault::Page(504) },
    ];
    let rare = [Fault::quota_spent(), Fault::secondary_limit(600)];
    if random.u8(..40) == 0 { random.choice(rare) } else { random.choice(faults) }.unwrap()
}

/// A request's fate follows from the seed and its line, and so not from the order in which requests happen to come.
fn with_faults(seed: u64) -> GitHub {
    let github = GitHub::start(mixed);
    let mut tries: HashMap<String, usize> = HashMap::new();
    github.intercept(move |request, _| {
        let mut hasher = DefaultHasher::new();
        (seed, request.line()).hash(&mut hasher);
        let mut random = Rng::with_seed(hasher.finish());
        let is_struck = random.u64(..100) < [5, 10, 20, 35][seed as usize % 4];
        let times = random.choice([1, 2, usize::MAX])?;
        let tried = tries.entry(request.line()).or_default();
        *tried += 1;
        (is_struck && *tried <= times).then(|| any_fault(&mut random, request))
    });
    github
}

/// The checks that no open finding holds, although they are red.
fn excused(answer: &Answer) -> Vec<&str> {
    let is_open = |id| answer.findings.iter().any(|finding| finding.open && finding.checks.contains(id));
    let red = answer.checks.iter().filter(|check| ["failed", "cancelled"].contains(&&*check.state));
    red.filter(|check| !is_open(&check.id)).map(|check| &*check.name).collect()
}

#[test]
fn the_answer_is_clean_or_reports_a_problem_and_the_next_one_is_clean() {
    let clean = note(&User::of(&GitHub::start(mixed)));
    let codes = std::sync::Mutex::new(Vec::new());
    crate::for_each(0..SEEDS, |seed| {
        let github = with_faults(seed);
        let user = User::of(&github);
        let output = user.run(&["note", PULL, "--json", "--exit-status"]);
        let code = output.code;
        let mut has_problems = false;
        if code == 2 {
            output.refuses("checksift: ");
        } else {
            let answer = Answer::from(output);
            has_problems = !answer.problems.is_empty();
            assert!(code != 0 && (has_problems || answer == clean), "seed {seed}: {:#?}", answer.causes());
            let wrongly = excused(&answer).into_iter().find(|check| !excused(&clean).contains(check));
            assert_eq!(wrongly, None, "seed {seed}");
        }
        codes.lock().unwrap().push((code, has_problems));
        github.heal();
        assert!(note(&user) == clean, "seed {seed}: a fault was cached");
    });
    let codes = codes.into_inner().unwrap();
    assert!(codes.contains(&(1, false)) && codes.contains(&(1, true)), "the faults test too little: {codes:?}");
}
