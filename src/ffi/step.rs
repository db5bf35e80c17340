//! `simtick_step`.

use super::time::{simtick_duration, simtick_time};
use crate::{Cause, Step};

/// A control scheduled or injected an event.
pub const SIMTICK_CAUSE_EVENT: u32 = 1;
/// The ticker ticked.
pub const SIMTICK_CAUSE_TICK: u32 = 2;
/// The wait's limit was reached.
pub const SIMTICK_CAUSE_LIMIT: u32 = 3;

/// One advance of the simulation. Fields that do not apply are zero. Injections, single steps and steps
/// at infinite speed have no deadline, and so no `lag`, `overrun` or `work`.
#[repr(C)]
pub struct simtick_step {
    /// The simulation time to advance to.
    pub time: simtick_time,
    /// Wall time past the deadline.
    pub lag: simtick_duration,
    /// Ticks: bit i is member i of a merged ticker; 1 for any other ticker. Skipped ticks count.
    pub due: u64,
    /// Ticks: how many SIMTICK_OVERRUN_SKIP dropped before this one, summed over members.
    pub skipped: u64,
    /// Events: the sender's value.
    pub token: u64,
    /// One of SIMTICK_CAUSE_*.
    pub cause: u32,
    /// 1 if the deadline had passed when the host first asked for the step.
    pub overrun: u8,
    pub reserved: [u8; 3],
    /// How long the host worked on the step before this one. One slow frame makes many overruns, but only
    /// one long `work`.
    pub work: simtick_duration,
}

impl From<Step> for simtick_step {
    #[inline(always)]
    fn from(step: Step) -> Self {
        let (cause, due, skipped, token) = match step.cause {
            Cause::Event { token } => (SIMTICK_CAUSE_EVENT, 0, 0, token),
            Cause::Tick { due, skipped } => (SIMTICK_CAUSE_TICK, due, skipped, 0),
            Cause::Limit => (SIMTICK_CAUSE_LIMIT, 0, 0, 0),
        };
        Self {
            time: step.time.into(),
            lag: step.lag.into(),
            due,
            skipped,
            token,
            cause,
            overrun: step.overrun.into(),
            reserved: [0; 3],
            work: step.work.into(),
        }
    }
}

impl simtick_step {
    /// What a wait writes for SIMTICK_RESTARTED.
    pub(super) fn restart(time: crate::Time) -> Self {
        Self { cause: 0, ..Step::unpaced(time, Cause::Limit).into() }
    }
}
