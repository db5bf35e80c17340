//! The real pacer and controls under loom, which tries the threads' interleavings and the orders in
//! which their writes can be seen. The clock stands still, so a lost wake-up is a deadlock.

mod lone;
mod shared;

use std::time::Duration;

use loom::thread::{self, JoinHandle};

use crate::*;

fn model(test: fn()) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(2);
    builder.max_branches = 20_000;
    builder.check(move || in_thread(test).join().unwrap());
}

fn in_thread<T: Send + 'static>(act: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    thread::Builder::new().stack_size(1 << 17).spawn(act).unwrap()
}

/// The next step's time, and its token if it is an event.
fn step(pacer: &mut Pacer) -> (u128, Option<u64>) {
    match pacer.wait(None, None) {
        Ok(Outcome::Step(Step { time, cause: Cause::Event { token }, .. })) => {
            (time.as_nanos(), Some(token))
        }
        Ok(Outcome::Step(step)) => (step.time.as_nanos(), None),
        other => panic!("{other:?}"),
    }
}

fn poll(pacer: &mut Pacer) -> Outcome {
    pacer.wait(None, Some(Duration::ZERO)).unwrap()
}
