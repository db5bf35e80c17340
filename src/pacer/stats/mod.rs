//! Keeping the statistics, on the pacer's thread and in constant memory.

mod histogram;
mod ledger;
mod snapshot;

pub(super) use ledger::Ledger;
pub use snapshot::{Snapshot, State};

use histogram::Histogram;

use super::speed::Wall;
use super::{Cause, Step};
use crate::{Result, Time};

pub(super) struct Stats {
    /// All but `time` and `sprinting`, which are not statistics and are filled in for publishing.
    pub ledger: Ledger,
    lateness: Histogram,
    /// The clock reading and the time from which the achieved speed is measured.
    speed_baseline: (Wall, Time),
    /// When the host was last handed a step, or last began to wait for one.
    handover: Wall,
}

impl Stats {
    pub fn new() -> Result<Self> {
        let (ledger, lateness) = (Ledger::default(), Histogram::new()?);
        Ok(Self { ledger, lateness, speed_baseline: (0, Time::ZERO), handover: 0 })
    }

    pub fn follow_resets(&mut self, resets: u64) -> bool {
        let was_reset = self.ledger.follow_resets(resets);
        if was_reset {
            self.lateness.clear();
        }
        was_reset
    }

    /// Measures speed and load from here on.
    pub fn set_baseline(&mut self, wall: Wall, time: Time) {
        (self.speed_baseline, self.handover) = ((wall, time), wall);
        self.ledger.achieved_speed = 0.0;
    }

    pub fn forgive(&mut self, backlog: Wall) {
        add_span(&mut self.ledger.forgiven, backlog);
    }

    /// The host has finished its work, and asks for a step.
    #[inline]
    pub fn end_work(&mut self, now: Wall) {
        add_span(&mut self.ledger.working, now - self.handover);
        self.handover = now.max(self.handover);
    }

    /// The host gets a step.
    #[inline]
    pub fn end_wait(&mut self, now: Wall) {
        add_span(&mut self.ledger.waiting, now - self.handover);
        self.handover = now.max(self.handover);
    }

    #[inline]
    pub fn count(&mut self, step: &Step) {
        match step.cause {
            Cause::Event { .. } => self.ledger.events += 1,
            Cause::Tick { skipped, .. } => {
                self.ledger.ticks += 1;
                self.ledger.skipped = self.ledger.skipped.saturating_add(skipped);
            }
            Cause::Limit => {}
        }
    }

    /// For a step that had a deadline.
    #[inline]
    pub fn record_lag(&mut self, lag: Wall, overrun: bool) {
        let lag = narrow(lag);
        let worst = self.ledger.lateness[2].max(lag);
        let [median, tail] = self.lateness.record(lag);
        self.ledger.lateness = [median.min(worst), tail.min(worst), worst];
        self.ledger.overruns += u64::from(overrun);
    }

    #[inline]
    pub fn measure_speed(&mut self, now: Wall, time: Time) {
        let (since, from) = self.speed_baseline;
        if now > since && time > from {
            let secs = (time.secs() - from.secs()) as f64;
            let nanos = (time.subsec_nanos() as i64 - from.subsec_nanos() as i64) as f64;
            self.ledger.achieved_speed = (secs * 1e9 + nanos) / narrow(now - since) as f64;
        }
    }
}

#[inline]
fn narrow(span: Wall) -> u64 {
    span.clamp(0, u64::MAX.into()) as u64
}

#[inline]
fn add_span(total: &mut u64, span: Wall) {
    *total = total.saturating_add(narrow(span));
}
