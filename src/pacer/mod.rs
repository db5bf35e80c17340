//! The pacer waits until the next step is due, and says what it is.
//!
//! `plan` decides, `wait` passes real time, `shared` talks to the controls, and `run` joins them.

mod control;
mod dial;
#[cfg(all(test, simtick_loom))]
mod loom_tests;
mod plan;
mod polling;
mod run;
mod shared;
mod speed;
mod start;
mod stats;
mod step;
mod wait;

pub use control::Control;
pub use plan::Overrun;
pub use stats::{Snapshot, State};
pub use step::{Cause, Outcome, Step};
pub use wait::{Clock, WaitMode, monotonic_now};

use std::fmt;

use plan::Planner;
use shared::Shared;
use start::{Instant, Start};
use wait::{HostClock, Waiter, Watch};

use crate::heap::{self, Arc};
use crate::{AnyTicker, Error, Result, Time};

/// Paces one simulation loop. Deadlines are absolute, a step never comes before its own, and time
/// moves only when a step is returned.
///
/// ```
/// use simtick::{Cause, Outcome, Pacer, Periodic, Time};
///
/// let ticker = Periodic::rate(400, 1, Time::ZERO)?;
/// let mut pacer = Pacer::new(Some(ticker.into()), Time::ZERO)?;
/// pacer.control().set_speed(f64::INFINITY)?;
/// let mut ticks = 0;
/// while let Outcome::Step(step) = pacer.wait(Some(Time::from_secs(60)), None)? {
///     match step.cause {
///         Cause::Limit => break,
///         _ => ticks += 1,
///     }
/// }
/// assert_eq!(ticks, 24_000);
/// # Ok::<(), simtick::Error>(())
/// ```
pub struct Pacer {
    planner: Planner,
    shared: Arc<Shared>,
    waiter: Waiter,
    watch: Watch,
    /// None for the monotonic clock.
    clock: Option<HostClock>,
    /// How the next anchor is set.
    start: Start,

    /// How many more steps at infinite speed may go without a look at the clock.
    sprint_left: u32,
    /// How many were allowed last time. Not zero while snapshots are told to look at the gate.
    sprint_length: u32,
}

impl Pacer {
    /// How many events can be pending, by default.
    pub const DEFAULT_INBOX: usize = 4096;
    /// The largest inbox.
    pub const MAX_INBOX: usize = 1 << 20;

    /// A pacer at `start`. Without a ticker its only steps are events and limits.
    pub fn new(ticker: Option<AnyTicker>, start: Time) -> Result<Self> {
        Self::with_inbox(ticker, start, Self::DEFAULT_INBOX)
    }

    /// The same, with room for 1 to [`MAX_INBOX`](Self::MAX_INBOX) pending events.
    pub fn with_inbox(ticker: Option<AnyTicker>, start: Time, capacity: usize) -> Result<Self> {
        if !(1..=Self::MAX_INBOX).contains(&capacity) {
            return Err(Error::Argument);
        }
        Ok(Self {
            planner: Planner::new(ticker, start, capacity)?,
            shared: heap::shared(Shared::new(start, capacity as u32)?)?,
            waiter: Waiter::new(),
            watch: Watch::default(),
            clock: None,
            start: Start::default(),
            sprint_left: 0,
            sprint_length: 0,
        })
    }

    /// A handle for other threads.
    pub fn control(&self) -> Control {
        Control { shared: self.shared.clone() }
    }

    /// Says which reading of the pacer's clock, past or future, the current time belongs to.
    pub fn start_at(&mut self, reading: Time) {
        self.weigh_anchor(Instant::Reading(reading));
    }

    /// Says which calendar instant, as Unix time, the current time belongs to. The next wait
    /// consults the calendar once; from there the pacer follows its own clock.
    pub fn start_at_utc(&mut self, unix_time: Time) {
        self.weigh_anchor(Instant::Calendar(unix_time));
    }

    /// Sets the time, anchors anew at the next wait, and clears a halt that a wait has reported.
    /// Pending events, speed, pause and the ticker's phase stay.
    pub fn restart(&mut self, time: Time) {
        self.weigh_anchor(Instant::FirstWait);
        self.planner.restart(time);
        self.shared.gate.restart(self.planner.progress());
        self.publish();
    }

    /// Takes the ticks after the current time from another ticker, or from none.
    pub fn set_ticker(&mut self, ticker: Option<AnyTicker>) {
        self.planner.set_ticker(ticker);
        self.watch.ready(&self.shared);
    }

    /// Chooses what follows an overrun.
    pub fn set_overrun(&mut self, policy: Overrun) {
        self.planner.overrun = policy;
    }

    /// Chooses between sleeping and spinning.
    pub fn set_wait_mode(&mut self, mode: WaitMode) {
        self.waiter.mode = mode;
    }

    /// Paces by the host's clock, anchoring anew at the next wait. Fails only if memory runs out.
    pub fn set_clock(&mut self, clock: impl Clock + Send + 'static) -> Result<()> {
        self.clock = Some(HostClock::new(heap::boxed(clock)?));
        self.weigh_anchor(self.start.instant);
        Ok(())
    }

    /// Unties time from the clock until the next wait.
    fn weigh_anchor(&mut self, instant: Instant) {
        self.start = Start { instant, toggles: self.shared.dial().toggles };
        self.end_sprint();
        self.planner.weigh_anchor(&self.shared.slots);
        self.watch.ready(&self.shared);
    }
}

impl Drop for Pacer {
    fn drop(&mut self) {
        self.shared.gate.close();
    }
}

impl fmt::Debug for Pacer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = self.planner.progress().time;
        formatter.debug_struct("Pacer").field("time", &time).finish_non_exhaustive()
    }
}
