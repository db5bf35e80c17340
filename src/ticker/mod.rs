//! Tickers answer one question by pure arithmetic: which tick comes strictly after a time?

mod any;
mod custom;
mod divisor;
mod grid;
mod merged;
mod periodic;
mod shortcut;
mod tournament;

pub use any::AnyTicker;
pub use custom::Custom;
pub use merged::Merged;
pub use periodic::Periodic;

use crate::{Error, Result, Time};

/// A set of times, asked in any order.
///
/// Only [`next`](Self::next) is required, and a closure provides it. Wrap an implementation in
/// [`Custom`] to merge or pace it.
pub trait Ticker {
    /// The first tick strictly after `time`.
    ///
    /// # Errors
    ///
    /// [`Error::End`] if there is none, and [`Error::Overflow`] if it is past [`Time::MAX`].
    /// [`Custom`] adds its rule's own errors, and [`Error::NotFuture`].
    fn next(&mut self, time: Time) -> Result<Time>;

    /// Writes the ticks that follow `time`. Returns how many, and the reason if it stopped short.
    ///
    /// # Errors
    ///
    /// Those of [`next`](Self::next).
    fn fill(&mut self, time: Time, ticks: &mut [Time]) -> (usize, Result<()>) {
        fill_one_by_one(self, time, ticks)
    }

    /// The members that tick at exactly `time`: bit i for member i of a merge, otherwise 1 or 0.
    ///
    /// # Errors
    ///
    /// Only those that [`Custom`] adds to [`next`](Self::next).
    fn due(&mut self, time: Time) -> Result<u64> {
        let Some(before) = time.just_before() else { return Ok(0) };
        Ok(u64::from(remaining(self.next(before))? == Some(time)))
    }

    /// How many ticks lie after `after` and no later than `until`, found without visiting them.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] if `until` is before `after`, and [`Error::Overflow`] if the count does not
    /// fit. [`Error::Unbounded`] from a merge of several tickers, or a rule without this method.
    fn count(&mut self, after: Time, until: Time) -> Result<u64> {
        let _ = (after, until);
        Err(Error::Unbounded)
    }

    /// The `n`th tick after `time`, counting from 1, found without visiting the others.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] if `n` is zero, and those of [`next`](Self::next). [`Error::Unbounded`]
    /// from a merge of several tickers, or a rule without this method.
    fn nth(&mut self, time: Time, n: u64) -> Result<Time> {
        let _ = (time, n);
        Err(Error::Unbounded)
    }
}

impl<F: FnMut(Time) -> Result<Time>> Ticker for F {
    fn next(&mut self, time: Time) -> Result<Time> {
        self(time)
    }
}

fn fill_one_by_one(
    ticker: &mut (impl Ticker + ?Sized),
    mut time: Time,
    ticks: &mut [Time],
) -> (usize, Result<()>) {
    for (written, slot) in ticks.iter_mut().enumerate() {
        match ticker.next(time) {
            Ok(tick) => (*slot, time) = (tick, tick),
            Err(error) => return (written, Err(error)),
        }
    }
    (ticks.len(), Ok(()))
}

/// Tells running out of ticks, which other ticks and events outlive, from a failure.
pub(crate) fn remaining<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Ok(tick) => Ok(Some(tick)),
        Err(Error::End | Error::Overflow) => Ok(None),
        Err(error) => Err(error),
    }
}

/// A tick, with the members that are due at it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tick {
    pub time: Time,
    pub due: u64,
}

/// The ticks of a stretch of time, taken as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stretch {
    /// The latest of them.
    pub last: Time,
    /// How many come before `last`, summed over members.
    pub earlier: u64,
    /// The members that have any; zero for an empty stretch.
    pub due: u64,
    /// Whether a custom ticker was left unread after `last`.
    pub cut_short: bool,
}
