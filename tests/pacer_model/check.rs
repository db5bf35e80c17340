//! Runs calls on the library and on the model, and reports the shortest run on which they differ.

use std::fmt::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use crate::calls::{Answer, Call, Kind, Setup};
use crate::library::Library;
use crate::model::Model;
use crate::random::Caller;

const CALLS: usize = 300;
/// A run ends early if the answers so far fit more states of the model than this.
const MOST_MODELS: usize = 48;

/// The calls of the run in progress. The last has no answer until it returns.
type Log = Mutex<Vec<(Call, Option<Answer>)>>;

/// Checks a run for each seed. A call that hangs fails the test too.
pub fn check(kind: Kind, seeds: u64) {
    let log: &Log = Box::leak(Box::default());
    let (progress, heard) = channel();
    let worker = std::thread::spawn(move || {
        for seed in 0..seeds {
            progress.send(seed).unwrap();
            let (mut caller, mut count) = (Caller::new(kind, seed), 0..CALLS);
            let setup = caller.setup;
            if run(setup, log, |model| count.next().map(|_| caller.next(model))).is_err() {
                let fault = shrink(setup, log);
                panic!("seed {seed}, {setup:?}\n{}{fault}", print(log));
            }
        }
    });
    // Silence is counted in short spells, so that a suspended machine is not taken for a hang.
    let (mut seed, mut silent_spells) = (0, 0);
    loop {
        match heard.recv_timeout(Duration::from_secs(1)) {
            Ok(next) => (seed, silent_spells) = (next, 0),
            Err(RecvTimeoutError::Timeout) => silent_spells += 1,
            Err(RecvTimeoutError::Disconnected) => return worker.join().expect("the run above"),
        }
        assert!(silent_spells < 30, "seed {seed} hangs\n{}", print(log));
    }
}

fn run(setup: Setup, log: &Log, next: impl FnMut(&Model) -> Option<Call>) -> Result<(), String> {
    log.lock().unwrap().clear();
    let both = || {
        follow_the_model(setup, log, next)
            .and_then(|keeps_now| leave_out_queries(setup, log, keeps_now))
    };
    catch_unwind(AssertUnwindSafe(both)).unwrap_or_else(|_| Err("a panic".into()))
}

/// Where the rules leave a choice the model goes both ways. Every answer must fit one that is left.
/// Says whether reading `now` may have mattered.
fn follow_the_model(
    setup: Setup,
    log: &Log,
    mut next: impl FnMut(&Model) -> Option<Call>,
) -> Result<bool, String> {
    let (mut library, mut models) = (Library::new(setup).unwrap(), vec![Model::new(setup)]);
    while let Some(call) = next(&models[0]).filter(|_| models.len() <= MOST_MODELS) {
        log.lock().unwrap().push((call.clone(), None));
        let answer = library.call(&call);
        log.lock().unwrap().last_mut().unwrap().1 = Some(answer.clone());

        let mut allowed = Vec::new();
        for (expected, model) in std::mem::take(&mut models).iter().flat_map(|m| m.outcomes(&call))
        {
            if expected == answer && !models.contains(&model) {
                models.push(model);
            } else if !allowed.contains(&expected) {
                allowed.push(expected);
            }
        }
        if models.is_empty() {
            return Err(allowed.iter().map(|a| format!("  allowed: {a:?}\n")).collect());
        }
    }
    Ok(models.iter().any(|model| model.reads_matter))
}

/// Repeats the logged run without its queries, but for the last, and expects the same answers.
fn leave_out_queries(setup: Setup, log: &Log, keeps_now: bool) -> Result<(), String> {
    let calls = log.lock().unwrap().clone();
    let mut library = Library::new(setup).unwrap();
    for (index, (call, first)) in calls.iter().enumerate() {
        // A descriptor's timer runs on the real clock, so that answer can differ.
        let last = index + 1 == calls.len() && !matches!(first, Some(Answer::Readable(_)));
        // A `now` that has been returned is a promise, which shows if `now` would have fallen back.
        if !call.is_query() || last || call.reads_now() && keeps_now {
            let second = library.call(call);
            if Some(&second) != first.as_ref() {
                log.lock().unwrap().truncate(index + 1);
                return Err(format!("  allowed without the queries: {second:?}\n"));
            }
        }
    }
    Ok(())
}

/// Drops calls from the logged run for as long as it still fails. Returns the last failure.
fn shrink(setup: Setup, log: &Log) -> String {
    let logged = || log.lock().unwrap().iter().map(|(call, _)| call.clone()).collect::<Vec<_>>();
    let replay = |calls: &[Call]| {
        let mut calls = calls.iter();
        run(setup, log, |model| calls.find(|call| model.can_take(call)).cloned())
    };
    let mut calls = logged();
    for length in [32_usize, 8, 3, 2, 1, 2, 1, 1] {
        for from in (0..calls.len()).rev().step_by(length.div_ceil(2)) {
            let Some(after) = calls.get(from + length..) else { continue };
            if replay(&[&calls[..from], after].concat()).is_err() {
                calls = logged();
            }
        }
    }
    replay(&calls).expect_err("a run fails the same way each time")
}

fn print(log: &Log) -> String {
    let mut text = String::new();
    for (call, answer) in log.lock().unwrap().iter() {
        match answer {
            Some(Answer::Done) => writeln!(text, "  {call:?}"),
            Some(answer) => writeln!(text, "  {call:?} -> {answer:?}"),
            None => writeln!(text, "  {call:?} did not return"),
        }
        .unwrap();
    }
    text
}
