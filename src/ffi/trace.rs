//! `simtick_trace_record`.

use std::mem::MaybeUninit;

use super::control::simtick_control;
use super::guard::{Reply, answer, array, required};
use super::pacer::{configure, simtick_pacer};
use super::status::simtick_status;
use super::step::{SIMTICK_CAUSE_EVENT, SIMTICK_CAUSE_LIMIT, SIMTICK_CAUSE_TICK};
use super::time::simtick_time;
use super::timeline::simtick_timeline;
use crate::{Pacer, TraceKind, TraceRecord};

/// How many records a pacer's trace keeps.
pub const SIMTICK_TRACE_LENGTH: usize = 4096;
const _: () = assert!(SIMTICK_TRACE_LENGTH == Pacer::TRACE_LENGTH);

/// The timeline paused.
pub const SIMTICK_MARK_PAUSE: u32 = 4;
/// It went on.
pub const SIMTICK_MARK_RESUME: u32 = 5;
/// Its speed changed.
pub const SIMTICK_MARK_SPEED: u32 = 6;
/// It was restarted.
pub const SIMTICK_MARK_RESTART: u32 = 7;

/// A step that has been finished, or a mark. `deadline`, `release` and `end` are readings of the pacer's clock.
#[repr(C)]
pub struct simtick_trace_record {
    /// The simulation time.
    pub time: simtick_time,
    /// When the step was due; zero if it had no deadline.
    pub deadline: simtick_time,
    /// When the host got the step, or the marked change happened.
    pub release: simtick_time,
    /// When the host finished the step. For a mark, the same as `release`.
    pub end: simtick_time,
    /// The id of the member that held the step longest, or 0.
    pub held_by: u64,
    /// The speed that was last set.
    pub speed: f64,
    /// One of SIMTICK_CAUSE_* or SIMTICK_MARK_*.
    pub cause: u32,
    /// As in simtick_step.
    pub overrun: u32,
    pub reserved: [u32; 6],
}

impl From<TraceRecord> for simtick_trace_record {
    fn from(record: TraceRecord) -> Self {
        Self {
            time: record.time.into(),
            deadline: record.deadline.unwrap_or_default().into(),
            release: record.release.into(),
            end: record.end.into(),
            held_by: record.held_by.unwrap_or(0),
            speed: record.speed,
            cause: match record.kind {
                TraceKind::Event => SIMTICK_CAUSE_EVENT,
                TraceKind::Tick => SIMTICK_CAUSE_TICK,
                TraceKind::Limit => SIMTICK_CAUSE_LIMIT,
                TraceKind::Pause => SIMTICK_MARK_PAUSE,
                TraceKind::Resume => SIMTICK_MARK_RESUME,
                TraceKind::Speed => SIMTICK_MARK_SPEED,
                TraceKind::Restart => SIMTICK_MARK_RESTART,
            },
            overrun: record.overrun.into(),
            reserved: [0; 6],
        }
    }
}

/// Returns how many records `read` passed on.
///
/// # Safety
/// `records` has room for `capacity`.
unsafe fn copy(
    records: *mut simtick_trace_record,
    capacity: usize,
    missed: Option<&mut MaybeUninit<u64>>,
    read: impl FnOnce(&mut dyn FnMut(TraceRecord)) -> Reply<u64>,
) -> Reply<usize> {
    // SAFETY: the caller's promise.
    let mut room = unsafe { array(records, capacity) }?.iter_mut();
    let overwritten = read(&mut |record| _ = room.next().map(|slot| slot.write(record.into())))?;
    missed.map(|missed| missed.write(overwritten));
    Ok(capacity - room.len())
}

/// Makes the pacer keep a trace from now on. One on a named timeline always does. Recording never blocks or
/// allocates. [one thread] [allocates]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_pacer_enable_trace(pacer: *mut simtick_pacer) -> simtick_status {
    // SAFETY: the pacer is null, or live and this thread's.
    unsafe { configure(pacer, |pacer| Ok(pacer.enable_trace()?)) }
}

/// Copies up to `capacity` of the pacer's records, oldest first, and `count` gets how many. Start `*cursor` at
/// 0; each call moves it on. `missed`, which may be null, gets how many were overwritten before they could be
/// read. SIMTICK_ERR_UNSUPPORTED unless this is the control of a pacer that has a trace. [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_control_read_trace(
    control: Option<&simtick_control>,
    cursor: Option<&mut u64>,
    records: *mut simtick_trace_record,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
    missed: Option<&mut MaybeUninit<u64>>,
) -> simtick_status {
    // SAFETY: the host has room for `capacity` records.
    answer(count, || unsafe {
        copy(records, capacity, missed, |each| {
            Ok(required(control)?.0.read_trace(required(cursor)?, each, capacity)?)
        })
    })
}

/// The same for the pacer with that `id` on a named timeline, in any process. It works after that pacer has
/// gone, until another takes its place; then it is SIMTICK_ERR_NOT_FOUND. [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_timeline_read_trace(
    timeline: Option<&simtick_timeline>,
    id: u64,
    cursor: Option<&mut u64>,
    records: *mut simtick_trace_record,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
    missed: Option<&mut MaybeUninit<u64>>,
) -> simtick_status {
    // SAFETY: the host has room for `capacity` records.
    answer(count, || unsafe {
        copy(records, capacity, missed, |each| {
            Ok(required(timeline)?.0.read_trace(id, required(cursor)?, each, capacity)?)
        })
    })
}
