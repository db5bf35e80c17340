//! Turning a choice into a step, and moving time once the gate has let it through.

use std::time::Duration;

use super::Planner;
use super::choice::Choice;
use super::sequence::{Planned, Source};
use crate::pacer::shared::{Progress, SlotId, Slots};
use crate::pacer::speed::{Wall, time_at};
use crate::pacer::{Cause, Outcome, Step};
use crate::ticker::Tick;
use crate::{Result, Time};

impl Planner {
    /// Delivers a choice if `commit` agrees. If not, nothing has changed.
    #[inline]
    pub fn deliver(
        &mut self,
        choice: Choice,
        now: Wall,
        limit: Option<Time>,
        slots: &Slots,
        commit: impl FnOnce(Progress) -> bool,
    ) -> Result<Option<Outcome>> {
        let outcome = match choice {
            Choice::Planned { planned, deadline } => {
                self.deliver_planned(planned, deadline, now, limit, slots, commit)?
            }
            Choice::Injected { time, slot, delays_a_due_step } => {
                let step = Step { time, lag: Duration::ZERO, cause: event(slots, slot) };
                self.pass(&step, commit).then(|| {
                    self.sequence.agenda.remove(slots, slot);
                    let cutoff = self.cutoff.unwrap_or(self.sequence.agenda.received());
                    self.cutoff = delays_a_due_step.then_some(cutoff);
                    self.asked_before = self.asked;
                    // The host has asked for the step that this one delays, and that still counts.
                    self.asked = self.asked.filter(|_| delays_a_due_step);
                    self.hand_over(time, now);
                    Outcome::Step(step)
                })
            }
        };
        Ok(outcome)
    }

    #[inline]
    fn deliver_planned(
        &mut self,
        planned: Planned,
        mut deadline: Option<Wall>,
        now: Wall,
        limit: Option<Time>,
        slots: &Slots,
        commit: impl FnOnce(Progress) -> bool,
    ) -> Result<Option<Outcome>> {
        let shares_deadline = planned.time == self.sequence.time;
        let asked = self.asked_before.filter(|_| shares_deadline).or(self.asked);
        let excused = matches!(planned.source, Source::Event(event) if event.was_sent_late());
        let overrun =
            deadline.zip(asked).filter(|_| !excused).map_or(0, |(due, asked)| asked.min(now) - due);

        let mut time = planned.time;
        let cause = match planned.source {
            Source::Event(scheduled) => event(slots, scheduled.slot),
            Source::Tick { due } if self.overrun.skips(overrun) => {
                let injected = self.sequence.agenda.first_injected(slots);
                let until = time_at(self.position_at(now))
                    .min(injected.map_or(Time::MAX, |first| first.position));
                let (tick, skipped) = self.sequence.skip(Tick { time, due }, until, limit)?;
                (time, deadline) = (tick.time, Some(self.timeline.deadline(tick.time)));
                Cause::Tick { due: tick.due, skipped }
            }
            Source::Tick { due } => Cause::Tick { due, skipped: 0 },
            Source::Limit => Cause::Limit,
        };
        let lag = deadline.map_or(0, |deadline| now - deadline);
        let step = Step { time, lag: Time::saturating_from_nanos(lag).into(), cause };
        if !self.pass(&step, commit) {
            return Ok(None);
        }

        if let Source::Event(scheduled) = planned.source {
            self.sequence.agenda.remove(slots, scheduled.slot);
        }
        if deadline.is_some() {
            let slip = self.overrun.slip(overrun);
            self.timeline.wall += slip;
            self.stats.forgive(slip);
            self.stats.record_lag(lag, overrun > 0);
        }
        self.steps_taken += u64::from(self.dial.is_paused());
        (self.asked_before, self.asked, self.cutoff) = (asked, None, None);
        self.hand_over(time, now);
        Ok(Some(if self.overrun.fails(lag) { Outcome::Late(step) } else { Outcome::Step(step) }))
    }

    /// The next tick or limit with no look at the clock, for when `can_sprint`. Anything else,
    /// errors too, is left to the full path.
    #[inline(always)]
    pub fn sprint(
        &mut self,
        limit: Option<Time>,
        commit: impl FnOnce(Progress) -> bool,
    ) -> Option<Step> {
        self.sequence.ask_ticker().ok()?;
        let Planned { time, source } = self.sequence.planned(limit)?;
        let cause = match source {
            Source::Tick { due } => Cause::Tick { due, skipped: 0 },
            Source::Limit if time >= self.sequence.time => Cause::Limit,
            _ => return None,
        };
        let step = Step { time, lag: Duration::ZERO, cause };
        self.pass(&step, commit).then_some(step)
    }

    #[inline(always)]
    fn pass(&mut self, step: &Step, commit: impl FnOnce(Progress) -> bool) -> bool {
        let is_tick = matches!(step.cause, Cause::Tick { .. });
        if !commit(Progress {
            time: step.time,
            ticks: self.stats.ledger.ticks + u64::from(is_tick),
        }) {
            return false;
        }
        self.sequence.pass(step.time, is_tick);
        self.stats.count(step);
        true
    }

    #[inline]
    fn hand_over(&mut self, time: Time, now: Wall) {
        (self.settled, self.waiting) = (now, false);
        if self.timeline.pace.is_some() {
            self.stats.end_wait(now);
        }
        self.stats.measure_speed(now, time);
    }
}

fn event(slots: &Slots, slot: SlotId) -> Cause {
    Cause::Event { token: slots[slot].token() }
}
