//! When the descriptor must be readable, and when a drain ends.

use simtick::Result;

use super::Model;
use super::pacer::Doing;
use crate::calls::{Answer, Id, Ms, NEVER};

const LONGEST_DRAIN: Ms = 1.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Descriptor {
    drain_began: Option<Ms>,
    /// The clock at the last wait or finish.
    set_at: Option<Ms>,
}

impl Model {
    /// A wait with a timeout of zero.
    pub(super) fn poll(&mut self, id: Id, limit: Option<Ms>) -> Result<Answer> {
        let Some(Descriptor { drain_began, .. }) = self.pacers[&id].descriptor else {
            return self.wait(id, limit);
        };
        let too_long = drain_began.is_some_and(|began| self.clock - began >= LONGEST_DRAIN);
        let answer = if too_long
            && matches!(self.try_wait(id, limit).0, Ok(Answer::Step(_)))
            && !(self.is_near_pause() && self.either())
        {
            self.end_drain(id, limit)
        } else {
            self.wait(id, limit)
        };
        let stepped = matches!(answer, Ok(Answer::Step(_)));
        let drain_began = stepped.then_some(drain_began.unwrap_or(self.clock));
        self.pacer(id).descriptor = Some(Descriptor { drain_began, set_at: Some(self.clock) });
        answer
    }

    /// Finishes the step, but does not count as asking.
    fn end_drain(&mut self, id: Id, limit: Option<Ms>) -> Result<Answer> {
        let before = self.pacers[&id].clone();
        self.finish(id, limit)?;
        self.maybe_single_step(id);
        self.pacer(id).asked = before.asked;
        self.pacer(id).record.working = before.record.working;
        Ok(Answer::Timeout)
    }

    pub(super) fn note_finish(&mut self, id: Id) {
        if let Some(Descriptor { drain_began, .. }) = self.pacers[&id].descriptor {
            let drain_began =
                drain_began.filter(|_| self.has_news(id) || self.is_near_pause() && self.either());
            self.pacer(id).descriptor = Some(Descriptor { drain_began, set_at: Some(self.clock) });
        }
    }

    /// It may be readable for nothing. Its timer runs on the real clock, so nothing is asked of it
    /// once the test's clock has moved.
    pub(super) fn is_readable(&self, id: Id) -> bool {
        let pacer = &self.pacers[&id];
        let timer_is_true = pacer.descriptor.unwrap().set_at.is_none_or(|at| at == self.clock);
        let must_finish = self.shared() && pacer.doing == Doing::Working;
        let quiet = pacer.doing == Doing::Stopped && pacer.is_halted();
        (timer_is_true && !quiet && (must_finish && !pacer.role.observer || self.has_news(id)))
            || self.either()
    }

    /// A drain need not be timed closely when a pause is about to end it.
    fn is_near_pause(&self) -> bool {
        self.pace.paused || self.pause_at < NEVER
    }

    fn has_news(&self, id: Id) -> bool {
        let limit = Some(self.pacers[&id].agenda.limit).filter(|&limit| limit < NEVER);
        self.time_left(id, limit) == Ok(0.0)
    }
}
