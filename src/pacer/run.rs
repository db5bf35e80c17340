//! The wait loop: read the clock and the news, ask the planner, then deliver or pass time.

use std::time::Duration;

use super::plan::{News, Verdict};
use super::speed::Wall;
use super::stats::Ledger;
use super::{Outcome, Pacer, Step, WaitMode, wait};
use crate::{Result, Time, sys};

/// At infinite speed the clock is read once in this many steps, to measure the achieved speed.
const LONGEST_SPRINT: u32 = 1024;

/// The monotonic clock, and the pacer's own at about the same moment.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reading {
    pub real: u64,
    pub wall: Wall,
}

impl Pacer {
    /// Waits for the earliest of the next tick, the next event and `limit`, for at most `timeout` of
    /// real time. A limit before the current time is [`Error::Past`](crate::Error::Past).
    #[inline(always)]
    pub fn wait(&mut self, limit: Option<Time>, timeout: Option<Duration>) -> Result<Outcome> {
        match self.sprint(limit) {
            Some(step) => Ok(Outcome::Step(step)),
            None => self.wait_by_the_clock(limit, timeout),
        }
    }

    #[inline(always)]
    fn sprint(&mut self, limit: Option<Time>) -> Option<Step> {
        self.sprint_left = self.sprint_left.checked_sub(1)?;
        self.planner.sprint(limit, |progress| self.shared.gate.commit_if_quiet(progress))
    }

    #[inline(never)]
    fn wait_by_the_clock(
        &mut self,
        limit: Option<Time>,
        timeout: Option<Duration>,
    ) -> Result<Outcome> {
        let last_sprint = self.sprint_length;
        self.end_sprint();
        let mut now = Reading::default();
        let outcome = self.run(&mut now, limit, timeout);
        if matches!(outcome, Ok(Outcome::Step(_))) && self.planner.can_sprint() {
            self.sprint_length = (2 * last_sprint).clamp(1, LONGEST_SPRINT);
            self.sprint_left = self.sprint_length;
        }
        self.publish();
        if self.watch.is_open() {
            self.rearm_after(outcome, now, limit);
        }
        outcome
    }

    #[inline(always)]
    fn run(
        &mut self,
        now: &mut Reading,
        limit: Option<Time>,
        timeout: Option<Duration>,
    ) -> Result<Outcome> {
        if self.shared.gate.report_halt() {
            return Ok(Outcome::Halted);
        }
        let mut real = sys::now();
        self.planner.check(limit)?;
        let give_up = timeout
            .map_or(u64::MAX, |timeout| to_real(Wall::from(real) + timeout.as_nanos() as Wall));
        loop {
            *now = self.look_around(real, limit)?;
            let choice = match self.planner.decide(now.wall, limit, &self.shared.slots)? {
                Verdict::Due(choice) => Some(choice),
                Verdict::End => return Ok(Outcome::End),
                _ if now.real >= give_up => return Ok(Outcome::Timeout),
                Verdict::Idle if self.planner.is_paused() => {
                    now.real = wait::sleep(&self.shared, give_up);
                    None
                }
                Verdict::Idle => {
                    now.real = self.waiter.wait(&self.shared, now.real, u64::MAX, give_up);
                    None
                }
                Verdict::Until(deadline, choice) => {
                    self.approach(now, deadline, give_up).then_some(choice)
                }
            };
            if let Some(choice) = choice {
                let commit = |progress| self.shared.gate.commit(progress);
                if let Some(outcome) =
                    self.planner.deliver(choice, now.wall, limit, &self.shared.slots, commit)?
                {
                    return Ok(outcome);
                }
            }
            if self.shared.gate.report_halt() {
                return Ok(Outcome::Halted);
            }
            real = now.real;
        }
    }

    /// Passes time towards a deadline. True if it was reached with nothing new to think about,
    /// which spares the step a second round of planning.
    #[inline(always)]
    fn approach(&mut self, now: &mut Reading, deadline: Wall, give_up: u64) -> bool {
        if self.clock.is_some() && self.waiter.mode == WaitMode::Spin {
            now.real = sys::now();
            return false;
        }
        let real_deadline = self.real_deadline(*now, deadline);
        now.real = self.waiter.wait(&self.shared, now.real, real_deadline, give_up);
        now.wall = now.real.into();
        self.clock.is_none() && now.wall >= deadline && !self.shared.gate.has_news()
    }

    /// Brings the planner up to date, given a fresh reading of the monotonic clock.
    #[inline(always)]
    pub(super) fn look_around(&mut self, real: u64, limit: Option<Time>) -> Result<Reading> {
        let mut now = self.read_clock(real)?;
        if self.shared.gate.has_news() || !self.planner.is_anchored() {
            now = self.take_news(now, limit)?;
        }
        self.planner.ask(now.wall);
        Ok(now)
    }

    #[inline(never)]
    fn take_news(&mut self, earlier: Reading, limit: Option<Time>) -> Result<Reading> {
        let events = self.shared.gate.take_mail();
        self.watch.news_taken();
        let (dial, resets) = (self.shared.dial(), self.shared.resets());
        // News is dated by a reading that follows it. The mail is taken, so it is filed even if
        // that reading fails.
        let reading = self.read_clock(sys::now());
        let now = reading.unwrap_or(earlier);
        let mut news = News { dial, events, resets, stamped: self.clock.is_none(), now: now.wall };
        if self.planner.is_anchored() {
            self.planner.absorb(&news, &self.shared.slots, limit);
            return reading;
        }
        let anchor = std::mem::take(&mut self.start).anchor(&news, now.real);
        // The odometer must not run before a start that is still to come, or wait for one that was cancelled.
        if news.stamped && anchor.max(dial.stamp.into()) > now.wall {
            news.dial =
                self.shared.turn_dial(|dial| dial.starting_at(to_real(anchor.max(now.wall))));
        }
        self.planner.anchor(anchor, &news, &self.shared.slots);
        reading
    }

    #[inline(always)]
    fn read_clock(&mut self, real: u64) -> Result<Reading> {
        let wall = self.clock.as_mut().map_or(Ok(real.into()), |clock| clock.read())?;
        Ok(Reading { real, wall })
    }

    pub(super) fn real_deadline(&mut self, now: Reading, deadline: Wall) -> u64 {
        match &mut self.clock {
            Some(clock) => clock.next_look(now.real, now.wall, deadline),
            None => to_real(deadline),
        }
    }

    /// Comes before any step that changes more than the gate shows, or snapshots would mix two steps.
    #[inline]
    pub(super) fn end_sprint(&mut self) {
        if self.sprint_length != 0 {
            (self.sprint_length, self.sprint_left) = (0, 0);
            self.publish();
        }
    }

    #[inline]
    pub(super) fn publish(&self) {
        let (time, sprinting) = (self.planner.progress().time, self.sprint_length != 0);
        self.shared.publish(&Ledger { time, sprinting, ..self.planner.stats.ledger });
    }
}

fn to_real(wall: Wall) -> u64 {
    wall.clamp(0, u64::MAX.into()) as u64
}
