//! Where a timeline stands at this moment.
//!
//! What a lone pacer's host asks often runs the same rules on a plain state first, for which they
//! compile to much less.

use super::access::TimelineRef;
use super::line::Rate;
use super::state::{ClockKind, State};
use super::units::Instant;
use super::words::Summary;
use crate::{Result, Time};

impl TimelineRef<'_> {
    /// The present simulation time.
    #[inline(always)]
    pub fn now(self) -> Result<Time> {
        if let Some((version, state)) = self.read_plain()
            && let Some((now, _)) = self.report_now(version, &state, self.clock(state.clock))?
        {
            return Ok(now);
        }
        Ok(self.look()?.0)
    }

    /// The present time, and whether that has moved since it was last reported.
    #[inline(never)]
    pub(super) fn look(self) -> Result<(Time, bool)> {
        loop {
            let (version, mut state) = self.read();
            if state.is_unresolved() && self.resolve_for_anybody(&state)? {
                continue;
            }
            let clock = self.clock(state.clock);
            let is_reached =
                state.breakpoint.is_some() && state.reach_breakpoint(clock, &self.extent(&state));
            // A joiner or an event could otherwise take the cut back to before the answer.
            if is_reached && state.roster.is_some() {
                self.write_down_breakpoint()?;
                continue;
            }
            if let Some((now, has_moved)) = self.report_now(version, &state, clock)? {
                return Ok((now, has_moved && !state.has_ended()));
            }
        }
    }

    /// Each answer is recorded, so that no later one is earlier. None if that must be tried again.
    #[inline(always)]
    fn report_now(
        self,
        version: u64,
        state: &State,
        clock: Instant,
    ) -> Result<Option<(Time, bool)>> {
        let level = self.reported().read(state.generation);
        let now = state.now_after(level.value, clock, &self.extent_of_steps(state));
        let is_current = || self.version() == version;
        let is_recorded = is_current()
            && match self {
                Self::Private(private, _) => {
                    self.reported().raise(level, now, private, is_current)?
                }
                Self::Shared(shared) => self.reported().raise(level, now, shared, is_current)?,
            };
        // A cut is fixed after its request is written. So it sees the record, or this sees that.
        Ok(if is_recorded && is_current() {
            Some((Time::saturating_from_nanos(now as i128), now > level.value))
        } else {
            None
        })
    }

    /// Where the clock alone puts the simulation. None if only the pacer can read that clock.
    #[inline(always)]
    pub fn clock_time(self) -> Option<Time> {
        match self.read_plain() {
            Some((_, state)) => Some(state.clock_time(self.clock_if_followed(&state))),
            None => self.clock_time_in_general(),
        }
    }

    #[inline(never)]
    fn clock_time_in_general(self) -> Option<Time> {
        let (_, state) = self.read();
        (state.clock == ClockKind::Monotonic)
            .then(|| state.clock_time(self.clock_if_followed(&state)))
    }

    /// Spares the reading in a pause and at infinite speed, where the line does not depend on it.
    #[inline(always)]
    fn clock_if_followed(self, state: &State) -> Instant {
        if let Rate::Finite(_) = state.line.rate {
            self.clock(state.clock)
        } else {
            state.line.anchor
        }
    }

    /// The state as it would be written down at this moment.
    #[inline(always)]
    pub fn current(self) -> (State, Instant) {
        let (_, mut state) = self.read();
        let clock = self.clock(state.clock);
        if state.breakpoint.is_some() {
            state.reach_breakpoint(clock, &self.extent(&state));
        }
        (state, clock)
    }

    #[cold]
    pub(super) fn summary_at_breakpoint(self) -> Summary {
        Summary::of(&self.current().0)
    }
}
