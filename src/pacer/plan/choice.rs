//! Choosing what comes next: a planned step, an injection, or waiting.

use super::agenda::Injected;
use super::sequence::{Candidate, Source, Upcoming};
use super::{Planner, Situation};
use crate::Time;
use crate::timeline::{Instant, Timing};

/// What to do next. The planner gives some of these, and a shared timeline adds the rest.
#[derive(Clone, Copy, Debug)]
#[repr(u64)]
pub(in crate::pacer) enum Verdict {
    Due(Choice),
    /// The step falls due when its timing says, unless there is news first.
    Early(Choice),
    /// Other members are in the way.
    Held,
    /// The next step must wait until the timeline is steered.
    Barred,
    /// There is no step to come.
    Idle,
    /// The ticker has ended and nothing else is left, or the run is over.
    End,
    /// The same, as the next tick lies past the last time.
    Overflow,
    Lost,
    /// The pacer has had its steps up to another's restart.
    Restarted,
    /// The state has just been changed.
    LookAgain,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::pacer) struct Choice {
    pub step: Candidate,
    pub timing: Timing,
}

/// What a pacer that has nothing to report is waiting for.
#[derive(Clone, Copy, Debug)]
pub(in crate::pacer) enum Wait {
    Until(Instant),
    Held,
    Barred,
    Idle,
}

impl Verdict {
    #[inline(always)]
    pub fn wait(self) -> Option<Wait> {
        match self {
            Self::Early(choice) => choice.timing.not_before().map(Wait::Until),
            Self::Held => Some(Wait::Held),
            Self::Barred => Some(Wait::Barred),
            Self::Idle => Some(Wait::Idle),
            _ => None,
        }
    }
}

impl Planner {
    #[inline(always)]
    pub fn decide(&self, at: Situation) -> Verdict {
        let verdict = match (self.sequence.planned(at.limit), self.sequence.upcoming) {
            (Some(step), _) => match at.timing(step.time) {
                Timing::Barred => Verdict::Barred,
                timing if timing.not_before().is_some_and(|due| at.clock < due) => {
                    Verdict::Early(Choice { step, timing })
                }
                timing => Verdict::Due(Choice { step, timing }),
            },
            // Before a shared start, an injection has to wait.
            (None, _) if self.sequence.agenda.has_injected() => Verdict::Idle,
            (None, Upcoming::Ended) => Verdict::End,
            (None, Upcoming::Overflowed) => Verdict::Overflow,
            (None, _) => Verdict::Idle,
        };
        if self.sequence.agenda.has_injected()
            && let Some(step) = self.choose_injection(matches!(verdict, Verdict::Due(_)), at)
        {
            return Verdict::Due(Choice { step, timing: Timing::Free });
        }
        if at.follower.is_none() || at.state.last_time(at.generation).is_none() {
            return verdict;
        }
        // Its generation has ended.
        match verdict {
            Verdict::Due(_) => verdict,
            _ if at.generation == at.state.generation => Verdict::End,
            _ => Verdict::Restarted,
        }
    }

    /// The first injection, if it goes before the planned step.
    #[inline(always)]
    fn choose_injection(&self, is_planned_due: bool, at: Situation) -> Option<Candidate> {
        let injected = self.sequence.agenda.first_injected(at.slots)?;
        let planned = self.sequence.planned(at.limit);
        let mut rival = planned.filter(|_| is_planned_due);
        let present = match at.follower {
            None => at.state.clock_time(at.clock),
            Some(_) if at.generation != at.state.generation || at.state.awaits_start() => {
                return None;
            }
            Some(follower) => {
                rival =
                    rival.filter(|rival| follower.step_hold(at.state, rival.time, false).is_none());
                follower.now(at.state, at.clock)
            }
        };
        let latest = present.min(planned.map_or(Time::MAX, |next| next.time));
        let time = injected.sent_at.min(latest).max(self.sequence.time);
        if rival.is_some_and(|rival| !self.goes_first(injected, time, rival)) {
            return None;
        }
        // In a pause it overtakes an event that was sent first, so it must not share its time.
        let overtakes = planned.is_some_and(|next| self.precedes(next, injected, time));
        let time = if overtakes {
            time.just_before().unwrap_or(time).max(self.sequence.time)
        } else {
            time
        };
        Some(Candidate {
            time,
            source: if rival.is_some() { Source::InjectionAhead } else { Source::Injection },
        })
    }

    /// Injections that were here when `rival` fell due go before it, and later ones after it.
    #[inline(always)]
    fn goes_first(&self, injected: Injected, time: Time, rival: Candidate) -> bool {
        let sent_before_rival = self.serial_of(rival).is_some_and(|rival| injected.serial < rival);
        let in_time = self.cutoff.is_none_or(|cutoff| injected.serial < cutoff);
        sent_before_rival || in_time && !self.precedes(rival, injected, time)
    }

    /// Whether `step` is an event for the injection's time that was sent before it.
    #[inline(always)]
    fn precedes(&self, step: Candidate, injected: Injected, time: Time) -> bool {
        step.time == time && self.serial_of(step).is_some_and(|serial| serial < injected.serial)
    }

    #[inline(always)]
    fn serial_of(&self, step: Candidate) -> Option<u64> {
        let event = self.sequence.agenda.first_scheduled().filter(|_| step.source == Source::Event);
        event.map(|event| event.serial())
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
