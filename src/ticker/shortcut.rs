//! The answers of a [`Grid`] in 64 bits and without division, for ordinary periods and times.

use std::hint::select_unpredictable;

use ethnum::U256;

use super::divisor::{Divisor, high_product};
use super::grid::Grid;
use crate::Time;
use crate::hint::unlikely;
use crate::time::NANOS_PER_SEC;

/// A time below this (the year 2242 in Unix time) plus a span below the next is under 2^63 ns.
const SECS_LIMIT: u64 = 1 << 33;
/// About 18 years, in nanoseconds.
const SPAN_LIMIT: u128 = 1 << 59;

const PER_SECOND: Divisor = Divisor::new(NANOS_PER_SEC);

/// Serves a range of seconds; the default serves none. Plain integers are nanoseconds.
#[derive(Clone, Copy, Debug, Default)]
#[repr(Rust, packed(8))]
pub(super) struct Shortcut {
    /// The seconds below this are served by `next_plain`, which needs a whole period and no start.
    plain_until: u64,
    /// The seconds from the first to below the second are served by `next_fractional`.
    served: [u64; 2],
    /// The last answer, which is the likeliest next question.
    last: u64,
    span: u64,
    lead: u64,
    /// The first tick at or after time zero that needed no rounding.
    phase: u64,
    /// Divides by `span` for `next_plain`, and otherwise by twice `ticks`, as it cannot by 1.
    divisor: Divisor,
    /// Periods per nanosecond, in units of 2^-128, rounded up.
    frequency: u128,
    /// The period, rounded down.
    period: Time,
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
        let common = Self {
            last: span - lead,
            span,
            lead,
            phase: span - lead,
            period: Time::from_nanos(span / grid.ticks),
            ..Self::default()
        };
        if ticks == 1 && span > 1 && start == Time::ZERO {
            return Self { plain_until: SECS_LIMIT, divisor: Divisor::new(span), ..common };
        }
        Self {
            served: [start.secs().saturating_add(u64::from(start.subsec_nanos() > 0)), SECS_LIMIT],
            divisor: Divisor::new(2 * grid.ticks),
            frequency: (U256::from_words(ticks.into(), grid.span - 1) / grid.span).as_u128(),
            ticks,
            period_fraction: (span % grid.ticks) as u32,
            ..common
        }
    }

    /// The first tick after `time`, if that time is served.
    #[inline(always)]
    pub fn next(&mut self, time: Time) -> Option<Time> {
        if time.secs() < self.plain_until {
            return Some(self.next_plain(time));
        }
        unlikely();
        (self.served[0]..self.served[1]).contains(&time.secs()).then(|| self.next_fractional(time))
    }

    #[inline(always)]
    fn next_plain(&mut self, time: Time) -> Time {
        if narrow(time) == self.last {
            // The cheaper answer can better afford a jump.
            unlikely();
            return self.answer_sum(time, 0);
        }
        self.answer(self.divisor.divide(narrow(time) + self.lead) * self.span + self.phase)
    }

    #[inline(always)]
    fn next_fractional(&mut self, time: Time) -> Time {
        if narrow(time) == self.last {
            let (rounding, longer) = self.last_rounding.overflowing_sub(self.period_fraction);
            self.last_rounding = rounding.wrapping_add(select_unpredictable(longer, self.ticks, 0));
            return self.answer_sum(time, longer.into());
        }
        // Wrapping drops the whole periods. The fraction left is too large by under 2^-63, which is
        // less than the 1 / `span` that separates its possible values.
        let fraction =
            (self.frequency.wrapping_mul((narrow(time) + self.lead).into()) >> 64) as u64 + 1;
        let exact_gap = self.span - high_product(fraction, self.span);
        let ticks = u64::from(self.ticks);
        let gap = self.divisor.divide(2 * (exact_gap + ticks - 1));
        self.last_rounding = (gap * ticks - exact_gap) as u32;
        self.answer(narrow(time) + gap)
    }

    #[inline(always)]
    fn answer(&mut self, tick: u64) -> Time {
        self.last = tick;
        let secs = PER_SECOND.divide(tick);
        Time::from_parts(secs, tick - secs * NANOS_PER_SEC)
    }

    /// From tick to tick each call waits for the one before, and a sum is the shortest wait.
    #[inline(always)]
    fn answer_sum(&mut self, time: Time, extra_nanos: u64) -> Time {
        let tick = time.plus(self.period.secs(), self.period.subsec_nanos() + extra_nanos);
        self.last = narrow(tick);
        tick
    }
}

#[inline(always)]
fn narrow(time: Time) -> u64 {
    time.secs() * NANOS_PER_SEC + time.subsec_nanos()
}
