//! A `simtick_pacer` in a loop that does its own waiting.

use std::mem::MaybeUninit;

use super::guard::{Exclusive, answer};
use super::pacer::simtick_pacer;
use super::status::{SIMTICK_IDLE, Status, simtick_status};
use super::time::{simtick_duration, simtick_time};
use crate::sys;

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
