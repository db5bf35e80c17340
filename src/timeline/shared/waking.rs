//! Waking pacers, and halting them all. Waking a core is slow, so only those that can go on are woken.

use super::order::Turn;
use super::{PLACES, Shared, Storage, places_in};
use crate::Result;
use crate::sys::atomic::Ordering::{Relaxed, SeqCst};
use crate::sys::atomic::fence;
use crate::sys::{self, Parker, Receiver, Timer};

impl Shared {
    #[inline]
    pub fn parker(&self, place: usize) -> &Parker {
        match &self.storage {
            Storage::Heap { parkers, .. } => &parkers[place % PLACES],
            Storage::File { parker, .. } => parker,
        }
    }

    pub fn timer(&self, place: usize) -> &Timer {
        &self.timers[place % PLACES]
    }

    /// The descriptor through which other processes reach a pacer. Threads need only its timer.
    pub fn receiver(&self, place: usize) -> Result<Option<Receiver>> {
        let timer = self.timer(place).open()?;
        self.file().map(|file| file.receiver(place, timer)).transpose()
    }

    /// Safe in a signal handler.
    pub fn notify(&self, place: usize) {
        self.port(place).listener.signal.notify(self.parker(place), || match self.file() {
            Some(file) => file.alert(place),
            None => self.timer(place).set(Some(0)),
        });
    }

    /// Safe in a signal handler.
    #[inline(never)]
    pub(in crate::timeline) fn wake_all(&self) {
        let roster = self.read().1.roster.unwrap_or_default();
        places_in(roster.members | roster.observers).for_each(|place| self.notify(place));
    }

    /// For a pacer that has just published a move. Says whether anybody was asleep.
    #[inline(always)]
    pub(super) fn wake_unheld(&self, generation: u64) -> bool {
        // Pairs with the fence of a listener, which then looks at the order again.
        fence(SeqCst);
        let held = self.memory().signals.held.load(Relaxed);
        if held != 0 {
            self.wake_released(held, generation);
        }
        held != 0
    }

    #[inline(never)]
    fn wake_released(&self, held: u64, generation: u64) {
        // The earliest barrier holds everybody but its own member, and the second holds that one.
        let (mut first, mut second) = ((Turn::NEVER, PLACES), Turn::NEVER);
        for member in places_in(self.read().1.members()) {
            let barrier = (self.place(member).barrier(generation), member);
            (first, second) = (first.min(barrier), second.min(first.max(barrier).0));
        }
        for place in places_in(held) {
            let status = self.place(place).status();
            let barrier = if place == first.1 { second } else { first.0 };
            // The bit is cleared here, so that a sleeper that is stopped or dead costs one wake.
            if (status.wanted <= barrier || status.generation != generation)
                && self.memory().signals.held.fetch_and(!(1 << place), SeqCst) >> place & 1 != 0
            {
                sys::after_update();
                self.notify(place);
            }
        }
    }

    /// Safe in a signal handler.
    pub fn halt(&self) {
        let next = |halts: u64| Some((halts | 1).wrapping_add(2));
        let _always_succeeds = self.memory().signals.halts.fetch_update(SeqCst, Relaxed, next);
        sys::after_update();
        self.wake_all();
    }

    #[inline(always)]
    pub fn halts(&self) -> u64 {
        // Pairs with `halt`, and with the exchange in `Follower::clear_halt`.
        self.memory().signals.halts.load(SeqCst)
    }

    #[inline]
    pub fn is_halted(&self) -> bool {
        self.halts() & 1 != 0
    }
}
