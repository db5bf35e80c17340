//! Making a step official, and handing it over.

use super::link::{from_gate_words, gate_words};
use super::observe::Reading;
use super::plan::{Choice, Delivery, Situation, Source};
use super::{Cause, Pacer, Step, Unclocked};
use crate::hint::unlikely;
use crate::timeline::{Instant, Next, Phase, Rate, Span, Timing};
use crate::{Result, Time};

/// At infinite speed the clock is read only to measure the achieved speed: after at most this many
/// steps, and about once in this many nanoseconds.
const LONGEST_UNCLOCKED: u32 = 1024;
const UNCLOCKED_NANOS: u64 = 1_000_000;

impl Pacer {
    /// None if news has stopped the step, and then nothing has changed.
    #[inline(always)]
    pub(super) fn deliver(
        &mut self,
        choice: Choice,
        mut now: Reading,
        may_call_host: bool,
        is_poll: bool,
    ) -> Result<Option<Step>> {
        let at =
            Situation::of(&self.state, &self.link.slots, &self.participant, self.limit, now.clock);
        let delivery = self.planner.delivery(choice, at, may_call_host)?;
        if self.planner.overrun.looks_ahead()
            && self.planner.sequence.is_custom()
            && self.clock.is_none()
        {
            now = self.read_clock()?;
        }
        Ok(self.hand_over(delivery, now, is_poll))
    }

    /// Whether the next step concerns only this pacer and the monotonic clock.
    #[inline(always)]
    pub(super) fn can_prepare(&self) -> bool {
        matches!(self.state.line.rate, Rate::Finite(_))
            && (self.clock.is_none() && self.participant.is_none() && self.descriptor.is_none())
    }

    /// Leaves as little as possible for after the deadline, when the caches are cold from the sleep.
    /// The checks are repeated here so that the compiler drops the other cases.
    #[inline(never)]
    pub(super) fn spin_and_deliver(&mut self, choice: Choice, until: u64) -> Result<Option<Step>> {
        let (Timing::Deadline(due), true) = (choice.timing, self.can_prepare()) else {
            return Ok(None);
        };
        let at = Situation::of(&self.state, &self.link.slots, &self.participant, self.limit, due);
        let delivery = self.planner.delivery(choice, at, true)?;
        // The overrun policy may change the step once the one after it is due too.
        let holds_until = match delivery.next {
            _ if !self.planner.overrun.looks_ahead() => None,
            Next::At(next) => Some(self.state.line.deadline(next)),
            Next::Unknown => Some(due),
            Next::Nothing => None,
        };
        let real = self.spin(until);
        let now = Reading { real, clock: Instant::from_nanos(real) };
        if now.clock < due || holds_until.is_some_and(|until| now.clock >= until) || self.has_news()
        {
            unlikely();
            return Ok(None);
        }
        Ok(self.hand_over(delivery, now, false))
    }

    #[inline(always)]
    fn hand_over(&mut self, delivery: Delivery, now: Reading, is_poll: bool) -> Option<Step> {
        if !self.commit(&delivery) {
            return None;
        }
        self.planner.pass(&delivery, &self.link.slots);
        self.next = delivery.next;

        let mut step = Step::unpaced(delivery.step.time, delivery.cause);
        if let Some(deadline) = delivery.deadline() {
            let lag = now.clock - deadline;
            (step.lag, step.overrun, step.work) =
                (lag.duration(), delivery.overrun, self.stats.worked().duration());
            step.late = self.planner.overrun.fails(step.lag);
            self.stats.record_lag(lag, step.time, step.overrun);
        }
        self.stats.record(step.time, step.cause, now.clock, &self.state);
        let held_by =
            self.participant.as_mut().map_or(0, |participant| participant.take_holder(now.real));
        if self.link.trace().is_some() {
            self.tracer.begin(&delivery, now.clock, held_by, &self.state);
        }
        if delivery.slip > Span::ZERO || delivery.timing == Timing::SingleStep {
            self.charge_timeline(
                step.time,
                delivery.deadline().map(|deadline| deadline + delivery.slip),
            );
        }
        if self.descriptor.is_some() {
            self.arm_after_step(now, step.cause == Cause::Limit, is_poll);
        } else if self.state.line.rate == Rate::Infinite && self.participant.is_none() {
            self.begin_unclocked(now.real);
        }
        self.stats.publish(self.link.port());
        Some(step)
    }

    /// From here on, senders are refused for this time, and no cut falls before it.
    #[inline(always)]
    fn commit(&mut self, delivery: &Delivery) -> bool {
        let (link, progress) = (&self.link, delivery.progress());
        let ticks = self.stats.figures.ticks + u64::from(delivery.step.source == Source::Tick);
        if let Some(participant) = &mut self.participant
            && !participant.follower.claim(progress)
        {
            return false;
        }
        let is_overtaken =
            || link.port().scheduled.earliest().is_some_and(|sent| sent <= progress.time);
        let is_official = link.gate.commit(gate_words(progress, ticks), is_overtaken);
        match &mut self.participant {
            Some(participant) if is_official => participant.follower.confirm(progress),
            Some(participant) => participant.follower.withdraw(),
            None => {}
        }
        is_official
    }

    /// Writes to the timeline that a step's deadline has slipped, or else that it was a single step.
    #[cold]
    fn charge_timeline(&mut self, time: Time, slipped_to: Option<Instant>) {
        let (generation, pauses) = (self.generation(), self.state.counts.pauses);
        let _only_damaged_memory_refuses = self.link.timeline().write(&mut |state| {
            state.generation == generation
                && match slipped_to {
                    Some(deadline) => state.slip(time, deadline),
                    None => state.take_single_step(time, pauses),
                }
        });
        self.refresh_state();
    }

    /// A tick or limit at infinite speed, with no look at the clock. Any news sends the wait the
    /// whole way round.
    #[inline(always)]
    pub(crate) fn step_unclocked(&mut self, limit: Option<Time>) -> Result<Option<Step>> {
        let Some(left) = self.unclocked.left.checked_sub(1) else { return Ok(None) };
        let (link, state, ticks) = (&self.link, &self.state, self.stats.figures.ticks);
        if let Err(error) = self.planner.sequence.prepare(limit) {
            // A halt comes before an error, which the ticker then gives again.
            return if link.gate.is_halted()? { Ok(None) } else { Err(error) };
        }
        let step = self.planner.pass_unclocked(
            limit,
            #[inline(always)]
            |progress, is_tick| {
                let ticks = ticks + u64::from(is_tick);
                state.is_before_breakpoint(progress.time)
                    && link.timeline().version() == self.version
                    && link.gate.commit_if_quiet(gate_words(progress, ticks))
            },
        );
        if let Some(step) = &step {
            self.stats.figures.ticks = ticks + u64::from(step.cause != Cause::Limit);
            (self.unclocked.left, self.limit) = (left, limit);
        }
        Ok(step)
    }

    /// After a step. Runs grow while they are quick, so that slow steps are still measured often.
    #[inline(never)]
    fn begin_unclocked(&mut self, real: u64) {
        let is_steady = self.state.phase == Phase::Running && !self.state.is_unresolved();
        if is_steady && self.planner.is_plain() && self.link.trace().is_none() {
            let Unclocked { length, began, .. } = self.unclocked;
            let was_quick = real.wrapping_sub(began) < UNCLOCKED_NANOS;
            let length =
                if was_quick { 2 * length } else { length / 2 }.clamp(1, LONGEST_UNCLOCKED);
            self.unclocked = Unclocked { length, left: length, began: real };
            self.stats.figures.unclocked = true;
        }
    }

    /// Comes before anything that changes more than the gate shows, or snapshots would mix two steps.
    #[inline(always)]
    pub(super) fn end_unclocked(&mut self) {
        if self.stats.figures.unclocked {
            self.account_for_unclocked();
        }
    }

    #[inline(never)]
    fn account_for_unclocked(&mut self) {
        if std::mem::take(&mut self.unclocked.left) != self.unclocked.length {
            self.stats.stop_timing();
        }
        self.next = from_gate_words(self.link.gate.read()).0.next;
        (self.stats.figures.unclocked, self.stats.figures.time) = (false, self.time());
        self.stats.publish(self.link.port());
    }
}
