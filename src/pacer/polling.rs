//! Serving hosts that do their own waiting: the descriptor, and the time left.

use std::time::Duration;

use super::plan::Verdict;
use super::run::Reading;
use super::{Cause, Outcome, Pacer};
use crate::{Result, Time, sys};

impl Pacer {
    /// On Linux, a descriptor that is readable when a wait with a zero timeout has something to
    /// report. It belongs to the pacer: poll it, but never read or close it.
    pub fn descriptor(&mut self) -> Result<i32> {
        self.watch.open(&self.shared)
    }

    /// How long, on the pacer's clock, until a wait has something to report; `None` if only a
    /// control can bring that about. It counts as asking for the step, so oversleeping is no overrun.
    pub fn time_left(&mut self, limit: Option<Time>) -> Result<Option<Duration>> {
        if self.shared.gate.is_halted()? {
            return Ok(Some(Duration::ZERO));
        }
        self.end_sprint();
        self.planner.check(limit)?;
        if !self.planner.is_anchored() {
            return Ok(Some(Duration::ZERO));
        }
        let now = self.look_around(sys::now(), limit)?;
        self.publish();
        self.rearm(now, limit);
        Ok(match self.planner.decide(now.wall, limit, &self.shared.slots)? {
            Verdict::Due(_) | Verdict::End => Some(Duration::ZERO),
            Verdict::Until(deadline, _) => {
                Some(Time::saturating_from_nanos(deadline - now.wall).into())
            }
            Verdict::Idle => None,
        })
    }

    #[inline(never)]
    pub(super) fn rearm_after(
        &mut self,
        outcome: Result<Outcome>,
        now: Reading,
        limit: Option<Time>,
    ) {
        match outcome {
            Ok(Outcome::Halted) => self.watch.silence(&self.shared),
            Ok(Outcome::End) | Err(_) => self.watch.ready(&self.shared),
            Ok(Outcome::Step(step) | Outcome::Late(step)) if step.cause == Cause::Limit => {
                self.rearm(now, None);
            }
            Ok(_) => self.rearm(now, limit),
        }
    }

    /// Points the descriptor, if there is one, at whatever comes next.
    fn rearm(&mut self, now: Reading, limit: Option<Time>) {
        // A custom ticker is not asked before the host has dealt with the last step.
        if !self.watch.is_open() || self.planner.would_call_host() {
            return self.watch.ready(&self.shared);
        }
        match self.planner.decide(now.wall, limit, &self.shared.slots) {
            Ok(Verdict::Until(deadline, _)) => {
                let deadline = self.real_deadline(now, deadline);
                self.watch.until(&self.shared, deadline);
            }
            Ok(Verdict::Idle) => self.watch.until(&self.shared, u64::MAX),
            Ok(Verdict::Due(_) | Verdict::End) | Err(_) => self.watch.ready(&self.shared),
        }
    }
}
