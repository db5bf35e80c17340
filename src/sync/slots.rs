//! A fixed pool of messages, which can be linked into lists.

use std::num::NonZeroU32;

use crate::Result;
use crate::sys::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::sys::atomic::{AtomicU32, AtomicU64};
use crate::sys::heap;

/// A slot's number, counted from 1 so that 0 can end a list.
pub(crate) type SlotId = NonZeroU32;

pub(super) const ID_BITS: u32 = 21;
pub(super) const ID_MASK: u64 = (1 << ID_BITS) - 1;

/// The slot that the low bits of a word name.
pub(super) fn id_in(word: u64) -> Option<SlotId> {
    SlotId::new((word & ID_MASK) as u32)
}

/// Has one owner at a time, and changes hands through a gate or the free list, which order the
/// accesses. The fields are atomic only so that this needs no `unsafe`.
pub(crate) struct Slot {
    words: [AtomicU64; 3],
    half_word: AtomicU32,
    next: AtomicU32,
}

impl Slot {
    #[inline]
    pub fn get(&self) -> ([u64; 3], u32) {
        (self.words.each_ref().map(|word| word.load(Relaxed)), self.half_word.load(Relaxed))
    }

    #[inline]
    pub fn set(&self, (words, half_word): ([u64; 3], u32)) {
        self.words.iter().zip(words).for_each(|(cell, word)| cell.store(word, Relaxed));
        self.half_word.store(half_word, Relaxed);
    }

    #[inline]
    pub fn next(&self) -> Option<SlotId> {
        SlotId::new(self.next.load(Relaxed))
    }

    #[inline]
    pub fn set_next(&self, next: Option<SlotId>) {
        self.next.store(next.map_or(0, SlotId::get), Relaxed);
    }
}

pub(crate) struct Slots {
    slots: Vec<Slot>,
    /// The first free slot, under a count of changes that tells a stale view from a fresh one.
    free: AtomicU64,
}

impl Slots {
    pub fn new(capacity: u32) -> Result<Self> {
        let slots = heap::collect((0..capacity).map(|index| Slot {
            words: [0; 3].map(AtomicU64::new),
            half_word: AtomicU32::new(0),
            next: AtomicU32::new(if index + 1 < capacity { index + 2 } else { 0 }),
        }))?;
        Ok(Self { slots, free: AtomicU64::new(1) })
    }

    /// None if every slot is in use.
    #[inline]
    pub fn claim(&self) -> Option<SlotId> {
        let pop = |free| Some(with_head(free, self[id_in(free)?].next()));
        // Pairs with `release`.
        self.free.fetch_update(Acquire, Acquire, pop).ok().and_then(id_in)
    }

    #[inline]
    pub fn release(&self, id: SlotId) {
        let _always_succeeds = self.free.fetch_update(Release, Relaxed, |free| {
            self[id].set_next(id_in(free));
            Some(with_head(free, Some(id)))
        });
    }

    /// Walks a list. Each slot is unlinked before it is yielded.
    #[inline]
    pub fn unlink(&self, mut first: Option<SlotId>) -> impl Iterator<Item = SlotId> {
        std::iter::from_fn(move || {
            let id = first?;
            first = self[id].next();
            self[id].set_next(None);
            Some(id)
        })
    }

    /// Turns a list around, and returns its new head.
    #[inline]
    pub fn reverse(&self, first: Option<SlotId>) -> Option<SlotId> {
        self.unlink(first).fold(None, |earlier, id| {
            self[id].set_next(earlier);
            Some(id)
        })
    }
}

fn with_head(free: u64, head: Option<SlotId>) -> u64 {
    (free | ID_MASK).wrapping_add(1) | u64::from(head.map_or(0, SlotId::get))
}

impl std::ops::Index<SlotId> for Slots {
    type Output = Slot;

    #[inline]
    fn index(&self, id: SlotId) -> &Slot {
        &self.slots[id.get() as usize - 1]
    }
}
