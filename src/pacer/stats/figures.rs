//! The figures that the pacer publishes after each step.

use crate::Time;
use crate::timeline::{STATISTICS_WORDS, time_from_words};

/// Durations are wall nanoseconds, and every count stops at its maximum.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::pacer) struct Figures {
    pub time: Time,
    /// Unclocked steps are not published: `time` and `ticks` are then to be read at the gate.
    pub unclocked: bool,
    /// The number of resets that these figures come after.
    pub resets: u64,
    pub ticks: u64,
    pub events: u64,
    pub overruns: u64,
    pub skipped: u64,
    /// The 50th and 99th percentiles, and the maximum.
    pub lateness: [u64; 3],
    /// The time of the step that had the maximum.
    pub latest_at: Time,
    /// Time that the host spent between being handed a step and asking for the next, and from then
    /// until it got one. Both count only while time follows the clock.
    pub working: u64,
    pub waiting: u64,
    pub achieved_speed: f64,
    pub recent_speed: f64,
    /// The monotonic clock when those speeds were measured.
    pub measured_at: u64,
}

impl Figures {
    /// Starts from zero, and says so, if these figures are older than the last reset.
    #[inline(always)]
    pub fn follow_resets(&mut self, resets: u64) -> bool {
        let outdated = self.resets != resets;
        if outdated {
            *self = Self { time: self.time, resets, ..Self::default() };
        }
        outdated
    }

    #[inline(always)]
    pub fn to_words(self) -> [u64; STATISTICS_WORDS] {
        let [median, tail, worst] = self.lateness;
        [
            self.time.secs(),
            self.time.subsec_nanos(),
            self.unclocked.into(),
            self.resets,
            self.ticks,
            self.events,
            self.overruns,
            self.skipped,
            median,
            tail,
            worst,
            self.latest_at.secs(),
            self.latest_at.subsec_nanos(),
            self.working,
            self.waiting,
            self.achieved_speed.to_bits(),
            self.recent_speed.to_bits(),
            self.measured_at,
        ]
    }

    #[inline(always)]
    pub fn from_words(words: [u64; STATISTICS_WORDS]) -> Self {
        let [secs, nanos, unclocked, resets, ticks, events, overruns, skipped, rest @ ..] = words;
        let [median, tail, worst, latest_secs, latest_nanos, working, waiting, rest @ ..] = rest;
        let [achieved_speed, recent_speed, measured_at] = rest;
        Self {
            time: time_from_words([secs, nanos]).unwrap_or_default(),
            unclocked: unclocked != 0,
            resets,
            ticks,
            events,
            overruns,
            skipped,
            lateness: [median, tail, worst],
            latest_at: time_from_words([latest_secs, latest_nanos]).unwrap_or_default(),
            working,
            waiting,
            achieved_speed: f64::from_bits(achieved_speed),
            recent_speed: f64::from_bits(recent_speed),
            measured_at,
        }
    }
}
