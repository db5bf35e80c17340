//! Pauses, `pause_at` and single steps.

use simtick::{Error, Result};

use super::pacer::{Doing, Pacer};
use super::{Model, Phase};
use crate::calls::{Id, Ms, NEVER};

impl Model {
    pub(super) fn pause(&mut self) {
        self.wanted.pauses += u32::from(!self.wanted.paused);
        self.wanted.paused = true;
    }

    /// The instant of a pause.
    pub(super) fn cut(&self) -> Ms {
        self.now.max(self.anchor.1)
    }

    pub(super) fn set_pause_at(&mut self, time: Ms) -> Result<()> {
        // It may read `now` as a query does.
        if time < if self.either() { self.read_now() } else { self.now.max(self.returned) } {
            return Err(Error::Past);
        }
        self.reach_pause_at();
        self.pause_at = time;
        self.advance_now();
        if self.is_at_pause_at() && self.either() {
            self.read_now();
        }
        self.maybe_reach_pause_at();
        Ok(())
    }

    /// Whether the clock has got to `pause_at`, and every member has had its steps up to it.
    pub(super) fn is_at_pause_at(&self) -> bool {
        let clock_is_there = match self.position() {
            Some(position) => position >= self.pause_at,
            None if self.phase != Phase::Going => false,
            None if self.pace.paused => self.single_steps > 0,
            None => !self.is_before_start(),
        };
        let had_its_steps = |(_, member): (Id, &Pacer)| match member.known {
            true => member.next() > self.pause_at,
            false => member.agenda.time >= self.pause_at,
        };
        // A member that has not asked yet may still bring a limit.
        let all_asked = || self.members().all(|(_, member)| member.doing == Doing::Asking);
        clock_is_there && self.members().all(had_its_steps) && (all_asked() || self.either())
    }

    /// Until a wait or a control has acted on it, a step that turns up before `pause_at` may still come.
    pub(super) fn reach_pause_at(&mut self) {
        if !self.is_at_pause_at() {
            return;
        }
        self.pause();
        (self.now, self.pause_at) = (self.pause_at, NEVER);
        if self.is_before_start() {
            self.anchor.1 = self.now;
        } else {
            self.move_clock_to(self.now);
        }
        self.maybe_fix_now();
        (self.pace, self.single_steps) = (self.wanted, 0);
    }

    pub(super) fn maybe_reach_pause_at(&mut self) {
        if self.is_at_pause_at() && self.either() {
            self.reach_pause_at();
        }
    }

    /// On a shared timeline, whatever reads `now` may act on a `pause_at` that it finds reached.
    pub(super) fn maybe_reach_by_reading(&mut self) {
        if self.shared() {
            self.reads_matter |= self.is_at_pause_at();
            self.maybe_reach_pause_at();
        }
    }

    /// The time that a single step would move a shared pause to.
    pub(super) fn next_cut(&self) -> Option<Ms> {
        let stepping = self.phase == Phase::Going && self.pace.paused && self.single_steps > 0;
        let cut = self.members().map(|(_, m)| m.next()).fold(NEVER, Ms::min);
        let allowed = self.cut() < cut && cut < NEVER && cut <= self.pause_at;
        // It need not move while a member may still bring an earlier step.
        let settled = || self.members().all(|(_, m)| m.unfinished() >= cut) || self.either();
        (self.shared() && stepping && allowed && settled()).then_some(cut)
    }

    /// The cut must move for a wait that needs it. It may do so for a `finish` already.
    pub(super) fn maybe_single_step(&mut self, id: Id) {
        if let Some(cut) =
            self.next_cut().filter(|&cut| cut == self.pacers[&id].next() && self.either())
        {
            self.use_single_step(cut);
        }
    }

    /// One that lands on `pause_at` may count as reaching it.
    pub(super) fn use_single_step(&mut self, time: Ms) {
        self.single_steps -= 1;
        self.anchor.1 = self.anchor.1.max(time);
        if time == self.pause_at && self.either() {
            (self.pause_at, self.single_steps) = (NEVER, 0);
        }
    }
}
