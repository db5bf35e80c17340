//! Reading and changing a timeline of either kind, from any thread and without a lock.
//!
//! The calls that a lone pacer's host makes often run the same rules on a plain state first, for
//! which they compile to much less.

use super::line::Rate;
use super::private::{Private, ProgressGate};
use super::progress::Extent;
use super::rules::Request;
use super::shared::Shared;
use super::state::{ClockKind, State};
use super::units::Instant;
use super::words::Summary;
use crate::sync::{Flag, HighWater, Level};
use crate::{Error, Result, Time, sys};

#[derive(Clone, Copy)]
pub(crate) enum TimelineRef<'a> {
    Private(&'a Private, &'a ProgressGate),
    Shared(&'a Shared),
}

/// What differs between the two kinds.
impl<'a> TimelineRef<'a> {
    /// Changes with each write.
    #[inline(always)]
    pub fn version(self) -> u64 {
        match self {
            Self::Private(private, _) => private.cells.state.version(),
            Self::Shared(shared) => shared.memory().state.version(),
        }
    }

    #[inline(never)]
    pub fn read(self) -> (u64, State) {
        match self {
            Self::Private(private, _) => {
                let (version, words) = private.cells.state.read();
                (version, State::from_words(&words, None))
            }
            Self::Shared(shared) => shared.read(),
        }
    }

    /// The same, if it is private and plain.
    #[inline(always)]
    fn read_plain(self) -> Option<(u64, State)> {
        let Self::Private(private, _) = self else { return None };
        let (version, words) = private.cells.state.read();
        Some((version, State::from_plain_words(words)?))
    }

    /// Replaces the state, if `change` says that it has changed it. That may be called many times.
    #[inline(never)]
    pub fn write(self, change: &mut dyn FnMut(&mut State) -> bool) -> Result<bool> {
        match self {
            Self::Private(private, _) => private.cells.state.update(private, |words| {
                let mut state = State::from_words(&words, None);
                change(&mut state).then(|| state.to_words())
            }),
            Self::Shared(shared) => shared.write(change),
        }
    }

    /// Makes every pacer that is waiting look at the state again.
    #[inline(always)]
    pub fn wake(self) {
        match self {
            Self::Private(private, _) => private.notify(),
            Self::Shared(shared) => shared.wake_all(),
        }
    }

    /// From here on, a step either shows in the extent or has been checked against the present state.
    #[inline(always)]
    fn interrupt(self) {
        match self {
            Self::Private(_, gate) => _ = gate.post(Flag::Interrupt),
            Self::Shared(shared) => _ = shared.interrupt(),
        }
    }

    /// The host's clock as the pacer last read it, or else a fresh reading.
    #[inline(always)]
    pub fn clock(self, kind: ClockKind) -> Instant {
        match self {
            Self::Private(private, _) if kind == ClockKind::Host => private.host_reading(),
            Self::Private(..) => Instant::from_nanos(sys::now()),
            Self::Shared(shared) => shared.instant(sys::now()),
        }
    }

    #[inline(never)]
    pub fn extent(self, state: &State) -> Extent {
        let reported = time_of(self.reported().read(state.generation));
        Extent { reported, ..self.extent_of_steps(state) }
    }

    #[inline(always)]
    fn extent_of_steps(self, state: &State) -> Extent {
        match self {
            Self::Private(private, gate) => private.extent(gate),
            Self::Shared(shared) => shared.extent(state),
        }
    }

    #[inline(always)]
    fn reported(self) -> &'a HighWater {
        match self {
            Self::Private(private, _) => &private.cells.reported,
            Self::Shared(shared) => &shared.memory().reported,
        }
    }

    #[inline(always)]
    pub fn summary(self) -> Summary {
        let words = match self {
            Self::Private(private, _) => private.cells.state.read().1,
            Self::Shared(shared) => shared.memory().state.read().1,
        };
        match Summary::from_words(words) {
            Some(summary) => summary,
            None => self.summary_at_stop(),
        }
    }
}

/// Questions.
impl TimelineRef<'_> {
    /// The present simulation time.
    #[inline(always)]
    pub fn now(self) -> Result<Time> {
        if let Some((version, state)) = self.read_plain()
            && let Some((now, _)) = self.report_now(version, &state, self.clock(state.clock))?
        {
            return Ok(now);
        }
        Ok(self.look()?.0)
    }

    /// The present time, and whether that has moved since it was last reported.
    #[inline(never)]
    pub(super) fn look(self) -> Result<(Time, bool)> {
        loop {
            let (version, mut state) = self.read();
            if state.is_unsettled() && self.settle_for_anybody(&state)? {
                continue;
            }
            let clock = self.clock(state.clock);
            if state.stop.is_some() {
                state.reach_stop(clock, &self.extent(&state));
            }
            if let Some((now, has_moved)) = self.report_now(version, &state, clock)? {
                return Ok((now, has_moved && !state.has_ended()));
            }
        }
    }

    /// Each answer is recorded, so that no later one is earlier. None if that must be tried again.
    #[inline(always)]
    fn report_now(
        self,
        version: u64,
        state: &State,
        clock: Instant,
    ) -> Result<Option<(Time, bool)>> {
        let level = self.reported().read(state.generation);
        let now = state.now_after(level.value, clock, &self.extent_of_steps(state));
        let is_current = || self.version() == version;
        let is_recorded = is_current()
            && match self {
                Self::Private(private, _) => {
                    self.reported().raise(level, now, private, is_current)?
                }
                Self::Shared(shared) => self.reported().raise(level, now, shared, is_current)?,
            };
        // A cut is fixed after its request is written. So it sees the record, or this sees that.
        Ok(if is_recorded && is_current() {
            Some((Time::saturating_from_nanos(now as i128), now > level.value))
        } else {
            None
        })
    }

    /// Where the clock alone puts the simulation. None if only the pacer can read that clock.
    #[inline(always)]
    pub fn clock_time(self) -> Option<Time> {
        match self.read_plain() {
            Some((_, state)) => Some(state.clock_time(self.clock_if_followed(&state))),
            None => self.clock_time_in_general(),
        }
    }

    #[inline(never)]
    fn clock_time_in_general(self) -> Option<Time> {
        let (_, state) = self.read();
        (state.clock == ClockKind::Monotonic)
            .then(|| state.clock_time(self.clock_if_followed(&state)))
    }

    /// Spares the reading in a pause and at infinite speed, where the line does not depend on it.
    #[inline(always)]
    fn clock_if_followed(self, state: &State) -> Instant {
        if let Rate::Finite(_) = state.line.rate {
            self.clock(state.clock)
        } else {
            state.line.anchor
        }
    }

    /// The state as it would be written down at this moment.
    #[inline(always)]
    pub fn current(self) -> (State, Instant) {
        let (_, mut state) = self.read();
        let clock = self.clock(state.clock);
        if state.stop.is_some() {
            state.reach_stop(clock, &self.extent(&state));
        }
        (state, clock)
    }

    #[cold]
    fn summary_at_stop(self) -> Summary {
        Summary::of(&self.current().0)
    }
}

/// Steering.
impl TimelineRef<'_> {
    /// `steer` for a speed, a pause or single steps, which on a plain state need only one write.
    #[inline(always)]
    pub fn steer_inline(self, request: Request) -> Result<()> {
        let Self::Private(private, _) = self else { return self.steer(request) };
        let mut is_plain = false;
        let written = private.cells.state.update(
            private,
            #[inline(always)]
            |words| {
                let state = State::from_plain_words(words);
                is_plain = state.is_some();
                let mut state = state?;
                if self.apply(&mut state, request) { Some(state.to_words()) } else { None }
            },
        )?;
        if !is_plain {
            return self.steer(request);
        }
        self.conclude(request, written);
        Ok(())
    }

    /// Makes a request, settles it as far as any thread can, and wakes the pacers.
    #[inline(never)]
    pub fn steer(self, request: Request) -> Result<()> {
        let (mut ended, mut unsettled) = (false, false);
        let written = self.write(&mut |state| {
            ended = state.has_ended();
            let reached = state.stop.is_some() && self.reach_stop(state);
            let changed = !ended && self.apply(state, request);
            unsettled = state.is_unsettled();
            changed || reached
        })?;
        if unsettled {
            self.settle_for_anybody(&self.read().1)?;
        }
        self.conclude(request, written);
        if ended { Err(Error::Closed) } else { Ok(()) }
    }

    #[inline(always)]
    fn apply(self, state: &mut State, request: Request) -> bool {
        let changed = state.request(request);
        if state.change.is_some() && state.can_change_at_once() {
            let extent = match self {
                Self::Private(..) => self.extent_of_steps(state),
                Self::Shared(_) => self.extent(state),
            };
            state.apply_change(self.clock(state.clock), &extent);
        }
        changed
    }

    #[inline(always)]
    fn conclude(self, request: Request, written: bool) {
        // A private pause stops even the step that is being delivered.
        if let (Self::Private(..), Request::Paused(true)) = (self, request) {
            self.interrupt();
        }
        if written {
            self.wake();
        }
    }

    pub fn pause_at(self, time: Time) -> Result<()> {
        if time < self.look()?.0 {
            return Err(Error::Past);
        }
        self.steer(Request::Stop(time))?;
        // A step may have passed it meanwhile, and then it was not accepted.
        let is_set = self.read().1.stop == Some(time);
        if is_set || self.look()?.0 <= time { Ok(()) } else { Err(Error::Past) }
    }

    /// For a state that is being written.
    #[inline(never)]
    pub fn reach_stop(self, state: &mut State) -> bool {
        let clock = self.clock(state.clock);
        state.reach_stop(clock, &self.extent(state))
    }

    /// Whoever finds a request unsettled completes it, so one whose sender is stopped or killed
    /// holds up nobody. `reading` is the host's clock, if that is the timeline's.
    #[inline(never)]
    pub fn settle(self, reading: Option<Instant>) -> Result<()> {
        self.write(&mut |state| {
            let before = *state;
            if reading.is_none() {
                self.interrupt();
            }
            let clock = reading.unwrap_or_else(|| self.clock(state.clock));
            let extent = self.extent(state);
            match (state.clock, reading) {
                (ClockKind::Host, None) => state.settle_stop(&extent),
                _ => state.settle(clock, &extent),
            }
            *state != before
        })
        .map(drop)
    }

    /// False if only the pacer can, with a reading of the host's clock.
    #[inline(always)]
    fn settle_for_anybody(self, state: &State) -> Result<bool> {
        let can = state.clock == ClockKind::Monotonic || state.proposed_stop.is_some();
        if can { self.settle(None).map(|()| true) } else { Ok(false) }
    }
}

fn time_of(level: Level) -> Time {
    Time::from_wide_nanos(level.value).unwrap_or(Time::MAX)
}
