//! The three quantities that tie simulation time to a clock.

use std::ops::{Add, Sub};
use std::time::Duration;

use crate::Time;
use crate::hint::unlikely;
use crate::time::NANOS_PER_SEC;

/// A reading of the timeline's clock, in nanoseconds. A start may lie before that clock's zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(8))]
pub(crate) struct Instant(pub(super) i128);

/// The wall time from one instant to another, in nanoseconds. It may be negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(8))]
pub(crate) struct Span(pub(super) i128);

/// A simulation time, or the distance between two, in units of 2^-32 ns. The fraction keeps changes
/// of speed from adding up rounding errors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(8))]
pub(crate) struct Position(pub(super) u128);

pub(super) const FRACTION_BITS: u32 = 32;

impl Instant {
    /// Before any reading or deadline.
    pub const DISTANT_PAST: Self = Self(-1 << 103);

    #[inline]
    pub fn from_nanos(nanos: impl Into<i128>) -> Self {
        Self(nanos.into())
    }

    /// As a reading of a clock that starts at zero.
    #[inline]
    pub fn reading(self) -> Time {
        Time::saturating_from_nanos(self.0)
    }

    /// Exact within 292 years of the clock's zero.
    #[inline(always)]
    pub fn to_word(self) -> u64 {
        i64::try_from(self.0).unwrap_or_else(|_| {
            unlikely();
            if self.0 < 0 { i64::MIN } else { i64::MAX }
        }) as u64
    }

    pub fn from_word(word: u64) -> Self {
        Self::from_nanos(word as i64)
    }
}

impl From<Time> for Instant {
    #[inline]
    fn from(reading: Time) -> Self {
        Self(reading.as_nanos() as i128)
    }
}

impl Span {
    pub const ZERO: Self = Self(0);

    #[inline]
    pub const fn from_nanos(nanos: i128) -> Self {
        Self(nanos)
    }

    #[inline]
    pub fn nanos(self) -> i128 {
        self.0
    }

    /// Zero if it is negative, and at most 584 years.
    #[inline(always)]
    pub fn saturating_nanos(self) -> u64 {
        u64::try_from(self.0).unwrap_or_else(|_| {
            unlikely();
            if self.0 < 0 { 0 } else { u64::MAX }
        })
    }

    /// Zero if it is negative. Most are under a second, and need no division.
    #[inline(always)]
    pub fn duration(self) -> Duration {
        if (self.0 as u128) < u128::from(NANOS_PER_SEC) {
            return Duration::new(0, self.0 as u32);
        }
        unlikely();
        Time::saturating_from_nanos(self.0).into()
    }
}

impl From<Duration> for Span {
    #[inline]
    fn from(duration: Duration) -> Self {
        Self(duration.as_nanos() as i128)
    }
}

impl Position {
    pub(super) const LAST: Self = Self::of(Time::MAX);

    #[inline]
    pub(super) const fn of(time: Time) -> Self {
        Self(time.as_nanos() << FRACTION_BITS)
    }

    #[inline]
    pub(super) fn from_nanos(nanos: u128) -> Self {
        Self(nanos.min(Time::MAX.as_nanos()) << FRACTION_BITS)
    }

    #[inline]
    pub(super) fn nanos(self) -> u128 {
        self.0 >> FRACTION_BITS
    }

    /// Rounds down.
    #[inline(always)]
    pub fn time(self) -> Time {
        Time::saturating_from_nanos(self.nanos() as i128)
    }
}

macro_rules! operators {
    ($($left:ident $trait:ident $method:ident $right:ident = $output:ident, $rule:expr;)*) => {$(
        impl $trait<$right> for $left {
            type Output = $output;

            #[inline(always)]
            fn $method(self, other: $right) -> $output {
                $output($rule(self.0, other.0))
            }
        }
    )*};
}

// Positions stop at the first and the last time.
operators! {
    Instant Add add Span = Instant, i128::add;
    Instant Sub sub Span = Instant, i128::sub;
    Instant Sub sub Instant = Span, i128::sub;
    Span Add add Span = Span, i128::add;
    Span Sub sub Span = Span, i128::sub;
    Position Add add Position = Position, |a: u128, b: u128| (a + b).min(Position::LAST.0);
    Position Sub sub Position = Position, u128::saturating_sub;
}
