//! Waiting for another member.
//!
//! In lockstep a hold is mostly over long before a sleep would be, so the pacer spins first. If the
//! member in the way needs this very core, it yields instead. But beside a busy process a yield gives
//! away a whole time slice, so after a slow one it goes straight to sleep for a while.

use super::{WaitMode, timeout};
use crate::pacer::Pacer;
use crate::sys;
use crate::timeline::Hold;

/// All in nanoseconds. How long a step is held before its pacer sleeps: about two wake-ups.
const LONGEST_SPIN: u64 = 40_000;
/// The same while it yields, which lets others work.
const LONGEST_YIELDING: u64 = 400_000;
/// A yield that takes longer went to a thread that was not just passing the turn on.
const SLOW_YIELD: u64 = 500_000;
/// If they keep coming, yielding rests for up to this many times as long, so that they waste little.
const LONGEST_REST_FACTOR: u64 = 256;
const LONGEST_REST: u64 = 1_000_000_000;
/// How often to ask whether the thread is real-time, since a host may boost it at any time.
const ASKING_INTERVAL: u64 = 10_000_000;

#[derive(Debug, Default)]
pub(super) struct Yielding {
    /// The monotonic clock from which the pacer yields again.
    rests_until: u64,
    rest_factor: u64,
    reaches_equals_only: bool,
    asks_at: u64,
}

impl Yielding {
    /// One alone is no sign of a busy process.
    #[cold]
    fn note_slow_yield(&mut self, began: u64, ended: u64) {
        let is_repeat = began.saturating_sub(self.rests_until) < 2 * (ended - began);
        self.rest_factor =
            if is_repeat { (4 * self.rest_factor).clamp(1, LONGEST_REST_FACTOR) } else { 0 };
        self.rests_until =
            ended + (ended - began).saturating_mul(self.rest_factor).min(LONGEST_REST);
    }

    /// A real-time thread's yield passes over lower priorities.
    #[inline]
    fn may_starve_holder(&mut self, now: u64) -> bool {
        if now >= self.asks_at {
            self.reaches_equals_only = sys::boost::yields_to_equals_only();
            self.asks_at = now + ASKING_INTERVAL;
        }
        self.reaches_equals_only
    }
}

impl Pacer {
    /// Returns when the hold may be over, at news, or at `give_up`.
    #[inline(never)]
    pub(super) fn wait_for_turn(&mut self, now: u64, give_up: u64) {
        let Some(participant) = &self.participant else { return };
        let Some(hold) = participant.hold() else { return };
        let since = participant.held_since().unwrap_or(now);
        let spins = hold.is_by_order() && !participant.follower.rank.is_observer();
        if !(spins
            && self.waiter.mode != WaitMode::Sleep
            && self.spin_for_turn(hold, since, now, give_up))
        {
            self.sleep_for_turn(give_up);
        }
    }

    /// False if it is time to sleep.
    #[inline(always)]
    fn spin_for_turn(&mut self, mut hold: Hold, since: u64, mut now: u64, give_up: u64) -> bool {
        let (never_sleeps, mut is_first) = (self.waiter.mode == WaitMode::Spin, true);
        while now < give_up && !self.has_news() {
            let Some(participant) = &mut self.participant else { return true };
            let (processor, mut neighbour) = (sys::processor(), None);
            // The clock is read seldom, since a release must not have to wait for that.
            for _ in 0..64 {
                neighbour = participant.follower.find_neighbour(&mut hold, processor);
                if hold.by == 0 {
                    return true;
                } else if neighbour.is_some() {
                    break;
                }
            }
            let shares_core = neighbour.is_some();
            if std::mem::take(&mut is_first) {
                participant.neighbour = neighbour;
            }
            if shares_core && self.waiter.yielding.may_starve_holder(now) {
                return false;
            }
            let longest = if shares_core { LONGEST_YIELDING } else { LONGEST_SPIN };
            let rests = shares_core && now < self.waiter.yielding.rests_until;
            if !never_sleeps && (rests || now - since > longest) {
                return false;
            }
            if shares_core {
                std::thread::yield_now();
            }
            let before = std::mem::replace(&mut now, sys::now());
            if shares_core && now - before > SLOW_YIELD {
                self.waiter.yielding.note_slow_yield(before, now);
            }
        }
        true
    }

    #[inline(never)]
    fn sleep_for_turn(&mut self, give_up: u64) {
        let link = self.link.clone();
        let is_quiet = || !self.has_news() && self.stays_held();
        link.port().listener.signal.park(link.parker(), is_quiet, || timeout(give_up));
        self.participant
            .iter()
            .for_each(|participant| participant.follower.stop_asking_to_be_woken());
    }

    /// For a pacer that is listening. Whoever then answers its request to be woken also wakes it.
    pub(in crate::pacer) fn stays_held(&mut self) -> bool {
        self.participant.as_mut().is_some_and(|participant| {
            participant.follower.ask_to_be_woken();
            participant.is_still_held(&self.state)
        })
    }
}
