//! The pacer's part in a change to its timeline: resolving it, starting time, and measuring anew.

use std::time::SystemTime;

use super::observe::Reading;
use super::{Overrun, Pacer};
use crate::timeline::{ClockKind, Instant, Phase, Rate, Span, State};
use crate::{Result, Time, sys};

impl Pacer {
    /// Says whether the state may now be newer than the reading.
    #[inline(never)]
    pub(super) fn resolve_and_start(&mut self, now: Reading) -> Result<bool> {
        let (timeline, by_host) = (self.link.timeline(), self.clock.is_some().then_some(now.clock));
        let resolves = self.state.needs_resolving(now.clock);
        if resolves {
            timeline.resolve(by_host)?;
        }
        let follower = self.participant.as_ref().map(|participant| &participant.follower);
        let offset = || calendar_offset() + (now.clock - Instant::from_nanos(now.real));
        let started = timeline.write(&mut |state: &mut State| match follower {
            None => state.start(now.clock, offset),
            // The last of the others may have arrived after the reading.
            Some(follower) => {
                follower.latecomers(state).is_none()
                    && state.start(timeline.clock(state.clock), offset)
            }
        })?;
        if follower.is_some() && (resolves || started) {
            timeline.wake();
        }
        self.refresh_state();
        Ok(by_host.is_none() && (resolves || started && self.participant.is_some()))
    }

    /// Follows a start, a change of rate or a reset of the statistics.
    #[inline(never)]
    pub(super) fn follow_change(&mut self, now: Reading, was_reset: bool) -> Result<()> {
        let before = std::mem::replace(&mut self.counts, self.state.counts);
        let has_started = before.starts != self.counts.starts;
        if has_started {
            self.stats.time_load_from(self.state.paced_at(now.clock));
        } else if was_reset {
            self.stats.time_load_from(self.link.port().statistics.paced_before());
        }
        if !has_started && before.changes != self.counts.changes {
            self.bring_line_up(now.clock)?;
        }
        if was_reset || self.state.line.rate != Rate::Paused {
            self.set_baseline(now.clock);
            if was_reset || has_started || before.pauses != self.counts.pauses {
                self.stats.forget_recent();
            }
        }
        self.stats.publish(self.link.port());
        if let Some(ring) = self.link.trace() {
            self.tracer.mark_changes(ring, &self.state, now.clock);
        }
        Ok(())
    }

    /// The pacer may have taken steps at the old rate while a control was writing the new one.
    fn bring_line_up(&mut self, clock: Instant) -> Result<()> {
        let (timeline, time, generation) = (self.link.timeline(), self.time(), self.generation());
        if self.state.clock == ClockKind::Monotonic && self.state.is_behind(time, generation, clock)
        {
            timeline.write(&mut |state| {
                state.catch_up(time, generation, timeline.clock(state.clock))
            })?;
            timeline.wake();
            self.refresh_state();
        }
        Ok(())
    }

    /// A host that is behind is measured from its next step, unless that skips the backlog.
    fn set_baseline(&mut self, clock: Instant) {
        let clock =
            if self.state.phase == Phase::Countdown { self.state.line.anchor } else { clock };
        let next = match self.planner.sequence.planned(self.limit) {
            Some(next) if !matches!(self.planner.overrun, Overrun::Skip(_)) => next.time,
            _ => Time::MAX,
        };
        self.stats.set_baseline(clock, self.state.clock_time(clock).min(next).max(self.time()));
    }
}

/// The monotonic clock less Unix time. A try that was preempted is made again, and the quickest counts.
fn calendar_offset() -> Span {
    let mut best = (u64::MAX, 0);
    for _ in 0..3 {
        let (before, calendar, after) = (sys::now(), SystemTime::now(), sys::now());
        let unix_time = match calendar.duration_since(SystemTime::UNIX_EPOCH) {
            Ok(since) => since.as_nanos() as i128,
            Err(until) => -(until.duration().as_nanos() as i128),
        };
        best = best.min((after - before, i128::from(after) - unix_time));
        if best.0 < 500 {
            break;
        }
    }
    Span::from_nanos(best.1)
}
