//! The host's own rule, with its answers checked.

use std::fmt;

use super::{Stretch, Ticker, remaining};
use crate::{Error, Result, Time, heap};

/// The most ticks that one skip visits, so that a long backlog cannot make the pacer deaf.
const STRETCH_LIMIT: u64 = 1 << 20;

/// Any [`Ticker`], made safe to merge and pace: a tick that is not after the time asked is an error.
///
/// ```
/// use simtick::{Custom, Error, Ticker, Time};
///
/// let burns = [Time::from_secs(3), Time::from_secs(40)];
/// let mut plan = Custom::new(move |time| burns.into_iter().find(|&burn| burn > time).ok_or(Error::End))?;
/// assert_eq!(plan.next(Time::from_secs(3)), Ok(Time::from_secs(40)));
/// assert_eq!(plan.next(Time::from_secs(40)), Err(Error::End));
/// # Ok::<(), Error>(())
/// ```
pub struct Custom {
    rule: Box<dyn Rule>,
    /// No tick comes before this.
    start: Time,
}

trait Rule: Ticker + Send {
    fn try_clone(&self) -> Result<Box<dyn Rule>>;
}

impl<T: Ticker + Clone + Send + 'static> Rule for T {
    fn try_clone(&self) -> Result<Box<dyn Rule>> {
        Ok(heap::boxed(self.clone())?)
    }
}

impl Custom {
    /// Fails only when memory runs out.
    pub fn new(rule: impl Ticker + Clone + Send + 'static) -> Result<Self> {
        Ok(Self { rule: heap::boxed(rule)?, start: Time::ZERO })
    }

    pub(super) fn try_clone(&self) -> Result<Self> {
        Ok(Self { rule: self.rule.try_clone()?, start: self.start })
    }

    pub(super) fn delay_until(&mut self, start: Time) {
        self.start = self.start.max(start);
    }

    pub(super) fn stretch(&mut self, after: Time, until: Time) -> Result<Stretch> {
        let (mut last, mut count) = (after, 0);
        while last < until && count < STRETCH_LIMIT {
            match remaining(self.next(last))? {
                Some(tick) if tick <= until => (last, count) = (tick, count + 1),
                _ => break,
            }
        }
        let Some(earlier) = count.checked_sub(1) else { return Ok(Stretch::default()) };
        Ok(Stretch { last, earlier, due: 1, cut_short: count == STRETCH_LIMIT })
    }
}

impl Ticker for Custom {
    fn next(&mut self, mut time: Time) -> Result<Time> {
        if time < self.start {
            time = self.start.just_before().unwrap_or(time);
        }
        let tick = self.rule.next(time)?;
        if tick > time { Ok(tick) } else { Err(Error::NotFuture) }
    }
}

impl fmt::Debug for Custom {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Custom").field("start", &self.start).finish_non_exhaustive()
    }
}
