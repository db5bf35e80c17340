//! The wait loop: observe, decide, and then deliver, report or pass time.

use std::time::Duration;

use super::member::Request;
use super::observe::Reading;
use super::plan::{Choice, Situation, Verdict};
use super::{Outcome, Pacer};
use crate::timeline::{Hold, Instant, Stage, Timing};
use crate::{Error, Result, Time, sys};

/// How often a wait whose timeout has passed tries again, when news keeps stopping a step that is due.
const LAST_TRIES: u32 = 16;

/// What to do next.
#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    Deliver(Choice),
    Report(Outcome),
    /// The state has just been changed.
    LookAgain,
    Wait(Wait),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Wait {
    Until(Instant, Choice),
    Held(Hold, Request),
    /// For the timeline to be steered.
    Barred,
    /// For an event.
    Idle,
}

impl Pacer {
    /// Waits for the earliest of the next tick, the next event and `limit`, for at most `timeout` of
    /// real time. That finishes the last step.
    ///
    /// # Errors
    /// [`Error::Past`] for a limit before the current time, and those of the ticker or the clock.
    #[inline(always)]
    pub fn wait(&mut self, limit: Option<Time>, timeout: Option<Duration>) -> Result<Outcome> {
        match self.step_unclocked(limit)? {
            Some(step) => Ok(Outcome::Step(step)),
            None => self.wait_by_the_clock(limit, timeout),
        }
    }

    /// Says that the last step's work is done, and asks for the next one with this limit, as a wait
    /// with a zero timeout does. It delivers and reports nothing.
    ///
    /// # Errors
    /// As for [`wait`](Self::wait).
    pub fn finish(&mut self, limit: Option<Time>) -> Result<()> {
        let Some((now, action)) = self.ask_once(limit)? else { return Ok(()) };
        self.arm_descriptor(now, action);
        Ok(())
    }

    /// Passes time as a wait would, and delivers nothing. It serves a host that gives up a lock to
    /// block, and then calls [`wait`](Self::wait) with a zero timeout. It returns when that may
    /// have something to report, after `timeout`, at a signal, or for no reason.
    ///
    /// # Errors
    /// As for [`wait`](Self::wait).
    pub fn park(&mut self, limit: Option<Time>, timeout: Option<Duration>) -> Result<()> {
        self.link.check_process()?;
        if !self.has_news()
            && let Some((mut now, Action::Wait(wait))) = self.ask_once(limit)?
        {
            // No signal can end a spin.
            let spins = self.waiter.mode == super::WaitMode::Spin && !matches!(wait, Wait::Barred);
            let longest = spins.then_some(Duration::from_millis(10));
            let timeout = timeout.into_iter().chain(longest).min();
            let give_up = give_up_at(now.real, timeout);
            self.pass_time(&mut now, wait, give_up);
        }
        Ok(())
    }

    /// One round of the loop, up to its decision. None if a halt has been reported.
    fn ask_once(&mut self, limit: Option<Time>) -> Result<Option<(Reading, Action)>> {
        self.link.check_process()?;
        self.end_unclocked();
        if self.is_told_of_halt() {
            return self.planner.sequence.check(limit).map(|()| None);
        }
        self.planner.sequence.prepare(limit)?;
        self.limit = limit;
        let (now, _) = self.observe(None)?;
        self.ask(now);
        // The ticker's ending is for a wait to report.
        Ok(Some((now, self.decide(now, true).unwrap_or(Action::LookAgain))))
    }

    #[inline(never)]
    fn wait_by_the_clock(
        &mut self,
        limit: Option<Time>,
        timeout: Option<Duration>,
    ) -> Result<Outcome> {
        self.link.check_process()?;
        let last_run = self.unclocked;
        self.end_unclocked();
        let mut now = Reading::default();
        let mut left = Action::LookAgain;
        let outcome = self.run(&mut now, &mut left, limit, timeout);
        if self.descriptor.is_some() {
            self.arm_after_wait(&outcome, now, left, timeout == Some(Duration::ZERO));
        } else if let Ok(Outcome::Step(_)) = outcome {
            self.begin_unclocked(last_run, now.real);
        }
        outcome
    }

    /// After a timeout, `left` is what there was still to do.
    #[inline(always)]
    fn run(
        &mut self,
        now: &mut Reading,
        left: &mut Action,
        limit: Option<Time>,
        timeout: Option<Duration>,
    ) -> Result<Outcome> {
        if self.report_halt(limit) {
            return Ok(Outcome::Halted);
        }
        self.planner.sequence.prepare(limit)?;
        self.limit = limit;
        let (mut give_up, mut known, mut refusals) = (None, None, 0);
        loop {
            let (entered, is_stale) = self.observe(known.take())?;
            *now = if is_stale { self.read_clock()? } else { entered };
            let is_first = give_up.is_none();
            let give_up = *give_up.get_or_insert_with(|| give_up_at(entered.real, timeout));
            let action = self.decide(*now, is_first)?;
            if is_first && self.ends_drain(&action, *now, timeout) {
                return Ok(Outcome::Timeout);
            }
            self.ask(entered);
            let choice = match action {
                Action::Deliver(choice) => Some(choice),
                Action::Report(outcome) => return Ok(self.report(outcome)),
                Action::LookAgain => None,
                Action::Wait(_) if now.real >= give_up => {
                    *left = action;
                    return Ok(Outcome::Timeout);
                }
                Action::Wait(wait) => {
                    refusals = 0;
                    self.pass_time(now, wait, give_up)
                }
            };
            if let Some(choice) = choice {
                if let Some(step) = self.deliver(choice, now, refusals < 2)? {
                    return Ok(Outcome::Step(step));
                }
                // The host's clock is not called again, since that call may be what stops the step.
                known = self.clock.as_ref().map(|_| Reading { real: sys::now(), ..*now });
            }
            refusals += 1;
            if self.report_halt(limit) {
                return Ok(Outcome::Halted);
            }
            if refusals > LAST_TRIES && now.real >= give_up {
                return Ok(Outcome::Timeout);
            }
        }
    }

    /// Notes that the host is ready for the next step.
    #[inline(always)]
    fn ask(&mut self, now: Reading) {
        self.planner.ask(now.clock);
        self.stats.ask(now.clock, &self.state);
    }

    #[inline(always)]
    pub(super) fn situation(&self, clock: Instant) -> Situation<'_> {
        Situation {
            state: &self.state,
            generation: self.generation(),
            clock,
            limit: self.limit,
            slots: &self.link.slots,
            follower: self.member.as_ref().map(|member| &member.follower),
        }
    }

    /// `is_early` in a wait, there is time for chores before the deadline.
    #[inline(always)]
    pub(super) fn decide(&mut self, now: Reading, is_early: bool) -> Result<Action> {
        let verdict = self.planner.decide(&self.situation(now.clock));
        if self.state.stop.is_some()
            && matches!(verdict, Ok(Verdict::Barred | Verdict::Idle | Verdict::End))
            && self.reach_stop()?
        {
            return Ok(Action::LookAgain);
        }
        if self.member.is_some() {
            return self.decide_in_order(verdict, now, is_early);
        }
        verdict.map(Action::from)
    }

    /// Adds what a shared timeline requires to the planner's verdict.
    #[inline(always)]
    fn decide_in_order(
        &mut self,
        verdict: Result<Verdict>,
        now: Reading,
        is_early: bool,
    ) -> Result<Action> {
        let (Some(member), state) = (&mut self.member, &self.state) else {
            return verdict.map(Action::from);
        };
        if member.follower.has_loss(state) {
            return Ok(Action::Report(Outcome::Lost));
        }
        if state.has_ended() && !member.follower.rank.is_observer() {
            return Err(Error::Closed);
        }
        let request = match verdict? {
            Verdict::Due(Choice::Planned { planned, timing }) => {
                Some(Request::Step(planned.time, timing))
            }
            Verdict::Due(Choice::Injected { time, .. }) => {
                Some(Request::Injection { time, is_repeat: self.planner.follows_injection() })
            }
            Verdict::Barred | Verdict::Idle if state.awaits_start() => Some(Request::Start),
            _ => None,
        };
        let hold = request.and_then(|request| Some((member.hold(request, state)?, request)));
        let holders = hold.map_or(0, |(hold, _)| hold.by);
        if (is_early || hold.is_some() || request.is_none())
            && member.check_deaths(holders, now.real, state)?
        {
            return Ok(Action::LookAgain);
        }
        match (hold, request) {
            (Some((hold, request)), _) => Ok(Action::Wait(Wait::Held(hold, request))),
            (None, Some(Request::Start)) => Ok(Action::LookAgain),
            (None, Some(Request::Step(time, Timing::SingleStep))) => self.move_cut(time),
            (None, Some(_)) => verdict.map(Action::from),
            (None, None) => {
                member.clear_hold();
                verdict.map(Action::from)
            }
        }
    }

    /// A single step of a shared timeline moves the pause to the next time, for every pacer.
    #[cold]
    fn move_cut(&mut self, time: Time) -> Result<Action> {
        let (timeline, generation) = (self.link.timeline(), self.generation());
        let moved = timeline.write(|state| {
            state.timing(time, generation) == Timing::SingleStep
                && state.take_single_step(time, state.counts.pauses)
        })?;
        if moved {
            timeline.wake();
        }
        Ok(Action::LookAgain)
    }

    /// Writes down a stop that has been reached, so that the observers get their steps up to it.
    #[cold]
    fn reach_stop(&mut self) -> Result<bool> {
        let timeline = self.link.timeline();
        let reached = timeline.write(|state| timeline.reach_stop(state))?;
        if reached && self.member.is_some() {
            timeline.wake();
        }
        Ok(reached)
    }

    /// Makes a report official.
    fn report(&mut self, outcome: Outcome) -> Outcome {
        match (outcome, &mut self.member, self.state.roster) {
            (Outcome::Lost, Some(member), _) => member.follower.report_loss(&self.state),
            (Outcome::Restarted(_), _, Some(roster)) => {
                self.begin_generation(roster.origin);
                return Outcome::Restarted(roster.origin);
            }
            _ => {}
        }
        outcome
    }

    /// Whether there is a halt. If so the last step is finished, and the halt can now be cleared.
    #[inline(always)]
    fn report_halt(&mut self, limit: Option<Time>) -> bool {
        let of_timeline = self.member.as_mut().is_some_and(|member| member.follower.report_halt());
        let is_halted = self.link.gate.acknowledge_halt() | of_timeline;
        if is_halted {
            self.stats.stop_timing();
            self.end_traced_step();
            if self.member.is_some() {
                self.finish_halted(limit);
            }
        }
        is_halted
    }

    #[cold]
    fn finish_halted(&mut self, limit: Option<Time>) {
        self.limit = limit.filter(|&limit| limit >= self.time());
        self.file_mail();
        self.member.iter_mut().for_each(|member| member.clear_hold());
        let next = self.planner.sequence.next(self.limit);
        self.announce(next, Stage::Halted);
    }

    #[inline]
    pub(super) fn is_told_of_halt(&self) -> bool {
        self.link.gate.is_acknowledged()
            || self.member.as_ref().is_some_and(|member| member.follower.is_told_of_halt())
    }
}

impl From<Verdict> for Action {
    #[inline(always)]
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Due(choice) => Self::Deliver(choice),
            Verdict::Until(deadline, choice) => Self::Wait(Wait::Until(deadline, choice)),
            Verdict::Barred => Self::Wait(Wait::Barred),
            Verdict::Idle => Self::Wait(Wait::Idle),
            Verdict::End => Self::Report(Outcome::End),
            // `report` fills in the time.
            Verdict::Restarted => Self::Report(Outcome::Restarted(Time::ZERO)),
        }
    }
}

/// On the monotonic clock, where `u64::MAX` is never.
#[inline(always)]
fn give_up_at(real: u64, timeout: Option<Duration>) -> u64 {
    let nanos = timeout.and_then(|timeout| u64::try_from(timeout.as_nanos()).ok());
    real.saturating_add(nanos.unwrap_or(u64::MAX))
}
