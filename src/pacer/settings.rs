//! What the host changes between waits.

use std::time::Duration;

use super::link::gate_words;
use super::wait::HostClock;
use super::{Clock, Overrun, Pacer, WaitMode};
use crate::timeline::{Instant, Next, Progress, Request, Start};
use crate::{AnyTicker, Error, Result, Time, heap};

impl Pacer {
    /// Says which reading of the pacer's clock, past or future, the current time belongs to. A
    /// restart cancels this.
    ///
    /// # Errors
    /// [`Error::Closed`] for an observer whose run is over.
    pub fn start_at(&mut self, reading: Time) -> Result<()> {
        let start = Start::Reading(Instant::from(reading) - self.link.clock_offset());
        self.unanchor(Request::StartAt(start, self.time(), self.generation()))
    }

    /// Says which calendar instant, as Unix time, the current time belongs to. The next wait
    /// consults the calendar once; from there the pacer follows its own clock.
    ///
    /// # Errors
    /// [`Error::Closed`] for an observer whose run is over.
    pub fn start_at_utc(&mut self, unix_time: Time) -> Result<()> {
        self.unanchor(Request::StartAt(
            Start::Calendar(unix_time.into()),
            self.time(),
            self.generation(),
        ))
    }

    /// Paces by the host's clock, anchoring anew at the next wait.
    ///
    /// # Errors
    /// [`Error::Unsupported`] on a shared timeline, and [`Error::Memory`].
    pub fn set_clock(&mut self, clock: impl Clock + Send + 'static) -> Result<()> {
        self.link.check_process()?;
        if self.participant.is_some() {
            return Err(Error::Unsupported);
        }
        self.clock = Some(HostClock::new(heap::boxed(clock)?));
        self.unanchor(Request::HostClock(self.time()))
    }

    /// Sets the time, anchors anew at the next wait, and clears a halt that a wait has reported.
    /// Pending events, speed, pause and the ticker's phase stay. The other pacers of a shared
    /// timeline get their steps up to the present time, and then [`Restarted`](super::Outcome::Restarted).
    ///
    /// # Errors
    /// [`Error::Closed`] for an observer whose run is over.
    pub fn restart(&mut self, time: Time) -> Result<()> {
        self.link.check_process()?;
        self.end_unclocked();
        self.refresh_state();
        if !self.state.is_restarted_at(time) {
            self.link.timeline().steer(Request::Restart(time))?;
            self.refresh_state();
        }
        // Another pacer's restart may have replaced this one, and is then reported like any other.
        if self.state.roster.is_none_or(|roster| roster.origin == time) {
            self.begin_generation(time);
        }
        self.clear_halt()
    }

    /// Goes on after a halt that a wait has reported, without moving or re-anchoring time.
    ///
    /// # Errors
    /// [`Error::Closed`] in a forked child, on a named timeline.
    pub fn clear_halt(&mut self) -> Result<()> {
        self.link.check_process()?;
        self.link.gate.clear_halt();
        if let Some(participant) = &self.participant {
            participant.follower.clear_halt();
        }
        self.make_readable();
        Ok(())
    }

    /// Removes the pending events with that token, or all of them, and returns how many. That covers
    /// every event that was accepted before the call.
    ///
    /// # Errors
    /// [`Error::Closed`] in a forked child, on a named timeline.
    pub fn cancel(&mut self, token: Option<u64>) -> Result<u64> {
        self.link.check_process()?;
        self.end_unclocked();
        self.file_mail();
        let cancelled = self.planner.sequence.agenda.cancel(&self.link.slots, token);
        if let (Some(participant), true) = (&mut self.participant, cancelled > 0) {
            participant.clear_hold();
        }
        self.announce_again();
        self.make_readable();
        Ok(cancelled)
    }

    /// Takes the ticks after the current time from another ticker, or from none.
    ///
    /// # Errors
    /// [`Error::Closed`] in a forked child, on a named timeline.
    #[inline(always)]
    pub fn set_ticker(&mut self, ticker: Option<AnyTicker>) -> Result<()> {
        self.link.check_process()?;
        self.end_unclocked();
        self.planner.sequence.set_ticker(ticker);
        if let Some(shared) = self.link.shared() {
            self.planner.sequence.set_default_origin(shared.opened_with().0);
        }
        self.announce_again();
        self.make_readable();
        Ok(())
    }

    /// Chooses what follows an overrun. A member's slip moves the whole timeline.
    ///
    /// # Errors
    /// [`Error::Unsupported`] for [`Overrun::Slip`] on an observer.
    #[inline]
    pub fn set_overrun(&mut self, policy: Overrun) -> Result<()> {
        self.link.check_process()?;
        if self.is_observer() && matches!(policy, Overrun::Slip(_)) {
            return Err(Error::Unsupported);
        }
        self.planner.overrun = policy;
        Ok(())
    }

    /// Chooses between sleeping and spinning.
    #[inline]
    pub fn set_wait_mode(&mut self, mode: WaitMode) {
        self.waiter.mode = mode;
    }

    /// Sets the least and the most that [`WaitMode::Adaptive`] spins before a deadline.
    ///
    /// # Errors
    /// [`Error::Argument`] if `least` is more than `most`.
    pub fn set_spin(&mut self, least: Duration, most: Duration) -> Result<()> {
        self.link.check_process()?;
        if least > most {
            return Err(Error::Argument);
        }
        let [least, most] =
            [least, most].map(|spin| spin.as_nanos().try_into().unwrap_or(u64::MAX));
        self.waiter.set_spin(least, most);
        Ok(())
    }

    /// Makes a request that unanchors the current time until the next wait.
    fn unanchor(&mut self, request: Request) -> Result<()> {
        self.link.check_process()?;
        self.end_unclocked();
        self.link.timeline().steer(request)?;
        self.file_mail();
        self.refresh_state();
        self.announce_again();
        self.planner.forget_clock();
        self.stats.stop_timing();
        self.make_readable();
        Ok(())
    }

    /// Puts the pacer at the time of the timeline's last restart.
    pub(super) fn begin_generation(&mut self, time: Time) {
        if self.link.trace().is_some() {
            self.trace_restart();
        }
        self.file_mail();
        if (self.time(), self.next) != (time, Next::Unknown) {
            self.link
                .gate
                .publish(gate_words(Progress::standing_at(time), self.stats.figures.ticks));
        }
        self.planner.restart(time);
        self.next = Next::Unknown;
        if let Some(participant) = &mut self.participant {
            participant.take_holder(0);
            participant.follower.begin(time, self.state.generation);
        }
        self.forget_filed();
        self.stats.restart(time);
        self.stats.publish(self.link.port());
    }
}
