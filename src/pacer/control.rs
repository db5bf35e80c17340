//! The handle through which other threads steer a pacer or a timeline.

use std::fmt;

use super::link::{Home, Link};
use super::stats::{self, Snapshot};
use super::trace::{self, TraceRecord};
use crate::heap::Arc;
use crate::sync::Flag;
use crate::timeline::{Request, Shared, Speed, TimelineRef};
use crate::{Error, Result, Time};

/// Steers a [`Pacer`](super::Pacer) or a [`Timeline`](super::Timeline) from any thread. Each call
/// takes effect at once, takes no lock and allocates nothing. Whatever moves time acts on the whole
/// timeline.
///
/// # Errors
/// Every call is [`Error::Closed`] once the pacer is gone, or the timeline's run is over.
///
/// ```
/// use simtick::{Cause, Outcome, Pacer, Time};
///
/// let mut pacer = Pacer::new(None, Time::ZERO)?;
/// let control = pacer.control();
/// std::thread::spawn(move || control.inject(7));
/// let Outcome::Step(step) = pacer.wait(None, None)? else { unreachable!() };
/// assert_eq!(step.cause, Cause::Event { token: 7 });
/// # Ok::<(), simtick::Error>(())
/// ```
#[derive(Clone)]
pub struct Control(Target);

#[derive(Clone)]
enum Target {
    Pacer(Arc<Link>),
    Timeline(Arc<Shared>),
}

impl Control {
    pub(super) fn of_pacer(link: Arc<Link>) -> Self {
        Self(Target::Pacer(link))
    }

    pub(super) fn of_timeline(shared: Arc<Shared>) -> Self {
        Self(Target::Timeline(shared))
    }

    /// Makes every wait of the pacer, or of all the timeline's pacers, report a halt until that is
    /// cleared. Safe in a signal handler.
    ///
    /// # Errors
    /// [`Error::Closed`].
    pub fn halt(&self) -> Result<()> {
        match &self.0 {
            Target::Pacer(link) => link.post(Flag::Halt),
            Target::Timeline(shared) => shared.check_live().map(|()| shared.halt()),
        }
    }

    /// Makes the pacer read its clock again. Safe in a signal handler.
    ///
    /// # Errors
    /// [`Error::Closed`].
    pub fn wake(&self) -> Result<()> {
        match &self.0 {
            Target::Pacer(link) => link.post(Flag::Wake),
            Target::Timeline(shared) => shared.check_live().map(|()| shared.timeline().wake()),
        }
    }

    /// Freezes time, and forgives any backlog.
    ///
    /// # Errors
    /// [`Error::Closed`].
    pub fn pause(&self) -> Result<()> {
        self.timeline()?.steer_inline(Request::Paused(true))
    }

    /// Pauses at exactly `time`: every step up to and at it comes, and none after it. A later call
    /// replaces it, and reaching it or a restart clears it.
    ///
    /// # Errors
    /// [`Error::Past`] if that is before [`now`](Self::now).
    pub fn pause_at(&self, time: Time) -> Result<()> {
        self.timeline()?.pause_at(time)
    }

    /// Goes on from where time froze, and discards the single steps that are left.
    ///
    /// # Errors
    /// [`Error::Closed`].
    pub fn resume(&self) -> Result<()> {
        self.timeline()?.steer_inline(Request::Paused(false))
    }

    /// Lets `count` more ticks, scheduled events or limits through a pause; on a shared timeline,
    /// the steps of that many more times. Outside a pause it does nothing.
    ///
    /// # Errors
    /// [`Error::Closed`].
    pub fn step(&self, count: u64) -> Result<()> {
        self.timeline()?.steer_inline(Request::Steps(count))
    }

    /// Sets the simulated seconds per wall second. Infinity does not wait. Up to 250 ms of backlog
    /// is kept, and the rest is forgiven.
    ///
    /// # Errors
    /// [`Error::Argument`] unless the speed is above zero.
    pub fn set_speed(&self, speed: f64) -> Result<()> {
        let speed = Speed::new(speed)?;
        self.timeline()?.steer_inline(Request::Speed(speed))
    }

    /// The present simulation time, between steps too. It runs with the clock, waits for a pacer
    /// that is behind, and goes back only with a restart.
    ///
    /// # Errors
    /// [`Error::Closed`].
    #[inline(always)]
    pub fn now(&self) -> Result<Time> {
        match &self.0 {
            Target::Pacer(link) => {
                link.check()?;
                link.timeline().now()
            }
            Target::Timeline(shared) => shared.now_if_live(),
        }
    }

    /// Sends an event that comes at exactly `time`.
    ///
    /// # Errors
    /// [`Error::Past`] unless that is after the last step, [`Error::Full`], and
    /// [`Error::Unsupported`] from a timeline's control, which has no inbox.
    pub fn schedule(&self, time: Time, token: u64) -> Result<()> {
        self.link()?.schedule(time, token)
    }

    /// Sends an event that comes as soon as possible, in a pause too.
    ///
    /// # Errors
    /// [`Error::Full`], and [`Error::Unsupported`] from a timeline's control.
    pub fn inject(&self, token: u64) -> Result<()> {
        self.link()?.inject(token)
    }

    /// The pacer's settings, and its statistics as of one step. A timeline's has the present time,
    /// the state and the speeds.
    ///
    /// # Errors
    /// [`Error::Closed`].
    #[inline]
    pub fn snapshot(&self) -> Result<Snapshot> {
        self.snapshot_into(|snapshot| snapshot)
    }

    /// A lone pacer's goes to `convert` without a trip through memory.
    #[inline(always)]
    pub(crate) fn snapshot_into<T>(&self, convert: impl FnOnce(Snapshot) -> T) -> Result<T> {
        match &self.0 {
            Target::Pacer(link) => match &link.home {
                Home::Private(private) => {
                    Ok(convert(stats::snapshot_of_lone(private, &link.gate)?))
                }
                Home::Shared { shared, place } => {
                    Ok(convert(stats::snapshot_of_place(shared, *place, link.check()?)))
                }
            },
            Target::Timeline(shared) => Ok(convert(stats::snapshot_of_timeline(shared)?)),
        }
    }

    /// Starts the statistics of the pacer, or of all the timeline's pacers, again from zero.
    ///
    /// # Errors
    /// [`Error::Closed`].
    pub fn reset_statistics(&self) -> Result<()> {
        let timeline = self.timeline()?;
        let (_, state) = timeline.read();
        let clock = timeline.clock(state.clock);
        match &self.0 {
            Target::Pacer(link) => link.port().statistics.reset(&state, clock),
            Target::Timeline(shared) => shared.reset_statistics(&state, clock),
        }
        self.wake()
    }

    /// Passes up to `most` of the pacer's trace records, from number `cursor` on, to `each`. Moves
    /// the cursor past them, and returns how many were overwritten before they could be read.
    ///
    /// # Errors
    /// [`Error::Unsupported`] unless this is the control of a pacer that has a trace.
    pub fn read_trace(
        &self,
        cursor: &mut u64,
        each: impl FnMut(TraceRecord),
        most: usize,
    ) -> Result<u64> {
        let link = self.link()?;
        link.check()?;
        match &link.home {
            Home::Shared { shared, place } if link.own_trace.get().is_none() => {
                trace::read_shared(shared, shared.identity(*place).id, cursor, each, most)
            }
            _ => {
                let ring = link.trace().ok_or(Error::Unsupported)?;
                Ok(trace::read(ring, 0..u64::MAX, link.clock_offset(), cursor, each, most))
            }
        }
    }

    #[inline(always)]
    fn timeline(&self) -> Result<TimelineRef<'_>> {
        match &self.0 {
            Target::Pacer(link) => link.check().map(|_| link.timeline()),
            Target::Timeline(shared) => shared.check_run().map(|()| shared.timeline()),
        }
    }

    #[inline(always)]
    fn link(&self) -> Result<&Link> {
        match &self.0 {
            Target::Pacer(link) => Ok(link),
            Target::Timeline(shared) => shared.check_run().and(Err(Error::Unsupported)),
        }
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Control").finish_non_exhaustive()
    }
}
