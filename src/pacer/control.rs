//! The handle through which other threads steer a pacer.

use std::fmt;

use super::dial::Dial;
use super::shared::{HALT, POKED, Shared, URGENT};
use super::speed::Speed;
use super::stats::Snapshot;
use crate::heap::Arc;
use crate::{Result, Time, sys};

/// Steers a [`Pacer`](super::Pacer) from any thread. Each call takes effect at once, takes no lock,
/// allocates nothing, and fails with [`Error::Closed`](crate::Error::Closed) once the pacer is gone.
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
pub struct Control {
    pub(super) shared: Arc<Shared>,
}

impl Control {
    /// Makes every wait report a halt until the pacer is restarted. Safe in a signal handler.
    pub fn halt(&self) -> Result<()> {
        self.shared.post(HALT)
    }

    /// Makes the pacer read its clock again. Safe in a signal handler.
    pub fn wake(&self) -> Result<()> {
        self.shared.post(POKED)
    }

    /// Freezes time, and forgives any backlog.
    pub fn pause(&self) -> Result<()> {
        self.turn(URGENT, |dial| dial.with_paused(true, sys::now()))
    }

    /// Goes on from where time froze, and discards the single steps that are left.
    pub fn resume(&self) -> Result<()> {
        self.turn(POKED, |dial| dial.with_paused(false, sys::now()))
    }

    /// Lets `count` more ticks, scheduled events or limits through a pause. Outside one it does nothing.
    pub fn step(&self, count: u64) -> Result<()> {
        self.turn(POKED, |dial| dial.with_steps(count))
    }

    /// Sets the simulated seconds per wall second, and forgives any backlog. Infinity does not wait.
    pub fn set_speed(&self, speed: f64) -> Result<()> {
        let speed = Speed::new(speed)?;
        self.turn(POKED, |dial| dial.with_speed(speed, sys::now()))
    }

    /// Sends an event that comes at exactly `time`, which must be after the last step.
    pub fn schedule(&self, time: Time, token: u64) -> Result<()> {
        self.shared.send(Some(time), token)
    }

    /// Sends an event that comes as soon as possible, in a pause too.
    pub fn inject(&self, token: u64) -> Result<()> {
        self.shared.send(None, token)
    }

    /// The pacer's settings, and its statistics as of one step.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let (halted, dial) = (self.shared.gate.is_halted()?, self.shared.dial());
        Ok(Snapshot::new(&self.shared.ledger(), &dial, halted))
    }

    /// Starts the statistics again from zero.
    pub fn reset_statistics(&self) -> Result<()> {
        self.shared.request_reset();
        self.shared.post(POKED)
    }

    fn turn(&self, flags: u64, turn: impl Fn(Dial) -> Dial) -> Result<()> {
        self.shared.turn_dial(turn);
        self.shared.post(flags)
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Control").finish_non_exhaustive()
    }
}
