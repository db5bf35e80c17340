//! How time follows the clock, and what a change of speed or a pause forgives.

use super::{Model, Pace, Phase};
use crate::calls::{Id, Ms, NEVER};

/// The most backlog that a change of speed keeps, in wall time at the new speed.
const KEPT_BACKLOG: Ms = 250.0;

impl Model {
    pub(super) fn follows_clock(&self) -> bool {
        self.phase == Phase::Going && !self.pace.paused && self.pace.speed.is_finite()
    }

    /// The simulation time whose deadline is the present reading, while time follows the clock.
    pub(super) fn position(&self) -> Option<Ms> {
        self.follows_clock().then_some(self.position_at(self.reading))
    }

    pub(super) fn position_at(&self, reading: Ms) -> Ms {
        self.anchor.1 + (reading - self.anchor.0) * self.pace.speed
    }

    /// Whether the reading that `start_at` named still lies ahead.
    pub(super) fn is_before_start(&self) -> bool {
        self.anchor_is_start && self.reading < self.anchor.0
    }

    /// Brings time up to the clock, and then lets the controls' changes take effect.
    pub(super) fn read_clock(&mut self) {
        self.take_reading();
        self.advance_now();
        self.anchor_is_start &= self.is_before_start();
        self.date_events();
        if self.wanted != self.pace {
            if self.on_host_clock() {
                self.maybe_reach_pause_at();
            }
            self.change_pace();
        }
    }

    pub(super) fn advance_now(&mut self) {
        if self.phase != Phase::Going {
            return;
        }
        let mut allowed = self.position().unwrap_or(self.anchor.1);
        if self.shared() || !self.pace.paused {
            allowed = allowed.min(self.pause_at);
            for (_, member) in self.members() {
                let next = if member.known { member.next() } else { member.agenda.time };
                allowed = allowed.min(next + member.role.lookahead);
            }
        }
        self.reads_matter |= allowed < self.now;
        self.now = allowed.max(self.floor);
    }

    /// Until somebody has seen it, `now` may fall back for a step that turns up before it.
    pub(super) fn fix_now(&mut self) -> Ms {
        self.floor = self.now;
        self.now
    }

    /// A call on a shared timeline may read `now` for itself.
    pub(super) fn maybe_fix_now(&mut self) {
        if self.shared() {
            self.floor = self.one_of(self.floor, self.now);
        }
    }

    pub(super) fn set_speed(&mut self, speed: f64) {
        self.maybe_reach_pause_at();
        self.wanted.speed_changes += u32::from(speed != self.wanted.speed);
        self.wanted.speed = speed;
    }

    fn change_pace(&mut self) {
        let Pace { speed, paused, pauses, .. } = self.wanted;
        let stops = paused || pauses != self.pace.pauses || speed.is_infinite();
        self.maybe_fix_now();
        match self.position() {
            _ if self.phase != Phase::Going && !self.wanted.paused => {}
            // A start that lies ahead stays where it is.
            _ if self.is_before_start() => self.anchor.1 = self.cut(),
            Some(position) => {
                let backlog = position.min(self.pause_at) - self.now;
                let backlog = self.one_of(backlog, backlog.max(0.0));
                let kept = if stops { 0.0 } else { backlog.min(KEPT_BACKLOG * speed) };
                self.forgive((backlog - kept).max(0.0));
                self.move_clock_to(self.now + kept);
            }
            None => self.move_clock_to(self.one_of(self.now, self.cut().min(self.pause_at))),
        }
        // A pause forgives the backlog of a start in the past too.
        if let Some(reading) = self.start_at.filter(|_| stops || self.pace.paused) {
            self.start_at = Some(self.one_of(reading, reading.max(self.reading)));
        }
        self.pace = self.wanted;
        self.measure_afresh(None);
    }

    /// Moves all deadlines, so that `time` is due at this reading.
    pub(super) fn move_clock_to(&mut self, time: Ms) {
        (self.anchor, self.anchor_is_start) = ((self.reading, time), false);
        for pacer in self.pacers.values_mut() {
            pacer.deadlines_move();
            for event in pacer.agenda.events.iter_mut().filter(|event| !event.injected) {
                event.sent_at = event.sent_at.map(|at| at.min(time));
            }
        }
    }

    /// Counts a span of simulation time as forgiven.
    pub(super) fn forgive(&mut self, span: Ms) {
        for pacer in self.pacers.values_mut() {
            pacer.record.counts.forgiven += span / self.pace.speed;
        }
    }

    fn date_events(&mut self) {
        let (position, cut, pause_at) = (self.position(), self.cut(), self.pause_at);
        let events = self.pacers.values_mut().flat_map(|pacer| &mut pacer.agenda.events);
        for event in events.filter(|event| event.sent_at.is_none()) {
            event.sent_at =
                Some(position.unwrap_or(if event.injected { cut } else { -NEVER }).min(pause_at));
            event.was_late = position.unwrap_or(cut) >= event.time;
        }
    }

    /// Events that are taken in outside a wait cannot be dated by the next reading.
    pub(super) fn date_by_last_reading(&mut self, id: Id) {
        let undated = self.pacers[&id].agenda.events.iter().any(|event| event.sent_at.is_none());
        if undated && self.either() {
            self.date_events();
        }
    }
}
