//! Evenly spaced ticks in wide integers: the one general path, exact for every input.

use ethnum::U256;

use crate::{Result, Time};

/// `ticks` ticks in every `span` nanoseconds, each rounded up to a whole nanosecond.
///
/// Tick 0 lies before time zero, so that no index is negative. Spans and times are below 2^94 ns
/// and `ticks` is at most `span`, so indices stay below 2^96.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(8))]
pub(super) struct Grid {
    pub span: u128,
    pub ticks: u64,
    /// How long before time zero tick 0 lies: 1 to `span` nanoseconds.
    pub lead: u128,
}

impl Grid {
    pub fn new(span: u128, ticks: u64) -> Self {
        let (mut common, mut rest) = (u128::from(ticks), span);
        while rest != 0 {
            (common, rest) = (rest, common % rest);
        }
        Self { span: span / common, ticks: ticks / common as u64, lead: span / common }
    }

    /// The same spacing, with a tick at `origin`.
    pub fn through(self, origin: Time) -> Self {
        Self { lead: self.span - origin.as_nanos() % self.span, ..self }
    }

    /// The index of the last tick at or before `time`.
    pub fn index_at(&self, time: Time) -> u128 {
        self.index(time.as_nanos() + self.lead)
    }

    /// The index of the last tick strictly before `time`.
    pub fn index_before(&self, time: Time) -> u128 {
        self.index(time.as_nanos() + self.lead - 1)
    }

    /// The time of a tick that is not before time zero.
    pub fn tick(&self, index: u128) -> Result<Time> {
        let since_tick_zero =
            scale(index, self.span, self.ticks.into(), u128::from(self.ticks) - 1);
        Time::from_wide_nanos(since_tick_zero - self.lead)
    }

    fn index(&self, since_tick_zero: u128) -> u128 {
        scale(since_tick_zero, self.ticks.into(), self.span, 0)
    }
}

/// `(value * times + round) / over`, saturating.
fn scale(value: u128, times: u128, over: u128, round: u128) -> u128 {
    ((U256::new(value) * times + round) / over).try_into().unwrap_or(u128::MAX)
}
