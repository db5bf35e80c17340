//! Values of several words that any thread can read whole, with nobody ever waiting for anybody.
//!
//! A writer fills a copy that is not in use and then points to it. A reader tries again only if the
//! pointer moved meanwhile, so a thread that is preempted halfway holds up no other.

use std::array;

use crate::sys::atomic::AtomicU64;
use crate::sys::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

/// One copy. Seeing any word of a later write also shows the reader that the pointer has moved.
pub(super) struct Record<const WORDS: usize>([AtomicU64; WORDS]);

impl<const WORDS: usize> Record<WORDS> {
    pub fn new(words: [u64; WORDS]) -> Self {
        Self(words.map(AtomicU64::new))
    }

    #[inline]
    pub fn load(&self) -> [u64; WORDS] {
        array::from_fn(|index| self.0[index].load(Acquire))
    }

    /// Runs against the order of `load`, which leaves the model checker far fewer mixtures to try.
    #[inline]
    pub fn store(&self, words: [u64; WORDS]) {
        for index in (0..WORDS).rev() {
            self.0[index].store(words[index], Release);
        }
    }
}

/// Has either one writer, which calls `publish`, or many, which call `update`.
pub(super) struct Latch<const WORDS: usize, const COPIES: usize> {
    /// Grows with each write. Its remainder by `COPIES` is the copy in use.
    version: AtomicU64,
    /// A bit for the copy in use and for each that an `update` is filling.
    claimed: AtomicU64,
    copies: [Record<WORDS>; COPIES],
}

impl<const WORDS: usize, const COPIES: usize> Latch<WORDS, COPIES> {
    pub fn new(words: [u64; WORDS]) -> Self {
        let copies = array::from_fn(|_| Record::new(words));
        Self { version: AtomicU64::new(0), claimed: AtomicU64::new(1), copies }
    }

    pub fn read(&self) -> [u64; WORDS] {
        self.read_with(|words| words).1
    }

    /// Runs `look` on a whole value that is still the current one when `look` returns. It may also
    /// run on torn values, and those results are dropped.
    pub fn read_with<T>(&self, look: impl Fn([u64; WORDS]) -> T) -> (u64, T) {
        loop {
            let version = self.version.load(Acquire);
            let seen = look(self.copies[version as usize % COPIES].load());
            if self.version.load(Relaxed) == version {
                return (version, seen);
            }
        }
    }

    #[inline]
    pub fn publish(&self, words: [u64; WORDS]) {
        let version = self.version.load(Relaxed) + 1;
        self.copies[version as usize % COPIES].store(words);
        self.version.store(version, Release);
    }

    /// Returns the new value.
    pub fn update(&self, change: impl Fn([u64; WORDS]) -> [u64; WORDS]) -> [u64; WORDS] {
        let spare = self.claim();
        loop {
            let (version, old) = self.read_with(|words| words);
            let new = change(old);
            self.copies[spare as usize].store(new);
            let retired = version % COPIES as u64;
            let next = version - retired + COPIES as u64 + spare;
            if self.version.compare_exchange(version, next, AcqRel, Relaxed).is_ok() {
                self.claimed.fetch_and(!(1 << retired), Release);
                return new;
            }
        }
    }

    fn claim(&self) -> u64 {
        let take_lowest_free = |claimed: u64| {
            let free = claimed.trailing_ones();
            ((free as usize) < COPIES).then(|| claimed | 1 << free)
        };
        loop {
            match self.claimed.fetch_update(Acquire, Relaxed, take_lowest_free) {
                Ok(claimed) => return claimed.trailing_ones().into(),
                Err(_) => std::thread::yield_now(),
            }
        }
    }
}

#[cfg(all(test, not(simtick_loom)))]
mod tests {
    use super::*;

    #[test]
    fn a_read_that_a_write_overtakes_starts_again() {
        let latch = Latch::<1, 2>::new([1]);
        let (_, seen) = latch.read_with(|[value]| {
            if value == 1 {
                latch.publish([2]);
            }
            value
        });
        assert_eq!(seen, 2);
    }

    #[test]
    fn an_update_that_another_overtakes_uses_its_own_copy_and_starts_again() {
        let latch = Latch::<1, 3>::new([0]);
        for round in 1..=5 {
            latch.update(|[value]| {
                assert_eq!(latch.claimed.load(Relaxed).count_ones(), 2);
                if value % 11 == 0 {
                    latch.update(|[value]| [value + 1]);
                }
                [value + 10]
            });
            assert_eq!(latch.read(), [11 * round]);
        }
    }
}
