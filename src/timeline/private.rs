//! The timeline of a pacer that shares it with nobody.

use std::time::Duration;

use super::port::Port;
use super::progress::{Extent, Progress};
use super::state::State;
use super::units::Instant;
use super::words::{STATE_WORDS, instant_from_words, instant_to_words};
use crate::sync::{Gate, HighWater, Latch, Register, Writer};
use crate::sys::{Atomics, Parker, Timer, atomics};
use crate::{Result, Time};

/// Publishes a pacer's progress, and then how many ticks it has delivered.
pub(crate) type ProgressGate = Gate<4>;

pub(crate) struct Private {
    pub(super) cells: Box<Cells>,
    parker: Parker,
    pub timer: Timer,
}

atomics! {
    pub(super) struct Cells {
        port: Port,
        host_reading: Latch<2>,
        pub state: Register<STATE_WORDS>,
        /// The latest present time that has been reported in this generation, in nanoseconds.
        pub reported: HighWater,
    }
}

impl Private {
    pub fn new(start: Time) -> Result<Self> {
        let timeline =
            Self { cells: Cells::boxed()?, parker: Parker::new()?, timer: Timer::default() };
        timeline.cells.state.update(&timeline, |_| Some(State::new(start, None).to_words()))?;
        Ok(timeline)
    }

    #[inline(always)]
    pub fn port(&self) -> &Port {
        &self.cells.port
    }

    #[inline(always)]
    pub fn parker(&self) -> &Parker {
        &self.parker
    }

    #[inline(always)]
    pub fn notify(&self) {
        self.port().listener.signal.notify(&self.parker, || self.timer.set(Some(0)));
    }

    /// For the pacer: the host's clock, as the other threads are to take it.
    #[inline]
    pub fn publish_reading(&self, reading: Instant) {
        self.cells.host_reading.publish(instant_to_words(reading));
    }

    pub(super) fn host_reading(&self) -> Instant {
        instant_from_words(self.cells.host_reading.read())
    }

    #[inline(always)]
    pub(super) fn extent(&self, gate: &ProgressGate) -> Extent {
        let sent = self.port().scheduled.earliest();
        let ([progress @ .., _], mut extent) = (gate.read(), Extent::EMPTY);
        extent.add_member(Progress::from_words(progress), sent, Duration::ZERO);
        extent
    }
}

/// A thread of this process always finishes its write in the end.
impl Writer for Private {
    #[inline(always)]
    fn number(&self) -> u64 {
        1
    }

    fn is_gone(&self, _: u64) -> bool {
        false
    }

    fn is_patient(&self, _: u32) -> bool {
        true
    }
}
