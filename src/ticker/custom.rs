//! The host's own rule, with its answers checked.

use std::fmt;

use super::{Stretch, Ticker, remaining};
use crate::{Error, Result, Time, heap};

/// The most ticks that one skip visits, so that a long backlog cannot make the pacer deaf.
const STRETCH_LIMIT: u64 = 1 << 20;

/// Any [`Ticker`], made safe to merge and pace: a tick that is not after the time asked is an error.
/// The rule's own [`count`](Ticker::count) and [`nth`](Ticker::nth) are used, if it has them.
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
    /// Takes over the rule. Copies of this ticker clone it.
    ///
    /// # Errors
    ///
    /// [`Error::Memory`] if memory runs out.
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
        let counted = self.count(after, until.max(after)).and_then(|count| {
            let Some(earlier) = count.checked_sub(1) else { return Ok(Stretch::default()) };
            Ok(Stretch { last: self.nth(after, count)?, earlier, due: 1, cut_short: false })
        });
        match counted {
            Ok(stretch) if stretch.last <= until => Ok(stretch),
            Ok(_) | Err(Error::Unbounded | Error::End | Error::Overflow) => {
                self.visit(after, until)
            }
            failure => failure,
        }
    }

    /// The time to ask the rule about, so that it gives no tick before the start.
    fn delayed(&self, time: Time) -> Time {
        self.start.just_before().map_or(time, |before| time.max(before))
    }

    fn visit(&mut self, after: Time, until: Time) -> Result<Stretch> {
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
    fn next(&mut self, time: Time) -> Result<Time> {
        let time = self.delayed(time);
        checked(self.rule.next(time)?, time)
    }

    fn count(&mut self, after: Time, until: Time) -> Result<u64> {
        if until < after {
            return Err(Error::Argument);
        }
        self.rule.count(self.delayed(after), self.delayed(until))
    }

    fn nth(&mut self, time: Time, n: u64) -> Result<Time> {
        if n == 0 {
            return Err(Error::Argument);
        }
        let time = self.delayed(time);
        checked(self.rule.nth(time, n)?, time)
    }
}

fn checked(tick: Time, after: Time) -> Result<Time> {
    if tick > after { Ok(tick) } else { Err(Error::NotFuture) }
}

impl fmt::Debug for Custom {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Custom").field("start", &self.start).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Periodic;

    const fn secs(secs: u64) -> Time {
        Time::from_secs(secs)
    }

    fn every_second() -> Custom {
        Custom::new(Periodic::rate(1, 1, Time::ZERO).unwrap()).unwrap()
    }

    #[test]
    fn a_rule_counts_its_own_ticks_from_the_delayed_start() {
        let mut ticker = every_second();
        assert_eq!(ticker.count(secs(2), secs(1 << 40)), Ok((1 << 40) - 2));
        assert_eq!(ticker.nth(secs(2), 1 << 40), Ok(secs((1 << 40) + 2)));
        ticker.delay_until(secs(10));
        assert_eq!(
            [9, 10, 12].map(|until| ticker.count(secs(2), secs(until))),
            [Ok(0), Ok(1), Ok(3)]
        );
        assert_eq!([2, 10].map(|after| ticker.nth(secs(after), 2)), [Ok(secs(11)), Ok(secs(12))]);
        assert_eq!(ticker.count(secs(5), secs(4)), Err(Error::Argument));
        assert_eq!(ticker.nth(secs(5), 0), Err(Error::Argument));
    }

    #[test]
    fn a_rule_that_counts_is_skipped_in_one_go() {
        let whole =
            Stretch { last: secs(1 << 40), earlier: (1 << 40) - 1, due: 1, cut_short: false };
        assert_eq!(every_second().stretch(Time::ZERO, secs(1 << 40)), Ok(whole));
        assert_eq!(every_second().stretch(secs(1), secs(1)), Ok(Stretch::default()));
    }

    #[test]
    fn an_nth_tick_that_is_not_later_is_an_error() {
        #[derive(Clone)]
        struct Stuck;
        impl Ticker for Stuck {
            fn next(&mut self, time: Time) -> Result<Time> {
                Ok(time)
            }
            fn nth(&mut self, time: Time, _: u64) -> Result<Time> {
                Ok(time)
            }
        }
        let mut ticker = Custom::new(Stuck).unwrap();
        assert_eq!(ticker.nth(secs(1), 3), Err(Error::NotFuture));
        assert_eq!(ticker.count(secs(1), secs(2)), Err(Error::Unbounded));
    }
}
