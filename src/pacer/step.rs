//! What a wait returns.

use std::time::Duration;

use crate::Time;

/// How a [`Pacer::wait`](super::Pacer::wait) ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Outcome {
    /// The next step is due.
    Step(Step),
    /// The next step, later than [`Overrun::Fail`](super::Overrun::Fail) allows.
    Late(Step),
    /// A control halted the pacer. Every wait says so until a restart.
    Halted,
    /// The timeout passed, and no step was consumed.
    Timeout,
    /// The ticker has ended, and there is no event or limit to wait for.
    End,
}

/// One advance of the simulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The simulation time to advance to.
    pub time: Time,
    /// Wall time past the deadline. Zero for steps that have none: injections, single steps and
    /// steps at infinite speed.
    pub lag: Duration,
    /// Why the step happens.
    pub cause: Cause,
}

/// Why a step happens. Steps at one time come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A control scheduled or injected an event.
    Event {
        /// The sender's value.
        token: u64,
    },
    /// The ticker ticked.
    Tick {
        /// Bit i is member i of a merge; 1 for any other ticker.
        due: u64,
        /// The ticks that [`Overrun::Skip`](super::Overrun::Skip) dropped before this one.
        skipped: u64,
    },
    /// The limit that was passed to the wait.
    Limit,
}
