//! `simtick_control`.

use std::mem::MaybeUninit;

use super::guard::{answer_time, destroy, guard, required};
use super::snapshot::simtick_snapshot;
use super::status::simtick_status;
use super::time::simtick_time;
use crate::{Control, Result};

/// Steers a pacer or a timeline from any thread. Each call takes effect at once, in the middle of a wait too.
/// Whatever moves time acts on the whole timeline.
pub struct simtick_control(pub(super) Control);

fn steer(
    control: Option<&simtick_control>,
    call: impl FnOnce(&Control) -> Result<()>,
) -> simtick_status {
    guard(|| Ok(call(&required(control)?.0)?))
}

/// Makes every wait return SIMTICK_HALTED, even if none has begun yet, until the halt is cleared. A pacer's
/// control halts that pacer. A timeline's halts them all, later joiners too, until any one of them clears it.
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

/// Freezes time, and forgives any backlog. A pacer on its own gets no more steps. On a shared timeline every
/// pacer gets its steps up to and at one instant, and none after it. A paused wait uses no CPU. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_control_pause(control: Option<&simtick_control>) -> simtick_status {
    steer(control, Control::pause)
}

/// Pauses at exactly `time`, at any speed: every step up to and at it comes, and none after it. With
/// simtick_control_resume it is "run until". A later call replaces it; reaching it or a restart clears it.
/// Single steps stop there too. Once a pacer on its own has paused, even an earlier limit waits for a resume.
/// A time before simtick_control_now is SIMTICK_ERR_PAST. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_control_pause_at(
    control: Option<&simtick_control>,
    time: simtick_time,
) -> simtick_status {
    steer(control, |control| control.pause_at(time.checked()?))
}

/// Goes on from where time froze, and discards the single steps that are left. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_control_resume(control: Option<&simtick_control>) -> simtick_status {
    steer(control, Control::resume)
}

/// Lets `count` more ticks, scheduled events or limits through a pause, at once. On a shared timeline it
/// counts the times at which a member has a step. Outside a pause it does nothing. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_control_step(
    control: Option<&simtick_control>,
    count: u64,
) -> simtick_status {
    steer(control, |control| control.step(count))
}

/// Sets the simulated seconds per wall second; INFINITY (math.h) is as fast as possible. Time is continuous
/// across a change. Up to 250 ms of backlog, in wall time at the new speed, is kept, and the rest is forgiven.
/// Zero, negatives and NaN are SIMTICK_ERR_ARGUMENT. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_control_set_speed(
    control: Option<&simtick_control>,
    speed: f64,
) -> simtick_status {
    steer(control, |control| control.set_speed(speed))
}

/// The present simulation time, between steps too: for stamping a packet, or interpolating a frame. It runs
/// with the clock, stands in a pause, is never before the last step, and goes back only with a restart.
///
/// It waits for a host that is behind, plus that member's lookahead: it does not pass a tick, scheduled event
/// or limit that has yet to be delivered. After the step of a limit or a custom ticker it stands until the
/// next wait. At INFINITY it moves with the steps, and under the host's clock with the pacer's readings.
/// It never holds up a pacer. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_control_now(
    control: Option<&simtick_control>,
    now: Option<&mut MaybeUninit<simtick_time>>,
) -> simtick_status {
    answer_time(
        now,
        #[inline(always)]
        || Ok(required(control)?.0.now()?),
    )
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

/// Reads the settings, and the statistics as of one step. It never holds up the pacer. A
/// timeline's has the present time, the state and the speeds. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_control_snapshot(
    control: Option<&simtick_control>,
    snapshot: Option<&mut MaybeUninit<simtick_snapshot>>,
) -> simtick_status {
    guard(|| {
        let out = required(snapshot)?;
        Ok(required(control)?.0.snapshot_into(
            #[inline(always)]
            |snapshot| _ = out.write(snapshot.into()),
        )?)
    })
}

/// Starts the statistics of the pacer, or of all the timeline's pacers, again from zero. [any thread]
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
