//! What a step says of itself, and what delivering it changes.

use simtick::Cause;

use super::Model;
use super::agenda::Source;
use super::pacer::{Ask, Doing};
use crate::calls::{Id, Ms, Policy, Step};

impl Model {
    pub(super) fn deliver(&mut self, id: Id, time: Ms, source: Source) -> Step {
        let pacer = &self.pacers[&id];
        let event = match source {
            Source::Event(index) => Some(pacer.agenda.events[index]),
            _ => None,
        };
        let injected = event.is_some_and(|event| event.injected);
        let lag = self.lag(id, time).filter(|_| !injected);
        let sent_late = lag.is_some()
            && event.is_some_and(|event| self.one_of(event.sent_at > Some(time), event.was_late));
        // A skip is judged by its first tick.
        let first = if injected { time } else { pacer.next() };
        let asks = self.pacer(id).take_asks(first, time, injected);
        let overruns = asks
            .into_iter()
            .filter(|_| lag.is_some() && !sent_late)
            .flat_map(|ask| self.overruns(ask, first));
        let overrun = self.one_among(overruns).unwrap_or(0.0);
        let pacer = &self.pacers[&id];
        let policy = pacer.policy;
        let late = matches!(policy, Policy::Fail(tolerance) if lag > Some(tolerance));
        let work = lag.map_or(0.0, |_| self.work(id));

        if pacer.restart.is_none() {
            if self.pace.paused && !injected && (!self.shared() || time > self.cut()) {
                self.use_single_step(time);
            }
            (self.now, self.floor) = (self.now.max(time), self.floor.max(time));
        }
        let pacer = self.pacer(id);
        let cause = pacer.agenda.take(time, source);
        pacer.doing = Doing::Working;
        pacer.agenda.events.iter_mut().for_each(|event| event.gives_way &= injected);
        pacer.known = match cause {
            Cause::Limit => false,
            Cause::Tick { .. } => !pacer.agenda.is_custom(),
            _ => true,
        };
        let step =
            Step { time, cause, lag: lag.unwrap_or(0.0), late, overrun: overrun > 0.0, work };
        self.record_step(id, step, lag.is_some());
        if let (Policy::Slip(tolerance), Some(lag), false) = (policy, lag, sent_late) {
            self.slip(id, lag - tolerance, overrun - tolerance);
        }
        self.advance_now();
        step
    }

    /// The wall time by which the clock is past `time`, if a step then has a deadline.
    pub(super) fn lag(&self, id: Id, time: Ms) -> Option<Ms> {
        let position = self.position().filter(|_| self.pacers[&id].restart.is_none())?;
        Some((position - time) / self.pace.speed)
    }

    /// How long after its deadline a step may count as asked for. An ask made in time stays so.
    fn overruns(&self, ask: Ask, time: Ms) -> impl Iterator<Item = Ms> {
        let by_new_deadlines = self.position_at(ask.reading.min(self.reading));
        let positions = [
            Some(ask.position.min(by_new_deadlines)),
            (ask.may_become_late || ask.position > time).then_some(by_new_deadlines),
            ask.deadlines_have_moved.then_some(time),
        ];
        positions.into_iter().flatten().map(move |at| (at - time).max(0.0) / self.pace.speed)
    }

    /// Slips by the lag if a step at a later time is due too, and otherwise by the overrun.
    fn slip(&mut self, id: Id, lag: Ms, overrun: Ms) {
        let (agenda, position) = (&self.pacers[&id].agenda, self.position().unwrap());
        let next = agenda.next().0;
        let later_is_due = agenda.time < next && next <= position.min(self.pause_at);
        let span = (if later_is_due { lag } else { overrun }) * self.pace.speed;
        if span > 0.0 {
            self.forgive(span);
            let (start, is_before_start) = (self.anchor, self.is_before_start());
            self.move_clock_to(position - span);
            if is_before_start {
                (self.anchor, self.anchor_is_start) =
                    ((start.0 + span / self.pace.speed, start.1), true);
            }
        }
    }
}
