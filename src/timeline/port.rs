//! The cells through which other threads and processes reach one pacer, and read about it.

use super::state::State;
use super::units::Instant;
use crate::Time;
use crate::sync::{Latch, Minimum, Ring, Signal};
use crate::sys::atomic::AtomicU64;
use crate::sys::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::sys::atomics;

/// The pacer says what these words mean.
pub(crate) const STATISTICS_WORDS: usize = 18;
pub(crate) const TRACE_LENGTH: usize = 4096;
pub(crate) type TraceRing = Ring<7, { TRACE_LENGTH + 1 }>;

atomics! {
    /// Each part has cache lines of its own, as different threads write them.
    pub(crate) struct Port {
        pub scheduled: Scheduled,
        pub listener: Listener,
        pub statistics: Statistics,
    }
}

atomics! {
    /// The earliest event that has been scheduled for the pacer, until its progress includes that.
    #[repr(align(64))]
    pub(crate) struct Scheduled {
        pub keys: Minimum,
    }
}

atomics! {
    #[repr(align(64))]
    pub(crate) struct Listener {
        pub signal: Signal,
    }
}

atomics! {
    #[repr(align(64))]
    pub(crate) struct Statistics {
        /// How often controls have asked for fresh statistics.
        resets: AtomicU64,
        /// What the timeline had forgiven at the last reset, and how long it had followed the clock.
        forgiven_before: AtomicU64,
        paced_before: AtomicU64,
        pub figures: Latch<STATISTICS_WORDS>,
    }
}

impl Statistics {
    pub fn reset(&self, state: &State, clock: Instant) {
        self.forgiven_before.store(state.forgiven, Relaxed);
        self.paced_before.store(state.paced_at(clock), Relaxed);
        // Pairs with `resets`, and carries those two.
        self.resets.fetch_add(1, Release);
    }

    #[inline(always)]
    pub fn resets(&self) -> u64 {
        self.resets.load(Acquire)
    }

    pub fn paced_before(&self) -> u64 {
        self.paced_before.load(Relaxed)
    }

    #[inline(always)]
    pub fn forgiven_before(&self) -> u64 {
        self.forgiven_before.load(Relaxed)
    }
}

/// Keys below this are nanoseconds. Later times, from 292 years on, are rounded down to 4 s, which
/// errs on the side of waiting for the pacer.
const COARSE: u64 = 1 << 63;

impl Scheduled {
    /// Says whether it is the earliest.
    #[inline]
    pub fn add(&self, time: Time) -> bool {
        let nanos = u64::try_from(time.as_nanos()).ok().filter(|&nanos| nanos < COARSE);
        self.keys.lower(nanos.unwrap_or(COARSE | time.secs() >> 2))
    }

    #[inline(always)]
    pub fn earliest(&self) -> Option<Time> {
        self.keys.get().map(|key| match key {
            ..COARSE => Time::from_nanos(key),
            _ => Time::from_secs(key << 2).max(Time::from_nanos(COARSE)),
        })
    }
}
