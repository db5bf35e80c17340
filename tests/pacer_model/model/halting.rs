//! A pacer's own halt, and the timeline's.

use super::pacer::{Doing, Halt};
use super::{Model, Phase};
use crate::calls::{Id, Ms, NEVER};

impl Model {
    pub(super) fn halt(&mut self, id: Option<Id>) {
        match id {
            Some(id) => self.pacer(id).own_halt = Halt::Sent,
            None => {
                self.halted = true;
                self.pacers.values_mut().for_each(|pacer| pacer.timeline_halt = Halt::Sent);
            }
        }
    }

    pub(super) fn report_halt(&mut self, id: Id, limit: Option<Ms>) {
        let (halted, shared) = (self.halted, self.shared());
        // While it is halted it need not ask a custom ticker, nor count towards the start.
        let learns_next = shared && (!self.pacers[&id].agenda.is_custom() || self.either());
        let stays_ready = self.phase == Phase::Going || self.either();
        let pacer = self.pacer(id);
        if shared {
            pacer.agenda.limit = limit.filter(|&limit| limit >= pacer.agenda.time).unwrap_or(NEVER);
        }
        pacer.known |= learns_next;
        pacer.ready &= stays_ready;
        (pacer.doing, pacer.halted_idle) = (Doing::Stopped, pacer.next() == NEVER);
        if pacer.own_halt == Halt::Sent {
            pacer.own_halt = Halt::Reported;
        }
        pacer.timeline_halt = if halted { Halt::Reported } else { Halt::None };
        pacer.record.finish();
    }

    /// Whether a wait has reported a halt that is still in force.
    pub(super) fn is_told_of_halt(&self, id: Id) -> bool {
        let pacer = &self.pacers[&id];
        let halted_again = pacer.doing == Doing::Stopped && pacer.is_halted();
        [pacer.own_halt, pacer.timeline_halt].contains(&Halt::Reported)
            || halted_again && self.either()
    }

    pub(super) fn clear_halt(&mut self, id: Id) {
        if self.pacers[&id].own_halt == Halt::Reported {
            self.pacer(id).own_halt = Halt::None;
        }
        if self.pacers[&id].timeline_halt == Halt::Reported {
            self.halted = false;
            for pacer in self.pacers.values_mut().filter(|p| p.timeline_halt == Halt::Reported) {
                pacer.timeline_halt = Halt::None;
            }
        }
    }
}
