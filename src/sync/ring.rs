//! The last records of one writer, which never waits for its readers.

use super::Record;
use crate::sys::atomic::AtomicU64;
use crate::sys::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::sys::atomics;

atomics! {
    /// Keeps `SLOTS - 1` records: the last slot is the one being written.
    pub(crate) struct Ring<const WORDS: usize, const SLOTS: usize> {
        written: AtomicU64,
        slots: [Record<WORDS>; SLOTS],
    }
}

impl<const WORDS: usize, const SLOTS: usize> Ring<WORDS, SLOTS> {
    #[inline]
    pub fn push(&self, words: [u64; WORDS]) {
        let index = self.written.load(Relaxed);
        self.slot(index).store(words);
        // Pairs with `written`.
        self.written.store(index.wrapping_add(1), Release);
    }

    /// How many records there have been.
    pub fn written(&self) -> u64 {
        self.written.load(Acquire)
    }

    /// The first record from `index` on that is still there, and its index.
    pub fn read_from(&self, mut index: u64) -> Option<(u64, [u64; WORDS])> {
        let oldest = |written: u64| written.saturating_sub(SLOTS as u64 - 1);
        loop {
            let written = self.written();
            index = index.max(oldest(written));
            let words = (index < written).then(|| self.slot(index).load())?;
            if index >= oldest(self.written()) {
                return Some((index, words));
            }
        }
    }

    #[inline]
    fn slot(&self, index: u64) -> &Record<WORDS> {
        &self.slots[(index % SLOTS as u64) as usize]
    }
}
