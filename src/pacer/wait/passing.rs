//! Which way to pass the time, for each thing that a pacer can be waiting for.

use super::WaitMode;
use crate::pacer::Pacer;
use crate::pacer::observe::Reading;
use crate::pacer::plan::Wait;
use crate::timeline::Rate;

impl Pacer {
    /// Returns when what the pacer waits for may have come, at news, or at `give_up`.
    #[inline(always)]
    pub(in crate::pacer) fn pass_time(&mut self, now: Reading, wait: Wait, give_up: u64) {
        let give_up = give_up.min(self.next_check(now));
        match wait {
            Wait::Held => self.wait_for_turn(now.real, give_up),
            Wait::Until(_) if self.clock.is_some() && self.waiter.mode == WaitMode::Spin => {}
            _ => {
                // The spin is out here, since each return from a call that slept is mispredicted.
                let until = self.sleep_for_clock(now, wait, give_up);
                self.spin(until);
            }
        }
    }

    /// Returns until when to spin.
    #[inline(never)]
    pub(in crate::pacer) fn sleep_for_clock(
        &mut self,
        now: Reading,
        wait: Wait,
        give_up: u64,
    ) -> u64 {
        let deadline = self.real_deadline(now, wait);
        match wait {
            Wait::Barred => self.sleep(deadline.min(give_up)),
            Wait::Idle if self.state.paused || self.state.breakpoint.is_some() => {
                self.sleep(deadline.min(give_up))
            }
            _ => self.sleep_before(now.real, deadline, give_up),
        }
    }

    /// When the wait's deadline comes by the monotonic clock, or the host's is to be read again.
    #[inline]
    pub(in crate::pacer) fn real_deadline(&mut self, now: Reading, wait: Wait) -> u64 {
        let deadline = match (wait, self.state.breakpoint, self.state.line.rate, &self.clock) {
            (Wait::Until(deadline), ..) => deadline,
            // Under the host's clock, only the pacer's readings can find that a breakpoint is reached.
            (_, Some(breakpoint), Rate::Finite(_), Some(_)) => self.state.line.deadline(breakpoint),
            _ => return u64::MAX,
        };
        match &mut self.clock {
            Some(clock) => clock.next_look(now.real, now.clock, deadline),
            None => now.real.saturating_add((deadline - now.clock).saturating_nanos()),
        }
    }

    /// When to look for deaths, by the monotonic clock.
    #[inline(always)]
    pub(in crate::pacer) fn next_check(&self, now: Reading) -> u64 {
        self.participant.as_ref().map_or(u64::MAX, |participant| participant.next_check(now.real))
    }
}
