//! The planner's verdict, with what the timeline and the other members add to it.

use super::Pacer;
use super::member::Request;
use super::observe::Reading;
use super::plan::{Choice, Situation, Source, Verdict};
use crate::timeline::{Instant, Timing};
use crate::{Error, Result, Time};

impl Pacer {
    #[inline(always)]
    pub(super) fn situation(&self, clock: Instant) -> Situation<'_> {
        Situation::of(&self.state, &self.link.slots, &self.member, self.limit, clock)
    }

    /// `is_early` in a wait, there is time for chores before the deadline.
    #[inline(always)]
    pub(super) fn decide(&mut self, now: Reading, is_early: bool) -> Result<Verdict> {
        let verdict = self.planner.decide(self.situation(now.clock));
        let is_stopped = matches!(verdict, Verdict::Barred | Verdict::Idle | Verdict::End);
        if is_stopped && self.state.stop.is_some() && self.reach_stop()? {
            return Ok(Verdict::LookAgain);
        }
        let (Some(member), state) = (&mut self.member, &self.state) else { return Ok(verdict) };
        if member.follower.has_loss(state) {
            return Ok(Verdict::Lost);
        }
        if state.has_ended() && !member.follower.rank.is_observer() {
            return Err(Error::Closed);
        }
        let request = match verdict {
            Verdict::Due(Choice { step, timing }) => match step.source {
                Source::Injection | Source::InjectionAhead if self.planner.follows_injection => {
                    Request::FurtherInjection(step.time)
                }
                Source::Injection | Source::InjectionAhead => Request::Injection(step.time),
                _ if timing == Timing::SingleStep => Request::SingleStep(step.time),
                _ => Request::Step(step.time),
            },
            Verdict::Barred | Verdict::Idle if state.awaits_start() => Request::Start,
            _ => Request::Nothing,
        };
        let is_held = member.ask(request, state);
        if is_held {
            member.note_held(now.real);
        }
        let has_time = is_early || is_held || matches!(request, Request::Nothing);
        if has_time && member.check_deaths(now.real, state)? {
            return Ok(Verdict::LookAgain);
        }
        match request {
            _ if is_held => Ok(Verdict::Held),
            Request::Start => Ok(Verdict::LookAgain),
            Request::SingleStep(time) => self.move_cut(time).map(|()| Verdict::LookAgain),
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

    /// Writes down a stop that has been reached, so that the observers get their steps up to it.
    #[cold]
    fn reach_stop(&mut self) -> Result<bool> {
        let timeline = self.link.timeline();
        let reached = timeline.write(&mut |state| timeline.reach_stop(state))?;
        if reached && self.member.is_some() {
            timeline.wake();
        }
        Ok(reached)
    }
}
