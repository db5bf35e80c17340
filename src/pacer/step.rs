//! What a wait returns.

use std::time::Duration;

use crate::Time;

/// How a [`Pacer::wait`](super::Pacer::wait) ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub enum Outcome {
    /// The next step is due.
    Step(Step),
    /// A control halted the pacer. Every wait says so until the halt is cleared.
    Halted,
    /// The timeout passed, and no step was consumed.
    Timeout,
    /// The ticker has ended and there is no event or limit to wait for, or an observer's run is over.
    End,
    /// A member of the timeline has died. Waiting again goes on without it.
    Lost,
    /// Another pacer has restarted the timeline at this time.
    Restarted(Time),
}

/// One advance of the simulation.
///
/// Injections, single steps and steps at infinite speed have no deadline, and so no lag, overrun
/// or work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The simulation time to advance to.
    pub time: Time,
    /// Why the step happens.
    pub cause: Cause,
    /// Wall time past the deadline.
    pub lag: Duration,
    /// Whether the lag is more than [`Overrun::Fail`](super::Overrun::Fail) allows.
    pub late: bool,
    /// Whether the deadline had passed when the host first asked for the step.
    pub overrun: bool,
    /// How long the host worked on the step before this one. One slow frame makes many overruns,
    /// but only one long `work`.
    pub work: Duration,
}

impl Step {
    #[inline(always)]
    pub(crate) fn unpaced(time: Time, cause: Cause) -> Self {
        Self { time, cause, lag: Duration::ZERO, late: false, overrun: false, work: Duration::ZERO }
    }
}

/// Why a step happens. Steps at one time come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
