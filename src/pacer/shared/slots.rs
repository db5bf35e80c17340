//! The inbox's storage. An event keeps its slot from `schedule` or `inject` until it is delivered.

use std::num::NonZeroU32;

use crate::sys::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::sys::atomic::{AtomicU32, AtomicU64};
use crate::{Error, Result, Time, heap};

/// A slot's number, counted from 1 so that 0 can end a list.
pub(in crate::pacer) type SlotId = NonZeroU32;

pub(super) const ID_BITS: u32 = 21;
pub(super) const ID_MASK: u64 = (1 << ID_BITS) - 1;

/// The slot that the low bits of a word name.
pub(super) fn id_in(word: u64) -> Option<SlotId> {
    SlotId::new((word & ID_MASK) as u32)
}

/// Has one owner at a time, and changes hands through the gate or the free list, which order the
/// accesses. The fields are atomic only so that this needs no `unsafe`.
pub(in crate::pacer) struct Slot {
    secs: AtomicU64,
    nanos: AtomicU32,
    next: AtomicU32,
    token: AtomicU64,
    mark: AtomicU64,
}

impl Slot {
    const NO_TIME: u32 = u32::MAX;

    /// An injection has no time until the pacer gives it one.
    pub fn time(&self) -> Option<Time> {
        Time::new(self.secs.load(Relaxed), self.nanos.load(Relaxed).into()).ok()
    }

    pub fn set_time(&self, time: Option<Time>) {
        self.secs.store(time.map_or(0, Time::secs), Relaxed);
        self.nanos.store(time.map_or(Self::NO_TIME, |time| time.subsec_nanos() as u32), Relaxed);
    }

    pub fn next(&self) -> Option<SlotId> {
        SlotId::new(self.next.load(Relaxed))
    }

    pub fn set_next(&self, next: Option<SlotId>) {
        self.next.store(next.map_or(0, SlotId::get), Relaxed);
    }

    pub fn token(&self) -> u64 {
        self.token.load(Relaxed)
    }

    /// The dial's mileage when the event was sent, until the pacer swaps it for a serial number.
    pub fn mark(&self) -> u64 {
        self.mark.load(Relaxed)
    }

    pub fn set_mark(&self, mark: u64) {
        self.mark.store(mark, Relaxed);
    }
}

pub(in crate::pacer) struct Slots {
    slots: Vec<Slot>,
    /// The first free slot, under a count of changes that tells a stale view from a fresh one.
    free: AtomicU64,
}

impl Slots {
    pub fn new(capacity: u32) -> Result<Self> {
        let slots = heap::collect((0..capacity).map(|index| Slot {
            secs: AtomicU64::new(0),
            nanos: AtomicU32::new(0),
            next: AtomicU32::new(if index + 1 < capacity { index + 2 } else { 0 }),
            token: AtomicU64::new(0),
            mark: AtomicU64::new(0),
        }))?;
        Ok(Self { slots, free: AtomicU64::new(1) })
    }

    pub fn claim(&self, time: Option<Time>, token: u64, mileage: u64) -> Result<SlotId> {
        let pop = |free| Some(with_head(free, self[id_in(free)?].next()));
        let id = self
            .free
            .fetch_update(Acquire, Acquire, pop)
            .ok()
            .and_then(id_in)
            .ok_or(Error::Full)?;
        self[id].set_time(time);
        self[id].token.store(token, Relaxed);
        self[id].set_mark(mileage);
        Ok(id)
    }

    pub fn release(&self, id: SlotId) {
        let _always_succeeds = self.free.fetch_update(Release, Relaxed, |free| {
            self[id].set_next(id_in(free));
            Some(with_head(free, Some(id)))
        });
    }

    /// Walks a list from its far end. Each slot is unlinked before it is yielded.
    pub fn oldest_first(&self, mut newest: Option<SlotId>) -> impl Iterator<Item = SlotId> {
        let mut oldest = None;
        while let Some(id) = newest {
            newest = self[id].next();
            self[id].set_next(oldest);
            oldest = Some(id);
        }
        std::iter::from_fn(move || {
            let id = oldest?;
            oldest = self[id].next();
            self[id].set_next(None);
            Some(id)
        })
    }
}

fn with_head(free: u64, head: Option<SlotId>) -> u64 {
    (free | ID_MASK).wrapping_add(1) | u64::from(head.map_or(0, SlotId::get))
}

impl std::ops::Index<SlotId> for Slots {
    type Output = Slot;

    fn index(&self, id: SlotId) -> &Slot {
        &self.slots[id.get() as usize - 1]
    }
}
