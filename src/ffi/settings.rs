//! What the host changes on a `simtick_pacer` between waits.

use std::ffi::c_void;

use super::callbacks::{HostClock, UserData};
use super::guard::required;
use super::pacer::{configure, simtick_pacer};
use super::status::simtick_status;
use super::ticker::simtick_ticker;
use super::time::{simtick_duration, simtick_time};
use crate::{Error, Overrun, Pacer, WaitMode};

/// Deliver every step, without waiting until the backlog is gone. The default.
pub const SIMTICK_OVERRUN_CATCH_UP: u32 = 0;
/// Drop all but the latest due tick, if the first is later than the tolerance. A custom ticker is asked
/// for each one, up to 2^20 times a step.
pub const SIMTICK_OVERRUN_SKIP: u32 = 1;
/// Keep as much backlog as the tolerance, and move all later deadlines by the rest.
pub const SIMTICK_OVERRUN_SLIP: u32 = 2;
/// Catch up, but deliver a step as SIMTICK_LATE if its lag, from any cause, is beyond the tolerance.
/// The loop must then accept that status as well as SIMTICK_OK.
pub const SIMTICK_OVERRUN_FAIL: u32 = 3;

/// Sleep, then spin for as long as waking up has been taking, at most 250 us on Linux. The default.
pub const SIMTICK_WAIT_ADAPTIVE: u32 = 0;
/// Only sleep: the least CPU, and late by the system's wake-up delay.
pub const SIMTICK_WAIT_SLEEP: u32 = 1;
/// Only spin, except in a pause: for a dedicated core.
pub const SIMTICK_WAIT_SPIN: u32 = 2;

/// Says which reading of the pacer's clock, past or future, the current time belongs to (see
/// simtick_time_now). It acts on the whole timeline, and a future start holds steps at INFINITY too.
/// A restart cancels this, so call it afterwards. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_start_at(
    pacer: *mut simtick_pacer,
    clock_time: simtick_time,
) -> simtick_status {
    // SAFETY: the pacer is null, or live and this thread's.
    unsafe { configure(pacer, |pacer| Ok(pacer.start_at(clock_time.checked()?)?)) }
}

/// Says which calendar instant, as Unix time, the current time belongs to. The next wait consults the
/// calendar once; from there the pacer follows its own clock. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_start_at_utc(
    pacer: *mut simtick_pacer,
    unix_time: simtick_time,
) -> simtick_status {
    // SAFETY: the pacer is null, or live and this thread's.
    unsafe { configure(pacer, |pacer| Ok(pacer.start_at_utc(unix_time.checked()?)?)) }
}

/// Resets, seeks or rolls back: sets the current time, and ties it to the clock at the next wait. It clears a
/// pause_at, and a halt that a wait has reported. Speed, pause, unused single steps and the ticker stay.
/// So do pending events; those now in the past come first, at `time`.
///
/// On a shared timeline it finishes the last step. Each other pacer gets its steps up to the present time,
/// and then SIMTICK_RESTARTED. Time goes on when every member has waited after that. A restart to the same
/// time meanwhile joins this one, in place of that status, and keeps a pause_at or start_at that came between.
/// Until a pacer has had that status, events for it are judged by its old time. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_restart(
    pacer: *mut simtick_pacer,
    time: simtick_time,
) -> simtick_status {
    // SAFETY: the pacer is null, or live and this thread's.
    unsafe { configure(pacer, |pacer| Ok(pacer.restart(time.checked()?)?)) }
}

/// Takes the ticks after the current time from another ticker, or from none if that is null. A tick
/// of the old one at the current time still comes, if it has not yet. [one thread] [allocates]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_set_ticker(
    pacer: *mut simtick_pacer,
    ticker: Option<&simtick_ticker>,
) -> simtick_status {
    let change = |pacer: &mut Pacer| match ticker {
        Some(ticker) => Ok(pacer.set_ticker(Some(ticker.copy()?))?),
        None => Ok(pacer.set_ticker(None)?),
    };
    // SAFETY: the pacer is null, or live and this thread's.
    unsafe { configure(pacer, change) }
}

/// Chooses one of SIMTICK_OVERRUN_*. An overrun is a step whose deadline had passed when the host first asked
/// for it; waking up late is not one. SKIP and SLIP also act on a step that was asked for in time, if it comes
/// so late that the step after it is due too. The tolerance then applies to its lag. A member's SLIP moves the
/// whole timeline, and an observer's is SIMTICK_ERR_UNSUPPORTED. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_set_overrun(
    pacer: *mut simtick_pacer,
    policy: u32,
    tolerance: simtick_duration,
) -> simtick_status {
    let change = |pacer: &mut Pacer| {
        let tolerance = tolerance.checked()?;
        pacer.set_overrun(match policy {
            SIMTICK_OVERRUN_CATCH_UP => Overrun::CatchUp,
            SIMTICK_OVERRUN_SKIP => Overrun::Skip(tolerance),
            SIMTICK_OVERRUN_SLIP => Overrun::Slip(tolerance),
            SIMTICK_OVERRUN_FAIL => Overrun::Fail(tolerance),
            _ => return Err(Error::Argument.into()),
        })?;
        Ok(())
    };
    // SAFETY: the pacer is null, or live and this thread's.
    unsafe { configure(pacer, change) }
}

/// Chooses one of SIMTICK_WAIT_*. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_set_wait_mode(
    pacer: *mut simtick_pacer,
    mode: u32,
) -> simtick_status {
    let change = |pacer: &mut Pacer| {
        pacer.check_process()?;
        pacer.set_wait_mode(match mode {
            SIMTICK_WAIT_ADAPTIVE => WaitMode::Adaptive,
            SIMTICK_WAIT_SLEEP => WaitMode::Sleep,
            SIMTICK_WAIT_SPIN => WaitMode::Spin,
            _ => return Err(Error::Argument.into()),
        });
        Ok(())
    };
    // SAFETY: the pacer is null, or live and this thread's.
    unsafe { configure(pacer, change) }
}

/// Sets the least and the most that SIMTICK_WAIT_ADAPTIVE spins before a deadline. More spin costs CPU, and
/// makes late steps rarer. A `least` above `most` is SIMTICK_ERR_ARGUMENT. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_set_spin(
    pacer: *mut simtick_pacer,
    least: simtick_duration,
    most: simtick_duration,
) -> simtick_status {
    // SAFETY: the pacer is null, or live and this thread's.
    unsafe { configure(pacer, |pacer| Ok(pacer.set_spin(least.checked()?, most.checked()?)?)) }
}

/// Paces by the host's clock, tied to the current time at the next wait. It may run at any rate,
/// stall or go back; one that jumps should call simtick_control_wake. Only the pacer's thread reads
/// it, so what a control does counts as happening at the next reading. A reading with bad nanos fails
/// the wait. `user` must stay valid while the pacer has this clock. On a shared timeline it is
/// SIMTICK_ERR_UNSUPPORTED. [one thread] [allocates]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_set_clock(
    pacer: *mut simtick_pacer,
    now: Option<unsafe extern "C" fn(user: *mut c_void) -> simtick_time>,
    user: *mut c_void,
) -> simtick_status {
    let change = |pacer: &mut Pacer| {
        Ok(pacer.set_clock(HostClock { now: required(now)?, user: UserData(user) })?)
    };
    // SAFETY: the pacer is null, or live and this thread's.
    unsafe { configure(pacer, change) }
}
