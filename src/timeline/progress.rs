//! How far the pacers have got, which bounds the timeline's present time.

use std::time::Duration;

use crate::Time;

/// What one pacer publishes with each step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Progress {
    /// The time of its last step or restart.
    pub time: Time,
    pub next: Next,
}

/// The earliest tick, scheduled event or limit that a pacer has yet to deliver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub(crate) enum Next {
    At(Time),
    /// Only the next wait will tell, so the present time stands at the last step.
    Unknown,
    Nothing,
}

const UNKNOWN: u64 = u32::MAX as u64;
const NOTHING: u64 = UNKNOWN - 1;

impl Progress {
    pub fn standing_at(time: Time) -> Self {
        Self { time, next: Next::Unknown }
    }

    /// The earliest that the next step can be.
    #[inline]
    pub fn earliest(&self) -> Option<Time> {
        match self.next {
            Next::At(time) => Some(time),
            Next::Unknown => self.time.checked_add(Duration::from_nanos(1)).ok(),
            Next::Nothing => None,
        }
    }

    #[inline(always)]
    pub fn to_words(self) -> [u64; 3] {
        let (secs, nanos) = match self.next {
            Next::At(time) => (time.secs(), time.subsec_nanos()),
            Next::Unknown => (0, UNKNOWN),
            Next::Nothing => (0, NOTHING),
        };
        [self.time.secs(), self.time.subsec_nanos() | nanos << 32, secs]
    }

    #[inline(always)]
    pub fn from_words([secs, both_nanos, next_secs]: [u64; 3]) -> Self {
        let next = match Time::new(next_secs, both_nanos >> 32) {
            Ok(time) => Next::At(time),
            Err(_) if both_nanos >> 32 == NOTHING => Next::Nothing,
            Err(_) => Next::Unknown,
        };
        Self { time: Time::new(secs, both_nanos as u32 as u64).unwrap_or(Time::MAX), next }
    }
}

/// The progress of all the pacers together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extent {
    /// The latest step that has been delivered.
    pub reached: Time,
    /// The latest present time that has been reported.
    pub reported: Time,
    /// The present time waits here for a member that is behind.
    pub bound: Time,
    /// The earliest that any member's next step can be.
    pub next: Option<Time>,
}

impl Extent {
    pub const EMPTY: Self =
        Self { reached: Time::ZERO, reported: Time::ZERO, bound: Time::MAX, next: None };

    /// `sent` is the earliest event that the member has been sent and has not yet planned.
    #[inline(always)]
    pub fn add_member(&mut self, progress: Progress, sent: Option<Time>, lookahead: Duration) {
        let mut bound = match progress.next {
            Next::At(time) => time,
            Next::Unknown => progress.time,
            Next::Nothing => Time::MAX,
        };
        self.next = earlier(self.next, progress.earliest());
        if let Some(sent) = sent {
            (bound, self.next) = (bound.min(sent), earlier(self.next, Some(sent)));
        }
        if !lookahead.is_zero() {
            bound = bound.checked_add(lookahead).unwrap_or(Time::MAX);
        }
        (self.reached, self.bound) = (self.reached.max(progress.time), self.bound.min(bound));
    }
}

/// None is never.
#[inline(always)]
pub(crate) fn earlier(one: Option<Time>, other: Option<Time>) -> Option<Time> {
    match (one, other) {
        (Some(one), Some(other)) => Some(one.min(other)),
        _ => one.or(other),
    }
}
