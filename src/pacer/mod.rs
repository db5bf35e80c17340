//! The pacer waits until the next step is due, and says what it is.
//!
//! A wait (`run`) goes round three things: `observe` reads the clock and takes in the news, `decide`
//! asks the `plan` and the other members, and `deliver` hands over the step or `wait` passes time.

mod changes;
mod control;
mod decide;
mod deliver;
mod descriptor;
mod link;
#[cfg(all(test, simtick_loom))]
mod loom_tests;
mod observe;
mod participant;
mod plan;
mod run;
mod settings;
mod stats;
mod step;
mod steps;
mod time_left;
mod timeline;
mod trace;
mod wait;

pub use control::Control;
pub use plan::Overrun;
pub use stats::{Snapshot, State};
pub use step::{Cause, Outcome, Step};
pub use steps::Steps;
pub use timeline::{PacerInfo, Role, Timeline};
pub use trace::{TraceKind, TraceRecord};
pub use wait::{Clock, WaitMode, monotonic_now};

use std::fmt;

use descriptor::Descriptor;
use link::{Home, Link};
use participant::Participant;
use plan::Planner;
use stats::Stats;
use trace::Tracer;
use wait::{HostClock, Waiter};

use crate::heap::{self, Arc};
use crate::timeline::{self as time_model, Counts, Next, Private};
use crate::{AnyTicker, Error, Result, Time};

/// Paces one simulation loop. Deadlines are absolute, a step never comes before its own, and time
/// moves only when a step is returned.
///
/// In a forked child, every call on a pacer of a named [`Timeline`] is [`Error::Closed`].
///
/// ```
/// use simtick::{Pacer, Periodic, Time};
///
/// let ticker = Periodic::rate(400, 1, Time::ZERO)?;
/// let mut pacer = Pacer::new(Some(ticker.into()), Time::ZERO)?;
/// pacer.control().set_speed(f64::INFINITY)?;
/// // The ticks, and the limit.
/// assert_eq!(pacer.until(Time::from_secs(60)).count(), 24_001);
/// # Ok::<(), simtick::Error>(())
/// ```
pub struct Pacer {
    planner: Planner,
    stats: Stats,
    link: Arc<Link>,
    /// The timeline's state as it was last read, and its version.
    state: time_model::State,
    version: u64,
    /// The state's counts, as far as the statistics have followed them.
    counts: Counts,
    /// What it has published as its next step, but for unclocked steps.
    next: Next,
    /// The last wait's.
    limit: Option<Time>,
    unclocked: Unclocked,
    waiter: Waiter,
    /// None for the monotonic clock.
    clock: Option<HostClock>,
    /// None on a private timeline.
    participant: Option<Participant>,
    /// None until the host asks for it.
    descriptor: Option<Descriptor>,
    tracer: Tracer,
}

/// The last run of steps at infinite speed for which the clock is not read.
#[derive(Clone, Copy, Debug, Default)]
struct Unclocked {
    length: u32,
    left: u32,
    /// The monotonic clock at its start.
    began: u64,
}

impl Pacer {
    /// How many events can be pending, by default.
    pub const DEFAULT_INBOX: usize = 4096;
    /// The largest inbox.
    pub const MAX_INBOX: usize = 1 << 20;

    /// A pacer at `start`, on a timeline of its own. Without a ticker its only steps are events and
    /// limits.
    ///
    /// # Errors
    /// [`Error::Memory`] or [`Error::Resource`].
    pub fn new(ticker: Option<AnyTicker>, start: Time) -> Result<Self> {
        Self::with_inbox(ticker, start, Self::DEFAULT_INBOX)
    }

    /// The same, with room for that many pending events.
    ///
    /// # Errors
    /// Also [`Error::Argument`], unless that is 1 to [`MAX_INBOX`](Self::MAX_INBOX).
    pub fn with_inbox(ticker: Option<AnyTicker>, start: Time, capacity: usize) -> Result<Self> {
        Self::assemble(ticker, capacity, || Ok((Home::Private(Private::new(start)?), None, start)))
    }

    /// Allocates all that is large before `find_home`, which others may see.
    fn assemble(
        ticker: Option<AnyTicker>,
        capacity: usize,
        find_home: impl FnOnce() -> Result<(Home, Option<Participant>, Time)>,
    ) -> Result<Self> {
        if !(1..=Self::MAX_INBOX).contains(&capacity) {
            return Err(Error::Argument);
        }
        let (mut planner, mut stats) = (Planner::new(ticker, capacity)?, Stats::new()?);
        let slots = crate::sync::Slots::new(capacity as u32)?;
        let (home, participant, start) = find_home()?;
        let link = heap::shared(Link::new(home, slots, start))?;
        planner.restart(start);
        stats.follow_resets(link.port());
        stats.restart(start);
        stats.publish(link.port());
        let (version, state) = link.timeline().read();
        Ok(Self {
            planner,
            stats,
            link,
            state,
            version,
            // To the statistics, the first wait is a start.
            counts: Counts { starts: state.counts.starts.wrapping_sub(1), ..state.counts },
            next: Next::Unknown,
            limit: None,
            unclocked: Unclocked::default(),
            waiter: Waiter::new(),
            clock: None,
            participant,
            descriptor: None,
            tracer: Tracer::new(&state),
        })
    }

    /// A handle for other threads.
    pub fn control(&self) -> Control {
        Control::of_pacer(self.link.clone())
    }

    /// The time of the last step or restart.
    #[inline]
    pub fn time(&self) -> Time {
        self.planner.sequence.time
    }

    /// Fails in a forked child, on a named timeline.
    #[inline]
    pub(crate) fn check_process(&self) -> Result<()> {
        self.link.check_process()
    }

    #[inline(always)]
    fn is_observer(&self) -> bool {
        self.participant.as_ref().is_some_and(|participant| participant.follower.rank.is_observer())
    }

    /// The restart that this pacer's time belongs to.
    #[inline(always)]
    fn generation(&self) -> u64 {
        self.participant
            .as_ref()
            .map_or(self.state.generation, |participant| participant.follower.generation())
    }
}

impl Drop for Pacer {
    fn drop(&mut self) {
        if self.link.check_process().is_ok() {
            self.end_traced_step();
        }
        self.link.gate.close();
    }
}

impl fmt::Debug for Pacer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Pacer").field("time", &self.time()).finish_non_exhaustive()
    }
}
