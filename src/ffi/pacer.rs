//! `simtick_pacer`.

use std::cell::RefCell;
use std::ptr::NonNull;

use super::control::simtick_control;
use super::guard::{Exclusive, Reply, construct, guard, required};
use super::status::*;
use super::step::simtick_step;
use super::ticker::simtick_ticker;
use super::time::{simtick_duration, simtick_time};
use crate::{Error, Outcome, Pacer};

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

/// Goes on after a halt that a wait has reported, without moving or re-anchoring time. A halt that no wait
/// has reported yet stays. [one thread]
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

/// Leaves its timeline. Its controls stay safe to call, and return SIMTICK_ERR_CLOSED. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_free(pacer: *mut simtick_pacer) {
    // SAFETY: the pacer is null, or live and not used again.
    unsafe { Exclusive::free(pacer) }
}
