//! Finishing a step, asking for the next, and what a wait returns.

use simtick::{Error, Result};

use super::pacer::{Ask, Doing};
use super::{Model, Phase};
use crate::calls::{Answer, Id, Ms, NEVER};

impl Model {
    pub(super) fn wait(&mut self, id: Id, limit: Option<Ms>) -> Result<Answer> {
        if self.pacers[&id].is_halted() {
            self.report_halt(id, limit);
            return Ok(Answer::Halted);
        }
        self.finish(id, limit)?;
        if self.pacers[&id].role.observer && self.position().is_none() {
            self.reach_pause_at();
        }
        if let Some((time, source)) = self.choose(id) {
            return Ok(Answer::Step(self.deliver(id, time, source)));
        }
        self.reach_pause_at();
        let (over, now) = (self.phase == Phase::Over, self.now);
        let ended =
            self.pacers[&id].agenda.has_ended() && (self.phase == Phase::Going || self.either());
        let pacer = self.pacer(id);
        let next = pacer.next();
        Ok(match pacer.restart {
            Some((cut, time)) if next > cut => {
                pacer.begin_again(time);
                Answer::Restarted(time)
            }
            None if ended || over && next > now => Answer::End,
            _ => Answer::Timeout,
        })
    }

    pub(super) fn finish(&mut self, id: Id, limit: Option<Ms>) -> Result<()> {
        let limit = limit.unwrap_or(NEVER);
        if limit < self.pacers[&id].agenda.time {
            return Err(Error::Past);
        }
        if self.is_told_of_halt(id) {
            return Ok(());
        }
        self.take_reading();
        // A new ticker need not be asked while a tick of the old one is still to come.
        let asks_ticker = self.pacers[&id].agenda.due_now == 0 || self.either();
        let pacer = self.pacer(id);
        if asks_ticker {
            pacer.agenda.count_from(pacer.agenda.time);
        }
        pacer.agenda.limit = limit;
        (pacer.doing, pacer.known, pacer.ready) = (Doing::Asking, true, pacer.restart.is_none());
        pacer.record.finish();
        self.read_clock();
        self.start_if_ready();
        self.anchor_is_start &= self.is_before_start();
        self.maybe_bring_clock_up_to(id);
        self.ask(id);
        self.advance_now();
        self.measure_from_ask(id);
        Ok(())
    }

    fn ask(&mut self, id: Id) {
        let position = self.position().unwrap_or(-NEVER);
        let fresh = Ask { reading: self.reading, position, ..Ask::default() };
        let pacer = self.pacer(id);
        let limit = pacer.agenda.limit;
        let ask = pacer.asked.get_or_insert(fresh);
        ask.may_become_late |= limit < ask.position;
    }

    /// Another member's slip can put the clock back behind a pacer that was ahead.
    fn maybe_bring_clock_up_to(&mut self, id: Id) {
        let (pacer, position) = (&self.pacers[&id], self.position().unwrap_or(NEVER));
        let is_ahead = pacer.restart.is_none() && position < pacer.agenda.time;
        if self.shared() && is_ahead && !self.is_before_start() && self.either() {
            self.move_clock_to(pacer.agenda.time);
            let asks = self.pacers.values_mut().flat_map(|pacer| &mut pacer.asked);
            asks.for_each(|ask| ask.may_become_late = true);
        }
    }
}
