//! A pacer's lateness and load over the last few minutes, made from its trace.

use std::collections::BTreeMap;
use std::time::Duration;

use simtick::{Time, TraceRecord};

use crate::trace::{is_step, lateness};

/// The wall time that a sample covers.
pub const INTERVAL: Duration = Duration::from_millis(250);
/// More samples than a terminal has columns.
const KEPT: usize = 1000;

#[derive(Clone, Copy, Default)]
pub struct Sample {
    /// The worst among the steps that were released in this interval.
    pub lateness: Duration,
    pub overrun: bool,
    working: u128,
    waiting: u128,
}

impl Sample {
    pub fn load(&self) -> f64 {
        self.working as f64 / (self.working + self.waiting).max(1) as f64
    }
}

#[derive(Default)]
pub struct History {
    /// By the number of their interval on the clock.
    samples: BTreeMap<u128, Sample>,
    /// When the last step ended, unless steps have been missed since.
    last_end: Option<Time>,
}

impl History {
    pub fn add(&mut self, record: TraceRecord, missed: u64) {
        if missed > 0 {
            self.last_end = None;
        }
        if !is_step(&record) {
            return;
        }
        let sample = self.samples.entry(interval_of(record.release)).or_default();
        sample.lateness = sample.lateness.max(lateness(&record).unwrap_or_default());
        sample.overrun |= record.overrun;
        let asked = self.last_end.replace(record.end).unwrap_or(record.release);
        self.spread(asked, record.release, |sample| &mut sample.waiting);
        self.spread(record.release, record.end, |sample| &mut sample.working);
        while self.samples.len() > KEPT {
            self.samples.pop_first();
        }
    }

    /// The samples up to a reading of the clock, newest first.
    pub fn before(&self, reading: Time) -> impl Iterator<Item = Sample> {
        let intervals = (0..=interval_of(reading)).rev();
        intervals.map(|interval| self.samples.get(&interval).copied().unwrap_or_default())
    }

    /// Shares a span out among the intervals that it covers.
    fn spread(&mut self, from: Time, to: Time, total: impl Fn(&mut Sample) -> &mut u128) {
        for interval in (interval_of(from)..=interval_of(to)).rev().take(KEPT) {
            let start = from.as_nanos().max(interval * INTERVAL.as_nanos());
            let end = to.as_nanos().min((interval + 1) * INTERVAL.as_nanos());
            *total(self.samples.entry(interval).or_default()) += end.saturating_sub(start);
        }
    }
}

fn interval_of(reading: Time) -> u128 {
    reading.as_nanos() / INTERVAL.as_nanos()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::tests::{ms, step};

    #[test]
    fn long_work_loads_every_interval_that_it_covers() {
        let mut history = History::default();
        history.add(step(1000, 1000, 1625, None), 0);
        history.add(step(2000, 2050, 2050, None), 0);
        let samples: Vec<_> = history.before(ms(2100)).take(5).collect();
        assert_eq!(Vec::from_iter(samples.iter().map(Sample::load)), [0.0, 0.0, 0.5, 1.0, 1.0]);
        assert_eq!(samples[0].lateness, Duration::from_millis(50));
    }

    #[test]
    fn missed_steps_do_not_count_as_waiting() {
        let mut history = History::default();
        history.add(step(10, 10, 20, None), 0);
        history.add(step(200, 200, 210, None), 18);
        assert_eq!(history.before(ms(210)).next().unwrap().load(), 1.0);
    }
}
