//! Reading and writing a timeline of either kind, from any thread and without a lock.

use super::private::{Private, ProgressGate};
use super::progress::Extent;
use super::shared::Shared;
use super::state::{ClockKind, State};
use super::units::Instant;
use super::words::Summary;
use crate::sync::{Flag, HighWater};
use crate::{Result, Time, sys};

#[derive(Clone, Copy)]
pub(crate) enum TimelineRef<'a> {
    Private(&'a Private, &'a ProgressGate),
    Shared(&'a Shared),
}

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
    pub(super) fn read_plain(self) -> Option<(u64, State)> {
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
    pub(super) fn interrupt(self) {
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
        let reported = self.reported().read(state.generation).value;
        let reported = Time::from_wide_nanos(reported).unwrap_or(Time::MAX);
        Extent { reported, ..self.extent_of_steps(state) }
    }

    #[inline(always)]
    pub(super) fn extent_of_steps(self, state: &State) -> Extent {
        match self {
            Self::Private(private, gate) => private.extent(gate),
            Self::Shared(shared) => shared.extent(state),
        }
    }

    #[inline(always)]
    pub(super) fn reported(self) -> &'a HighWater {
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
            None => self.summary_at_breakpoint(),
        }
    }
}
