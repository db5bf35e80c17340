//! One pacer's part in a shared timeline, from its joining to its leaving.

mod holds;
mod publishing;

pub(crate) use holds::Hold;

use super::Shared;
use super::memory::{Place, Stage, Status};
use super::order::{Rank, Turn};
use crate::sys::atomic::Ordering::{Relaxed, SeqCst};
use crate::sys::heap::Arc;
use crate::timeline::progress::Progress;
use crate::timeline::state::State;
use crate::{Result, Time, sys};

pub(crate) struct Follower {
    pub shared: Arc<Shared>,
    pub place: usize,
    pub rank: Rank,
    status: Status,
    barrier: Turn,
    /// Whether the barrier has fallen since the last step, so that others may be working past it.
    is_behind: bool,
    /// The time of an injection that it is waiting to deliver.
    injection: Option<Time>,
    /// The timeline's counts, as far as this pacer has accounted for them.
    interrupts: u64,
    halts: u64,
    losses: u32,
}

impl Follower {
    pub fn join(shared: Arc<Shared>, name: [u8; 64], rank: Rank) -> Result<Self> {
        let (place, halts) = (shared.take_place(name)?, shared.halts());
        let (state, progress) = (shared.read().1, Progress::standing_at(Time::ZERO));
        let (generation, stage, wanted) = (state.generation, Stage::Arriving, Turn::ANY_MOVE);
        let mut follower = Self {
            shared,
            place,
            rank,
            status: Status { progress, generation, stage, wanted },
            barrier: Turn::FIRST,
            is_behind: true,
            injection: None,
            interrupts: 0,
            // A halt that is in force is news to it.
            halts: (halts >> 1).wrapping_sub(halts & 1) & u64::MAX >> 1,
            losses: state.roster.map_or(0, |roster| roster.losses),
        };
        follower.cells().rank.publish(rank.to_words());
        follower.cells().port.statistics.reset(&state, state.line.anchor);
        // Until it knows the present time it holds everybody up, and that time stands.
        follower.shared.timeline().now()?;
        follower.publish_all();
        follower.shared.enrol(place, rank.is_observer())?;
        loop {
            follower.shared.interrupt();
            let (now, generation) =
                (follower.shared.timeline().now()?, follower.shared.read().1.generation);
            if generation == follower.status.generation {
                follower.begin(now, generation);
                return Ok(follower);
            }
            follower.status.generation = generation;
            follower.publish_all();
        }
    }

    /// Puts the pacer at that time, as if it were working on a step there.
    pub fn begin(&mut self, time: Time, generation: u64) {
        let progress = Progress::standing_at(time);
        self.status =
            Status { progress, generation, stage: Stage::Arriving, wanted: Turn::ANY_MOVE };
        (self.barrier, self.injection) = (self.rank.barrier(time), None);
        self.publish_all();
        self.shared.wake_unheld(generation);
    }

    fn publish_all(&self) {
        self.cells().publish_status(&self.status);
        self.cells().publish_barrier(self.barrier, self.status.generation);
    }

    #[inline(always)]
    fn cells(&self) -> &Place {
        self.shared.place(self.place)
    }

    #[inline(always)]
    pub fn generation(&self) -> u64 {
        self.status.generation
    }

    #[inline(always)]
    pub fn time(&self) -> Time {
        self.status.progress.time
    }

    pub fn injection(&self) -> Option<Time> {
        self.injection
    }

    #[inline(always)]
    pub fn stage(&self) -> Stage {
        self.status.stage
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        if self.shared.check_process().is_ok() {
            let _the_run_may_be_over = self.shared.leave(self.place);
        }
    }
}

/// Halts and losses.
impl Follower {
    #[inline(always)]
    pub fn has_halt(&self) -> bool {
        self.shared.halts() != self.halts << 1
    }

    #[inline(always)]
    pub fn report_halt(&mut self) -> bool {
        let halts = self.shared.halts();
        std::mem::replace(&mut self.halts, halts >> 1) << 1 != halts
    }

    /// Whether the halt that was last reported is still the one in force.
    pub fn is_told_of_halt(&self) -> bool {
        self.shared.halts() == self.halts << 1 | 1
    }

    pub fn clear_halt(&self) {
        let (halts, reported) = (&self.shared.memory().signals.halts, self.halts << 1);
        if halts.compare_exchange(reported | 1, reported, SeqCst, Relaxed).is_ok() {
            sys::after_update();
            self.shared.wake_all();
        }
    }

    #[inline(always)]
    pub fn has_loss(&self, state: &State) -> bool {
        state.roster.as_ref().is_some_and(|roster| roster.losses != self.losses)
    }

    pub fn report_loss(&mut self, state: &State) {
        let losses = state.roster.map_or(0, |roster| roster.losses);
        // Damaged memory must not bring an endless run of reports.
        let unreported = losses.wrapping_sub(self.losses).min(1 << 16);
        self.losses = losses.wrapping_sub(unreported).wrapping_add(1);
    }
}
