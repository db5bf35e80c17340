//! The pacer's decisions. This code is handed clock readings, and never reads a clock or sleeps.
//!
//! `news` takes in what the controls did, `choice` picks the next step, and `delivery` applies the
//! overrun policy and moves time.

mod agenda;
mod choice;
mod delivery;
mod news;
mod overrun;
mod sequence;
#[cfg(all(test, not(simtick_loom)))]
mod tests;
mod timeline;

pub(super) use choice::Verdict;
pub(super) use news::News;
pub use overrun::Overrun;

use sequence::Sequence;
use timeline::Timeline;

use super::dial::Dial;
use super::shared::{Progress, Slots};
use super::speed::Wall;
use super::stats::Stats;
use crate::{AnyTicker, Result, Time};

pub(super) struct Planner {
    pub stats: Stats,
    pub overrun: Overrun,
    sequence: Sequence,
    /// Means nothing unless `anchored`.
    timeline: Timeline,
    anchored: bool,
    /// Whether the clock has reached the anchor, which even infinite speed waits for.
    started: bool,
    /// The settings that `timeline` follows.
    dial: Dial,
    /// The single steps taken in the current pause.
    steps_taken: u64,
    /// The clock at the last step. News is never dated earlier, however long its sender was held up.
    settled: Wall,
    /// When the host first asked for the next step.
    asked: Option<Wall>,
    /// Whether it has asked for anything since it was last handed a step.
    waiting: bool,
    /// When it first asked for the last one. Steps at one time share a deadline, so that counts.
    asked_before: Option<Wall>,
    /// While a due step waits behind injections: the serial number of the first that waits for it.
    cutoff: Option<u64>,
}

impl Planner {
    pub fn new(ticker: Option<AnyTicker>, start: Time, capacity: usize) -> Result<Self> {
        Ok(Self {
            stats: Stats::new()?,
            overrun: Overrun::default(),
            sequence: Sequence::new(ticker, start, capacity)?,
            timeline: Timeline { wall: 0, position: 0, pace: None },
            anchored: false,
            started: false,
            dial: Dial::INITIAL,
            steps_taken: 0,
            settled: 0,
            asked: None,
            waiting: false,
            asked_before: None,
            cutoff: None,
        })
    }

    #[inline]
    pub fn progress(&self) -> Progress {
        Progress { time: self.sequence.time, ticks: self.stats.ledger.ticks }
    }

    pub fn is_anchored(&self) -> bool {
        self.anchored
    }

    pub fn is_paused(&self) -> bool {
        self.dial.is_paused()
    }

    pub fn would_call_host(&self) -> bool {
        self.sequence.would_call_host()
    }

    /// Unties time from the clock until the next wait.
    pub fn weigh_anchor(&mut self, slots: &Slots) {
        (self.anchored, self.asked, self.asked_before, self.cutoff) = (false, None, None, None);
        self.sequence.agenda.forget_positions(slots);
    }

    pub fn restart(&mut self, time: Time) {
        self.sequence.restart(time);
    }

    pub fn set_ticker(&mut self, ticker: Option<AnyTicker>) {
        self.sequence.set_ticker(ticker);
    }

    /// Notes that the host is ready for the next step.
    #[inline]
    pub fn ask(&mut self, now: Wall) {
        self.started |= now >= self.timeline.wall;
        self.asked.get_or_insert(now);
        if !std::mem::replace(&mut self.waiting, true) && self.timeline.pace.is_some() {
            self.stats.end_work(now);
        }
    }
}
