//! Noting requests. Each call says whether it changed anything.

use crate::Time;
use crate::timeline::line::Rate;
use crate::timeline::speed::Speed;
use crate::timeline::state::{Change, ClockKind, Phase, Start, State};
use crate::timeline::units::{Instant, Position, Span};

/// What a control or a pacer can ask of the timeline.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Request {
    Speed(Speed),
    Paused(bool),
    Steps(u64),
    PauseAt(Time),
    Restart(Time),
    /// For a pacer at that time, in that generation.
    StartAt(Start, Time, u64),
    /// For the pacer at that time.
    HostClock(Time),
}

impl State {
    #[inline(always)]
    pub(in crate::timeline) fn request(&mut self, request: Request) -> bool {
        match request {
            Request::Speed(speed) => self.set_speed(speed),
            Request::Paused(paused) => self.set_paused(paused),
            Request::Steps(count) => self.add_steps(count),
            Request::PauseAt(time) => {
                self.proposed_breakpoint = Some(time);
                true
            }
            Request::Restart(time) => self.restart(time),
            Request::StartAt(start, time, generation) => match self.roster {
                // The time of a pacer that has yet to hear of a restart belongs to the run before it.
                Some(roster) if generation != self.generation => {
                    self.start_at(roster.origin, start)
                }
                _ => self.start_at(time, start),
            },
            Request::HostClock(time) => self.follow_host_clock(time),
        }
    }

    #[inline(always)]
    fn set_speed(&mut self, speed: Speed) -> bool {
        let changed = std::mem::replace(&mut self.speed, speed) != speed;
        self.change = self.change.max(changed.then_some(Change::Speed));
        changed
    }

    #[inline(always)]
    pub(super) fn set_paused(&mut self, paused: bool) -> bool {
        let changed = std::mem::replace(&mut self.paused, paused) != paused;
        if changed {
            (self.steps, self.change) = (0, Some(Change::Pause));
            self.counts.pauses = self.counts.pauses.wrapping_add(1);
        }
        changed
    }

    #[inline(always)]
    fn add_steps(&mut self, count: u64) -> bool {
        if self.paused {
            self.steps = self.steps.saturating_add(count);
        }
        self.paused
    }

    /// Uses a single step on `time`, if the pause is still the one that granted it.
    pub fn take_single_step(&mut self, time: Time, pauses: u16) -> bool {
        if self.counts.pauses != pauses || self.steps == 0 {
            return false;
        }
        self.steps -= 1;
        self.line.position = self.line.position.max(Position::of(time));
        // Steps that are left must not pass it, and `reach_breakpoint` discards them.
        self.breakpoint = self.breakpoint.filter(|&breakpoint| breakpoint > time || self.steps > 0);
        true
    }

    /// Unanchors `time` until the next wait.
    #[inline(always)]
    fn start_at(&mut self, time: Time, start: Start) -> bool {
        // A restart cancels a start, so one that is under way does too.
        if self.phase == Phase::Restarting {
            return false;
        }
        let gathering = matches!(self.phase, Phase::Gathering(_));
        let awaits_cut = self.awaits_cut();
        if !gathering && !self.has_cut() {
            self.line.position = Position::of(time);
        }
        self.unanchor(if gathering { Phase::Gathering(start) } else { Phase::Anchoring(start) });
        if awaits_cut {
            (self.line.rate, self.change) = (Rate::Infinite, Some(Change::Pause));
        }
        true
    }

    /// Keeps a start that has been named and not yet used.
    #[inline(always)]
    fn follow_host_clock(&mut self, time: Time) -> bool {
        self.clock = ClockKind::Host;
        match self.phase {
            Phase::Gathering(start) | Phase::Anchoring(start) => self.start_at(time, start),
            _ => self.start_at(time, Start::FirstWait),
        }
    }

    #[inline(always)]
    fn restart(&mut self, time: Time) -> bool {
        let gathering = matches!(self.phase, Phase::Gathering(_));
        if self.is_restarted_at(time) {
            return false;
        }
        if gathering && self.line.position == Position::of(time) {
            self.gather();
            return true;
        }
        if let Some(roster) = &mut self.roster {
            roster.origin = time;
        }
        if self.roster.is_some() && !gathering {
            self.prepare_cut(Phase::Restarting);
        } else {
            self.begin_generation(time);
        }
        true
    }

    pub(in crate::timeline) fn end(&mut self) {
        self.prepare_cut(Phase::Ending);
    }

    /// Moves the line so that the deadline of `time` is not before `deadline`. Members that slip
    /// for one stall therefore forgive it once.
    pub fn slip(&mut self, time: Time, deadline: Instant) -> bool {
        let slip = deadline - self.line.deadline(time);
        let follows_clock = matches!(self.line.rate, Rate::Finite(_)) && !self.awaits_start();
        if follows_clock && slip > Span::ZERO {
            self.line.anchor = self.line.anchor + slip;
            self.paced = self.paced.wrapping_add(slip.nanos() as u64);
            self.forgiven = self.forgiven.saturating_add(slip.saturating_nanos());
        }
        follows_clock && slip > Span::ZERO
    }

    /// Moves the line up to a step that the old rate let through while a change was being written.
    /// Otherwise the steps after it would wait for the clock to get there.
    pub fn catch_up(&mut self, time: Time, generation: u64, clock: Instant) -> bool {
        let is_behind = self.is_behind(time, generation, clock);
        if is_behind {
            self.paced = self.paced_at(clock);
            (self.line.anchor, self.line.position) = (clock, Position::of(time));
        }
        is_behind
    }

    /// From now on `now` does not follow a clock that the line is not tied to.
    #[inline(always)]
    fn prepare_cut(&mut self, phase: Phase) {
        if matches!(self.phase, Phase::Gathering(_)) {
            return self.phase = Phase::Over;
        }
        if self.awaits_start() && !self.has_cut() {
            self.line.rate = Rate::Infinite;
        }
        self.phase = phase;
    }

    #[inline(always)]
    pub(super) fn begin_generation(&mut self, time: Time) {
        self.generation = (self.generation + 1) % Self::GENERATIONS;
        self.line.position = Position::of(time);
        self.gather();
    }

    #[inline(always)]
    fn gather(&mut self) {
        (self.breakpoint, self.proposed_breakpoint) = (None, None);
        self.unanchor(Phase::Gathering(Start::FirstWait));
    }

    #[inline(always)]
    fn unanchor(&mut self, phase: Phase) {
        (self.phase, self.change) = (phase, None);
        (self.line.anchor, self.line.rate) = (Instant::DISTANT_PAST, self.requested_rate());
    }
}
