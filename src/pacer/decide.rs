//! The planner's verdict, with what the timeline and the other members add to it.

use super::Pacer;
use super::observe::Reading;
use super::participant::Need;
use super::plan::{Choice, Situation, Source, Verdict};
use crate::timeline::{Instant, Timing};
use crate::{Error, Result, Time};

impl Pacer {
    #[inline(always)]
    pub(super) fn situation(&self, clock: Instant) -> Situation<'_> {
        Situation::of(&self.state, &self.link.slots, &self.participant, self.limit, clock)
    }

    /// `is_early` in a wait, there is time for chores before the deadline.
    #[inline(always)]
    pub(super) fn decide(&mut self, now: Reading, is_early: bool) -> Result<Verdict> {
        let verdict = self.planner.decide(self.situation(now.clock));
        let may_be_at_breakpoint = || {
            // At infinite speed an observer's step is due at once, and waits for the members.
            matches!(verdict, Verdict::Barred | Verdict::Idle | Verdict::End)
                || self.is_observer() && self.state.speed.get().is_infinite()
        };
        if self.state.breakpoint.is_some()
            && may_be_at_breakpoint()
            && self.link.timeline().write_down_breakpoint()?
        {
            return Ok(Verdict::LookAgain);
        }
        let (Some(participant), state) = (&mut self.participant, &self.state) else {
            return Ok(verdict);
        };
        if participant.follower.has_loss(state) {
            return Ok(Verdict::Lost);
        }
        if state.has_ended() && !participant.follower.rank.is_observer() {
            return Err(Error::Closed);
        }
        let need = match verdict {
            Verdict::Due(Choice { step, timing }) => match step.source {
                Source::Injection | Source::InjectionAhead if self.planner.follows_injection => {
                    Need::FurtherInjection(step.time)
                }
                Source::Injection | Source::InjectionAhead => Need::Injection(step.time),
                _ if timing == Timing::SingleStep => Need::SingleStep(step.time),
                _ => Need::Step(step.time),
            },
            Verdict::Barred | Verdict::Idle if state.awaits_start() => Need::Start,
            _ => Need::Nothing,
        };
        let is_held = participant.ask(need, state);
        if is_held {
            participant.note_held(now.real);
        }
        let has_time = is_early || is_held || matches!(need, Need::Nothing);
        if has_time && participant.check_deaths(now.real, state)? {
            return Ok(Verdict::LookAgain);
        }
        match need {
            _ if is_held => Ok(Verdict::Held),
            Need::Start => Ok(Verdict::LookAgain),
            Need::SingleStep(time) => self.move_cut(time).map(|()| Verdict::LookAgain),
            _ => Ok(verdict),
        }
    }

    /// A single step of a shared timeline moves the pause to the next time, for every pacer.
    #[cold]
    fn move_cut(&mut self, time: Time) -> Result<()> {
        let (timeline, generation) = (self.link.timeline(), self.generation());
        let moved = timeline.write(&mut |state| {
            state.timing(time, generation) == Timing::SingleStep
                && state.take_single_step(time, state.counts.pauses)
        })?;
        if moved {
            timeline.wake();
        }
        Ok(())
    }
}
