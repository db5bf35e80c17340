//! The rules that need a clock reading and the pacers' progress: starts, changes, breakpoints and cuts.

use crate::timeline::line::{Line, Rate};
use crate::timeline::progress::Extent;
use crate::timeline::state::{Change, Phase, Start, State};
use crate::timeline::units::{Instant, Position, Span};

/// The backlog that a change of speed keeps, in wall time at the new speed.
const KEPT_BACKLOG: Span = Span::from_nanos(250_000_000);

impl State {
    /// Ties time to the clock. `calendar_offset` gives the clock less the calendar.
    pub fn start(&mut self, clock: Instant, calendar_offset: impl FnOnce() -> Span) -> bool {
        let (Phase::Gathering(start) | Phase::Anchoring(start)) = self.phase else { return false };
        self.line.anchor = self.line.anchor.max(match start {
            Start::FirstWait => clock,
            Start::Reading(reading) => reading,
            Start::Calendar(instant) => instant + calendar_offset(),
        });
        self.phase = if clock < self.line.anchor { Phase::Countdown } else { Phase::Running };
        self.counts.starts = self.counts.starts.wrapping_add(1);
        self.counts.changes = self.counts.changes.wrapping_add(1);
        if let Some(roster) = &mut self.roster {
            roster.quorum = 0;
        }
        true
    }

    /// Completes every request. Both inputs must have been read after the requests were.
    pub fn resolve(&mut self, clock: Instant, extent: &Extent) {
        self.resolve_breakpoint(extent);
        self.reach_breakpoint(clock, extent);
        if self.phase == Phase::Countdown && clock >= self.line.anchor {
            self.phase = Phase::Running;
        }
        self.apply_change(clock, extent);
        let cut = self.now(clock, extent).time();
        match (self.phase, &mut self.roster) {
            (Phase::Restarting, Some(roster)) => {
                roster.previous = (self.generation, cut);
                let origin = roster.origin;
                self.begin_generation(origin);
            }
            (Phase::Restarting | Phase::Ending, _) => {
                (self.phase, self.line.position) = (Phase::Over, Position::of(cut));
            }
            _ => {}
        }
        if let (Phase::Over, Some(roster)) = (self.phase, &mut self.roster) {
            roster.members = 0;
        }
    }

    /// Accepts a proposed breakpoint, unless a step or the present time has passed it.
    pub(in crate::timeline) fn resolve_breakpoint(&mut self, extent: &Extent) {
        let passed = self.now(Instant::DISTANT_PAST, extent).time();
        self.breakpoint = self
            .proposed_breakpoint
            .take()
            .filter(|&breakpoint| breakpoint >= passed)
            .or(self.breakpoint);
    }

    /// Pauses if the clock is at the breakpoint and every member has had its steps up to there. Nobody has
    /// to be awake for that: whoever next looks at the state finds it so.
    #[inline(never)]
    pub fn reach_breakpoint(&mut self, clock: Instant, extent: &Extent) -> bool {
        let Some(breakpoint) = self.breakpoint else { return false };
        let (anchor, position) = (self.line.deadline(breakpoint), Position::of(breakpoint));
        let is_there = match (self.line.rate, self.phase) {
            (_, Phase::Gathering(_) | Phase::Anchoring(_)) => false,
            (_, Phase::Restarting | Phase::Ending | Phase::Over) => false,
            (Rate::Paused, _) => self.steps > 0,
            (Rate::Infinite, Phase::Running) => true,
            _ => clock >= anchor,
        };
        if !is_there || extent.next.is_some_and(|next| next <= breakpoint) {
            return false;
        }
        self.set_paused(true);
        self.paced = self.paced_at(anchor);
        self.set_line(Line { anchor, position, rate: Rate::Paused });
        (self.breakpoint, self.steps, self.change) = (None, 0, None);
        true
    }

    /// Makes the line follow the speed and pause that were asked for.
    #[inline(always)]
    pub(in crate::timeline) fn apply_change(&mut self, clock: Instant, extent: &Extent) {
        let Some(change) = self.change.take() else { return };
        let mut line = Line { rate: self.requested_rate(), ..self.line };
        match self.phase {
            Phase::Over => return,
            // A pause forgives whatever backlog a start in the past would leave.
            Phase::Gathering(_) | Phase::Anchoring(_) if change == Change::Pause => {
                line.anchor = clock;
                if line.rate == Rate::Paused {
                    line.position = line.position.max(self.standing(clock, extent));
                }
            }
            Phase::Gathering(_) | Phase::Anchoring(_) => {}
            Phase::Countdown if clock < line.anchor => {
                line.position = line.position.max(self.standing(clock, extent));
            }
            _ => {
                let kept = match (change, line.rate) {
                    (Change::Speed, Rate::Finite(speed)) => speed.distance_in(KEPT_BACKLOG),
                    _ => Position::default(),
                };
                (line.anchor, line.position) = (clock, self.forgive(kept, clock, extent));
                self.paced = self.paced_at(clock);
                if self.phase == Phase::Countdown {
                    self.phase = Phase::Running;
                }
            }
        }
        self.set_line(line);
    }

    /// Where time goes on from, with no more backlog than `kept`.
    #[inline(always)]
    fn forgive(&mut self, kept: Position, clock: Instant, extent: &Extent) -> Position {
        let now = self.standing(clock, extent);
        let by_clock = self.up_to_breakpoint(self.line.position_at(clock)).max(now);
        if !matches!(self.line.rate, Rate::Finite(_)) || by_clock <= now + kept {
            return by_clock;
        }
        let until =
            self.breakpoint.map_or(clock, |breakpoint| clock.min(self.line.deadline(breakpoint)));
        let forgiven = until - self.line.instant_of(now + kept);
        self.forgiven = self.forgiven.saturating_add(forgiven.saturating_nanos());
        now + kept
    }

    #[inline(always)]
    fn set_line(&mut self, line: Line) {
        self.line = line;
        self.counts.changes = self.counts.changes.wrapping_add(1);
    }
}
