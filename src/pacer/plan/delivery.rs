//! Turning a choice into a step under the overrun policy, and moving on once it is official.

use super::agenda::token_in;
use super::choice::Choice;
use super::sequence::{Planned, Source, Upcoming, earliest};
use super::{LastStep, Planner, Situation};
use crate::pacer::{Cause, Step};
use crate::sync::{SlotId, Slots};
use crate::ticker::Tick;
use crate::timeline::{Instant, Next, Progress, Span, Timing};
use crate::{Result, Time};

/// The one record of a step. Making it changes nothing; the statistics and the trace read it.
#[derive(Clone, Copy, Debug)]
pub(in crate::pacer) struct Delivery {
    pub time: Time,
    pub cause: Cause,
    pub timing: Timing,
    /// What the pacer publishes as its next step.
    pub next: Next,
    /// Whether the host first asked for it after its deadline.
    pub overrun: bool,
    /// How far this and all later deadlines move.
    pub slip: Span,
    origin: Origin,
    upcoming: Upcoming,
}

#[derive(Clone, Copy, Debug)]
enum Origin {
    /// With the slot of an event, and when the host asked for the first step at this time.
    Planned(Option<SlotId>, Option<Instant>),
    Injected {
        slot: SlotId,
        delays_a_due_step: bool,
    },
}

impl Delivery {
    #[inline(always)]
    pub fn progress(&self) -> Progress {
        Progress { time: self.time, next: self.next }
    }

    #[inline(always)]
    pub fn deadline(&self) -> Option<Instant> {
        if let Timing::Deadline(deadline) = self.timing { Some(deadline) } else { None }
    }
}

impl Planner {
    /// Unless `may_call_host`, a custom ticker is not asked about the ticks after this step.
    #[inline(always)]
    pub fn delivery(
        &mut self,
        choice: Choice,
        at: &Situation,
        may_call_host: bool,
    ) -> Result<Delivery> {
        let (mut planned, mut timing) = match choice {
            Choice::Planned { planned, timing } => (planned, timing),
            Choice::Injected { time, slot, delays_a_due_step } => {
                return Ok(Delivery {
                    time,
                    cause: Cause::Event { token: token_in(at.slots, slot) },
                    timing: Timing::Free,
                    next: self.sequence.next(at.limit),
                    overrun: false,
                    slip: Span::ZERO,
                    origin: Origin::Injected { slot, delays_a_due_step },
                    upcoming: self.sequence.upcoming,
                });
            }
        };
        let shares_deadline = planned.time == self.sequence.time;
        let asked = self.asked_before.filter(|_| shares_deadline).or(self.asked);
        let excused = matches!(planned.source, Source::Event(event) if event.was_sent_late());
        // How late the host asked, and how late it is now.
        let (overrun, lag) = match timing {
            Timing::Deadline(due) if !excused => {
                (asked.unwrap_or(at.clock).min(at.clock) - due, at.clock - due)
            }
            _ => (Span::ZERO, Span::ZERO),
        };
        let may_look_ahead = may_call_host || !self.sequence.is_custom();

        let (cause, slot) = match planned.source {
            Source::Event(event) => {
                (Cause::Event { token: token_in(at.slots, event.slot) }, Some(event.slot))
            }
            Source::Limit => (Cause::Limit, None),
            Source::Tick { due } if may_look_ahead && self.skips(lag, timing, at) => {
                let (tick, skipped) = self.skip(Tick { time: planned.time, due }, at)?;
                (planned.time, timing) = (tick.time, at.timing(tick.time));
                (Cause::Tick { due: tick.due, skipped }, None)
            }
            Source::Tick { due } => (Cause::Tick { due, skipped: 0 }, None),
        };
        let (upcoming, next) = self.sequence.after(&planned, at.limit);
        let mut slip = self.overrun.slip(overrun);
        if self.overrun.slip(lag) > slip
            && may_look_ahead
            && self.is_next_due(&planned, upcoming, next, at)?
        {
            slip = self.overrun.slip(lag);
        }
        let (time, overrun, origin) =
            (planned.time, overrun > Span::ZERO, Origin::Planned(slot, asked));
        Ok(Delivery { time, cause, timing, next, overrun, slip, origin, upcoming })
    }

    /// An observer that cannot be late still skips, to keep up with the members.
    #[inline(always)]
    fn skips(&self, lag: Span, timing: Timing, at: &Situation) -> bool {
        match timing {
            Timing::Deadline(_) => self.overrun.skips(lag),
            _ => at.is_observer() && matches!(self.overrun, super::Overrun::Skip(_)),
        }
    }

    /// A tick is due only when the clock and the order allow it, and no injection comes before it.
    #[inline(never)]
    fn skip(&mut self, first: Tick, at: &Situation) -> Result<(Tick, u64)> {
        let injected = self.sequence.agenda.first_injected(at.slots).map(|first| first.sent_at);
        let allowed = at.follower.map(|follower| follower.allowed_until(at.state));
        let due = at.state.due_until(at.clock, at.generation);
        self.sequence.skip(
            first,
            [injected, allowed].into_iter().flatten().fold(due, Time::min),
            at.limit,
        )
    }

    /// Whether a step at a later time is due too. Of steps at one time, that is true only of the last.
    #[inline(never)]
    fn is_next_due(
        &mut self,
        step: &Planned,
        upcoming: Upcoming,
        next: Next,
        at: &Situation,
    ) -> Result<bool> {
        let next = match next {
            Next::At(time) => Some(time),
            Next::Nothing => None,
            Next::Unknown => {
                let limit = at.limit.filter(|_| !matches!(step.source, Source::Limit));
                let tick = self.sequence.peek_tick(upcoming, step.time)?;
                earliest(step.time, tick, self.sequence.agenda.first_scheduled(), limit)
            }
        };
        let timing = next.filter(|&next| next > step.time).map(|next| at.timing(next));
        Ok(matches!(timing, Some(Timing::Deadline(due)) if due <= at.clock))
    }

    /// Moves past a step that has been made official.
    #[inline(always)]
    pub fn pass(&mut self, delivery: &Delivery, slots: &Slots) {
        (self.sequence.time, self.sequence.upcoming) = (delivery.time, delivery.upcoming);
        match delivery.origin {
            Origin::Planned(slot, asked) => {
                if let Some(slot) = slot {
                    self.sequence.agenda.remove(slots, slot);
                }
                (self.asked_before, self.asked, self.cutoff) = (asked, None, None);
                self.last =
                    if delivery.cause == Cause::Limit { LastStep::Limit } else { LastStep::Other };
            }
            Origin::Injected { slot, delays_a_due_step } => {
                self.sequence.agenda.remove(slots, slot);
                let cutoff = self.cutoff.unwrap_or(self.sequence.agenda.received());
                self.cutoff = delays_a_due_step.then_some(cutoff);
                self.asked_before = self.asked;
                // The host has asked for the step that this one delays, and that still counts.
                self.asked = self.asked.filter(|_| delays_a_due_step);
                self.last = LastStep::Injection;
            }
        }
    }

    /// The next tick or limit, if `is_free` says that it needs no clock and `commit` takes it.
    /// For a planner that `is_plain`.
    #[inline(always)]
    pub fn pass_unclocked(
        &mut self,
        limit: Option<Time>,
        is_free: impl FnOnce(Time) -> bool,
        commit: impl FnOnce(Progress, Cause) -> bool,
    ) -> Option<Step> {
        let planned = self.sequence.planned(limit).filter(|planned| is_free(planned.time))?;
        let cause = match planned.source {
            Source::Tick { due } => Cause::Tick { due, skipped: 0 },
            Source::Limit => Cause::Limit,
            Source::Event(_) => return None,
        };
        let (upcoming, next) = self.sequence.after(&planned, limit);
        commit(Progress { time: planned.time, next }, cause).then(|| {
            (self.sequence.time, self.sequence.upcoming) = (planned.time, upcoming);
            Step::unpaced(planned.time, cause)
        })
    }
}
