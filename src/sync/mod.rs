//! Lock-free parts, which carry plain words and know nothing of time.
//!
//! Nobody ever waits for a thread that is preempted, stopped or killed halfway through a call. All
//! but `Gate` and `Slots` start as zeros, and are safe whatever bytes they hold, so they can lie in
//! memory that processes share.

mod gate;
mod high_water;
mod latch;
mod minimum;
mod register;
mod ring;
mod signal;
mod slots;

pub(crate) use gate::{Flag, Gate};
pub(crate) use high_water::HighWater;
pub(crate) use latch::Latch;
pub(crate) use minimum::Minimum;
pub(crate) use register::{Register, Writer};
pub(crate) use ring::Ring;
pub(crate) use signal::Signal;
pub(crate) use slots::{SlotId, Slots};

use crate::sys::atomic::AtomicU64;
use crate::sys::atomic::Ordering::{Acquire, Release};
use crate::sys::atomics;

atomics! {
    /// One copy of a value of several words. Its reader checks afterwards that the copy is still
    /// the current one. Each load pairs with the word's store, so a reader that has seen any word
    /// of a later write also sees that the copy was retired first.
    struct Record<const WORDS: usize> {
        words: [AtomicU64; WORDS],
    }
}

impl<const WORDS: usize> Record<WORDS> {
    /// The first `N` words.
    #[inline(always)]
    fn load<const N: usize>(&self) -> [u64; N] {
        let mut words = [0; N];
        for (word, cell) in words.iter_mut().zip(&self.words[..N]) {
            *word = cell.load(Acquire);
        }
        words
    }

    /// Runs against the order of `load`, which leaves the model checker far fewer mixtures to try.
    #[inline(always)]
    fn store(&self, words: [u64; WORDS]) {
        for index in (0..WORDS).rev() {
            self.words[index].store(words[index], Release);
        }
    }
}

/// Calls `read` until the version is the same before and after it.
#[inline(always)]
fn read_consistent<T>(version: &AtomicU64, mut read: impl FnMut(u64) -> T) -> (u64, T) {
    loop {
        // Pairs with the write that made this version current.
        let before = version.load(Acquire);
        let value = read(before);
        if version.load(Acquire) == before {
            return (before, value);
        }
    }
}
