//! One type for every kind of ticker, so that the common kind is called directly.

use super::{Custom, Merged, Periodic, Stretch, Tick, Ticker};
use crate::{Result, Time};

/// A ticker of any kind, as merges and pacers hold it. Make one with `into()`.
#[derive(Debug)]
#[non_exhaustive]
#[repr(u8)]
pub enum AnyTicker {
    /// A fixed period or rate.
    Periodic(Periodic),
    /// The host's rule.
    Custom(Custom),
    /// A union.
    Merged(Merged),
}

macro_rules! dispatch {
    ($any:expr, $ticker:ident => $call:expr) => {
        match $any {
            AnyTicker::Periodic($ticker) => $call,
            AnyTicker::Custom($ticker) => $call,
            AnyTicker::Merged($ticker) => $call,
        }
    };
}

impl AnyTicker {
    /// An independent copy.
    ///
    /// # Errors
    /// [`Error::Memory`](crate::Error::Memory).
    #[inline(always)]
    pub fn try_clone(&self) -> Result<Self> {
        Ok(match self {
            Self::Periodic(periodic) => periodic.clone().into(),
            Self::Custom(custom) => custom.try_clone()?.into(),
            Self::Merged(merged) => Merged::new(&[self])?.numbered_as(merged).into(),
        })
    }

    /// Removes the ticks before `start`. The others stay where they are.
    pub fn delay_until(&mut self, start: Time) {
        dispatch!(self, ticker => ticker.delay_until(start));
    }

    /// [`Ticker::next`] where it needs no call and cannot fail.
    #[inline(always)]
    pub(crate) fn next_by_shortcut(&mut self, time: Time) -> Option<Time> {
        match self {
            Self::Periodic(periodic) => periodic.next_by_shortcut(time),
            _ => None,
        }
    }

    /// The first tick after `time`, and who is due at it.
    #[inline]
    pub(crate) fn next_tick(&mut self, time: Time) -> Result<Tick> {
        match self {
            Self::Merged(merged) => merged.next_tick(time),
            single => Ok(Tick { time: single.next(time)?, due: 1 }),
        }
    }

    /// [`Ticker::next`], without fixing an origin or remembering the answer.
    #[inline]
    pub(crate) fn peek(&mut self, time: Time) -> Result<Time> {
        match self {
            Self::Periodic(periodic) => periodic.peek(time),
            Self::Custom(custom) => custom.next(time),
            Self::Merged(merged) => merged.peek(time),
        }
    }

    /// Makes `origin` the origin of each periodic ticker that has none yet.
    pub(crate) fn set_default_origin(&mut self, origin: Time) {
        match self {
            Self::Periodic(periodic) => periodic.set_default_origin(origin),
            Self::Custom(_) => {}
            Self::Merged(merged) => merged.set_default_origin(origin),
        }
    }

    /// The ticks after `after` and no later than `until`.
    pub(crate) fn stretch(&mut self, after: Time, until: Time) -> Result<Stretch> {
        dispatch!(self, ticker => ticker.stretch(after, until))
    }

    pub(super) fn leaves(&self) -> &[Self] {
        match self {
            Self::Merged(merged) => merged.leaves(),
            single => std::slice::from_ref(single),
        }
    }

    /// Whether it is, or contains, a rule of the host's. A merge keeps those first.
    pub(crate) fn is_custom(&self) -> bool {
        matches!(self.leaves(), [Self::Custom(_), ..])
    }
}

impl Ticker for AnyTicker {
    #[inline]
    fn next(&mut self, time: Time) -> Result<Time> {
        dispatch!(self, ticker => ticker.next(time))
    }

    fn fill(&mut self, time: Time, ticks: &mut [Time]) -> (usize, Result<()>) {
        dispatch!(self, ticker => ticker.fill(time, ticks))
    }

    fn due(&mut self, time: Time) -> Result<u64> {
        dispatch!(self, ticker => ticker.due(time))
    }

    fn count(&mut self, after: Time, until: Time) -> Result<u64> {
        dispatch!(self, ticker => ticker.count(after, until))
    }

    fn nth(&mut self, time: Time, n: u64) -> Result<Time> {
        dispatch!(self, ticker => ticker.nth(time, n))
    }
}

impl From<Periodic> for AnyTicker {
    fn from(ticker: Periodic) -> Self {
        Self::Periodic(ticker)
    }
}

impl From<Custom> for AnyTicker {
    fn from(ticker: Custom) -> Self {
        Self::Custom(ticker)
    }
}

impl From<Merged> for AnyTicker {
    fn from(ticker: Merged) -> Self {
        Self::Merged(ticker)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_rates_take_the_shortcut_at_present_day_unix_times() {
        for (ticks, per_secs) in [(1_000_000_000, 1), (1000, 1), (30_000, 1001), (1, 86_400)] {
            let mut ticker =
                AnyTicker::from(Periodic::rate(ticks, per_secs, Time::from_nanos(7)).unwrap());
            let time = Time::from_secs(5_000_000_000);
            assert_eq!(ticker.next_by_shortcut(time), Some(ticker.nth(time, 1).unwrap()));
        }
    }
}
