//! Steering a timeline: applying the rules to its state, and waking its pacers.

use super::access::TimelineRef;
use super::rules::Request;
use super::state::{ClockKind, State};
use super::units::Instant;
use crate::{Error, Result, Time};

impl TimelineRef<'_> {
    /// `steer` for a speed, a pause or single steps, which on a plain state need only one write.
    #[inline(always)]
    pub fn steer_inline(self, request: Request) -> Result<()> {
        let Self::Private(private, _) = self else { return self.steer(request) };
        let mut is_plain = false;
        let written = private.cells.state.update(
            private,
            #[inline(always)]
            |words| {
                let state = State::from_plain_words(words);
                is_plain = state.is_some();
                let mut state = state?;
                if self.apply(&mut state, request) { Some(state.to_words()) } else { None }
            },
        )?;
        if !is_plain {
            return self.steer(request);
        }
        self.conclude(request, written);
        Ok(())
    }

    /// Makes a request, resolves it as far as any thread can, and wakes the pacers.
    #[inline(never)]
    pub fn steer(self, request: Request) -> Result<()> {
        let (mut ended, mut unresolved) = (false, false);
        let written = self.write(&mut |state| {
            ended = state.has_ended();
            let reached = state.breakpoint.is_some() && self.reach_breakpoint(state);
            let changed = !ended && self.apply(state, request);
            unresolved = state.is_unresolved();
            changed || reached
        })?;
        if unresolved {
            self.resolve_for_anybody(&self.read().1)?;
        }
        self.conclude(request, written);
        if ended { Err(Error::Closed) } else { Ok(()) }
    }

    #[inline(always)]
    fn apply(self, state: &mut State, request: Request) -> bool {
        let changed = state.request(request);
        if state.change.is_some() && state.can_change_at_once() {
            let extent = match self {
                Self::Private(..) => self.extent_of_steps(state),
                Self::Shared(_) => self.extent(state),
            };
            state.apply_change(self.clock(state.clock), &extent);
        }
        changed
    }

    #[inline(always)]
    fn conclude(self, request: Request, written: bool) {
        // A private pause stops even the step that is being delivered.
        if let (Self::Private(..), Request::Paused(true)) = (self, request) {
            self.interrupt();
        }
        if written {
            self.wake();
        }
    }

    pub fn pause_at(self, time: Time) -> Result<()> {
        if time < self.look()?.0 {
            return Err(Error::Past);
        }
        self.steer(Request::PauseAt(time))?;
        // A step may have passed it meanwhile, and then it was not accepted.
        let is_set = self.read().1.breakpoint == Some(time);
        if is_set || self.look()?.0 <= time { Ok(()) } else { Err(Error::Past) }
    }

    /// Writes down a breakpoint that has been reached, so that the observers get their steps up to it.
    #[cold]
    pub fn write_down_breakpoint(self) -> Result<bool> {
        let is_reached = self.write(&mut |state| self.reach_breakpoint(state))?;
        if let (true, Self::Shared(_)) = (is_reached, self) {
            self.wake();
        }
        Ok(is_reached)
    }

    /// For a state that is being written.
    #[inline(never)]
    fn reach_breakpoint(self, state: &mut State) -> bool {
        let clock = self.clock(state.clock);
        state.reach_breakpoint(clock, &self.extent(state))
    }

    /// Whoever finds a request unresolved completes it, so one whose sender is stopped or killed
    /// holds up nobody. `reading` is the host's clock, if that is the timeline's.
    #[inline(never)]
    pub fn resolve(self, reading: Option<Instant>) -> Result<()> {
        self.write(&mut |state| {
            let before = *state;
            if reading.is_none() {
                self.interrupt();
            }
            let clock = reading.unwrap_or_else(|| self.clock(state.clock));
            let extent = self.extent(state);
            match (state.clock, reading) {
                (ClockKind::Host, None) => state.resolve_breakpoint(&extent),
                _ => state.resolve(clock, &extent),
            }
            *state != before
        })
        .map(drop)
    }

    /// False if only the pacer can, with a reading of the host's clock.
    #[inline(always)]
    pub(super) fn resolve_for_anybody(self, state: &State) -> Result<bool> {
        let can = state.clock == ClockKind::Monotonic || state.proposed_breakpoint.is_some();
        if can { self.resolve(None).map(|()| true) } else { Ok(false) }
    }
}
