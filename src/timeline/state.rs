//! The one value that says where time stands. It is plain data, and is replaced as a whole.

use super::line::{Line, Rate};
use super::speed::Speed;
use super::units::{Instant, Position};
use crate::Time;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct State {
    /// Until time starts, its anchor is the earliest that the start may be.
    pub line: Line,
    pub phase: Phase,
    pub clock: ClockKind,
    /// The speed and the pause that were last asked for.
    pub speed: Speed,
    pub paused: bool,
    /// What the line has yet to follow of those two.
    pub change: Option<Change>,
    /// The single steps that are left in this pause.
    pub steps: u64,
    /// Where `pause_at` pauses.
    pub breakpoint: Option<Time>,
    /// A breakpoint that is not yet known to lie ahead of every step.
    pub proposed_breakpoint: Option<Time>,
    /// Counts the restarts.
    pub generation: u64,
    pub counts: Counts,
    /// How long time has followed the clock, up to the anchor, in nanoseconds. It wraps.
    pub paced: u64,
    /// The backlog that has been written off, in wall nanoseconds.
    pub forgiven: u64,
    /// None for a private timeline.
    pub roster: Option<Roster>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Phase {
    /// Time stands at the start or a restart, until the members have asked for a step.
    Gathering(Start),
    /// Time has been unanchored, until any pacer asks for a step.
    Anchoring(Start),
    /// The anchor was still to come when it was set. Even infinite speed waits for it.
    Countdown,
    Running,
    /// A restart has been asked for, and the last time before it is not yet fixed.
    Restarting,
    /// The last member is going, and the last time is not yet fixed.
    Ending,
    Over,
}

/// Which clock reading the line's position gets tied to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Start {
    FirstWait,
    Reading(Instant),
    /// An instant on the calendar, counted from 1970.
    Calendar(Instant),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClockKind {
    /// Any thread can read it.
    Monotonic,
    /// Only the pacer can read it, so a change waits for the pacer's next reading.
    Host,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    Speed,
    /// A pause or a resume, and perhaps a speed as well.
    Pause,
}

/// They tell a pacer what has happened while it was not looking. Each wraps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts {
    /// Starts, and changes of the line's rate.
    pub changes: u32,
    /// Pauses and resumes.
    pub pauses: u16,
    pub starts: u16,
}

/// Who shares the timeline. The sets have a bit for each place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Roster {
    pub members: u64,
    pub observers: u64,
    /// The places of members that died, until they are taken again.
    pub lost: u64,
    /// Counts the members that died.
    pub losses: u32,
    /// How many members the first start needs; zero once it has happened.
    pub quorum: u32,
    /// The time at which this generation starts.
    pub origin: Time,
    /// The last generation in which time ran, and the time at which a restart cut it off.
    pub previous: (u64, Time),
}

impl State {
    pub fn new(start: Time, roster: Option<Roster>) -> Self {
        let (speed, position) = (Speed::REAL_TIME, Position::of(start));
        Self {
            line: Line { anchor: Instant::DISTANT_PAST, position, rate: Rate::Finite(speed) },
            phase: Phase::Gathering(Start::FirstWait),
            clock: ClockKind::Monotonic,
            speed,
            paused: false,
            change: None,
            steps: 0,
            breakpoint: None,
            proposed_breakpoint: None,
            generation: 0,
            counts: Counts::default(),
            paced: 0,
            forgiven: 0,
            roster,
        }
    }

    #[inline]
    pub fn awaits_start(&self) -> bool {
        matches!(self.phase, Phase::Gathering(_) | Phase::Anchoring(_))
    }

    #[inline]
    pub fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Ending | Phase::Over)
    }

    /// Whether a request still depends on how far the pacers have got, or on the host's clock.
    #[inline]
    pub fn is_unresolved(&self) -> bool {
        self.change.is_some()
            || self.proposed_breakpoint.is_some()
            || matches!(self.phase, Phase::Restarting | Phase::Ending)
    }

    #[inline]
    pub fn members(&self) -> u64 {
        self.roster.map_or(0, |roster| roster.members)
    }

    /// How long time has followed the clock, in nanoseconds. Only a difference between two starts
    /// means anything.
    #[inline]
    pub fn paced_at(&self, clock: Instant) -> u64 {
        let since_anchor = match (self.line.rate, self.phase) {
            (Rate::Finite(_), Phase::Running) => (clock - self.line.anchor).nanos() as u64,
            (Rate::Finite(_), Phase::Countdown) => (clock - self.line.anchor).saturating_nanos(),
            _ => 0,
        };
        self.paced.wrapping_add(since_anchor)
    }
}
