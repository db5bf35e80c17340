//! `simtick_pacer`.

use std::cell::RefCell;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use super::callbacks::{HostClock, UserData};
use super::control::simtick_control;
use super::guard::{Exclusive, Reply, answer, construct, guard, required};
use super::status::*;
use super::step::simtick_step;
use super::ticker::simtick_ticker;
use super::time::{simtick_duration, simtick_time};
use crate::{Error, Outcome, Overrun, Pacer, WaitMode, sys};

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

/// How many events can be pending, by default.
pub const SIMTICK_DEFAULT_INBOX: usize = 4096;
/// The largest inbox.
pub const SIMTICK_MAX_INBOX: usize = 1048576;
const _: () =
    assert!(SIMTICK_DEFAULT_INBOX == Pacer::DEFAULT_INBOX && SIMTICK_MAX_INBOX == Pacer::MAX_INBOX);

/// Paces one simulation loop.
pub struct simtick_pacer(pub(super) RefCell<Pacer>);

impl Exclusive for simtick_pacer {
    type Inner = Pacer;

    fn cell(&self) -> &RefCell<Pacer> {
        &self.0
    }
}

/// # Safety
/// `pacer` is null, or live and this thread's.
pub(super) unsafe fn configure(
    pacer: *mut simtick_pacer,
    change: impl FnOnce(&mut Pacer) -> Reply,
) -> simtick_status {
    // SAFETY: the caller's promise.
    guard(|| change(&mut *unsafe { Exclusive::enter(pacer) }?))
}

/// A pacer at time `start`. With a null ticker its only steps are events and limits.
/// [any thread] [allocates]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_new(
    ticker: Option<&simtick_ticker>,
    start: simtick_time,
    out: *mut *mut simtick_pacer,
) -> simtick_status {
    // SAFETY: `out` is null or writable.
    unsafe { simtick_pacer_new_with_inbox(ticker, start, SIMTICK_DEFAULT_INBOX, out) }
}

/// The same, with room for 1 to SIMTICK_MAX_INBOX pending events at 56 bytes each.
/// [any thread] [allocates]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_new_with_inbox(
    ticker: Option<&simtick_ticker>,
    start: simtick_time,
    capacity: usize,
    out: *mut *mut simtick_pacer,
) -> simtick_status {
    let make = || {
        let ticker = ticker.map(simtick_ticker::copy).transpose()?;
        Ok(simtick_pacer(RefCell::new(Pacer::with_inbox(ticker, start.checked()?, capacity)?)))
    };
    // SAFETY: `out` is null or writable.
    unsafe { construct(out, make) }
}

/// Blocks until the earliest of the next tick, the next event and `limit` is due, and makes its time
/// the current time. At one time the order is events as sent, the tick, the limit. A step never comes
/// before its deadline, and lateness never adds up. The first wait ties the current time to the clock.
///
/// `limit` is the host's own next event or the end of the run, or null. Passing it again after its
/// step gives that step again. `timeout` is real time: null waits for ever, and zero polls.
/// Signals do not end a wait; a halt does. Calling it finishes the last step. [one thread]
///
/// SIMTICK_OK and SIMTICK_LATE deliver a step. These do not:
/// - SIMTICK_HALTED, from a halt until simtick_pacer_clear_halt or simtick_pacer_restart;
/// - SIMTICK_LOST, once for each member of a shared timeline that has died. Wait again to go on without it;
/// - SIMTICK_RESTARTED, once after another pacer's restart, with the new time in `step->time`;
/// - SIMTICK_TIMEOUT;
/// - SIMTICK_END, when the ticker has ended and there is no event or limit, or an observer's run is over;
/// - SIMTICK_ERR_PAST, for a limit before the current time, and the errors of the ticker or clock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_wait(
    pacer: *mut simtick_pacer,
    limit: *const simtick_time,
    timeout: *const simtick_duration,
    step: *mut simtick_step,
) -> simtick_status {
    guard(|| {
        // SAFETY: the pacer is null, or live and this thread's. The inputs are null or readable, and
        // are copied here, so they may point into `step`.
        let (mut pacer, limit, timeout) = unsafe {
            (Exclusive::enter(pacer)?, limit.as_ref().copied(), timeout.as_ref().copied())
        };
        let out = required(NonNull::new(step))?;
        // SAFETY: not null, so writable.
        let write = move |step: simtick_step| unsafe { out.write(step) };
        let Ok(limit) = limit.map(|limit| limit.checked().or(Err(()))).transpose() else {
            return Err(Error::Nanos.into());
        };
        let timeout = timeout.map(simtick_duration::checked).transpose()?;
        if let Some(step) = pacer.step_unclocked(limit)? {
            write(step.into());
            return Ok(());
        }
        let status = pacer.wait_by_the_clock(
            limit,
            timeout,
            #[inline(always)]
            move |outcome| match outcome {
                Outcome::Step(step) => {
                    write(step.into());
                    if step.late { SIMTICK_LATE } else { SIMTICK_OK }
                }
                Outcome::Restarted(time) => {
                    write(simtick_step::restart(time));
                    SIMTICK_RESTARTED
                }
                Outcome::Lost => SIMTICK_LOST,
                Outcome::Halted => SIMTICK_HALTED,
                Outcome::Timeout => SIMTICK_TIMEOUT,
                Outcome::End => SIMTICK_END,
            },
        )?;
        if status == SIMTICK_OK { Ok(()) } else { Err(Status(status)) }
    })
}

/// Says that the last step's work is done, and asks for the next step with this `limit` (which may be null),
/// as a poll does. It delivers nothing and does not block. Call it before you sleep, draw or stop between
/// steps: other members can then go on, and that time is neither work nor an overrun. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_finish(
    pacer: *mut simtick_pacer,
    limit: Option<&simtick_time>,
) -> simtick_status {
    let limit = limit.map(|limit| limit.checked()).transpose();
    // SAFETY: the pacer is null, or live and this thread's.
    unsafe { configure(pacer, |pacer| Ok(pacer.finish(limit?)?)) }
}

/// Goes on after a halt that a wait has reported, without moving or re-anchoring time. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_clear_halt(pacer: *mut simtick_pacer) -> simtick_status {
    // SAFETY: the pacer is null, or live and this thread's.
    unsafe { configure(pacer, |pacer| Ok(pacer.clear_halt()?)) }
}

/// Removes the pending events with that token, or all of them if `token` is null, and frees their room.
/// That covers every event accepted before the call. `cancelled` gets their number, and may be null.
/// It takes one pass over the inbox. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_cancel(
    pacer: *mut simtick_pacer,
    token: *const u64,
    cancelled: *mut u64,
) -> simtick_status {
    // SAFETY: the pacer is null, or live and this thread's. `token` is null or readable, and is copied
    // before `cancelled`, which is null or writable, is written.
    unsafe {
        configure(pacer, |pacer| {
            let count = pacer.cancel(token.as_ref().copied())?;
            NonNull::new(cancelled).inspect(|cancelled| cancelled.write(count));
            Ok(())
        })
    }
}

/// A new control for this pacer. [one thread] [allocates]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_control(
    pacer: *mut simtick_pacer,
    out: *mut *mut simtick_control,
) -> simtick_status {
    let make = || {
        // SAFETY: the pacer is null, or live and this thread's.
        let pacer = unsafe { Exclusive::enter(pacer) }?;
        Ok(simtick_control(pacer.check_process().map(|()| pacer.control())?))
    };
    // SAFETY: `out` is null or writable.
    unsafe { construct(out, make) }
}

/// Says which reading of the pacer's clock, past or future, the current time belongs to (see
/// simtick_time_now). A restart cancels this, so call it afterwards. [one thread]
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
/// pause_at, and a halt that a wait has reported. Speed, pause and the ticker stay. So do pending events;
/// those now in the past come first, at `time`.
///
/// On a shared timeline each other pacer gets its steps up to the present time, and then SIMTICK_RESTARTED.
/// Time goes on when every member has waited after that. A restart to the same time meanwhile joins this
/// one, in place of that status. [one thread]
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

/// Linux only: a descriptor for poll, epoll and event loops, level- or edge-triggered. When it is readable,
/// call simtick_pacer_wait with a zero timeout until that delivers no step.
///
/// - It is readable whenever a wait has something to report, and now and then when there is nothing.
/// - It uses the limit of the last wait or finish, until that limit's step has come.
/// - After a millisecond of steps such a wait returns SIMTICK_TIMEOUT anyway, so that your other sources get
///   a turn. The descriptor is then readable again at once.
/// - It is quiet after SIMTICK_HALTED, and stays readable after SIMTICK_END or an error.
///
/// Never read or close it, and take it out of your loop before you free the pacer. It is closed on exec. A
/// forked child asks again and gets its own; it may close the inherited one. The call can fail with
/// SIMTICK_ERR_RESOURCE or SIMTICK_ERR_UNSUPPORTED. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_descriptor(
    pacer: *mut simtick_pacer,
    descriptor: Option<&mut MaybeUninit<std::ffi::c_int>>,
) -> simtick_status {
    // SAFETY: the pacer is null, or live and this thread's.
    answer(descriptor, || Ok(sys::number_of(unsafe { Exclusive::enter(pacer) }?.descriptor()?)))
}

/// For loops that sleep by themselves: how long, on the pacer's clock, until a wait with this `limit` (which
/// may be null) has something to report. It is zero before the first wait and while halted.
///
/// If only a control or another member can bring that about, it returns SIMTICK_IDLE and leaves `left` alone.
/// It changes nothing, so call simtick_pacer_finish first, or the sleep counts as work. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_time_left(
    pacer: *mut simtick_pacer,
    limit: Option<&simtick_time>,
    left: Option<&mut MaybeUninit<simtick_duration>>,
) -> simtick_status {
    answer(left, || {
        // SAFETY: the pacer is null, or live and this thread's.
        let mut pacer = unsafe { Exclusive::enter(pacer) }?;
        let left = pacer.time_left(limit.map(|limit| limit.checked()).transpose()?)?;
        left.map(simtick_duration::from).ok_or(Status(SIMTICK_IDLE))
    })
}

/// Leaves its timeline. Its controls stay safe to call, and return SIMTICK_ERR_CLOSED. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_free(pacer: *mut simtick_pacer) {
    // SAFETY: the pacer is null, or live and not used again.
    unsafe { Exclusive::free(pacer) }
}
