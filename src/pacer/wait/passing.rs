//! Which way to pass the time, for each thing that a pacer can be waiting for.

use super::WaitMode;
use crate::pacer::Pacer;
use crate::pacer::observe::Reading;
use crate::pacer::plan::Choice;
use crate::pacer::run::Wait;
use crate::timeline::{Instant, Rate};

impl Pacer {
    /// Returns the step if its deadline came with nothing new to think about, which spares it a
    /// second round of planning. `now` is then up to date.
    #[inline(always)]
    pub(in crate::pacer) fn pass_time(
        &mut self,
        now: &mut Reading,
        wait: Wait,
        give_up: u64,
    ) -> Option<Choice> {
        let give_up = give_up.min(self.next_check(*now, &wait));
        if let Wait::Held(hold, _) = wait {
            self.wait_for_turn(hold, &wait, now.real, give_up);
            return None;
        }
        let deadline = self.real_deadline(*now, &wait);
        let is_paused =
            matches!(wait, Wait::Barred) || self.state.paused || self.state.stop.is_some();
        now.real = match wait {
            Wait::Until(..) if self.clock.is_some() && self.waiter.mode == WaitMode::Spin => {
                return None;
            }
            Wait::Barred | Wait::Idle if is_paused => self.sleep(deadline.min(give_up)),
            _ => self.wait_until(now.real, deadline, give_up),
        };
        let Wait::Until(due, choice) = wait else { return None };
        let clock = Instant::from_nanos(now.real);
        let is_alone = self.clock.is_none() && self.member.is_none();
        (is_alone && clock >= due && !self.has_news()).then(|| {
            now.clock = clock;
            choice
        })
    }

    /// When the wait's deadline comes by the monotonic clock, or the host's is to be read again.
    #[inline]
    pub(in crate::pacer) fn real_deadline(&mut self, now: Reading, wait: &Wait) -> u64 {
        let deadline = match *wait {
            Wait::Until(deadline, _) => deadline,
            // Under the host's clock, only the pacer's readings can find that a stop is reached.
            _ => match (self.state.stop, self.state.line.rate, &self.clock) {
                (Some(stop), Rate::Finite(_), Some(_)) => self.state.line.deadline(stop),
                _ => return u64::MAX,
            },
        };
        match &mut self.clock {
            Some(clock) => clock.next_look(now.real, now.clock, deadline),
            None => now.real.saturating_add((deadline - now.clock).saturating_nanos()),
        }
    }

    /// When to look for deaths, by the monotonic clock.
    #[inline(always)]
    pub(in crate::pacer) fn next_check(&self, now: Reading, wait: &Wait) -> u64 {
        let is_held = matches!(wait, Wait::Held(hold, _) if hold.by != 0);
        self.member.as_ref().map_or(u64::MAX, |member| member.next_check(is_held, now.real))
    }
}
