//! Joining and leaving, and how time starts and restarts.

use super::pacer::Pacer;
use super::{Model, Phase};
use crate::calls::{Answer, Id, Ms, NEVER, Role, Ticks};

impl Model {
    pub(super) fn join(&mut self, id: Id, ticks: &[Ticks], role: Role) -> Answer {
        self.maybe_reach_pause_at();
        let pacer = Pacer::new(role, self.fix_now(), self.halted);
        self.pacers.insert(id, pacer);
        self.set_ticker(id, ticks);
        self.measure_afresh(Some(id));
        Answer::Done
    }

    pub(super) fn leave(&mut self, id: Id) {
        self.maybe_reach_pause_at();
        self.maybe_fix_now();
        self.pacers.remove(&id);
        if self.phase != Phase::Starting && self.members().next().is_none() {
            self.phase = Phase::Over;
        }
    }

    pub(super) fn start_if_ready(&mut self) {
        let ready = self.members().filter(|(_, member)| member.ready).count();
        let needed = match self.phase {
            Phase::Starting if self.shared() => self.setup.members as usize,
            Phase::Starting | Phase::Restarting => self.members().count(),
            Phase::Untied => 0,
            Phase::Going | Phase::Over => return,
        };
        let all_told = self.members().all(|(_, member)| member.restart.is_none());
        if ready >= needed && (all_told || self.phase == Phase::Untied) {
            self.phase = Phase::Going;
            self.anchor_is_start = self.start_at.is_some();
            self.anchor.0 = self.start_at.take().unwrap_or(self.reading);
            self.measure_afresh(None);
        }
    }

    /// Time stands until the next wait, and then goes on from the new anchor.
    pub(super) fn start_at(&mut self, id: Id, reading: Ms) {
        self.reach_pause_at();
        self.date_by_last_reading(id);
        let pacer = &self.pacers[&id];
        let keeps_cut = self.shared() && self.pace.paused;
        if matches!(self.phase, Phase::Going | Phase::Untied) {
            if !keeps_cut {
                self.anchor.1 = pacer.restart.map_or(pacer.agenda.time, |(_, time)| time);
            }
            (self.phase, self.reads_matter, self.now) = (Phase::Untied, true, self.floor);
        }
        self.start_at = Some(reading);
        // What was asked or sent before belongs to the old deadlines.
        if self.either() {
            self.pacer(id).agenda.forget_when_sent();
        }
        self.pacer(id).forget_asks();
        for pacer in self.pacers.values_mut() {
            pacer.deadlines_move();
        }
    }

    pub(super) fn restart(&mut self, id: Id, time: Ms) {
        self.clear_halt(id);
        self.reach_pause_at();
        self.date_by_last_reading(id);
        let gathering = matches!(self.phase, Phase::Starting | Phase::Restarting);
        if !(gathering && self.now == time) {
            let now = if self.pace.paused { self.one_of(self.now, self.cut()) } else { self.now };
            // No step is owed from a run that never started.
            let now = if gathering { -NEVER } else { now };
            // An observer that has missed a whole run need not get its steps from before that.
            let missed = self.pacers.values().any(|pacer| pacer.restart.is_some());
            let forgets = missed && !gathering && self.either();
            for pacer in self.pacers.values_mut() {
                let earlier = pacer.restart.map(|(cut, _)| if forgets { -NEVER } else { cut });
                pacer.restart = Some((earlier.unwrap_or(now), time));
                pacer.ready = false;
            }
            if !gathering {
                self.phase = Phase::Restarting;
            }
            (self.now, self.pause_at, self.start_at) = (time, NEVER, None);
            self.move_clock_to(time);
            self.returned = time;
            self.fix_now();
        } else if !self.shared() || self.either() {
            (self.pause_at, self.start_at) = (NEVER, None);
        }
        self.pacer(id).begin_again(time);
    }
}
