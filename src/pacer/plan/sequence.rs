//! The order of one pacer's steps, with no clock involved: which tick, scheduled event or limit is next.

use super::agenda::{Agenda, Scheduled};
use crate::ticker::{Tick, remaining};
use crate::timeline::Next;
use crate::{AnyTicker, Error, Result, Time};

/// A step that may come next. It is kept to a few whole words, which stay in registers.
#[derive(Clone, Copy, Debug)]
pub(in crate::pacer) struct Candidate {
    pub time: Time,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub(in crate::pacer) enum Source {
    /// The first scheduled event.
    Event,
    Tick,
    Limit,
    /// The first injection.
    Injection,
    /// The same, ahead of another step that is due.
    InjectionAhead,
}

/// What is known of the next tick.
#[derive(Clone, Copy, Debug)]
#[repr(u64)]
pub(super) enum Upcoming {
    Tick(Tick),
    /// The ticker has yet to be asked.
    Unknown,
    /// There is no ticker.
    Nothing,
    Ended,
    /// The next tick lies past the last time.
    Overflowed,
}

impl Upcoming {
    #[inline(always)]
    fn time(self) -> Option<Time> {
        if let Self::Tick(tick) = self { Some(tick.time) } else { None }
    }
}

pub(in crate::pacer) struct Sequence {
    /// The time of the last step or restart.
    pub time: Time,
    pub agenda: Agenda,
    ticker: Option<AnyTicker>,
    pub(super) upcoming: Upcoming,
}

impl Sequence {
    pub(super) fn new(ticker: Option<AnyTicker>, capacity: usize) -> Result<Self> {
        let agenda = Agenda::new(capacity)?;
        Ok(Self { time: Time::ZERO, agenda, ticker, upcoming: Upcoming::Unknown })
    }

    /// Finds what would make a wait fail, before that wait changes anything. From then on the next
    /// tick is known.
    #[inline(always)]
    pub fn prepare(&mut self, limit: Option<Time>) -> Result<()> {
        self.check(limit)?;
        if let Upcoming::Unknown = self.upcoming {
            self.upcoming = self.ask_ticker(self.time)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn check(&self, limit: Option<Time>) -> Result<()> {
        if limit.is_some_and(|limit| limit < self.time) { Err(Error::Past) } else { Ok(()) }
    }

    /// The earliest tick, scheduled event or limit.
    #[inline(always)]
    pub fn planned(&self, limit: Option<Time>) -> Option<Candidate> {
        earliest(self.time, self.upcoming.time(), self.agenda.first_scheduled(), limit)
    }

    /// The members that are due at the next tick.
    #[inline(always)]
    pub(super) fn due(&self) -> u64 {
        if let Upcoming::Tick(tick) = self.upcoming { tick.due } else { 0 }
    }

    /// The time of the next step, as far as it can be told without calling the host.
    #[inline(always)]
    pub fn next(&mut self, limit: Option<Time>) -> Next {
        match self.upcoming {
            Upcoming::Unknown if self.is_custom() => Next::Unknown,
            Upcoming::Unknown => self.peek(limit).ok().flatten().map_or(Next::Nothing, Next::At),
            _ => next_of(self.planned(limit)),
        }
    }

    /// The time of the next step. A custom ticker is asked, but nothing is kept.
    #[inline(always)]
    pub fn peek(&mut self, limit: Option<Time>) -> Result<Option<Time>> {
        let tick = self.peek_tick(self.upcoming, self.time)?;
        Ok(earliest(self.time, tick, self.agenda.first_scheduled(), limit).map(|first| first.time))
    }

    /// `upcoming` is what is known of the tick after `time`.
    #[inline(always)]
    pub(super) fn peek_tick(&mut self, upcoming: Upcoming, time: Time) -> Result<Option<Time>> {
        match (upcoming, &mut self.ticker) {
            (Upcoming::Unknown, Some(ticker)) => remaining(ticker.peek(time)),
            _ => Ok(upcoming.time()),
        }
    }

    /// What follows a step, which is yet to be passed. A custom ticker is asked for each tick as
    /// late as can be, since its rule may depend on the model's state.
    #[inline(always)]
    pub(super) fn after(&mut self, step: Candidate, limit: Option<Time>) -> (Upcoming, Next) {
        let (upcoming, event) = match step.source {
            Source::Tick => (self.tick_after(step.time), self.agenda.first_scheduled()),
            Source::Limit => return (self.upcoming, Next::Unknown),
            Source::Event => (self.upcoming, self.agenda.second_scheduled()),
            _ => (self.upcoming, self.agenda.first_scheduled()),
        };
        match upcoming {
            Upcoming::Unknown => (upcoming, Next::Unknown),
            _ => (upcoming, next_of(earliest(step.time, upcoming.time(), event, limit))),
        }
    }

    #[inline(always)]
    fn tick_after(&mut self, time: Time) -> Upcoming {
        if let Some(ticker) = &mut self.ticker
            && let Some(time) = ticker.next_by_shortcut(time)
        {
            return Upcoming::Tick(Tick { time, due: 1 });
        }
        if self.is_custom() {
            return Upcoming::Unknown;
        }
        match self.ask_ticker(time) {
            Ok(Upcoming::Tick(Tick { time, due })) => Upcoming::Tick(Tick { time, due }),
            other => other.unwrap_or(Upcoming::Unknown),
        }
    }

    #[inline(never)]
    fn ask_ticker(&mut self, time: Time) -> Result<Upcoming> {
        let Some(ticker) = &mut self.ticker else { return Ok(Upcoming::Nothing) };
        let answer = ticker.next_tick(time);
        remaining(answer).map(|_| match answer {
            Ok(tick) => Upcoming::Tick(tick),
            Err(Error::End) => Upcoming::Ended,
            Err(_) => Upcoming::Overflowed,
        })
    }

    /// Whether planning the next step would call the host.
    #[inline(always)]
    pub fn would_call_host(&self) -> bool {
        matches!(self.upcoming, Upcoming::Unknown) && self.is_custom()
    }

    #[inline(always)]
    pub fn is_custom(&self) -> bool {
        self.ticker.as_ref().is_some_and(AnyTicker::is_custom)
    }

    /// Whether there is a ticker, which then has an end to report when no step is left.
    pub fn has_ticker(&self) -> bool {
        self.ticker.is_some()
    }

    /// The last tick that can stand for `first` and those up to `until`, without passing an event or
    /// the limit, and how many it stands for besides itself.
    pub(super) fn skip(
        &mut self,
        first: Tick,
        until: Time,
        limit: Option<Time>,
    ) -> Result<(Tick, u64)> {
        let before_event =
            self.agenda.first_scheduled().and_then(|event| event.time().just_before());
        let until = [before_event, limit].into_iter().flatten().fold(until, Time::min);
        let Some(ticker) = self.ticker.as_mut().filter(|_| until > first.time) else {
            return Ok((first, 0));
        };
        // Mostly there is nothing to skip, and the shortcut is the quickest to say so.
        if ticker.next_by_shortcut(first.time).is_some_and(|second| second > until) {
            return Ok((first, 0));
        }
        let rest = ticker.stretch(first.time, until)?;
        if rest.due == 0 {
            return Ok((first, 0));
        }
        let skipped = rest.earlier.saturating_add(first.due.count_ones().into());
        Ok((Tick { time: rest.last, due: first.due | rest.due }, skipped))
    }

    /// A tick at the current time that has not been returned is kept.
    pub(super) fn restart(&mut self, time: Time) {
        self.upcoming = if time == self.time { self.tick_owed() } else { Upcoming::Unknown };
        self.time = time;
    }

    /// The old ticker owns the times up to the current one, and the new ticker the rest.
    #[inline(always)]
    pub fn set_ticker(&mut self, ticker: Option<AnyTicker>) {
        self.upcoming = self.tick_owed();
        self.ticker = ticker;
    }

    pub fn set_default_origin(&mut self, origin: Time) {
        self.ticker.iter_mut().for_each(|ticker| ticker.set_default_origin(origin));
    }

    fn tick_owed(&self) -> Upcoming {
        if self.upcoming.time() == Some(self.time) { self.upcoming } else { Upcoming::Unknown }
    }
}

/// The first of the three, for a pacer at `time`. At equal times the event is first and the limit last.
#[inline(always)]
pub(super) fn earliest(
    time: Time,
    tick: Option<Time>,
    event: Option<Scheduled>,
    limit: Option<Time>,
) -> Option<Candidate> {
    let mut first = tick.map(|time| Candidate { time, source: Source::Tick });
    if let Some(time) = limit
        && first.is_none_or(|tick| time < tick.time)
    {
        first = Some(Candidate { time, source: Source::Limit });
    }
    if let Some(event) = event {
        // Only a restart can leave an event in the past.
        let time = event.time().max(time);
        if first.is_none_or(|other| time <= other.time) {
            first = Some(Candidate { time, source: Source::Event });
        }
    }
    first
}

#[inline(always)]
fn next_of(first: Option<Candidate>) -> Next {
    match first {
        Some(first) => Next::At(first.time),
        None => Next::Nothing,
    }
}
