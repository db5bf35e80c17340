//! Waiting. A step is taken with the GIL held, and time is passed without it. So a step that is due
//! costs no switch of threads, and a step's lag includes getting the GIL back.

use std::time::{Duration, Instant};

use pyo3::prelude::*;
use simtick::{Error, Outcome, Time};

use super::Pacer;
use super::signals::Signals;
use crate::error::{self, BusyError, Ended, Halted, Lost, Restarted, exception, raise};
use crate::step::Step;
use crate::values::fraction;

/// A loop that never blocks and runs no bytecode, as in `list(pacer)`, lets other threads in after
/// this many steps, which take about as long as Python's own switch interval.
const STEPS_PER_SWITCH: u64 = 1 << 16;

pub struct State {
    pub pacer: simtick::Pacer,
    /// Whether a thread or task is in the middle of a wait. A second would undo its limit.
    claimed: bool,
    /// Counts the calls that ask for a step, and so finish the one before.
    asked: u64,
}

#[derive(Clone, Copy)]
pub enum Caller {
    /// Blocks, for at most the timeout.
    Thread(Option<Duration>),
    /// Has made the claim, and polls.
    Task,
}

impl State {
    pub fn new(pacer: simtick::Pacer) -> Self {
        Self { pacer, claimed: false, asked: 0 }
    }

    pub fn claim(&mut self) -> PyResult<()> {
        self.check_unclaimed()?;
        self.claimed = true;
        Ok(())
    }

    pub fn release(&mut self) {
        self.claimed = false;
    }

    pub fn finish(&mut self, limit: Option<Time>) -> PyResult<()> {
        self.check_unclaimed()?;
        self.asked += 1;
        self.pacer.finish(limit).map_err(|error| self.explain(error, limit))
    }

    /// Finishes the step that came with this count, unless a later call has.
    pub fn finish_step(&mut self, asked: u64, limit: Option<Time>) -> PyResult<()> {
        if asked == self.asked { self.finish(limit) } else { Ok(()) }
    }

    pub fn time_left(&mut self, limit: Option<Time>) -> PyResult<Option<Duration>> {
        self.pacer.time_left(limit).map_err(|error| self.explain(error, limit))
    }

    #[inline(always)]
    fn poll(&mut self, py: Python<'_>, limit: Option<Time>) -> PyResult<(Outcome, u64)> {
        self.asked += 1;
        if self.asked.is_multiple_of(STEPS_PER_SWITCH) {
            py.detach(|| ());
        }
        match self.pacer.wait(limit, Some(Duration::ZERO)) {
            Ok(outcome) => Ok((outcome, self.asked)),
            Err(error) => Err(self.explain(error, limit)),
        }
    }

    #[inline]
    fn check_unclaimed(&self) -> PyResult<()> {
        if self.claimed {
            return Err(BusyError::new_err("another thread or task is waiting on this pacer"));
        }
        Ok(())
    }

    #[cold]
    fn explain(&self, error: Error, limit: Option<Time>) -> PyErr {
        match (error, limit) {
            (Error::Past, Some(limit)) => {
                let time = self.pacer.time();
                exception(error, format!("limit is {limit}, but {error}: it is at {time}"))
            }
            _ => raise(error),
        }
    }
}

impl Pacer {
    /// Returns the outcome, and the count by which `State::finish_step` knows it.
    #[inline(always)]
    pub(super) fn wait_as(
        &self,
        py: Python<'_>,
        caller: Caller,
        limit: Option<Time>,
    ) -> PyResult<(Outcome, u64)> {
        let Caller::Thread(timeout) = caller else {
            return self.with(py, |state| state.poll(py, limit));
        };
        // Before the step is taken, so that KeyboardInterrupt cannot take it away.
        py.check_signals()?;
        let may_block = timeout != Some(Duration::ZERO);
        let polled = self.with(py, |state| {
            state.check_unclaimed()?;
            let polled = state.poll(py, limit)?;
            state.claimed = may_block && matches!(polled.0, Outcome::Timeout);
            Ok(Some(polled).filter(|_| !state.claimed))
        })?;
        polled.map_or_else(|| self.block(py, limit, timeout), Ok)
    }

    /// The rest of a wait that has made the claim.
    #[inline(never)]
    fn block(
        &self,
        py: Python<'_>,
        limit: Option<Time>,
        timeout: Option<Duration>,
    ) -> PyResult<(Outcome, u64)> {
        let (began, mut signals) = (Instant::now(), Signals::default());
        let mut rounds = || loop {
            // The last poll may have taken the wake that a signal or another thread sent.
            py.check_signals()?;
            self.with(py, |state| {
                let waited = began.elapsed();
                let timeout = timeout.map(|timeout| timeout.saturating_sub(waited));
                let left = shorter(state.time_left(limit)?, timeout);
                let length =
                    shorter(signals.longest_sleep(py, &state.pacer, waited, left)?, timeout);
                if self.state.is_wanted() {
                    return Ok(());
                }
                let pacer = &mut state.pacer;
                py.detach(|| pacer.park(limit, length)).map_err(|error| state.explain(error, limit))
            })?;
            // The pacer is free here, so that a handler may use it.
            py.check_signals()?;
            self.state.give_way(py);
            let polled = self.with(py, |state| state.poll(py, limit))?;
            let is_over = || timeout.is_some_and(|timeout| began.elapsed() >= timeout);
            if !matches!(polled.0, Outcome::Timeout) || is_over() {
                return Ok(polled);
            }
        };
        let polled = rounds();
        // A pacer that has been closed has nothing to release.
        let _ = self.with(py, |state| {
            state.release();
            Ok(())
        });
        polled
    }
}

/// None is endless.
fn shorter(one: Option<Duration>, other: Option<Duration>) -> Option<Duration> {
    one.into_iter().chain(other).min()
}

/// An outcome as `Pacer.wait` gives it.
#[inline(always)]
pub fn step_of(py: Python<'_>, outcome: Outcome) -> PyResult<Option<Step>> {
    match outcome {
        Outcome::Step(step) => Ok(Some(step.into())),
        Outcome::Timeout => Ok(None),
        Outcome::Halted => Err(Halted::new_err("a control has halted the pacer")),
        Outcome::End => Err(Ended::new_err("there is no tick, event or limit left to wait for")),
        Outcome::Lost => {
            Err(Lost::new_err("a member's process ended without leaving the timeline"))
        }
        Outcome::Restarted(time) => Err(Restarted::new_err((fraction(py, time)?.unbind(),))),
        _ => Err(error::Error::new_err(format!("the wait ended with {outcome:?}"))),
    }
}
