//! Telling a host that sleeps by itself how long it may. Nothing here changes anything.

use std::time::Duration;

use super::Pacer;
use super::plan::Situation;
use crate::sync::Flag;
use crate::timeline::{
    Extent, Follower, Instant, Next, Progress, Span, Stage, State, Timing, earlier,
};
use crate::{Result, Time};

impl Pacer {
    /// How long, on the pacer's clock, until a wait with this limit has something to report. It is
    /// zero before the first wait, and `None` if only a control or another member can bring that
    /// about. It does not count as asking for the step; [`finish`](Self::finish) does.
    ///
    /// # Errors
    /// As for [`wait`](Self::wait).
    pub fn time_left(&mut self, limit: Option<Time>) -> Result<Option<Duration>> {
        let follower = self.participant.as_ref().map(|participant| &participant.follower);
        if self.link.check()?
            || follower
                .is_some_and(|follower| follower.has_halt() || follower.stage() == Stage::Arriving)
        {
            return Ok(Some(Duration::ZERO));
        }
        self.planner.sequence.check(limit)?;
        let sent = self.link.port().scheduled.earliest().map(|sent| sent.max(self.time()));
        let next = earlier(self.planner.sequence.peek(limit)?, sent);
        let is_current = self.link.timeline().version() == self.version;
        if is_current && !self.state.is_unresolved() && !self.state.awaits_start() {
            let clock = self.read_clock()?.clock;
            return Ok(self.left_under(&self.state, clock, next));
        }
        self.time_left_after_news(next)
    }

    /// Works on a copy of the state, resolved as the next wait would resolve it.
    #[inline(never)]
    fn time_left_after_news(&mut self, next: Option<Time>) -> Result<Option<Duration>> {
        let (_, mut state) = self.link.timeline().read();
        if state.awaits_start() {
            let follower = self.participant.as_ref().map(|participant| &participant.follower);
            return Ok((!follower.is_some_and(|follower| follower.awaits_others(&state)))
                .then_some(Duration::ZERO));
        }
        let clock = self.read_clock()?.clock;
        let mut extent = self.link.timeline().extent(&state);
        if self.participant.is_none() {
            let progress =
                Progress { time: self.time(), next: next.map_or(Next::Nothing, Next::At) };
            extent = Extent { reported: extent.reported, ..Extent::EMPTY };
            extent.add_member(progress, None, Duration::ZERO);
        }
        state.resolve(clock, &extent);
        Ok(self.left_under(&state, clock, next))
    }

    #[inline(always)]
    fn left_under(&self, state: &State, clock: Instant, next: Option<Time>) -> Option<Duration> {
        let at = Situation::of(state, &self.link.slots, &self.participant, None, clock);
        let is_injected =
            self.planner.sequence.agenda.has_injected() || self.link.gate.has(Flag::Unkeyed);
        let timing = next.map(|next| at.timing(next));
        let left = match timing {
            _ if is_injected => Some(Span::ZERO),
            Some(Timing::Deadline(due) | Timing::FreeFrom(due)) => Some(due - clock),
            Some(Timing::Free | Timing::SingleStep) => Some(Span::ZERO),
            Some(Timing::Barred) => None,
            None => self.planner.sequence.has_ticker().then_some(Span::ZERO),
        };
        let left = left.map(Span::duration);
        match at.follower {
            Some(follower) => {
                left_in_order(follower, state, left, next.zip(timing).filter(|_| !is_injected))
            }
            None => left,
        }
    }
}

/// Adds what a shared timeline requires. `step` is the planned one, unless an injection is first.
#[inline(never)]
fn left_in_order(
    follower: &Follower,
    state: &State,
    left: Option<Duration>,
    step: Option<(Time, Timing)>,
) -> Option<Duration> {
    let is_winding_up = state.last_time(follower.generation()).is_some();
    if follower.has_loss(state) || left.is_none() && is_winding_up {
        return Some(Duration::ZERO);
    }
    let hold = match step.filter(|_| left == Some(Duration::ZERO)) {
        Some((time, timing)) => follower.step_hold(state, time, timing == Timing::SingleStep),
        None => follower.injection().and_then(|time| follower.step_hold(state, time, false)),
    };
    match hold {
        // A wait would find that member dead, and report it.
        Some(hold) => follower.shared.has_dead(hold.by).then_some(Duration::ZERO),
        None => left,
    }
}
