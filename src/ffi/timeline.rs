//! `simtick_timeline`.

use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use super::control::simtick_control;
use super::guard::{Reply, answer, array, construct, destroy, required};
use super::pacer::simtick_pacer;
use super::snapshot::simtick_snapshot;
use super::status::simtick_status;
use super::ticker::simtick_ticker;
use super::time::{simtick_duration, simtick_time};
use crate::{Activity, Error, PacerInfo, Role, Timeline};

/// The most pacers on a timeline.
pub const SIMTICK_MAX_PACERS: usize = 64;
const _: () = assert!(SIMTICK_MAX_PACERS == Timeline::MAX_PACERS);

/// It has a step, or has not yet asked for one.
pub const SIMTICK_ACTIVITY_WORKING: u32 = 0;
/// Its next step needs only the clock.
pub const SIMTICK_ACTIVITY_WAITING: u32 = 1;
/// Another member is in the way of its next step.
pub const SIMTICK_ACTIVITY_HELD: u32 = 2;
/// The timeline is paused, and it has finished every step that the pause lets through.
pub const SIMTICK_ACTIVITY_PAUSED: u32 = 3;
/// It has no step to come.
pub const SIMTICK_ACTIVITY_IDLE: u32 = 4;
/// It has asked for a step, and time has not started.
pub const SIMTICK_ACTIVITY_STARTING: u32 = 5;
/// A wait has reported a halt.
pub const SIMTICK_ACTIVITY_HALTED: u32 = 6;
/// Its process ended without freeing it.
pub const SIMTICK_ACTIVITY_LOST: u32 = 7;

/// One simulation time for many pacers, in threads or in processes.
///
/// A step at time t comes when the clock has reached t, and each other member has finished all its steps up
/// to and at t less that member's lookahead. With no lookahead, steps at t itself go by rank. What a member
/// wrote before finishing is visible to the steps that waited for it.
///
/// Once time has started and the last member has gone, the run is over. Observers get their last steps and
/// SIMTICK_END, joins and the timeline's controls get SIMTICK_ERR_CLOSED, and the name is free. Before the
/// start, that happens once no member and no handle from simtick_timeline_open is left.
pub struct simtick_timeline(pub(super) Timeline);

/// How a pacer takes part in a timeline. All zero is in lockstep, at rank 0.
#[repr(C)]
pub struct simtick_role {
    /// For people: up to 63 bytes of UTF-8, which are copied. It may be null.
    pub name: *const c_char,
    /// How far the others may run ahead of this member's work.
    pub lookahead: simtick_duration,
    /// At equal times lower ranks finish first, and equal ranks run together.
    pub rank: i32,
    /// 1 for an observer, which ranks last and holds up nobody.
    pub observer: u32,
    /// Room for pending events; 0 is SIMTICK_DEFAULT_INBOX.
    pub inbox: u32,
    /// Must be zero.
    pub reserved: [u32; 7],
}

/// One pacer of a timeline, as any process sees it.
#[repr(C)]
pub struct simtick_pacer_info {
    /// Ends with a zero.
    pub name: [c_char; 64],
    /// Not 0, and never used again in this run.
    pub id: u64,
    /// SIMTICK_ACTIVITY_HELD: the id of the member in its way that is furthest behind.
    pub held_by: u64,
    pub lookahead: simtick_duration,
    /// Its current time and statistics.
    pub snapshot: simtick_snapshot,
    pub rank: i32,
    pub observer: u32,
    /// The id of its process, as that process knows it.
    pub process: u32,
    /// One of SIMTICK_ACTIVITY_*.
    pub activity: u32,
    pub reserved: [u32; 8],
}

impl From<PacerInfo> for simtick_pacer_info {
    fn from(info: PacerInfo) -> Self {
        let (activity, held_by) = match info.activity {
            Activity::Working => (SIMTICK_ACTIVITY_WORKING, 0),
            Activity::Waiting => (SIMTICK_ACTIVITY_WAITING, 0),
            Activity::Held { by } => (SIMTICK_ACTIVITY_HELD, by),
            Activity::Paused => (SIMTICK_ACTIVITY_PAUSED, 0),
            Activity::Idle => (SIMTICK_ACTIVITY_IDLE, 0),
            Activity::Starting => (SIMTICK_ACTIVITY_STARTING, 0),
            Activity::Halted => (SIMTICK_ACTIVITY_HALTED, 0),
            Activity::Lost => (SIMTICK_ACTIVITY_LOST, 0),
        };
        let name = info.name().as_bytes();
        Self {
            name: std::array::from_fn(|index| name.get(index).map_or(0, |&byte| byte as c_char)),
            id: info.id,
            held_by,
            lookahead: info.lookahead.into(),
            snapshot: info.snapshot.into(),
            rank: info.rank,
            observer: info.observer.into(),
            process: info.process,
            activity,
            reserved: [0; 8],
        }
    }
}

/// # Safety
/// `name` is null, or ends with a zero and outlives the result.
unsafe fn text<'a>(name: *const c_char) -> Reply<Option<&'a str>> {
    // SAFETY: the caller's promise.
    let name = (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) });
    Ok(name.map(CStr::to_str).transpose().or(Err(Error::Argument))?)
}

/// With a null `name`, makes a timeline for this process's threads. With a name, makes or finds one for this
/// user's processes on this machine (Linux only; elsewhere SIMTICK_ERR_UNSUPPORTED). Time starts at `start`
/// once `members` members, 1 to 64, have joined and waited.
///
/// A name is 1 to 63 ASCII letters, digits, `_`, `-` and `.`, and does not start with a dot. Finding one with
/// another `start`, `members` or layout version is SIMTICK_ERR_MISMATCH. [any thread] [allocates]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_timeline_open(
    name: *const c_char,
    start: simtick_time,
    members: u32,
    out: *mut *mut simtick_timeline,
) -> simtick_status {
    // SAFETY: `name` is null or a string, and `out` is null or writable.
    unsafe {
        construct(out, || {
            Ok(simtick_timeline(Timeline::open(text(name)?, start.checked()?, members)?))
        })
    }
}

/// Only finds a named timeline, or returns SIMTICK_ERR_NOT_FOUND. [any thread] [allocates]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_timeline_attach(
    name: *const c_char,
    out: *mut *mut simtick_timeline,
) -> simtick_status {
    // SAFETY: `name` is null or a string, and `out` is null or writable.
    unsafe { construct(out, || Ok(simtick_timeline(Timeline::attach(required(text(name)?)?)?))) }
}

/// A pacer on the timeline, at its present time. It counts as working until its first wait. `ticker` and
/// `role` may be null. A periodic ticker that has no origin yet counts from the timeline's start.
/// SIMTICK_ERR_FULL if there are SIMTICK_MAX_PACERS already. [any thread] [allocates]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_timeline_join(
    timeline: Option<&simtick_timeline>,
    ticker: Option<&simtick_ticker>,
    role: Option<&simtick_role>,
    out: *mut *mut simtick_pacer,
) -> simtick_status {
    let convert = |role: &simtick_role| -> Reply<Role> {
        if role.observer > 1 || role.reserved != [0; 7] {
            return Err(Error::Argument.into());
        }
        Ok(Role {
            // SAFETY: the name is null or a string.
            name: unsafe { text(role.name) }?.unwrap_or_default(),
            lookahead: role.lookahead.checked()?,
            rank: role.rank,
            observer: role.observer == 1,
            inbox: role.inbox as usize,
        })
    };
    let make = || {
        let (timeline, role) =
            (required(timeline)?, role.map(convert).transpose()?.unwrap_or_default());
        let ticker = ticker.map(simtick_ticker::copy).transpose()?;
        Ok(simtick_pacer(RefCell::new(timeline.0.join(ticker, &role)?)))
    };
    // SAFETY: `out` is null or writable.
    unsafe { construct(out, make) }
}

/// A new control for the whole timeline. It has no inbox, so simtick_control_schedule and
/// simtick_control_inject are SIMTICK_ERR_UNSUPPORTED. [any thread] [allocates]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_timeline_control(
    timeline: Option<&simtick_timeline>,
    out: *mut *mut simtick_control,
) -> simtick_status {
    // SAFETY: `out` is null or writable.
    unsafe { construct(out, || Ok(simtick_control(required(timeline)?.0.control()?))) }
}

/// Lists the timeline's pacers, and the members that it has lost. It writes at most `capacity` of them, and
/// `count` gets how many there are. `pacers` may be null if `capacity` is 0. [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_timeline_list(
    timeline: Option<&simtick_timeline>,
    pacers: *mut simtick_pacer_info,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> simtick_status {
    answer(count, || {
        // SAFETY: the host has room for `capacity` of them.
        let mut room = unsafe { array(pacers, capacity) }?.iter_mut();
        let write = |info: &PacerInfo| _ = room.next().map(|row| row.write((*info).into()));
        Ok(required(timeline)?.0.pacers()?.inspect(write).count())
    })
}

/// Its pacers and controls go on working. [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_timeline_free(timeline: *mut simtick_timeline) {
    // SAFETY: the timeline is null, or live and not used again.
    unsafe { destroy(timeline) }
}
