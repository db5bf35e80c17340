//! The order of steps, with no clock involved: which tick, scheduled event or limit is next.

use super::agenda::{Agenda, Scheduled};
use crate::ticker::{Tick, remaining};
use crate::{AnyTicker, Error, Result, Time};

/// A step that has a time of its own, which an injection has not.
#[derive(Clone, Copy, Debug)]
pub(in crate::pacer) struct Planned {
    pub(super) time: Time,
    pub(super) source: Source,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    Event(Scheduled),
    Tick { due: u64 },
    Limit,
}

pub(super) struct Sequence {
    /// The time of the last step or restart.
    pub time: Time,
    pub agenda: Agenda,
    ticker: Option<AnyTicker>,
    /// The next tick, once the ticker has been asked for it.
    upcoming: Option<Tick>,
    /// Why the ticker has no next tick, once it has said so.
    pub ending: Option<Error>,
}

impl Sequence {
    pub fn new(ticker: Option<AnyTicker>, time: Time, capacity: usize) -> Result<Self> {
        Ok(Self { time, agenda: Agenda::new(capacity)?, ticker, upcoming: None, ending: None })
    }

    /// The earliest of the three. At equal times the event is first and the limit last.
    /// The ticker must have been asked.
    #[inline(always)]
    pub fn planned(&self, limit: Option<Time>) -> Option<Planned> {
        let mut first =
            self.upcoming.map(|Tick { time, due }| Planned { time, source: Source::Tick { due } });
        if let Some(time) = limit
            && first.is_none_or(|tick| time < tick.time)
        {
            first = Some(Planned { time, source: Source::Limit });
        }
        if let Some(event) = self.agenda.first_scheduled() {
            // Only a restart can leave an event in the past.
            let time = event.time().max(self.time);
            if first.is_none_or(|other| time <= other.time) {
                first = Some(Planned { time, source: Source::Event(event) });
            }
        }
        first
    }

    /// Asks for each tick once, and as late as can be: a custom rule may depend on the model's state.
    #[inline(always)]
    pub fn ask_ticker(&mut self) -> Result<()> {
        let (None, Some(ticker)) = (self.upcoming, &mut self.ticker) else { return Ok(()) };
        if let Some(time) = ticker.next_by_shortcut(self.time) {
            self.upcoming = Some(Tick { time, due: 1 });
            return Ok(());
        }
        self.ask_ticker_in_general()
    }

    #[inline(never)]
    fn ask_ticker_in_general(&mut self) -> Result<()> {
        if let (None, Some(ticker)) = (self.ending, &mut self.ticker) {
            let answer = ticker.next_tick(self.time);
            (self.upcoming, self.ending) = (remaining(answer)?, answer.err());
        }
        Ok(())
    }

    /// Whether planning the next step would call the host.
    pub fn would_call_host(&self) -> bool {
        self.upcoming.is_none()
            && self.ending.is_none()
            && self.ticker.as_ref().is_some_and(AnyTicker::is_custom)
    }

    /// The last tick that can stand for `first` and those up to `until`, without passing an event or
    /// the limit, and how many it stands for besides itself.
    pub fn skip(&mut self, first: Tick, until: Time, limit: Option<Time>) -> Result<(Tick, u64)> {
        let before_event =
            self.agenda.first_scheduled().and_then(|event| event.time().just_before());
        let until = [before_event, limit].into_iter().flatten().fold(until, Time::min);
        let Some(ticker) = &mut self.ticker else { return Ok((first, 0)) };
        let rest = ticker.stretch(first.time, until.max(first.time))?;
        if rest.due == 0 {
            return Ok((first, 0));
        }
        let skipped = rest.earlier.saturating_add(first.due.count_ones().into());
        Ok((Tick { time: rest.last, due: first.due | rest.due }, skipped))
    }

    #[inline]
    pub fn pass(&mut self, time: Time, is_tick: bool) {
        self.time = time;
        if is_tick {
            self.upcoming = None;
        }
    }

    /// A tick at the current time that has not been returned is kept.
    pub fn restart(&mut self, time: Time) {
        self.upcoming = self.tick_owed().filter(|_| time == self.time);
        (self.time, self.ending) = (time, None);
    }

    /// The old ticker owns the times up to the current one, and the new ticker the rest.
    pub fn set_ticker(&mut self, ticker: Option<AnyTicker>) {
        (self.upcoming, self.ticker, self.ending) = (self.tick_owed(), ticker, None);
    }

    fn tick_owed(&self) -> Option<Tick> {
        self.upcoming.filter(|tick| tick.time == self.time)
    }
}
