//! Passing real time: sleeping and spinning for a deadline, or for another member.

mod clock;
mod margin;
mod passing;
mod turn;

pub(super) use clock::HostClock;
pub use clock::{Clock, monotonic_now};

use margin::Margins;
use turn::Yielding;

use crate::sys;

/// How a pacer passes the time until a deadline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum WaitMode {
    /// Sleeps, then spins for about as long as waking up has been taking.
    #[default]
    Adaptive,
    /// Only sleeps: the least processor time, and late by the system's wake-up delay.
    Sleep,
    /// Only spins, except in a pause: for a dedicated core.
    Spin,
}

/// Times are on the monotonic clock, and `u64::MAX` is never.
pub(super) struct Waiter {
    pub mode: WaitMode,
    margins: Margins,
    yielding: Yielding,
}

impl Waiter {
    pub fn new() -> Self {
        Self { mode: WaitMode::default(), margins: Margins::new(), yielding: Yielding::default() }
    }

    pub fn set_spin(&mut self, least: u64, most: u64) {
        self.margins.set_bounds(least, most);
    }
}

impl super::Pacer {
    /// Sleeps through as much of a wait as the mode says, or until news. Returns until when to spin.
    #[inline]
    fn sleep_before(&mut self, now: u64, deadline: u64, give_up: u64) -> u64 {
        match self.waiter.mode {
            WaitMode::Spin => deadline.min(give_up),
            WaitMode::Adaptive if deadline < u64::MAX => {
                self.sleep_to_margin(now, deadline, give_up)
            }
            _ => self.sleep(deadline.min(give_up)),
        }
    }

    #[inline]
    fn sleep_to_margin(&mut self, now: u64, deadline: u64, give_up: u64) -> u64 {
        let length = deadline.saturating_sub(now);
        let wake_at = deadline - self.waiter.margins.spin_for(length);
        if wake_at > now {
            let woke = self.sleep(wake_at.min(give_up));
            if woke < wake_at || give_up < wake_at {
                return woke;
            }
            self.waiter.margins.learn(length, woke - wake_at);
        }
        deadline.min(give_up)
    }

    fn sleep(&self, until: u64) -> u64 {
        let signal = &self.link.port().listener.signal;
        let park = || signal.park(self.link.parker(), || !self.has_news(), || timeout(until));
        if until < u64::MAX {
            sys::punctually(park)
        } else {
            park()
        }
        sys::now()
    }

    /// Has no pause instruction: reading the clock is gentle enough, and a hypervisor takes a run of
    /// pauses as a reason to give the core away.
    #[inline(always)]
    pub(super) fn spin(&self, until: u64) -> u64 {
        loop {
            let now = sys::now();
            if now >= until || self.has_news() {
                return now;
            }
        }
    }
}

/// From a fresh reading, as the time until the sleep begins would be added to it.
fn timeout(until: u64) -> Option<u64> {
    (until < u64::MAX).then(|| until.saturating_sub(sys::now()))
}
