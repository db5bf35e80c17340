//! `simtick_ticker`.

use std::cell::RefCell;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use super::callbacks::{HostRule, UserData};
use super::guard::{Exclusive, Reply, answer, answer_time, array, construct, guard, required};
use super::status::{SIMTICK_ERR_BUSY, SIMTICK_OK, Status, simtick_status};
use super::time::{simtick_duration, simtick_time};
use crate::hint::unlikely;
use crate::{AnyTicker, Custom, Error, Merged, Periodic, Ticker, Time};

/// The most tickers in a merge. Those inside a member that is itself a merge all count.
pub const SIMTICK_MAX_MEMBERS: usize = 64;
const _: () = assert!(SIMTICK_MAX_MEMBERS == Merged::LIMIT);

/// A set of times. It is pure arithmetic, and never looks at a clock.
pub struct simtick_ticker(RefCell<AnyTicker>);

impl Exclusive for simtick_ticker {
    type Inner = AnyTicker;

    fn cell(&self) -> &RefCell<AnyTicker> {
        &self.0
    }
}

impl simtick_ticker {
    fn new(ticker: impl Into<AnyTicker>) -> Self {
        Self(RefCell::new(ticker.into()))
    }

    /// Writes nothing, so that threads can copy one ticker at the same time.
    fn view(&self) -> Reply<&AnyTicker> {
        // SAFETY: callers only copy, which runs no callback, and the header forbids other threads to
        // change the ticker meanwhile.
        unsafe { self.0.try_borrow_unguarded() }.or(Err(Status(SIMTICK_ERR_BUSY)))
    }

    #[inline(always)]
    pub(super) fn copy(&self) -> Reply<AnyTicker> {
        Ok(self.view()?.try_clone()?)
    }
}

/// Ticks every `period`, counted from the time of its first successful query. In a pacer that is the
/// current time at the first wait. [any thread] [allocates]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_ticker_new_periodic(
    period: simtick_duration,
    out: *mut *mut simtick_ticker,
) -> simtick_status {
    let make = || Ok(simtick_ticker::new(Periodic::new(period.checked()?)?));
    // SAFETY: `out` is null or writable.
    unsafe { construct(out, make) }
}

/// Ticks at origin + k * period for every integer k, negative too. [any thread] [allocates]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_ticker_new_anchored(
    period: simtick_duration,
    origin: simtick_time,
    out: *mut *mut simtick_ticker,
) -> simtick_status {
    let make =
        || Ok(simtick_ticker::new(Periodic::anchored(period.checked()?, origin.checked()?)?));
    // SAFETY: `out` is null or writable.
    unsafe { construct(out, make) }
}

/// Ticks at origin + k * per_secs / ticks for every integer k, each rounded up to a nanosecond, so
/// that a rate such as 60/1 or 30000/1001 never drifts. Zero ticks is SIMTICK_ERR_ARGUMENT. Zero
/// seconds, or more than one tick a nanosecond, is SIMTICK_ERR_PERIOD. [any thread] [allocates]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_ticker_new_rate(
    ticks: u64,
    per_secs: u64,
    origin: simtick_time,
    out: *mut *mut simtick_ticker,
) -> simtick_status {
    let make = || Ok(simtick_ticker::new(Periodic::rate(ticks, per_secs, origin.checked()?)?));
    // SAFETY: `out` is null or writable.
    unsafe { construct(out, make) }
}

/// The union of 1 to SIMTICK_MAX_MEMBERS tickers. Ticks that coincide are one tick, and a member that
/// ends drops out. A member that is itself a merge has one bit in `due`. [any thread] [allocates]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_ticker_new_merged(
    members: *const *const simtick_ticker,
    count: usize,
    out: *mut *mut simtick_ticker,
) -> simtick_status {
    let make = || {
        let members = required(NonNull::new(members.cast_mut()))?;
        if !(1..=Merged::LIMIT).contains(&count) {
            return Err(Error::Argument.into());
        }
        // SAFETY: `members` has `count` entries, each null or a live ticker.
        let member = |index| required(unsafe { members.add(index).read().as_ref() })?.view();
        let mut views = [member(0)?; Merged::LIMIT];
        for (index, view) in views[..count].iter_mut().enumerate() {
            *view = member(index)?;
        }
        Ok(simtick_ticker::new(Merged::new(&views[..count])?))
    };
    // SAFETY: `out` is null or writable.
    unsafe { construct(out, make) }
}

/// Ticks by the host's rule. `next` writes the first tick after `time` and returns SIMTICK_OK, or
/// returns SIMTICK_END, or a negative status that is passed on. Any other is SIMTICK_ERR_ARGUMENT.
/// It may be asked about any time, in any order.
///
/// Copies share `user`, so copies on several threads call `next` at once. `release` may be null. It
/// runs in whichever call frees the last copy, and not at all if this call fails.
/// [any thread] [allocates]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_ticker_new_custom(
    next: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            time: simtick_time,
            tick: *mut simtick_time,
        ) -> simtick_status,
    >,
    user: *mut c_void,
    release: Option<unsafe extern "C" fn(user: *mut c_void)>,
    out: *mut *mut simtick_ticker,
) -> simtick_status {
    let mut made = None;
    let make = || {
        let rule = made.insert(HostRule::new(required(next)?, UserData(user))?);
        Ok(simtick_ticker::new(Custom::new(rule.clone())?))
    };
    // SAFETY: `out` is null or writable.
    let status = unsafe { construct(out, make) };
    if let (SIMTICK_OK, Some(rule), Some(release)) = (status, made, release) {
        rule.take_ownership(release);
    }
    status
}

/// An independent copy. Any number of threads may copy one ticker, here or into merges and pacers,
/// while no [one thread] call uses it. [any thread] [allocates]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_ticker_clone(
    ticker: Option<&simtick_ticker>,
    out: *mut *mut simtick_ticker,
) -> simtick_status {
    // SAFETY: `out` is null or writable.
    unsafe { construct(out, || Ok(simtick_ticker::new(required(ticker)?.copy()?))) }
}

/// Removes the ticks before `start`. The others stay where they are. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_ticker_delay_until(
    ticker: *mut simtick_ticker,
    start: simtick_time,
) -> simtick_status {
    guard(|| {
        // SAFETY: the ticker is null, or live and this thread's.
        unsafe { Exclusive::enter(ticker) }?.delay_until(start.checked()?);
        Ok(())
    })
}

/// The first tick strictly after `time`; SIMTICK_END if there is none, SIMTICK_ERR_OVERFLOW if it
/// lies past 2^64 seconds. Times may come in any order. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_ticker_next(
    ticker: *mut simtick_ticker,
    time: simtick_time,
    mut tick: Option<&mut MaybeUninit<simtick_time>>,
) -> simtick_status {
    if let Ok(time) = time.checked()
// SAFETY: the ticker is null, or live and this thread's. The shortcut runs no callback.
        && let Some(ticker) = unsafe { Exclusive::enter_unmarked(ticker) }
        && let Some(tick) = &mut tick
        && let Some(found) = ticker.next_by_shortcut(time)
    {
        tick.write(found.into());
        return SIMTICK_OK;
    }
    unlikely();
    // SAFETY: the same.
    unsafe { next_in_general(ticker, time, tick) }
}

/// Out of line and unable to unwind, so that the shortcut above needs no stack frame.
#[inline(never)]
unsafe extern "C" fn next_in_general(
    ticker: *mut simtick_ticker,
    time: simtick_time,
    tick: Option<&mut MaybeUninit<simtick_time>>,
) -> simtick_status {
    // SAFETY: the ticker is null, or live and this thread's.
    answer_time(tick, || Ok(unsafe { Exclusive::enter(ticker) }?.next(time.checked()?)?))
}

/// The next `count` ticks after `time`. If it stops short it returns what simtick_ticker_next would,
/// and the first `*written` are valid. `written` may be null, and so may `ticks` if `count` is 0.
/// [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_ticker_fill(
    ticker: *mut simtick_ticker,
    time: simtick_time,
    ticks: *mut simtick_time,
    count: usize,
    written: Option<&mut MaybeUninit<usize>>,
) -> simtick_status {
    guard(|| {
        // SAFETY: the ticker is null, or live and this thread's.
        let mut ticker = unsafe { Exclusive::enter(ticker) }?;
        // SAFETY: the host has room for `count` times, `Time` has their layout, and no ticker reads
        // an element before it has written it.
        let ticks = unsafe { &mut *(std::ptr::from_mut(array(ticks, count)?) as *mut [Time]) };
        let (filled, outcome) = ticker.fill(time.checked()?, ticks);
        written.map(|written| written.write(filled));
        Ok(outcome?)
    })
}

/// Who ticks at exactly `time`: bit i for member i of a merge, otherwise 1; 0 for nobody. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_ticker_due(
    ticker: *mut simtick_ticker,
    time: simtick_time,
    due: Option<&mut MaybeUninit<u64>>,
) -> simtick_status {
    // SAFETY: the ticker is null, or live and this thread's.
    answer(due, || Ok(unsafe { Exclusive::enter(ticker) }?.due(time.checked()?)?))
}

/// How many ticks lie after `after` and no later than `until`, in constant time. The wrong order is
/// SIMTICK_ERR_ARGUMENT. A custom ticker or a merge of several is SIMTICK_ERR_UNBOUNDED. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_ticker_count(
    ticker: *mut simtick_ticker,
    after: simtick_time,
    until: simtick_time,
    count: Option<&mut MaybeUninit<u64>>,
) -> simtick_status {
    answer(count, || {
        // SAFETY: the ticker is null, or live and this thread's.
        Ok(unsafe { Exclusive::enter(ticker) }?.count(after.checked()?, until.checked()?)?)
    })
}

/// The nth tick after `time`, counting from 1, in constant time. An n of 0 is SIMTICK_ERR_ARGUMENT. A
/// custom ticker or a merge of several is SIMTICK_ERR_UNBOUNDED. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_ticker_nth(
    ticker: *mut simtick_ticker,
    time: simtick_time,
    n: u64,
    tick: Option<&mut MaybeUninit<simtick_time>>,
) -> simtick_status {
    // SAFETY: the ticker is null, or live and this thread's.
    answer(tick, || Ok(unsafe { Exclusive::enter(ticker) }?.nth(time.checked()?, n)?.into()))
}

/// [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_ticker_free(ticker: *mut simtick_ticker) {
    // SAFETY: the ticker is null, or live and not used again.
    unsafe { Exclusive::free(ticker) }
}
