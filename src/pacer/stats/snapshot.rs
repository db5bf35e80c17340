//! What a control can read about its pacer.

use std::time::Duration;

use super::Ledger;
use crate::Time;
use crate::pacer::dial::Dial;

/// What the controls have last asked of a pacer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Neither paused nor halted.
    Running,
    /// Paused, and not halted.
    Paused,
    /// Halted, whether or not a wait has reported it yet.
    Halted,
}

/// A pacer's settings, and its statistics since they were last reset. Durations are wall time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Snapshot {
    /// The time of the last step or restart.
    pub time: Time,
    /// Running, paused or halted.
    pub state: State,
    /// The speed that was last set.
    pub requested_speed: f64,
    /// The speed since the last start, change of speed, resume or reset; zero unless running.
    pub achieved_speed: f64,
    /// Ticks delivered.
    pub ticks: u64,
    /// Events delivered.
    pub events: u64,
    /// Steps whose deadline had passed when the host first asked for them.
    pub overruns: u64,
    /// Ticks that [`Overrun::Skip`](crate::Overrun::Skip) dropped.
    pub skipped: u64,
    /// Backlog that slips, pauses and changes of speed wrote off.
    pub forgiven: Duration,
    /// The median lag of the steps that had a deadline, at most a sixteenth too high.
    pub lateness_p50: Duration,
    /// The 99th percentile, likewise.
    pub lateness_p99: Duration,
    /// The largest lag.
    pub lateness_max: Duration,
    /// The share of wall time, from 0 to 1, that the host's work takes while time follows the clock.
    pub load: f64,
}

impl Snapshot {
    pub(in crate::pacer) fn new(ledger: &Ledger, dial: &Dial, halted: bool) -> Self {
        let state = match (halted, dial.is_paused()) {
            (true, _) => State::Halted,
            (false, true) => State::Paused,
            (false, false) => State::Running,
        };
        let [lateness_p50, lateness_p99, lateness_max] = ledger.lateness.map(Duration::from_nanos);
        Self {
            time: ledger.time,
            state,
            requested_speed: dial.speed.0,
            achieved_speed: if state == State::Running { ledger.achieved_speed } else { 0.0 },
            ticks: ledger.ticks,
            events: ledger.events,
            overruns: ledger.overruns,
            skipped: ledger.skipped,
            forgiven: Duration::from_nanos(ledger.forgiven),
            lateness_p50,
            lateness_p99,
            lateness_max,
            load: ledger.working as f64 / (ledger.working as f64 + ledger.waiting as f64).max(1.0),
        }
    }
}
