//! Keeping the statistics, on the pacer's thread and in constant memory.

mod figures;
mod histogram;
mod snapshot;
mod speedometer;

pub use snapshot::{Snapshot, State};
pub(super) use snapshot::{snapshot_of_lone, snapshot_of_place, snapshot_of_timeline};

use figures::Figures;
use histogram::Histogram;
use speedometer::{Mark, Speedometer};

use super::Cause;
use crate::timeline::{self, Instant, Port, Rate, Span};
use crate::{Result, Time};

pub(super) struct Stats {
    pub figures: Figures,
    lateness: Histogram,
    speedometer: Speedometer,
    host: Host,
}

/// What the host is doing. `since` counts only the time that the timeline has followed the clock.
#[derive(Clone, Copy, Debug)]
#[repr(u64)]
enum Host {
    /// It is working, and nobody knows since when.
    Unmeasured,
    Working {
        since: u64,
        released: Instant,
    },
    /// With how long it worked before that.
    Waiting {
        since: u64,
        worked: Span,
    },
}

impl Stats {
    pub fn new() -> Result<Self> {
        let (figures, lateness) = (Figures::default(), Histogram::new()?);
        Ok(Self { figures, lateness, speedometer: Speedometer::default(), host: Host::Unmeasured })
    }

    #[inline(always)]
    pub fn publish(&self, port: &Port) {
        port.statistics.figures.publish(self.figures.to_words());
    }

    pub fn restart(&mut self, time: Time) {
        (self.figures.time, self.host) = (time, Host::Unmeasured);
    }

    /// For when the host's present work cannot be timed.
    #[inline]
    pub fn stop_timing(&mut self) {
        self.host = Host::Unmeasured;
    }

    /// Says whether there has been one.
    #[inline(always)]
    pub fn follow_resets(&mut self, port: &Port) -> bool {
        let worst = self.figures.lateness[2];
        let was_reset = self.figures.follow_resets(port.statistics.resets());
        if was_reset {
            self.lateness.clear(worst);
        }
        was_reset
    }

    /// Measures the achieved speed from `time` at that reading.
    pub fn set_baseline(&mut self, clock: Instant, time: Time) {
        (self.speedometer.baseline, self.figures.achieved_speed) = (Mark::new(clock, time), 0.0);
    }

    /// Measures the recent speed from the baseline as well.
    pub fn forget_recent(&mut self) {
        self.speedometer.start_again(self.speedometer.baseline);
        self.figures.recent_speed = 0.0;
    }

    /// Leaves the time before that moment out of the load.
    pub fn time_load_from(&mut self, paced: u64) {
        if let Host::Working { since, .. } | Host::Waiting { since, .. } = &mut self.host {
            *since = paced;
        }
    }

    /// The host asks for a step.
    #[inline(always)]
    pub fn ask(&mut self, clock: Instant, state: &timeline::State) {
        let (mut since, worked) = match self.host {
            Host::Waiting { .. } => return,
            Host::Unmeasured => (state.paced_at(clock), Span::ZERO),
            Host::Working { since, released } => (since, clock - released),
        };
        add_until(&mut self.figures.working, &mut since, state.paced_at(clock));
        self.host = Host::Waiting { since, worked };
    }

    /// How long the host worked before it asked for the step to come.
    #[inline(always)]
    pub fn worked(&self) -> Span {
        if let Host::Waiting { worked, .. } = self.host { worked } else { Span::ZERO }
    }

    #[inline(always)]
    fn count(&mut self, cause: Cause) {
        match cause {
            Cause::Event { .. } => self.figures.events += 1,
            Cause::Tick { skipped, .. } => {
                self.figures.ticks += 1;
                self.figures.skipped = self.figures.skipped.saturating_add(skipped);
            }
            Cause::Limit => {}
        }
    }

    /// The host gets a step.
    #[inline(always)]
    pub fn record(&mut self, time: Time, cause: Cause, clock: Instant, state: &timeline::State) {
        self.count(cause);
        self.figures.time = time;
        let paced = state.paced_at(clock);
        let mut since = if let Host::Waiting { since, .. } = self.host { since } else { paced };
        add_until(&mut self.figures.waiting, &mut since, paced);
        self.host = Host::Working { since, released: clock };
        if state.line.rate != Rate::Paused {
            self.measure_speed(Mark::new(clock, time));
        }
    }

    /// For a step that had a deadline.
    #[inline(always)]
    pub fn record_lag(&mut self, lag: Span, time: Time, overrun: bool) {
        let (figures, lag) = (&mut self.figures, lag.saturating_nanos());
        if lag > figures.lateness[2] {
            (figures.lateness[2], figures.latest_at) = (lag, time);
        }
        let ([median, tail], worst) = (self.lateness.record(lag), figures.lateness[2]);
        figures.lateness = [median.min(worst), tail.min(worst), worst];
        figures.overruns += u64::from(overrun);
    }

    #[inline(always)]
    fn measure_speed(&mut self, step: Mark) {
        self.speedometer.pass(step);
        let figures = &mut self.figures;
        if let Some(speed) = step.speed_since(self.speedometer.baseline) {
            figures.achieved_speed = speed;
        }
        if let Some(speed) = step.speed_since(self.speedometer.recent) {
            figures.recent_speed = speed;
        }
        figures.measured_at = step.clock.to_word();
    }
}

/// Adds the time from `since` to `now`, unless that is negative, and moves `since` there.
#[inline(always)]
fn add_until(total: &mut u64, since: &mut u64, now: u64) {
    let span = (now.wrapping_sub(*since) as i64).max(0) as u64;
    (*total, *since) = (total.saturating_add(span), now);
}
