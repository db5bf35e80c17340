//! `simtick_control`.

use std::mem::MaybeUninit;

use super::guard::{answer, destroy, guard, required};
use super::status::simtick_status;
use super::time::{simtick_duration, simtick_time};
use crate::{Control, Result, Snapshot, State};

/// Neither paused nor halted.
pub const SIMTICK_STATE_RUNNING: u32 = 0;
/// Paused, and not halted.
pub const SIMTICK_STATE_PAUSED: u32 = 1;
/// Halted, whether or not a wait has reported it yet.
pub const SIMTICK_STATE_HALTED: u32 = 2;

/// Steers a pacer from any thread. Each call takes effect at once, in the middle of a wait too.
pub struct simtick_control(pub(super) Control);

/// A pacer's settings, and its statistics since they were last reset. Durations are wall time.
#[repr(C)]
pub struct simtick_snapshot {
    /// The time of the last step or restart.
    pub time: simtick_time,
    /// The speed that was last set.
    pub requested_speed: f64,
    /// The speed since the last start, change of speed, resume or reset; 0 unless running.
    pub achieved_speed: f64,
    /// Ticks delivered.
    pub ticks: u64,
    /// Events delivered.
    pub events: u64,
    /// Steps whose deadline had passed when the host first asked for them.
    pub overruns: u64,
    /// Ticks that SIMTICK_OVERRUN_SKIP dropped.
    pub skipped: u64,
    /// Backlog that slips, pauses and changes of speed wrote off.
    pub forgiven: simtick_duration,
    /// The median lag of the steps that had a deadline, at most a sixteenth too high.
    pub lateness_p50: simtick_duration,
    /// The 99th percentile, likewise.
    pub lateness_p99: simtick_duration,
    /// The largest lag.
    pub lateness_max: simtick_duration,
    /// The share of wall time, from 0 to 1, that the host's work takes while time follows the clock.
    pub load: f64,
    /// One of SIMTICK_STATE_*.
    pub state: u32,
    pub reserved: [u32; 13],
}

impl From<Snapshot> for simtick_snapshot {
    fn from(snapshot: Snapshot) -> Self {
        Self {
            time: snapshot.time.into(),
            requested_speed: snapshot.requested_speed,
            achieved_speed: snapshot.achieved_speed,
            ticks: snapshot.ticks,
            events: snapshot.events,
            overruns: snapshot.overruns,
            skipped: snapshot.skipped,
            forgiven: snapshot.forgiven.into(),
            lateness_p50: snapshot.lateness_p50.into(),
            lateness_p99: snapshot.lateness_p99.into(),
            lateness_max: snapshot.lateness_max.into(),
            load: snapshot.load,
            state: match snapshot.state {
                State::Running => SIMTICK_STATE_RUNNING,
                State::Paused => SIMTICK_STATE_PAUSED,
                State::Halted => SIMTICK_STATE_HALTED,
            },
            reserved: [0; 13],
        }
    }
}

fn steer(
    control: Option<&simtick_control>,
    call: impl FnOnce(&Control) -> Result<()>,
) -> simtick_status {
    guard(|| Ok(call(&required(control)?.0)?))
}

/// Makes every wait return SIMTICK_HALTED until simtick_pacer_restart, even if none has begun yet.
/// Safe in a signal handler. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_control_halt(control: Option<&simtick_control>) -> simtick_status {
    steer(control, Control::halt)
}

/// Makes the pacer read its clock again. It yields no step. Safe in a signal handler. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_control_wake(control: Option<&simtick_control>) -> simtick_status {
    steer(control, Control::wake)
}

/// Freezes time, and forgives any backlog. A paused wait uses no CPU. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_control_pause(control: Option<&simtick_control>) -> simtick_status {
    steer(control, Control::pause)
}

/// Goes on from where time froze, and discards the single steps that are left. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_control_resume(control: Option<&simtick_control>) -> simtick_status {
    steer(control, Control::resume)
}

/// Lets `count` more ticks, scheduled events or limits through a pause, at once. Outside a pause it
/// does nothing. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_control_step(
    control: Option<&simtick_control>,
    count: u64,
) -> simtick_status {
    steer(control, |control| control.step(count))
}

/// Sets the simulated seconds per wall second; INFINITY (math.h) is as fast as possible. Time is
/// continuous across a change, and a change forgives any backlog.
/// Zero, negatives and NaN are SIMTICK_ERR_ARGUMENT.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_control_set_speed(
    control: Option<&simtick_control>,
    speed: f64,
) -> simtick_status {
    steer(control, |control| control.set_speed(speed))
}

/// Sends an event that is delivered once, at exactly `time`. SIMTICK_ERR_PAST unless that is after the
/// current time; SIMTICK_ERR_FULL if the inbox is. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_control_schedule(
    control: Option<&simtick_control>,
    time: simtick_time,
    token: u64,
) -> simtick_status {
    steer(control, |control| control.schedule(time.checked()?, token))
}

/// Sends an event that is delivered once, as soon as possible, in a pause too. Its time is where the
/// simulation stood when it was sent, held between the last step and the next. SIMTICK_ERR_FULL if
/// the inbox is. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_control_inject(
    control: Option<&simtick_control>,
    token: u64,
) -> simtick_status {
    steer(control, |control| control.inject(token))
}

/// Reads the settings, and the statistics as of one step. It never holds up the pacer. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_control_snapshot(
    control: Option<&simtick_control>,
    snapshot: Option<&mut MaybeUninit<simtick_snapshot>>,
) -> simtick_status {
    answer(snapshot, || Ok(required(control)?.0.snapshot()?.into()))
}

/// Starts the statistics again from zero. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_control_reset_statistics(
    control: Option<&simtick_control>,
) -> simtick_status {
    steer(control, Control::reset_statistics)
}

/// [one thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn simtick_control_free(control: *mut simtick_control) {
    // SAFETY: the control is null, or live and not used again.
    unsafe { destroy(control) }
}
