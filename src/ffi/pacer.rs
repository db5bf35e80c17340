//! `simtick_pacer`.

use std::cell::RefCell;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use super::callbacks::{HostClock, UserData};
use super::control::simtick_control;
use super::guard::{Exclusive, Reply, answer, construct, guard, required};
use super::status::*;
use super::ticker::simtick_ticker;
use super::time::{simtick_duration, simtick_time};
use crate::{Cause, Error, Outcome, Overrun, Pacer, Step, WaitMode};

/// A control scheduled or injected an event.
pub const SIMTICK_CAUSE_EVENT: u32 = 1;
/// The ticker ticked.
pub const SIMTICK_CAUSE_TICK: u32 = 2;
/// The wait's limit was reached.
pub const SIMTICK_CAUSE_LIMIT: u32 = 3;

/// Deliver every step, without waiting until the backlog is gone. The default.
pub const SIMTICK_OVERRUN_CATCH_UP: u32 = 0;
/// After an overrun beyond the tolerance, drop all but the latest due tick. A custom ticker is asked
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
pub struct simtick_pacer(RefCell<Pacer>);

impl Exclusive for simtick_pacer {
    type Inner = Pacer;

    fn cell(&self) -> &RefCell<Pacer> {
        &self.0
    }
}

/// One advance of the simulation. Fields that do not apply are zero.
#[repr(C)]
pub struct simtick_step {
    /// The simulation time to advance to.
    pub time: simtick_time,
    /// Wall time past the deadline. Injections, single steps and steps at infinite speed have none.
    pub lag: simtick_duration,
    /// Ticks: bit i is member i of a merged ticker; 1 for any other ticker. Skipped ticks count.
    pub due: u64,
    /// Ticks: how many SIMTICK_OVERRUN_SKIP dropped before this one, summed over members.
    pub skipped: u64,
    /// Events: the sender's value.
    pub token: u64,
    /// One of SIMTICK_CAUSE_*.
    pub cause: u32,
    pub reserved: [u32; 5],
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
            reserved: [0; 5],
        }
    }
}

/// # Safety
/// `pacer` is null, or live and this thread's.
unsafe fn configure(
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
/// Signals do not end a wait; a halt does. [one thread]
///
/// SIMTICK_OK and SIMTICK_LATE deliver a step. These do not:
/// - SIMTICK_HALTED, from a halt until simtick_pacer_restart;
/// - SIMTICK_TIMEOUT;
/// - SIMTICK_END, when the ticker has ended and there is no event or limit;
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
        let deliver = |step: Step| unsafe { out.write(step.into()) };
        let Ok(limit) = limit.map(|limit| limit.checked().or(Err(()))).transpose() else {
            return Err(Error::Nanos.into());
        };
        let timeout = timeout.map(simtick_duration::checked).transpose()?;
        let condition = match pacer.wait(limit, timeout)? {
            Outcome::Step(step) => {
                deliver(step);
                return Ok(());
            }
            Outcome::Late(step) => {
                deliver(step);
                SIMTICK_LATE
            }
            Outcome::Halted => SIMTICK_HALTED,
            Outcome::Timeout => SIMTICK_TIMEOUT,
            Outcome::End => SIMTICK_END,
        };
        Err(Status(condition))
    })
}

/// A new control for this pacer. [one thread] [allocates]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_control(
    pacer: *mut simtick_pacer,
    out: *mut *mut simtick_control,
) -> simtick_status {
    // SAFETY: the pacer is null, or live and this thread's. `out` is null or writable.
    unsafe { construct(out, || Ok(simtick_control(Exclusive::enter(pacer)?.control()))) }
}

/// Says which reading of the pacer's clock, past or future, the current time belongs to (see
/// simtick_time_now). A restart cancels this, so call it afterwards. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_start_at(
    pacer: *mut simtick_pacer,
    clock_time: simtick_time,
) -> simtick_status {
    // SAFETY: the pacer is null, or live and this thread's.
    unsafe { configure(pacer, |pacer| Ok(clock_time.checked().map(|time| pacer.start_at(time))?)) }
}

/// Says which calendar instant, as Unix time, the current time belongs to. The next wait consults the
/// calendar once; from there the pacer follows its own clock. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_start_at_utc(
    pacer: *mut simtick_pacer,
    unix_time: simtick_time,
) -> simtick_status {
    // SAFETY: the pacer is null, or live and this thread's.
    unsafe {
        configure(pacer, |pacer| Ok(unix_time.checked().map(|time| pacer.start_at_utc(time))?))
    }
}

/// Resets, seeks, rolls back, or goes on after a halt: sets the current time, and ties it to the clock
/// at the next wait. It clears a halt only if a wait has reported it. Speed, pause and the ticker
/// stay. So do pending events; those now in the past come first, at `time`. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_restart(
    pacer: *mut simtick_pacer,
    time: simtick_time,
) -> simtick_status {
    // SAFETY: the pacer is null, or live and this thread's.
    unsafe { configure(pacer, |pacer| Ok(time.checked().map(|time| pacer.restart(time))?)) }
}

/// Takes the ticks after the current time from another ticker, or from none if that is null. A tick
/// of the old one at the current time still comes, if it has not yet. [one thread] [allocates]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_set_ticker(
    pacer: *mut simtick_pacer,
    ticker: Option<&simtick_ticker>,
) -> simtick_status {
    let change = |pacer: &mut Pacer| {
        ticker.map(simtick_ticker::copy).transpose().map(|copy| pacer.set_ticker(copy))
    };
    // SAFETY: the pacer is null, or live and this thread's.
    unsafe { configure(pacer, change) }
}

/// Chooses one of SIMTICK_OVERRUN_*. An overrun is a step whose deadline had passed when the host
/// first asked for it; waking up late is not one. [one thread]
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
        });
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

/// Paces by the host's clock, tied to the current time at the next wait. It may run at any rate,
/// stall or go back; one that jumps should call simtick_control_wake. Only the pacer's thread reads
/// it, so what a control does counts as happening at the next reading. A reading with bad nanos fails
/// the wait. `user` must stay valid while the pacer has this clock.
/// [one thread] [allocates]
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

/// Linux only: a descriptor for poll, epoll and event loops. When it is readable (POLLIN, level- or
/// edge-triggered), call simtick_pacer_wait with a zero timeout until that delivers no step. It follows
/// the last wait's limit until that is reached. It is quiet once a halt has been reported, and stays
/// readable after SIMTICK_END or an error. Under the host's clock it is a hint.
///
/// Never read or close it. It is closed on exec, and when the pacer and all its controls are freed.
/// A forked child asks again and gets its own; it may close the inherited one. The call can fail with
/// SIMTICK_ERR_RESOURCE or SIMTICK_ERR_UNSUPPORTED. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_descriptor(
    pacer: *mut simtick_pacer,
    descriptor: Option<&mut MaybeUninit<std::ffi::c_int>>,
) -> simtick_status {
    // SAFETY: the pacer is null, or live and this thread's.
    answer(descriptor, || Ok(unsafe { Exclusive::enter(pacer) }?.descriptor()?))
}

/// For loops that sleep by themselves: how long, on the pacer's clock, until a wait with this `limit`
/// (which may be null) has something to report; zero before the first wait and while halted.
/// SIMTICK_IDLE, with `left` unwritten, if only a control
/// can bring that about. It counts as asking for the step, so oversleeping is no overrun. [one thread]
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

/// Its controls stay safe to call, and return SIMTICK_ERR_CLOSED. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_free(pacer: *mut simtick_pacer) {
    // SAFETY: the pacer is null, or live and not used again.
    unsafe { Exclusive::free(pacer) }
}
