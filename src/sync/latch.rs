//! A value of several words with one writer, which fills the spare of two copies and then points to it.

use super::{Record, read_consistent};
use crate::sys::atomic::AtomicU64;
use crate::sys::atomic::Ordering::{Relaxed, Release};
use crate::sys::atomics;

atomics! {
    pub(crate) struct Latch<const WORDS: usize> {
        /// Counts the writes. Its lowest bit is the current copy.
        version: AtomicU64,
        copies: [Record<WORDS>; 2],
    }
}

impl<const WORDS: usize> Latch<WORDS> {
    #[inline(always)]
    pub fn read(&self) -> [u64; WORDS] {
        self.read_with(|words| words)
    }

    /// Runs `look` on a whole value that is still the current one when `look` returns. It may also
    /// run on torn values, and those results are dropped.
    #[inline(always)]
    pub fn read_with<T>(&self, look: impl Fn([u64; WORDS]) -> T) -> T {
        read_consistent(&self.version, |version| look(self.copies[version as usize % 2].load())).1
    }

    #[inline(always)]
    pub fn publish(&self, words: [u64; WORDS]) {
        let version = self.version.load(Relaxed).wrapping_add(1);
        self.copies[version as usize % 2].store(words);
        // Pairs with `read_consistent`.
        self.version.store(version, Release);
    }
}

#[cfg(all(test, not(simtick_loom)))]
mod tests {
    use super::*;
    use crate::sys::Atomics;

    #[test]
    fn a_read_that_a_write_overtakes_starts_again() {
        let latch = Latch::<1>::zeroed();
        let seen = latch.read_with(|[value]| {
            if value == 0 {
                latch.publish([2]);
            }
            value
        });
        assert_eq!(seen, 2);
    }
}
