//! `simtick_snapshot`.

use super::time::{simtick_duration, simtick_time};
use crate::{Snapshot, State};

/// Neither paused nor halted.
pub const SIMTICK_STATE_RUNNING: u32 = 0;
/// Paused, and not halted.
pub const SIMTICK_STATE_PAUSED: u32 = 1;
/// Halted, whether or not a wait has reported it yet.
pub const SIMTICK_STATE_HALTED: u32 = 2;

/// A pacer's settings, and its statistics since they were last reset. Durations are wall time.
#[repr(C)]
pub struct simtick_snapshot {
    /// The time of the last step or restart. For a timeline, the present time.
    pub time: simtick_time,
    /// The speed that was last set.
    pub requested_speed: f64,
    /// The speed since the last start, change of speed, resume or reset. It is 0 in a pause, and stays after a halt.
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
    /// 0 until time starts, and from a restart until it goes on; otherwise 1.
    pub started: u32,
    /// Like achieved_speed, but over about the last second.
    pub recent_speed: f64,
    /// The simulation time of the step that had lateness_max.
    pub lateness_max_time: simtick_time,
    pub reserved: [u32; 6],
}

impl From<Snapshot> for simtick_snapshot {
    #[inline(always)]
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
            started: snapshot.started.into(),
            recent_speed: snapshot.recent_speed,
            lateness_max_time: snapshot.lateness_max_time.into(),
            reserved: [0; 6],
        }
    }
}
