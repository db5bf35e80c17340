//! The figures that the pacer publishes after each step.

use crate::Time;

/// Durations are wall nanoseconds, and every count stops at its maximum.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::pacer) struct Ledger {
    pub time: Time,
    /// Steps at infinite speed are not published: `time` and `ticks` are then to be read at the gate.
    pub sprinting: bool,
    /// The number of resets that these figures come after.
    pub resets: u64,
    pub ticks: u64,
    pub events: u64,
    pub overruns: u64,
    pub skipped: u64,
    pub forgiven: u64,
    /// The 50th and 99th percentiles, and the maximum.
    pub lateness: [u64; 3],
    /// Time that the host spent between being handed a step and asking for the next.
    pub working: u64,
    /// Time that it spent from asking for a step until it got one, outside pauses.
    pub waiting: u64,
    pub achieved_speed: f64,
}

impl Ledger {
    pub const WORDS: usize = 15;

    /// Starts from zero, and says so, if these figures are older than the last reset.
    pub fn follow_resets(&mut self, resets: u64) -> bool {
        let outdated = self.resets != resets;
        if outdated {
            *self = Self { time: self.time, resets, ..Self::default() };
        }
        outdated
    }

    #[inline]
    pub fn to_words(self) -> [u64; Self::WORDS] {
        let [median, tail, worst] = self.lateness;
        [
            self.time.secs(),
            self.time.subsec_nanos(),
            self.sprinting.into(),
            self.resets,
            self.ticks,
            self.events,
            self.overruns,
            self.skipped,
            self.forgiven,
            median,
            tail,
            worst,
            self.working,
            self.waiting,
            self.achieved_speed.to_bits(),
        ]
    }

    pub fn from_words(words: [u64; Self::WORDS]) -> Self {
        let [secs, nanos, sprinting, resets, ticks, events, overruns, skipped, forgiven, rest @ ..] =
            words;
        let [median, tail, worst, working, waiting, achieved_speed] = rest;
        Self {
            time: Time::from_parts(secs, nanos),
            sprinting: sprinting != 0,
            resets,
            ticks,
            events,
            overruns,
            skipped,
            forgiven,
            lateness: [median, tail, worst],
            working,
            waiting,
            achieved_speed: f64::from_bits(achieved_speed),
        }
    }
}
