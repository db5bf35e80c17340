//! Every rule by which time moves. This code is handed clock readings, and touches nothing shared.
//!
//! A request is made in two parts: noting it, and resolving it once a clock reading and the pacers'
//! progress are at hand. Often one write does both. This file has the questions.

mod requests;
mod resolving;

pub(crate) use requests::Request;

use super::line::Rate;
use super::progress::Extent;
use super::state::{ClockKind, Phase, Start, State};
use super::units::{Instant, Position};
use crate::Time;

/// When the timeline lets a tick, scheduled event or limit come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub(crate) enum Timing {
    Deadline(Instant),
    /// At once, and it cannot be late.
    Free,
    /// The same, but not before the start.
    FreeFrom(Instant),
    /// At once, at the cost of one of the single steps.
    SingleStep,
    /// Not until the timeline is steered.
    Barred,
}

impl Timing {
    #[inline(always)]
    pub fn not_before(self) -> Option<Instant> {
        if let Self::Deadline(instant) | Self::FreeFrom(instant) = self {
            Some(instant)
        } else {
            None
        }
    }
}

impl State {
    /// The present simulation time.
    #[inline(always)]
    pub fn now(&self, clock: Instant, extent: &Extent) -> Position {
        self.now_from(Position::of(extent.reached.max(extent.reported)), clock, extent)
    }

    /// The same in nanoseconds, given the latest that has been reported.
    #[inline(always)]
    pub(super) fn now_after(&self, reported: u128, clock: Instant, extent: &Extent) -> u128 {
        let reached = Position::from_nanos(reported.max(extent.reached.as_nanos()));
        self.now_from(reached, clock, extent).nanos()
    }

    /// Where a change finds time. A shared pause must not fall before a time that has been reported.
    /// A private timeline leaves those out, so that asking for the time changes no step.
    #[inline(always)]
    fn standing(&self, clock: Instant, extent: &Extent) -> Position {
        match self.roster {
            Some(_) => self.now(clock, extent),
            None => self.now_from(Position::of(extent.reached), clock, extent),
        }
    }

    #[inline(always)]
    fn now_from(&self, reached: Position, clock: Instant, extent: &Extent) -> Position {
        let now = match self.phase {
            Phase::Gathering(_) | Phase::Over => return self.line.position,
            Phase::Anchoring(_) => reached,
            _ if self.line.rate == Rate::Paused && !self.has_cut() => {
                self.line.position.max(reached)
            }
            _ => self.line.position_at(clock).min(Position::of(extent.bound)).max(reached),
        };
        // A pacer announces a step before it checks that the step may still come.
        let cut = if self.has_cut() { self.line.position } else { Position::LAST };
        self.up_to_breakpoint(now).min(cut)
    }

    /// Where the clock alone puts the simulation, however far behind the pacers are.
    #[inline(always)]
    pub fn clock_time(&self, clock: Instant) -> Time {
        let line = &self.line;
        self.up_to_breakpoint(if self.awaits_start() {
            line.position
        } else {
            line.position_at(clock)
        })
        .time()
    }

    /// For a pacer that is in that generation.
    #[inline(always)]
    pub fn timing(&self, time: Time, generation: u64) -> Timing {
        if let Some(last) = self.last_time(generation) {
            return if last.is_some_and(|last| time <= last) {
                Timing::Free
            } else {
                Timing::Barred
            };
        }
        if self.awaits_start() || !self.is_before_breakpoint(time) {
            return Timing::Barred;
        }
        match self.line.rate {
            Rate::Finite(_) => Timing::Deadline(self.line.deadline(time)),
            Rate::Infinite if self.phase == Phase::Countdown => Timing::FreeFrom(self.line.anchor),
            Rate::Infinite => Timing::Free,
            Rate::Paused if self.has_cut() && Position::of(time) <= self.line.position => {
                Timing::Free
            }
            Rate::Paused if self.steps > 0 => Timing::SingleStep,
            Rate::Paused => Timing::Barred,
        }
    }

    /// Or at it.
    #[inline(always)]
    pub fn is_before_breakpoint(&self, time: Time) -> bool {
        self.breakpoint.is_none_or(|breakpoint| time <= breakpoint)
    }

    /// Whether a restart to that time would change nothing. On a shared timeline it then joins the
    /// last restart, and leaves what has followed that.
    #[inline(always)]
    pub fn is_restarted_at(&self, time: Time) -> bool {
        let Phase::Gathering(start) = self.phase else { return false };
        let is_fresh =
            start == Start::FirstWait && self.breakpoint.or(self.proposed_breakpoint).is_none();
        let joins = self.roster.is_some() && self.generation != 0;
        self.line.position == Position::of(time)
            && (joins || is_fresh && self.line.anchor == Instant::DISTANT_PAST)
    }

    /// The latest time whose step is due by the clock, for a pacer in that generation.
    pub fn due_until(&self, clock: Instant, generation: u64) -> Time {
        match (self.last_time(generation), self.line.rate) {
            (Some(last), _) => last.unwrap_or(Time::ZERO),
            (None, Rate::Infinite) => self.breakpoint.unwrap_or(Time::MAX),
            (None, _) => self.clock_time(clock),
        }
    }

    /// Some if that generation of a shared timeline has ended; then the time that its steps go up
    /// to, unless it ended too long ago to have any.
    #[inline(always)]
    pub fn last_time(&self, generation: u64) -> Option<Option<Time>> {
        let (previous, cut) = self.roster.as_ref()?.previous;
        if generation != self.generation {
            return Some((generation == previous).then_some(cut));
        }
        (self.phase == Phase::Over).then(|| Some(self.line.position.time()))
    }

    /// Whether a running line has yet to reach a step of that generation which has been delivered.
    pub fn is_behind(&self, time: Time, generation: u64, clock: Instant) -> bool {
        matches!((self.line.rate, self.phase), (Rate::Finite(_), Phase::Running))
            && generation == self.generation
            && self.line.position_at(clock) < Position::of(time)
    }

    /// Whether `resolve` has anything to do at that reading.
    #[inline(always)]
    pub fn needs_resolving(&self, clock: Instant) -> bool {
        self.is_unresolved() || self.phase == Phase::Countdown && clock >= self.line.anchor
    }

    /// Whether the change can be made in the write that asks for it.
    #[inline]
    pub(super) fn can_change_at_once(&self) -> bool {
        self.clock == ClockKind::Monotonic && !self.awaits_cut()
    }

    /// A shared pause takes two writes, since its cut must not lie before a step that is being
    /// delivered during the first.
    #[inline]
    fn awaits_cut(&self) -> bool {
        self.roster.is_some() && self.paused && self.line.rate != Rate::Paused
    }

    /// A shared pause lets every step up to the line's position through. A private one stops
    /// delivery at once.
    #[inline(always)]
    fn has_cut(&self) -> bool {
        self.roster.is_some() && self.line.rate == Rate::Paused
    }

    #[inline(always)]
    fn up_to_breakpoint(&self, position: Position) -> Position {
        self.breakpoint.map_or(position, |breakpoint| position.min(Position::of(breakpoint)))
    }

    #[inline(always)]
    fn requested_rate(&self) -> Rate {
        if self.paused { Rate::Paused } else { Rate::from_number(self.speed.get()) }
    }
}
