//! The order of steps across pacers, as plain comparisons.
//!
//! Each step has a turn. Each member has a barrier: the earliest turn that its unfinished steps hold
//! up. A step may come once its turn is not past any other member's barrier.

use std::time::Duration;

use crate::Time;
use crate::time::NANOS_PER_SEC;

/// A time, and under it a rank, as one integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(8))]
pub(crate) struct Turn(pub(super) u128);

const RANK_BITS: u32 = 34;
/// The rank of a barrier that holds up every step at its time.
const BEFORE_ALL: u64 = 0;
const OBSERVER: u64 = (1 << RANK_BITS) - 1;

impl Turn {
    pub const FIRST: Self = Self(0);
    /// What a pacer wants when any move by a member may end its hold. No step has this turn.
    pub const ANY_MOVE: Self = Self::FIRST;
    pub const NEVER: Self = Self(u128::MAX);

    #[inline(always)]
    fn new(time: Time, rank: u64) -> Self {
        Self(u128::from(time.secs()) << 64 | u128::from(time.subsec_nanos() << RANK_BITS | rank))
    }

    fn time(self) -> Time {
        Time::new((self.0 >> 64) as u64, self.0 as u64 >> RANK_BITS).unwrap_or(Time::MAX)
    }
}

/// A pacer's standing in the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rank {
    /// Between `BEFORE_ALL` and `OBSERVER`.
    rank: u64,
    lookahead: Duration,
}

impl Rank {
    pub const OBSERVER: Self = Self { rank: OBSERVER, lookahead: Duration::ZERO };

    pub fn member(rank: i32, lookahead: Duration) -> Self {
        Self { rank: (i64::from(rank) - i64::from(i32::MIN)) as u64 + 1, lookahead }
    }

    /// A member's rank as it was given; zero for an observer.
    pub fn number(self) -> i32 {
        if self.is_observer() { 0 } else { (self.rank as i64 - 1 + i64::from(i32::MIN)) as i32 }
    }

    #[inline]
    pub fn lookahead(self) -> Duration {
        self.lookahead
    }

    #[inline(always)]
    pub fn is_observer(self) -> bool {
        self.rank == OBSERVER
    }

    #[inline(always)]
    pub(super) fn turn(self, time: Time) -> Turn {
        Turn::new(time, self.rank)
    }

    /// The barrier of a member whose earliest unfinished step is at that time.
    #[inline(always)]
    pub(super) fn barrier(self, unfinished: Time) -> Turn {
        if self.lookahead.is_zero() {
            return self.turn(unfinished);
        }
        unfinished
            .checked_add(self.lookahead)
            .map_or(Turn::NEVER, |time| Turn::new(time, BEFORE_ALL))
    }

    /// The latest time at which this pacer's turn is not past that barrier.
    pub(super) fn last_time_before(self, barrier: Turn) -> Option<Time> {
        let time = barrier.time();
        if self.turn(time) <= barrier { Some(time) } else { time.just_before() }
    }

    pub(super) fn to_words(self) -> [u64; 2] {
        [
            self.lookahead.as_secs(),
            u64::from(self.lookahead.subsec_nanos()) << RANK_BITS | self.rank,
        ]
    }

    #[inline]
    pub(super) fn from_words([secs, rest]: [u64; 2]) -> Self {
        let nanos = (rest >> RANK_BITS).min(NANOS_PER_SEC - 1) as u32;
        Self { rank: rest & OBSERVER, lookahead: Duration::new(secs, nanos) }
    }
}
