//! Making a step official, and handing it over.

use super::link::gate_words;
use super::observe::Reading;
use super::plan::{Choice, Delivery, Overrun, Situation};
use super::{Cause, Pacer, Step, Unclocked};
use crate::timeline::{Phase, Rate, Span, Timing};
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
        now: &mut Reading,
        may_call_host: bool,
    ) -> Result<Option<Step>> {
        let at = Situation {
            state: &self.state,
            generation: self.generation(),
            clock: now.clock,
            limit: self.limit,
            slots: &self.link.slots,
            follower: self.member.as_ref().map(|member| &member.follower),
        };
        let delivery = self.planner.delivery(choice, &at, may_call_host)?;
        let looks_ahead = matches!(self.planner.overrun, Overrun::Skip(_) | Overrun::Slip(_));
        if looks_ahead && self.planner.sequence.is_custom() && self.clock.is_none() {
            *now = self.read_clock()?;
        }
        if !self.commit(&delivery) {
            return Ok(None);
        }
        self.planner.pass(&delivery, &self.link.slots);

        let mut step = Step::unpaced(delivery.time, delivery.cause);
        let lag = delivery.deadline().map(|deadline| now.clock - deadline);
        if let Some(lag) = lag {
            (step.lag, step.overrun, step.work) =
                (lag.duration(), delivery.overrun, self.stats.worked().duration());
            step.late = self.planner.overrun.fails(step.lag);
        }
        self.stats.record(&step, lag, now.clock, &self.state);
        self.stats.publish(self.link.port());
        let held_by = self.member.as_mut().map_or(0, |member| member.take_holder(now.real));
        if self.link.trace().is_some() {
            self.tracer.begin(&step, (delivery.deadline(), now.clock), held_by, &self.state);
        }
        if delivery.slip > Span::ZERO || delivery.timing == Timing::SingleStep {
            self.charge_timeline(&delivery);
        }
        Ok(Some(step))
    }

    /// From here on, senders are refused for this time, and no cut falls before it.
    #[inline(always)]
    fn commit(&mut self, delivery: &Delivery) -> bool {
        let (link, progress) = (&self.link, delivery.progress());
        let ticks =
            self.stats.figures.ticks + u64::from(matches!(delivery.cause, Cause::Tick { .. }));
        let is_overtaken =
            || link.port().scheduled.earliest().is_some_and(|sent| sent <= progress.time);
        let commit = || link.gate.commit(gate_words(progress, ticks), is_overtaken);
        match &mut self.member {
            Some(member) => member.follower.claim(progress, commit),
            None => commit(),
        }
    }

    /// Writes a step's slip, or the single step that it used, to the timeline.
    #[cold]
    fn charge_timeline(&mut self, delivery: &Delivery) {
        let (generation, pauses) = (self.generation(), self.state.counts.pauses);
        // The step is official, and only damaged memory can refuse a write. The next wait meets that.
        let _ = self.link.timeline().write(|state| {
            state.generation == generation
                && match delivery.deadline() {
                    Some(deadline) => state.slip(delivery.time, deadline + delivery.slip),
                    None => state.take_single_step(delivery.time, pauses),
                }
        });
        self.refresh_state();
    }

    /// A tick or limit at infinite speed, with no look at the clock. Any news sends the wait the
    /// whole way round.
    #[inline(always)]
    pub(super) fn step_unclocked(&mut self, limit: Option<Time>) -> Result<Option<Step>> {
        let Some(left) = self.unclocked.left.checked_sub(1) else { return Ok(None) };
        let (link, state, stats) = (&self.link, &self.state, &mut self.stats);
        let is_quiet = || link.timeline().version() == self.version;
        if let Err(error) = self.planner.sequence.prepare(limit) {
            // A halt comes before an error, which the ticker then gives again.
            return if link.gate.is_halted()? { Ok(None) } else { Err(error) };
        }
        let is_free = |time| state.is_before_stop(time) && is_quiet();
        let step = self.planner.pass_unclocked(limit, is_free, |progress, cause| {
            let ticks = stats.figures.ticks + u64::from(matches!(cause, Cause::Tick { .. }));
            link.gate.commit_if_quiet(gate_words(progress, ticks))
        });
        if let Some(step) = &step {
            stats.count(step.cause);
            (self.unclocked.left, self.limit) = (left, limit);
        }
        Ok(step)
    }

    /// After a step. Runs grow while they are quick, so that slow steps are still measured often.
    #[inline(always)]
    pub(super) fn begin_unclocked(&mut self, last: Unclocked, real: u64) {
        if self.state.line.rate == Rate::Infinite
            && self.state.phase == Phase::Running
            && self.member.is_none()
            && self.planner.is_plain()
            && self.link.trace().is_none()
            && self.link.timeline().version() == self.version
            && !self.state.is_unsettled()
        {
            let was_quick = real.wrapping_sub(last.began) < UNCLOCKED_NANOS;
            let length = if was_quick { 2 * last.length } else { last.length / 2 }
                .clamp(1, LONGEST_UNCLOCKED);
            self.unclocked = Unclocked { length, left: length, began: real };
            self.stats.figures.unclocked = true;
            self.stats.publish(self.link.port());
        }
    }

    /// Comes before anything that changes more than the gate shows, or snapshots would mix two steps.
    #[inline(always)]
    pub(super) fn end_unclocked(&mut self) {
        if self.unclocked.length != 0 {
            if self.unclocked.left != self.unclocked.length {
                self.stats.stop_timing();
            }
            self.unclocked = Unclocked::default();
            (self.stats.figures.unclocked, self.stats.figures.time) = (false, self.time());
            self.stats.publish(self.link.port());
        }
    }
}
