//! The wait loop: observe, decide, and then deliver, report or pass time.

use std::time::Duration;

use super::observe::Reading;
use super::plan::{Verdict, Wait};
use super::{Outcome, Pacer, WaitMode};
use crate::timeline::Stage;
use crate::{Error, Result, Time, sys};

/// How often a wait whose timeout has passed tries again, when news keeps stopping a step that is due.
const LAST_TRIES: u32 = 16;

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
            None => self.wait_by_the_clock(limit, timeout, |outcome| outcome),
        }
    }

    /// The rest of a wait. Its outcome goes to `convert` without a trip through memory.
    #[inline(never)]
    pub(crate) fn wait_by_the_clock<T>(
        &mut self,
        limit: Option<Time>,
        timeout: Option<Duration>,
        convert: impl Fn(Outcome) -> T,
    ) -> Result<T> {
        self.run(limit, nanos_in(timeout), convert).inspect_err(|_| self.leave_report_standing())
    }

    /// Says that the last step's work is done, and asks for the next one with this limit, as a wait
    /// with a zero timeout does. It delivers and reports nothing.
    ///
    /// # Errors
    /// As for [`wait`](Self::wait).
    pub fn finish(&mut self, limit: Option<Time>) -> Result<()> {
        self.link.check_process()?;
        self.end_unclocked();
        if self.is_told_of_halt() {
            return self.planner.sequence.check(limit);
        }
        self.planner.sequence.prepare(limit)?;
        let (now, _) = self.observe(limit, None)?;
        self.ask(now);
        let wait = self.waiting_for(now)?;
        self.arm_descriptor(now, wait);
        Ok(())
    }

    /// Passes time after a wait with this limit has timed out, and delivers nothing. It serves a host
    /// that gives up a lock to block, and takes it back to poll. It returns when a wait may have
    /// something to report, after `timeout`, at a signal or a wake, or for no reason.
    ///
    /// # Errors
    /// As for [`wait`](Self::wait).
    pub fn park(&mut self, limit: Option<Time>, timeout: Option<Duration>) -> Result<()> {
        self.link.check_process()?;
        if !self.planner.has_asked()
            || limit != self.limit
            || self.has_news()
            || self.is_told_of_halt()
        {
            return Ok(());
        }
        self.planner.sequence.prepare(limit)?;
        let now = self.read_clock()?;
        if let Some(wait) = self.waiting_for(now)? {
            // No signal can end a spin.
            let spins = self.waiter.mode == WaitMode::Spin && !matches!(wait, Wait::Barred);
            let timeout = nanos_in(timeout).min(if spins { 10_000_000 } else { u64::MAX });
            self.pass_time(now, wait, now.real.saturating_add(timeout));
        }
        Ok(())
    }

    /// None if a wait has something to do.
    #[inline(never)]
    fn waiting_for(&mut self, now: Reading) -> Result<Option<Wait>> {
        Ok(self.decide(now, true)?.wait())
    }

    /// `timeout` is in nanoseconds, and `u64::MAX` is none.
    #[inline(always)]
    fn run<T>(
        &mut self,
        limit: Option<Time>,
        timeout: u64,
        convert: impl Fn(Outcome) -> T,
    ) -> Result<T> {
        self.link.check_process()?;
        self.end_unclocked();
        if self.report_halt(limit) {
            return Ok(convert(Outcome::Halted));
        }
        self.planner.sequence.prepare(limit)?;
        let (mut give_up, mut known, mut refusals) = (None, None, 0);
        loop {
            let (entered, is_stale) = self.observe(limit, known)?;
            let now = if is_stale { self.read_clock()? } else { entered };
            let is_first = give_up.is_none();
            let give_up = *give_up.get_or_insert(entered.real.saturating_add(timeout));
            let verdict = self.decide(now, is_first)?;
            if is_first
                && timeout == 0
                && matches!(verdict, Verdict::Due(_))
                && self.ends_drain(now)
            {
                return Ok(convert(Outcome::Timeout));
            }
            self.ask(entered);
            known = None;
            if let Some(wait) = verdict.wait() {
                if now.real >= give_up {
                    self.arm_descriptor(now, Some(wait));
                    return Ok(convert(Outcome::Timeout));
                }
                refusals = 0;
                if let Verdict::Early(choice) = verdict
                    && self.can_prepare()
                {
                    let until = self.sleep_for_clock(now, wait, give_up);
                    if let Some(step) = self.spin_and_deliver(choice, until)? {
                        return Ok(convert(Outcome::Step(step)));
                    }
                } else {
                    self.pass_time(now, wait, give_up);
                }
            }
            match verdict {
                Verdict::Due(choice) => {
                    if let Some(step) = self.deliver(choice, now, refusals < 2, timeout == 0)? {
                        return Ok(convert(Outcome::Step(step)));
                    }
                    // The host's clock is not called again, since that call may be what stops the step.
                    if self.clock.is_some() {
                        known = Some(Reading { real: sys::now(), ..now });
                    }
                }
                Verdict::End => return Ok(convert(self.report(Outcome::End))),
                Verdict::Overflow => return Err(Error::Overflow),
                Verdict::Lost => return Ok(convert(self.report_loss())),
                Verdict::Restarted => return Ok(convert(self.report_restart())),
                _ => {}
            }
            refusals += 1;
            if self.report_halt(limit) {
                return Ok(convert(Outcome::Halted));
            }
            if refusals > LAST_TRIES && now.real >= give_up {
                return Ok(convert(self.report(Outcome::Timeout)));
            }
        }
    }

    /// Notes that the host is ready for the next step.
    #[inline(always)]
    fn ask(&mut self, now: Reading) {
        self.planner.ask(now.clock);
        self.stats.ask(now.clock, &self.state);
    }

    /// For an outcome after which the host should wait again, or will be told the same.
    #[cold]
    fn report(&mut self, outcome: Outcome) -> Outcome {
        self.leave_report_standing();
        outcome
    }

    #[cold]
    fn report_loss(&mut self) -> Outcome {
        self.participant
            .iter_mut()
            .for_each(|participant| participant.follower.report_loss(&self.state));
        self.report(Outcome::Lost)
    }

    #[cold]
    fn report_restart(&mut self) -> Outcome {
        let origin = self.state.roster.unwrap_or_default().origin;
        self.begin_generation(origin);
        self.report(Outcome::Restarted(origin))
    }

    /// Whether there is a halt. If so the last step is finished, and the halt can now be cleared.
    #[inline(always)]
    fn report_halt(&mut self, limit: Option<Time>) -> bool {
        let of_timeline =
            self.participant.as_mut().is_some_and(|participant| participant.follower.report_halt());
        let is_halted = self.link.gate.acknowledge_halt() | of_timeline;
        if is_halted {
            self.finish_halted(limit);
        }
        is_halted
    }

    #[inline(never)]
    fn finish_halted(&mut self, limit: Option<Time>) {
        self.stats.stop_timing();
        self.end_traced_step();
        if let Some(participant) = &mut self.participant {
            participant.clear_hold();
            self.limit = limit.filter(|&limit| limit >= self.time());
            self.file_mail();
            let next = self.planner.sequence.next(self.limit);
            self.announce(next, Stage::Halted);
        }
        if self.descriptor.is_some() {
            self.arm_halted();
        }
    }

    #[inline]
    pub(super) fn is_told_of_halt(&self) -> bool {
        self.link.gate.is_acknowledged()
            || self
                .participant
                .as_ref()
                .is_some_and(|participant| participant.follower.is_told_of_halt())
    }
}

#[inline(always)]
fn nanos_in(timeout: Option<Duration>) -> u64 {
    timeout.and_then(|timeout| u64::try_from(timeout.as_nanos()).ok()).unwrap_or(u64::MAX)
}
