//! The answers of a [`Grid`] in 64 bits and without division, for ordinary periods and times.

use ethnum::U256;

use super::divisor::{Divisor, high_product};
use super::grid::Grid;
use crate::Time;
use crate::time::NANOS_PER_SEC;

/// A time below this (the year 2242 in Unix time) plus a span below the next is under 2^63 ns.
const SECS_LIMIT: u64 = 1 << 33;
/// About 18 years, in nanoseconds.
const SPAN_LIMIT: u128 = 1 << 59;

/// Serves a range of seconds; the default serves none.
#[derive(Clone, Copy, Debug, Default)]
#[repr(Rust, packed(8))]
pub(super) struct Shortcut {
    first_sec: u64,
    /// How many seconds are served if the period is whole nanoseconds, and otherwise zero.
    whole_secs: u64,
    /// The same for a period with a fraction of a nanosecond.
    fractional_secs: u64,
    /// The last answer, which is the likeliest next question.
    last: Time,
    /// The period, rounded down.
    period: Time,
    span: u64,
    lead: u64,
    /// Divides by `span` for a whole period, and by `ticks` for a fractional one.
    divisor: Divisor,
    /// Periods per nanosecond, in units of 2^-128, rounded up.
    frequency: u128,
    ticks: u32,
    /// What `period` leaves out, in units of 1 / `ticks` ns.
    period_fraction: u32,
    /// How far `last` was rounded up, in the same units.
    last_rounding: u32,
}

impl Shortcut {
    /// Serves no time before `start`.
    pub fn new(grid: &Grid, start: Time) -> Self {
        let (Ok(ticks), true) = (u32::try_from(grid.ticks), grid.span < SPAN_LIMIT) else {
            return Self::default();
        };
        let (span, lead) = (grid.span as u64, grid.lead as u64);
        let first_sec = start.secs().saturating_add(u64::from(start.subsec_nanos() > 0));
        let served_secs = SECS_LIMIT.saturating_sub(first_sec);
        let common = Self {
            first_sec,
            last: Time::from_nanos(span - lead),
            period: Time::from_nanos(span / grid.ticks),
            span,
            lead,
            ..Self::default()
        };
        if ticks == 1 {
            return Self { whole_secs: served_secs, divisor: Divisor::new(span), ..common };
        }
        Self {
            fractional_secs: served_secs,
            divisor: Divisor::new(grid.ticks),
            frequency: (U256::from_words(ticks.into(), grid.span - 1) / grid.span).as_u128(),
            ticks,
            period_fraction: (span % grid.ticks) as u32,
            ..common
        }
    }

    /// The first tick after `time`, if that time is served.
    #[inline(always)]
    pub fn next(&mut self, time: Time) -> Option<Time> {
        let sec = time.secs().wrapping_sub(self.first_sec);
        self.last = if sec < self.whole_secs {
            self.next_whole(time)
        } else if sec < self.fractional_secs {
            self.next_fractional(time)
        } else {
            return None;
        };
        Some(self.last)
    }

    #[inline(always)]
    fn next_whole(&self, time: Time) -> Time {
        if time == self.last {
            return time.plus(self.period.secs(), self.period.subsec_nanos());
        }
        let index = self.divisor.divide(narrow_nanos(time) + self.lead);
        Time::from_nanos((index + 1) * self.span - self.lead)
    }

    #[inline(always)]
    fn next_fractional(&mut self, time: Time) -> Time {
        if time == self.last {
            let (rounding, longer) = self.last_rounding.overflowing_sub(self.period_fraction);
            self.last_rounding = rounding.wrapping_add(if longer { self.ticks } else { 0 });
            return time.plus(self.period.secs(), self.period.subsec_nanos() + u64::from(longer));
        }
        // Wrapping drops the whole periods. The phase left is too large by under 2^-63 of a period,
        // which is less than the 1 / `span` that separates its possible values.
        let nanos = narrow_nanos(time);
        let phase = (self.frequency.wrapping_mul((nanos + self.lead).into()) >> 64) as u64 + 1;
        let exact_gap = self.span - high_product(phase, self.span);
        let ticks = u64::from(self.ticks);
        let gap = self.divisor.divide(exact_gap + ticks - 1);
        self.last_rounding = (gap * ticks - exact_gap) as u32;
        Time::from_nanos(nanos + gap)
    }
}

#[inline]
fn narrow_nanos(time: Time) -> u64 {
    time.secs() * NANOS_PER_SEC + time.subsec_nanos()
}
