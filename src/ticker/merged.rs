//! The union of several tickers.

use super::tournament::Tournament;
use super::{AnyTicker, Stretch, Tick, Ticker, remaining};
use crate::{Error, Result, Time, heap};

/// The ticks of all its members; ticks that coincide are one tick.
///
/// A member that is itself a merge has one bit in [`due`](Ticker::due), and each ticker inside it
/// counts towards [`Merged::LIMIT`].
///
/// ```
/// use simtick::{Merged, Periodic, Ticker, Time};
///
/// let fast = Periodic::rate(120, 1, Time::ZERO)?.into();
/// let slow = Periodic::rate(40, 1, Time::ZERO)?.into();
/// let mut both = Merged::new(&[&fast, &slow])?;
/// let tick = both.next(Time::from_nanos(20_000_000))?;
/// assert_eq!((tick, both.due(tick)?), (Time::from_nanos(25_000_000), 0b11));
/// # Ok::<(), simtick::Error>(())
/// ```
#[derive(Debug)]
pub struct Merged {
    /// The single tickers. Custom ones come first, so that a query which one of them fails has not
    /// yet anchored a periodic one.
    leaves: Vec<AnyTicker>,
    /// The member that each leaf belongs to.
    members: [u8; Self::LIMIT],
    /// Each leaf's first tick after `asked`, or after some earlier time.
    upcoming: Tournament,
    /// The time of the last query, unless `upcoming` is void.
    asked: Option<Time>,
    /// Whether a leaf's next tick lies past the last time.
    overflowed: bool,
}

impl Merged {
    /// The most single tickers in a merge.
    pub const LIMIT: usize = 64;

    /// Copies the members.
    ///
    /// # Errors
    /// [`Error::Argument`] unless they hold 1 to [`Merged::LIMIT`] single tickers, and [`Error::Memory`].
    pub fn new(members: &[&AnyTicker]) -> Result<Self> {
        let count = members.iter().take(Self::LIMIT + 1).map(|member| member.leaves().len()).sum();
        if !(1..=Self::LIMIT).contains(&count) {
            return Err(Error::Argument);
        }
        let mut merged = Self {
            leaves: heap::with_capacity(count)?,
            members: [0; Self::LIMIT],
            upcoming: Tournament::new(count)?,
            asked: None,
            overflowed: false,
        };
        for custom in [true, false] {
            for (number, member) in (0..).zip(members) {
                for leaf in member.leaves().iter().filter(|leaf| leaf.is_custom() == custom) {
                    merged.members[merged.leaves.len()] = number;
                    merged.leaves.push(leaf.try_clone()?);
                }
            }
        }
        Ok(merged)
    }

    /// Takes over the member numbers of the merge that this one was flattened from.
    pub(super) fn numbered_as(self, original: &Self) -> Self {
        Self { members: original.members, ..self }
    }

    pub(super) fn leaves(&self) -> &[AnyTicker] {
        &self.leaves
    }

    pub(super) fn delay_until(&mut self, start: Time) {
        self.leaves.iter_mut().for_each(|leaf| leaf.delay_until(start));
        self.asked = None;
    }

    pub(super) fn next_tick(&mut self, time: Time) -> Result<Tick> {
        Ok(Tick { time: self.next(time)?, due: self.upcoming_members() })
    }

    /// Uses the answers that are remembered, as `next` would.
    pub(super) fn peek(&mut self, time: Time) -> Result<Time> {
        let remembers = self.asked.is_some_and(|asked| asked <= time);
        let mut first = None;
        for (leaf, ticker) in self.leaves.iter_mut().enumerate() {
            let tick = match self.upcoming.get(leaf) {
                known if remembers && known.is_none_or(|tick| tick > time) => known,
                _ => remaining(ticker.peek(time))?,
            };
            first = first.into_iter().chain(tick).min();
        }
        first.ok_or(Error::End)
    }

    pub(super) fn set_default_origin(&mut self, origin: Time) {
        self.leaves.iter_mut().for_each(|leaf| leaf.set_default_origin(origin));
    }

    pub(super) fn stretch(&mut self, after: Time, mut until: Time) -> Result<Stretch> {
        let mut whole = Stretch::default();
        // How many leaves tick at `whole.last`: they count as earlier once another ticks later.
        let mut at_last = 0;
        let mut leaf = 0;
        while let Some(ticker) = self.leaves.get_mut(leaf) {
            let part = ticker.stretch(after, until)?;
            if part.cut_short && part.last < until {
                (until, whole, at_last, leaf) = (part.last, Stretch::default(), 0, 0);
                continue;
            }
            if part.due != 0 {
                if part.last > whole.last {
                    whole.earlier = whole.earlier.saturating_add(at_last);
                    (whole.last, at_last) = (part.last, 0);
                }
                let is_last = u64::from(part.last == whole.last);
                at_last += is_last;
                whole.earlier =
                    whole.earlier.saturating_add(part.earlier).saturating_add(1 - is_last);
                whole.due |= 1 << self.members[leaf];
            }
            leaf += 1;
        }
        Ok(whole)
    }

    #[inline(always)]
    fn advance(&mut self, leaf: usize, time: Time) -> Result<()> {
        let ticker = &mut self.leaves[leaf];
        let tick = match ticker.next_by_shortcut(time).map_or_else(|| ticker.next(time), Ok) {
            Ok(tick) => Some(tick),
            Err(error @ (Error::End | Error::Overflow)) => {
                self.overflowed |= error == Error::Overflow;
                None
            }
            Err(error) => return Err(error),
        };
        self.upcoming.set(leaf, tick);
        Ok(())
    }

    #[cold]
    fn ask_everyone(&mut self, time: Time) -> Result<()> {
        (self.asked, self.overflowed) = (None, false);
        (0..self.leaves.len()).try_for_each(|leaf| self.advance(leaf, time))
    }

    fn upcoming_members(&self) -> u64 {
        let leaves = self.upcoming.winner().map_or(0, |tick| tick.due);
        set_bits(leaves).fold(0, |due, leaf| due | 1 << self.members[leaf])
    }

    fn only_leaf(&mut self) -> Result<&mut AnyTicker> {
        match &mut self.leaves[..] {
            [leaf] => Ok(leaf),
            _ => Err(Error::Unbounded),
        }
    }
}

impl Ticker for Merged {
    fn next(&mut self, time: Time) -> Result<Time> {
        if self.asked.is_none_or(|asked| time < asked) {
            self.ask_everyone(time)?;
        }
        self.asked = Some(time);
        while let Some(winner) = self.upcoming.winner() {
            if winner.time > time {
                return Ok(winner.time);
            }
            self.advance(winner.due.trailing_zeros() as usize, time)?;
        }
        Err(if self.overflowed { Error::Overflow } else { Error::End })
    }

    fn due(&mut self, time: Time) -> Result<u64> {
        if self.asked.is_some_and(|asked| asked < time)
            && self.upcoming.winner().is_some_and(|winner| winner.time == time)
        {
            return Ok(self.upcoming_members());
        }
        let mut leaves = self.leaves.iter_mut().zip(self.members);
        leaves.try_fold(0, |due, (leaf, member)| Ok(due | leaf.due(time)? << member))
    }

    fn count(&mut self, after: Time, until: Time) -> Result<u64> {
        self.only_leaf()?.count(after, until)
    }

    fn nth(&mut self, time: Time, n: u64) -> Result<Time> {
        self.only_leaf()?.nth(time, n)
    }
}

fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(lowest as usize)
    })
}
