//! Turning a choice into a step under the overrun policy, and moving on once it is official.

use super::choice::Choice;
use super::sequence::{Candidate, Source, Upcoming, earliest};
use super::{Overrun, Planner, Situation};
use crate::pacer::{Cause, Step};
use crate::sync::Slots;
use crate::ticker::Tick;
use crate::timeline::{Instant, Next, Progress, Span, Timing};
use crate::{Result, Time};

/// The one record of a step. Making it changes nothing; the statistics and the trace read it.
#[derive(Clone, Copy, Debug)]
pub(in crate::pacer) struct Delivery {
    pub step: Candidate,
    pub cause: Cause,
    pub timing: Timing,
    /// What the pacer publishes as its next step.
    pub next: Next,
    /// Whether the host first asked for it after its deadline.
    pub overrun: bool,
    /// How far this and all later deadlines move.
    pub slip: Span,
    upcoming: Upcoming,
}

impl Delivery {
    #[inline(always)]
    pub fn progress(&self) -> Progress {
        Progress { time: self.step.time, next: self.next }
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
        at: Situation,
        may_call_host: bool,
    ) -> Result<Delivery> {
        let Choice { mut step, mut timing } = choice;
        // How late the host asked, and how late it is now.
        let (overrun, lag) = match timing {
            Timing::Deadline(due) if !self.is_excused(step) => {
                (self.asked_for(step).unwrap_or(at.clock).min(at.clock) - due, at.clock - due)
            }
            _ => (Span::ZERO, Span::ZERO),
        };
        let (mut cause, mut slip) = (self.cause_of(step, at.slots), Span::ZERO);
        if let (Overrun::Skip(tolerance), Cause::Tick { due, .. }) = (self.overrun, cause) {
            // An observer that cannot be late still skips, to keep up with the members.
            let is_behind = lag > tolerance.into() || timing == Timing::Free && at.is_observer();
            if is_behind && (may_call_host || !self.sequence.is_custom()) {
                let (tick, skipped) = self.skip(Tick { time: step.time, due }, at)?;
                (step.time, timing) = (tick.time, at.timing(tick.time));
                cause = Cause::Tick { due: tick.due, skipped };
            }
        }
        let (upcoming, next) = self.sequence.after(step, at.limit);
        if let Overrun::Slip(tolerance) = self.overrun {
            let may_matter = lag > overrun.max(tolerance.into());
            let counts_lag = may_matter
                && (may_call_host || !self.sequence.is_custom())
                && self.is_next_due(step, upcoming, next, at)?;
            slip = (if counts_lag { lag } else { overrun } - tolerance.into()).max(Span::ZERO);
        }
        Ok(Delivery { step, cause, timing, next, overrun: overrun > Span::ZERO, slip, upcoming })
    }

    #[inline(always)]
    fn cause_of(&self, step: Candidate, slots: &Slots) -> Cause {
        match step.source {
            Source::Tick => Cause::Tick { due: self.sequence.due(), skipped: 0 },
            Source::Limit => Cause::Limit,
            source => Cause::Event {
                token: self.sequence.agenda.first_token(slots, source == Source::Event),
            },
        }
    }

    /// An event that was sent after its time is not the host's fault.
    #[inline(always)]
    fn is_excused(&self, step: Candidate) -> bool {
        step.source == Source::Event
            && self.sequence.agenda.first_scheduled().is_some_and(|event| event.was_sent_late())
    }

    /// When the host asked for the first step at that time.
    #[inline(always)]
    fn asked_for(&self, step: Candidate) -> Option<Instant> {
        match self.asked_before {
            Some(before) if step.time == self.sequence.time => Some(before),
            _ => self.asked,
        }
    }

    /// A tick is due only when the clock and the order allow it, and no injection comes before it.
    #[inline(never)]
    fn skip(&mut self, first: Tick, at: Situation) -> Result<(Tick, u64)> {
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
    #[inline(always)]
    fn is_next_due(
        &mut self,
        step: Candidate,
        upcoming: Upcoming,
        next: Next,
        at: Situation,
    ) -> Result<bool> {
        let next = match next {
            Next::At(time) => Some(time),
            Next::Nothing => None,
            Next::Unknown => {
                let limit = at.limit.filter(|_| step.source != Source::Limit);
                let tick = self.sequence.peek_tick(upcoming, step.time)?;
                earliest(step.time, tick, self.sequence.agenda.first_scheduled(), limit)
                    .map(|first| first.time)
            }
        };
        let timing = next.filter(|&next| next > step.time).map(|next| at.timing(next));
        Ok(matches!(timing, Some(Timing::Deadline(due)) if due <= at.clock))
    }

    /// Moves past a step that has been made official.
    #[inline(always)]
    pub fn pass(&mut self, delivery: &Delivery, slots: &Slots) {
        let Candidate { time, source } = delivery.step;
        self.follows_injection = matches!(source, Source::Injection | Source::InjectionAhead);
        if self.follows_injection {
            self.sequence.agenda.remove_injected(slots);
            self.asked_before = self.asked;
        } else {
            self.asked_before = self.asked_for(delivery.step);
        }
        if source == Source::Event {
            self.sequence.agenda.remove_scheduled(slots);
        }
        // The host has asked for the step that an injection delays, and that still counts.
        if source == Source::InjectionAhead {
            self.cutoff.get_or_insert(self.sequence.agenda.received());
        } else {
            (self.asked, self.cutoff) = (None, None);
        }
        (self.sequence.time, self.sequence.upcoming) = (time, delivery.upcoming);
    }

    /// The next tick or limit, if `commit`, which is told whether it is a tick, takes it with no look at the clock. For a planner that
    /// `is_plain`.
    #[inline(always)]
    pub fn pass_unclocked(
        &mut self,
        limit: Option<Time>,
        commit: impl FnOnce(Progress, bool) -> bool,
    ) -> Option<Step> {
        let Candidate { time, source } = self.sequence.planned(limit)?;
        // Each source is compiled apart, so that nothing asks again which it is.
        match source {
            Source::Tick => {
                let cause = Cause::Tick { due: self.sequence.due(), skipped: 0 };
                self.pass_if(Candidate { time, source: Source::Tick }, cause, limit, commit)
            }
            Source::Limit => {
                self.pass_if(Candidate { time, source: Source::Limit }, Cause::Limit, limit, commit)
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn pass_if(
        &mut self,
        step: Candidate,
        cause: Cause,
        limit: Option<Time>,
        commit: impl FnOnce(Progress, bool) -> bool,
    ) -> Option<Step> {
        let (upcoming, next) = self.sequence.after(step, limit);
        if !commit(Progress { time: step.time, next }, step.source == Source::Tick) {
            return None;
        }
        (self.sequence.time, self.sequence.upcoming) = (step.time, upcoming);
        Some(Step::unpaced(step.time, cause))
    }
}
