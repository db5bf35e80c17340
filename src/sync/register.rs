//! A value of several words with any number of writers. Each fills a copy of its own, and then
//! points to it if no other write came first.

use super::{Record, read_consistent};
use crate::sys::atomic::AtomicU64;
use crate::sys::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use crate::sys::{self, atomics};
use crate::{Error, Result};

/// One more than the threads that can be writing without waiting for each other.
const COPIES: usize = if cfg!(simtick_loom) { 4 } else { 32 };

/// Who is writing. A copy bears its writer's number, so that one which a killed writer left is reused.
pub(crate) trait Writer {
    /// Not zero.
    fn number(&self) -> u64;

    /// Whether the writer with that number will never write again.
    fn is_gone(&self, number: u64) -> bool;

    /// Whether to go on waiting for a copy after that many tries.
    fn is_patient(&self, tries: u32) -> bool;
}

atomics! {
    pub(crate) struct Register<const WORDS: usize> {
        /// Grows with each write. Its remainder by `COPIES` is the current copy.
        version: AtomicU64,
        /// For each copy, the writer that is filling it, or zero.
        writers: [AtomicU64; COPIES],
        copies: [Record<WORDS>; COPIES],
    }
}

impl<const WORDS: usize> Register<WORDS> {
    /// Pairs with the exchange in `update`, and is ordered with the caller's own `SeqCst` updates.
    #[inline(always)]
    pub fn version(&self) -> u64 {
        self.version.load(SeqCst)
    }

    /// How many writes that version comes after.
    #[inline(always)]
    pub(super) fn writes_at(version: u64) -> u64 {
        version / COPIES as u64
    }

    /// The version, and the first `N` words.
    #[inline(always)]
    pub fn read<const N: usize>(&self) -> (u64, [u64; N]) {
        read_consistent(&self.version, |version| self.copies[version as usize % COPIES].load())
    }

    /// Calls `change` until it returns `None`, or its result has replaced the value that it saw.
    /// Says whether it wrote.
    #[inline(always)]
    pub fn update(
        &self,
        writer: &impl Writer,
        mut change: impl FnMut([u64; WORDS]) -> Option<[u64; WORDS]>,
    ) -> Result<bool> {
        loop {
            let (version, old) = self.read();
            let Some(new) = change(old) else { return Ok(false) };
            let spare = self.claim(version, writer)?;
            let next = (version | (COPIES as u64 - 1)).wrapping_add(1) + spare as u64;
            // The copy may have become the current one before it was claimed, but not since.
            let written = self.version.load(Acquire) == version && {
                self.copies[spare].store(new);
                self.version.compare_exchange(version, next, SeqCst, Relaxed).is_ok()
            };
            // Pairs with `try_claim`, whose writer then sees the new version.
            self.writers[spare].store(0, Release);
            if written {
                sys::after_update();
                return Ok(true);
            }
        }
    }

    /// A copy that was not the current one at `version`.
    #[inline(always)]
    fn claim(&self, version: u64, writer: &impl Writer) -> Result<usize> {
        let current = version as usize % COPIES;
        let likely = usize::from(current == 0);
        if self.try_claim(likely, 0, writer) { Ok(likely) } else { self.claim_any(current, writer) }
    }

    #[cold]
    fn claim_any(&self, current: usize, writer: &impl Writer) -> Result<usize> {
        let spares = || (0..COPIES).filter(|&copy| copy != current);
        let take_over = |&copy: &usize| {
            let other = self.writers[copy].load(Relaxed);
            writer.is_gone(other) && self.try_claim(copy, other, writer)
        };
        let mut tries = 0;
        while writer.is_patient(tries) {
            let free = spares().find(|&copy| self.try_claim(copy, 0, writer));
            if let Some(copy) = free.or_else(|| spares().find(take_over)) {
                return Ok(copy);
            }
            tries = tries.saturating_add(1);
            std::thread::yield_now();
        }
        Err(Error::Resource)
    }

    #[inline(always)]
    fn try_claim(&self, copy: usize, from: u64, writer: &impl Writer) -> bool {
        self.writers[copy].compare_exchange(from, writer.number(), Acquire, Relaxed).is_ok()
    }
}

#[cfg(all(test, not(simtick_loom)))]
mod tests {
    use super::*;
    use crate::sys::Atomics;

    /// Writer 1, beside a writer 2 that lives and others that are gone.
    struct First;

    impl Writer for First {
        fn number(&self) -> u64 {
            1
        }

        fn is_gone(&self, number: u64) -> bool {
            number > 2
        }

        fn is_patient(&self, tries: u32) -> bool {
            tries < 3
        }
    }

    #[test]
    fn an_update_that_another_overtakes_starts_again() {
        let register = Register::<1>::zeroed();
        for round in 1..=5 {
            let wrote = register.update(&First, |[value]| {
                if value % 11 == 0 {
                    register.update(&First, |[value]| Some([value + 1])).unwrap();
                }
                Some([value + 10])
            });
            assert_eq!((wrote, register.read().1), (Ok(true), [11 * round]));
        }
    }

    #[test]
    fn only_a_dead_writers_copy_is_taken_over() {
        let register = Register::<1>::zeroed();
        register.writers.iter().for_each(|writer| writer.store(2, Relaxed));
        assert_eq!(register.update(&First, |_| Some([7])), Err(Error::Resource));
        register.writers[20].store(3, Relaxed);
        assert_eq!(register.update(&First, |_| Some([7])), Ok(true));
        assert_eq!(register.read(), (COPIES as u64 + 20, [7]));
    }
}
