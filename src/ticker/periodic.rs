//! Ticks at a fixed period, whole or fractional.

use std::cell::Cell;
use std::time::Duration;

use super::grid::Grid;
use super::shortcut::Shortcut;
use super::{Stretch, Ticker, fill_one_by_one};
use crate::{Error, Result, Time};

/// `fill` derives each tick from one that is at least this many ticks earlier.
const FILL_LAG: u64 = 16;

/// Ticks at `origin + k * period` for every integer k, rounded up to a whole nanosecond.
///
/// ```
/// use simtick::{Periodic, Ticker, Time};
///
/// let mut display = Periodic::rate(60, 1, Time::ZERO)?;
/// assert_eq!(display.next(Time::ZERO)?, Time::from_nanos(16_666_667));
/// assert_eq!(display.nth(Time::ZERO, 216_000)?, Time::from_secs(3600));
/// # Ok::<(), simtick::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Periodic {
    shortcut: Shortcut,
    grid: Grid,
    /// No tick comes before this.
    start: Time,
    anchored: bool,
}

impl Periodic {
    /// Takes the time of its first successful query as its origin.
    ///
    /// # Errors
    /// [`Error::Period`] for a period of zero.
    pub fn new(period: Duration) -> Result<Self> {
        Self::floating(period.as_nanos(), 1)
    }

    /// Has a tick at `origin`, which may lie in the future.
    ///
    /// # Errors
    /// [`Error::Period`] for a period of zero.
    pub fn anchored(period: Duration, origin: Time) -> Result<Self> {
        Ok(Self::new(period)?.through(origin))
    }

    /// Has `ticks` ticks in every `per_secs` seconds, one of them at `origin`, and never drifts.
    ///
    /// # Errors
    /// [`Error::Argument`] for no ticks, and [`Error::Period`] for more than one a nanosecond.
    pub fn rate(ticks: u64, per_secs: u64, origin: Time) -> Result<Self> {
        if ticks == 0 {
            return Err(Error::Argument);
        }
        Ok(Self::floating(Time::from_secs(per_secs).as_nanos(), ticks)?.through(origin))
    }

    fn floating(span: u128, ticks: u64) -> Result<Self> {
        if span < u128::from(ticks) {
            return Err(Error::Period);
        }
        let grid = Grid::new(span, ticks);
        Ok(Self { shortcut: Shortcut::default(), grid, start: Time::ZERO, anchored: false })
    }

    fn through(&self, origin: Time) -> Self {
        let grid = self.grid.through(origin);
        Self { shortcut: Shortcut::new(&grid, self.start), grid, start: self.start, anchored: true }
    }

    pub(super) fn delay_until(&mut self, start: Time) {
        self.start = self.start.max(start);
        if self.anchored {
            self.shortcut = Shortcut::new(&self.grid, self.start);
        }
    }

    #[inline(always)]
    pub(super) fn next_by_shortcut(&mut self, time: Time) -> Option<Time> {
        self.shortcut.next(time)
    }

    #[inline]
    pub(super) fn peek(&mut self, time: Time) -> Result<Time> {
        if self.anchored { self.next(time) } else { self.clone().next(time) }
    }

    pub(super) fn set_default_origin(&mut self, origin: Time) {
        if !self.anchored {
            *self = self.through(origin);
        }
    }

    pub(super) fn stretch(&mut self, after: Time, until: Time) -> Result<Stretch> {
        self.query(after, |this| {
            let last = this.index_at(until);
            let Some(earlier) = last.checked_sub(this.index_at(after) + 1) else {
                return Ok(Stretch::default());
            };
            let earlier = earlier.try_into().unwrap_or(u64::MAX);
            Ok(Stretch { last: this.grid.tick(last)?, earlier, due: 1, cut_short: false })
        })
    }

    /// Answers a query about `time`, which becomes the origin if there is none and all goes well.
    fn query<T>(&mut self, time: Time, answer: impl Fn(&Self) -> Result<T>) -> Result<T> {
        if self.anchored {
            return answer(self);
        }
        let anchored = self.through(time);
        answer(&anchored).inspect(|_| *self = anchored)
    }

    /// The index of the last tick that is at or before `time`, or is cut off by the start.
    fn index_at(&self, time: Time) -> u128 {
        if time < self.start {
            self.grid.index_before(self.start)
        } else {
            self.grid.index_at(time)
        }
    }
}

impl Ticker for Periodic {
    #[inline]
    fn next(&mut self, time: Time) -> Result<Time> {
        self.shortcut.next(time).map_or_else(|| self.nth(time, 1), Ok)
    }

    fn fill(&mut self, time: Time, ticks: &mut [Time]) -> (usize, Result<()>) {
        // The pattern repeats after `grid.ticks` ticks, exactly `grid.span` later. So after a first
        // block, each tick is one sum that need not wait for the sum before it.
        let repeats = FILL_LAG.div_ceil(self.grid.ticks);
        if let Ok(lag) = usize::try_from(repeats * self.grid.ticks)
            && ticks.len() / 2 > lag
            && self.nth(time, ticks.len() as u64).is_ok()
            && let Ok(stride) = Time::from_wide_nanos(self.grid.span * u128::from(repeats))
            && let (_, Ok(())) = fill_one_by_one(self, time, &mut ticks[..lag])
        {
            let cells = Cell::from_mut(ticks).as_slice_of_cells();
            for (earlier, tick) in cells.iter().zip(&cells[lag..]) {
                tick.set(earlier.get().plus(stride.secs(), stride.subsec_nanos()));
            }
            return (cells.len(), Ok(()));
        }
        fill_one_by_one(self, time, ticks)
    }

    fn due(&mut self, time: Time) -> Result<u64> {
        self.query(time, |this| {
            Ok((time >= this.start && this.index_at(time) > this.grid.index_before(time)).into())
        })
    }

    fn count(&mut self, after: Time, until: Time) -> Result<u64> {
        if until < after {
            return Err(Error::Argument);
        }
        self.query(after, |this| {
            (this.index_at(until) - this.index_at(after)).try_into().map_err(|_| Error::Overflow)
        })
    }

    #[inline(never)]
    fn nth(&mut self, time: Time, n: u64) -> Result<Time> {
        if n == 0 {
            return Err(Error::Argument);
        }
        self.query(time, |this| this.grid.tick(this.index_at(time) + u128::from(n)))
    }
}
