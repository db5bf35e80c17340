//! The steps that one pacer has to come, whatever the clock and the other pacers do.

use simtick::{Cause, Error, Result};

use crate::calls::{Ms, NEVER, Ticks};

#[derive(Clone, Debug, PartialEq)]
pub struct Agenda {
    /// The current time.
    pub time: Ms,
    /// The last wait's limit, until its step has come.
    pub limit: Ms,
    tickers: Vec<Ticks>,
    /// Who ticks at the current time, if that tick has not come yet.
    pub due_now: u64,
    /// In the order sent.
    pub events: Vec<Event>,
    inbox: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    pub token: u64,
    /// For an injection, `now` when it was sent.
    pub time: Ms,
    pub injected: bool,
    /// Where the clock was when it was sent. A host's clock tells at its next reading.
    pub sent_at: Option<Ms>,
    /// Its deadline had passed when it was sent, though the deadlines may have moved since.
    pub was_late: bool,
    /// An injection was sent after a wait had found another step due, which therefore goes first.
    pub gives_way: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Event(usize),
    Tick,
    Limit,
}

impl Agenda {
    pub fn new(time: Ms, inbox: usize) -> Self {
        Self { time, limit: NEVER, tickers: vec![], due_now: 0, events: vec![], inbox }
    }

    pub fn set_ticker(&mut self, tickers: &[Ticks]) {
        self.tickers = tickers.to_vec();
    }

    /// Gives an origin to the periodic tickers that have none.
    pub fn count_from(&mut self, origin: Ms) {
        for ticker in &mut self.tickers {
            if let Ticks::Periodic { period } = *ticker {
                *ticker = Ticks::Anchored { period, origin };
            }
        }
    }

    pub fn is_custom(&self) -> bool {
        self.tickers.iter().any(|ticker| matches!(ticker, Ticks::Custom { .. }))
    }

    pub fn send(&mut self, event: Event) -> Result<()> {
        if !event.injected && event.time <= self.time {
            return Err(Error::Past);
        }
        if self.events.len() == self.inbox {
            return Err(Error::Full);
        }
        self.events.push(event);
        Ok(())
    }

    pub fn cancel(&mut self, token: Option<u64>) -> u64 {
        let before = self.events.len();
        self.events.retain(|event| token.is_some_and(|token| token != event.token));
        (before - self.events.len()) as u64
    }

    pub fn restart(&mut self, time: Ms) {
        // Going on from the current time loses no tick.
        let due_now = if time == self.time { self.due_now } else { 0 };
        (self.time, self.limit, self.due_now) = (time, NEVER, due_now);
        self.events.iter_mut().for_each(|event| event.was_late |= event.time <= time);
        self.forget_when_sent();
    }

    pub fn forget_when_sent(&mut self) {
        for event in &mut self.events {
            event.sent_at = Some(-NEVER);
            if event.injected {
                event.time = self.time;
            }
        }
    }

    /// The first tick after `time`, and who ticks then.
    pub fn tick_after(&self, time: Ms) -> (Ms, u64) {
        let on_grid =
            |period: Ms, origin: Ms| origin + (((time - origin) / period).floor() + 1.0) * period;
        let next = |ticker: &Ticks| match *ticker {
            Ticks::Anchored { period, origin } => on_grid(period, origin),
            Ticks::Periodic { period } => on_grid(period, self.time),
            Ticks::Custom { period, last } if on_grid(period, 0.0) <= last => on_grid(period, 0.0),
            Ticks::Custom { .. } => NEVER,
        };
        let tick = self.tickers.iter().map(next).fold(NEVER, Ms::min);
        let members = self.tickers.iter().enumerate();
        (tick, members.map(|(bit, ticker)| u64::from(next(ticker) == tick) << bit).sum())
    }

    fn next_tick(&self) -> (Ms, u64) {
        if self.due_now == 0 { self.tick_after(self.time) } else { (self.time, self.due_now) }
    }

    pub fn next_scheduled(&self) -> (Ms, Source) {
        let scheduled = self.events.iter().enumerate().filter(|(_, event)| !event.injected);
        let first = scheduled.min_by(|(_, a), (_, b)| a.time.total_cmp(&b.time));
        first.map_or((NEVER, Source::Limit), |(i, e)| (e.time.max(self.time), Source::Event(i)))
    }

    /// The next step other than an injection. At one time the order is events, the tick, the limit.
    pub fn next(&self) -> (Ms, Source) {
        [self.next_scheduled(), (self.next_tick().0, Source::Tick), (self.limit, Source::Limit)]
            .into_iter()
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap()
    }

    pub fn next_injection(&self) -> Option<usize> {
        self.events.iter().position(|event| event.injected)
    }

    pub fn between_steps(&self, time: Ms) -> Ms {
        time.clamp(self.time, self.next().0)
    }

    pub fn has_ended(&self) -> bool {
        !self.tickers.is_empty() && self.next().0 == NEVER && self.events.is_empty()
    }

    /// Takes a step at `time`. The ticks before that are skipped.
    pub fn take(&mut self, time: Ms, source: Source) -> Cause {
        let (mut tick, mut due) = self.next_tick();
        (self.time, self.due_now) = (time, if tick == time { due } else { 0 });
        match source {
            Source::Event(index) => Cause::Event { token: self.events.remove(index).token },
            Source::Limit => {
                self.limit = NEVER;
                Cause::Limit
            }
            Source::Tick => {
                let (mut all_due, mut skipped) = (due, 0);
                while tick < time {
                    skipped += u64::from(due.count_ones());
                    (tick, due) = self.tick_after(tick);
                    all_due |= due;
                }
                self.due_now = 0;
                Cause::Tick { due: all_due, skipped }
            }
        }
    }
}
