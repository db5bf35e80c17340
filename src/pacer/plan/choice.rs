//! Choosing what comes next, by the timeline's state: a planned step, an injection, or waiting.

use super::agenda::Injected;
use super::sequence::{Planned, Source, Upcoming};
use super::{LastStep, Planner, Situation};
use crate::sync::SlotId;
use crate::timeline::{Instant, Timing};
use crate::{Error, Result, Time};

#[derive(Clone, Copy, Debug)]
pub(in crate::pacer) enum Verdict {
    /// This step is due. On a shared timeline it still needs its turn.
    Due(Choice),
    /// This step falls due at this clock reading, unless there is news first.
    Until(Instant, Choice),
    /// The next step must wait until the timeline is steered.
    Barred,
    /// There is no step to come.
    Idle,
    /// The ticker has ended and nothing else is left, or the run is over.
    End,
    /// The pacer has had its steps up to another's restart.
    Restarted,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::pacer) enum Choice {
    Planned { planned: Planned, timing: Timing },
    Injected { time: Time, slot: SlotId, delays_a_due_step: bool },
}

impl Planner {
    #[inline(always)]
    pub fn decide(&self, at: &Situation) -> Result<Verdict> {
        let planned = self.sequence.planned(at.limit);
        let verdict = planned.map_or(Verdict::Idle, |planned| verdict_on(planned, at));
        if self.sequence.agenda.has_injected()
            && let Some(injection) = self.choose_injection(planned, &verdict, at)
        {
            return Ok(Verdict::Due(injection));
        }
        if at.follower.is_some() && at.state.last_time(at.generation).is_some() {
            return Ok(self.wind_up(verdict, at));
        }
        match (verdict, self.sequence.upcoming) {
            (Verdict::Idle, Upcoming::Ended(Error::End)) => Ok(Verdict::End),
            (Verdict::Idle, Upcoming::Ended(error)) => Err(error),
            _ => Ok(verdict),
        }
    }

    /// In a generation that has ended. A limit that is passed again and again must not keep it going.
    #[cold]
    fn wind_up(&self, verdict: Verdict, at: &Situation) -> Verdict {
        let is_repeated = |planned: Planned| {
            matches!(planned.source, Source::Limit)
                && (planned.time, self.last) == (self.sequence.time, LastStep::Limit)
        };
        match verdict {
            Verdict::Due(Choice::Planned { planned, .. }) if !is_repeated(planned) => verdict,
            _ if at.generation == at.state.generation => Verdict::End,
            _ => Verdict::Restarted,
        }
    }

    /// The first injection, if it goes before the planned step.
    #[inline]
    fn choose_injection(
        &self,
        planned: Option<Planned>,
        verdict: &Verdict,
        at: &Situation,
    ) -> Option<Choice> {
        let injected = self.sequence.agenda.first_injected(at.slots)?;
        let mut rival = planned.filter(|_| matches!(verdict, Verdict::Due(_)));
        let present = match at.follower {
            None => at.state.clock_time(at.clock),
            Some(_) if at.generation != at.state.generation || at.state.awaits_start() => {
                return None;
            }
            Some(follower) => {
                rival = rival.filter(|rival| follower.hold(at.state, rival.time).is_none());
                at.state.now(at.clock, &follower.shared.timeline().extent(at.state)).time()
            }
        };
        let latest = present.min(planned.map_or(Time::MAX, |next| next.time));
        let time = injected.sent_at.min(latest).max(self.sequence.time);
        if rival.is_some_and(|rival| !self.goes_first(injected, time, rival)) {
            return None;
        }
        // In a pause it overtakes an event that was sent first, so it must not share its time.
        let overtakes = planned.is_some_and(|next| next.precedes(injected, time));
        let time = time.just_before().filter(|_| overtakes).unwrap_or(time).max(self.sequence.time);
        Some(Choice::Injected { time, slot: injected.slot, delays_a_due_step: rival.is_some() })
    }

    /// Injections that were here when `rival` fell due go before it, and later ones after it.
    fn goes_first(&self, injected: Injected, time: Time, rival: Planned) -> bool {
        let sent_before_rival =
            matches!(rival.source, Source::Event(event) if injected.serial < event.serial());
        let in_time = self.cutoff.is_none_or(|cutoff| injected.serial < cutoff);
        sent_before_rival || in_time && !rival.precedes(injected, time)
    }
}

#[inline(always)]
fn verdict_on(planned: Planned, at: &Situation) -> Verdict {
    let timing = at.timing(planned.time);
    let choice = Choice::Planned { planned, timing };
    match timing {
        Timing::Deadline(due) | Timing::FreeFrom(due) if at.clock < due => {
            Verdict::Until(due, choice)
        }
        Timing::Barred => Verdict::Barred,
        _ => Verdict::Due(choice),
    }
}

impl Situation<'_> {
    #[inline(always)]
    pub fn timing(&self, time: Time) -> Timing {
        match self.state.timing(time, self.generation) {
            Timing::SingleStep if self.is_observer() => Timing::Barred,
            timing => timing,
        }
    }

    #[inline(always)]
    pub(super) fn is_observer(&self) -> bool {
        self.follower.is_some_and(|follower| follower.rank.is_observer())
    }
}

impl Planned {
    /// Whether this is an event for the injection's time that was sent before it.
    fn precedes(self, injected: Injected, time: Time) -> bool {
        self.time == time
            && matches!(self.source, Source::Event(event) if event.serial() < injected.serial)
    }
}
