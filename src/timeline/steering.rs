//! Reading and changing a timeline of either kind, from any thread and without a lock.

use super::private::{Private, ProgressGate};
use super::progress::Extent;
use super::shared::Shared;
use super::speed::Speed;
use super::state::{ClockKind, State};
use super::units::Instant;
use super::words::{Summary, time_from_words, time_to_words};
use crate::sync::{Flag, Register};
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

    #[inline(always)]
    pub fn read(self) -> (u64, State) {
        match self {
            Self::Private(private, _) => {
                let (version, words) = private.cells.state.read();
                (version, State::from_words(&words, None))
            }
            Self::Shared(shared) => shared.read(),
        }
    }

    /// Replaces the state, if `change` says that it has changed it. That may be called many times.
    #[inline(always)]
    pub fn write(self, mut change: impl FnMut(&mut State) -> bool) -> Result<bool> {
        match self {
            Self::Private(private, _) => private.cells.state.update(
                private,
                #[inline(always)]
                |words| {
                    let mut state = State::from_words(&words, None);
                    change(&mut state).then(|| state.to_words())
                },
            ),
            Self::Shared(shared) => shared.write(&mut change),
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

    #[inline(always)]
    pub fn extent(self, state: &State) -> Extent {
        Extent { reported: self.reported(state.generation), ..self.extent_of_steps(state) }
    }

    #[inline(always)]
    fn extent_of_steps(self, state: &State) -> Extent {
        match self {
            Self::Private(private, gate) => private.extent(gate),
            Self::Shared(shared) => shared.extent(state),
        }
    }

    #[inline(always)]
    fn reported_register(self) -> &'a Register<3> {
        match self {
            Self::Private(private, _) => &private.cells.reported,
            Self::Shared(shared) => &shared.memory().reported,
        }
    }

    #[inline(always)]
    fn update_reported(self, change: impl FnMut([u64; 3]) -> Option<[u64; 3]>) -> Result<bool> {
        match self {
            Self::Private(private, _) => self.reported_register().update(private, change),
            Self::Shared(shared) => self.reported_register().update(shared, change),
        }
    }

    #[inline(always)]
    pub fn summary(self) -> Summary {
        let words = match self {
            Self::Private(private, _) => private.cells.state.read().1,
            Self::Shared(shared) => shared.memory().state.read().1,
        };
        Summary::from_words(words).unwrap_or_else(|| self.summary_at_stop())
    }
}

/// Questions.
impl TimelineRef<'_> {
    /// The present simulation time. Each answer is recorded, so that no later one is earlier.
    #[inline(always)]
    pub fn now(self) -> Result<Time> {
        loop {
            let (version, mut state) = self.read();
            if state.is_unsettled() && self.settle_for_anybody(&state)? {
                continue;
            }
            let (clock, extent) = (self.clock(state.clock), self.extent(&state));
            state.reach_stop(clock, &extent);
            let now = state.now(clock, &extent).time();
            let [secs, nanos] = time_to_words(Some(now));
            self.update_reported(|reported| {
                let is_later = now > time_in(reported, state.generation);
                (is_later && self.version() == version).then_some([state.generation, secs, nanos])
            })?;
            // A cut is fixed after its request is written. So it sees the record, or this sees that.
            if self.version() == version {
                return Ok(now);
            }
        }
    }

    /// The state as it would be written down at this moment.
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

    #[inline(always)]
    pub fn reported(self, generation: u64) -> Time {
        time_in(self.reported_register().read().1, generation)
    }
}

/// Steering.
impl TimelineRef<'_> {
    #[inline]
    pub fn set_speed(self, speed: Speed) -> Result<()> {
        self.steer(|state| state.set_speed(speed))
    }

    #[inline]
    pub fn set_paused(self, paused: bool) -> Result<()> {
        self.steer(|state| state.set_paused(paused))?;
        if let (Self::Private(..), true) = (self, paused) {
            self.interrupt();
        }
        Ok(())
    }

    #[inline]
    pub fn add_steps(self, count: u64) -> Result<()> {
        self.steer(|state| state.add_steps(count))
    }

    pub fn pause_at(self, time: Time) -> Result<()> {
        if time < self.now()? {
            return Err(Error::Past);
        }
        self.steer(|state| {
            state.proposed_stop = Some(time);
            true
        })?;
        // A step may have passed it meanwhile, and then it was not accepted.
        let is_set = self.read().1.stop == Some(time);
        if is_set || self.now()? <= time { Ok(()) } else { Err(Error::Past) }
    }

    /// Makes a request, settles it as far as any thread can, and wakes the pacers.
    #[inline(always)]
    pub fn steer(self, request: impl Fn(&mut State) -> bool) -> Result<()> {
        let (mut ended, mut unsettled) = (false, false);
        let written = self.write(
            #[inline(always)]
            |state| {
                ended = state.has_ended();
                let reached = state.stop.is_some() && self.reach_stop(state);
                let changed = !ended && request(state);
                if state.change.is_some() && state.can_change_at_once() {
                    let clock = self.clock(state.clock);
                    let extent = if state.roster.is_some() {
                        self.extent(state)
                    } else {
                        self.extent_of_steps(state)
                    };
                    state.apply_change(clock, &extent);
                }
                unsettled = state.is_unsettled();
                changed || reached
            },
        )?;
        if unsettled {
            self.settle_for_anybody(&self.read().1)?;
        }
        if written {
            self.wake();
        }
        if ended { Err(Error::Closed) } else { Ok(()) }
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
        self.write(|state| {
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

#[inline(always)]
fn time_in([recorded, time @ ..]: [u64; 3], generation: u64) -> Time {
    time_from_words(time).filter(|_| recorded == generation).unwrap_or(Time::ZERO)
}
