//! What a pacer tells the others: that it has finished, what comes next, and that it takes a step.
//!
//! Barriers only rise in ordinary running, so one look at each is enough to allow a step. Whatever
//! lowers one, or cuts time off, counts as an interrupt. A pacer claims its step and then checks
//! the interrupts, and an interrupter then looks at the claims, so one of the two gives way.

use super::{Follower, Hold};
use crate::sys::atomic::Ordering::{Relaxed, SeqCst};
use crate::sys::atomic::fence;
use crate::timeline::progress::{Next, Progress, earlier};
use crate::timeline::shared::memory::{Stage, Status};
use crate::timeline::shared::order::Turn;
use crate::{Time, sys};

impl Follower {
    /// Comes before the state and the barriers are read, to decide on a step.
    #[inline(always)]
    pub fn note_interrupts(&mut self) {
        self.interrupts = self.shared.memory().signals.interrupts.load(SeqCst);
    }

    /// Publishes the next step, and with `Asking` or `Halted` finishes the last. Says whether
    /// that took a system call.
    #[inline(always)]
    pub fn publish(&mut self, next: Next, stage: Stage) -> bool {
        let progress = Progress { next, ..self.status.progress };
        let unfinished = match (stage, next) {
            (Stage::Arriving | Stage::Working, _) => Some(progress.time),
            (Stage::Halted, Next::Nothing) => Progress::standing_at(progress.time).earliest(),
            _ => earlier(progress.earliest(), self.injection),
        };
        let barrier = unfinished.map_or(Turn::NEVER, |time| self.rank.barrier(time));
        if (progress, stage, barrier) == (self.status.progress, self.status.stage, self.barrier) {
            return false;
        }
        (self.status.progress, self.status.stage) = (progress, stage);
        self.cells().publish_status(&self.status);
        if self.rank.is_observer() {
            self.barrier = barrier;
            return false;
        }
        self.move_barrier(barrier);
        self.wake_unheld()
    }

    /// Wakes those that the last move has let go on.
    #[inline(always)]
    pub fn wake_unheld(&self) -> bool {
        !self.rank.is_observer() && self.shared.wake_unheld(self.status.generation)
    }

    /// Gives an injection its place in the order, or takes that away.
    pub fn set_injection(&mut self, time: Option<Time>) {
        if std::mem::replace(&mut self.injection, time) != time {
            self.publish(self.status.progress.next, self.status.stage);
        }
    }

    #[inline(always)]
    fn move_barrier(&mut self, barrier: Turn) {
        let has_fallen = barrier < std::mem::replace(&mut self.barrier, barrier);
        self.cells().barrier.processor.store(sys::processor().into(), Relaxed);
        // Its release pairs with the others' reading of it, and carries what the step wrote.
        self.cells().publish_barrier(barrier, self.status.generation);
        if has_fallen {
            self.is_behind = true;
            if self.shared.interrupt() == self.interrupts {
                self.interrupts = self.interrupts.wrapping_add(1);
            }
        }
    }

    /// Announces a step, unless there has been an interrupt. Confirm or withdraw it next.
    #[inline(always)]
    pub fn claim(&mut self, progress: Progress) -> bool {
        self.cells().publish_status(&self.working_at(progress));
        // Pairs with `Shared::interrupt`, and with the fence of a listener.
        fence(SeqCst);
        let is_allowed = self.shared.memory().signals.interrupts.load(SeqCst) == self.interrupts;
        if !is_allowed {
            self.withdraw();
        }
        is_allowed
    }

    #[cold]
    pub fn withdraw(&self) {
        self.cells().publish_status(&self.status);
        self.wake_unheld();
    }

    #[inline(always)]
    pub fn confirm(&mut self, progress: Progress) {
        (self.status, self.is_behind, self.injection) = (self.working_at(progress), false, None);
        let barrier = self.rank.barrier(progress.time);
        // Only a skip lands anywhere but at the barrier.
        let has_moved = barrier != self.barrier && !self.rank.is_observer();
        if has_moved {
            self.move_barrier(barrier);
        }
        if has_moved || self.shared.memory().signals.held.load(Relaxed) != 0 {
            self.wake_unheld();
        }
    }

    #[inline(always)]
    fn working_at(&self, progress: Progress) -> Status {
        Status {
            progress,
            generation: self.status.generation,
            stage: Stage::Working,
            wanted: Turn::ANY_MOVE,
        }
    }

    /// Says what the pacer is being held from, for those that wake it or give way to it.
    #[inline]
    pub fn set_hold(&mut self, hold: Option<&Hold>) {
        let wanted = hold.map_or(Turn::ANY_MOVE, |hold| hold.wanted);
        if std::mem::replace(&mut self.status.wanted, wanted) != wanted {
            self.cells().publish_status(&self.status);
            // Somebody may have been giving way to it.
            if wanted == Turn::ANY_MOVE {
                self.wake_unheld();
            }
        }
    }

    /// Asks the others to wake it when they move. Listen first, and look at the order afterwards.
    pub fn ask_to_be_woken(&self) {
        self.shared.memory().signals.held.fetch_or(1 << self.place, SeqCst);
        // Pairs with the fence in `Shared::wake_unheld`.
        fence(SeqCst);
    }

    pub fn stop_asking_to_be_woken(&self) {
        let (held, bit) = (&self.shared.memory().signals.held, 1 << self.place);
        if held.load(Relaxed) & bit != 0 {
            held.fetch_and(!bit, Relaxed);
        }
    }
}
