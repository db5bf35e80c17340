//! Passing real time: sleeping, spinning, and the descriptor that stands in for both.

mod clock;
mod margin;
mod watch;

pub(super) use clock::HostClock;
pub use clock::{Clock, monotonic_now};
pub(super) use watch::Watch;

use margin::Margins;

use super::shared::Shared;
use crate::sys;

/// How a pacer passes the time until a deadline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
}

impl Waiter {
    pub fn new() -> Self {
        Self { mode: WaitMode::default(), margins: Margins::new() }
    }

    /// Waits for a step's deadline, for news or until `give_up`, or less. Returns the clock.
    #[inline]
    pub fn wait(&mut self, shared: &Shared, now: u64, deadline: u64, give_up: u64) -> u64 {
        match self.mode {
            WaitMode::Spin => spin(shared, deadline.min(give_up)),
            WaitMode::Adaptive if deadline < u64::MAX => {
                self.sleep_and_spin(shared, now, deadline, give_up)
            }
            _ => sleep(shared, deadline.min(give_up)),
        }
    }

    #[inline]
    fn sleep_and_spin(&mut self, shared: &Shared, now: u64, deadline: u64, give_up: u64) -> u64 {
        let length = deadline.saturating_sub(now);
        let wake_at = deadline - self.margins.spin_for(length);
        if wake_at > now {
            let woke = sleep(shared, wake_at.min(give_up));
            if woke < wake_at || give_up < wake_at {
                return woke;
            }
            self.margins.learn(length, woke - wake_at);
        }
        spin(shared, deadline.min(give_up))
    }
}

pub(super) fn sleep(shared: &Shared, until: u64) -> u64 {
    shared.sleep((until < u64::MAX).then_some(until));
    sys::now()
}

/// Has no pause instruction: reading the clock is gentle enough, and a hypervisor takes a run of
/// pauses as a reason to give the core away.
#[inline]
fn spin(shared: &Shared, until: u64) -> u64 {
    loop {
        let now = sys::now();
        if now >= until || shared.gate.has_news() {
            return now;
        }
    }
}
