//! The events that the pacer has taken in and not yet delivered.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::pacer::shared::{SlotId, Slots};
use crate::{Result, Time, heap};

/// Sorts by time, then in the order sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Scheduled {
    secs: u64,
    nanos: u32,
    /// The serial number, above a bit for "the clock had passed this time when it was sent".
    serial_and_tardy: u64,
    pub slot: SlotId,
}

impl Scheduled {
    pub fn time(&self) -> Time {
        Time::from_parts(self.secs, self.nanos.into())
    }

    pub fn serial(&self) -> u64 {
        self.serial_and_tardy >> 1
    }

    pub fn was_sent_late(&self) -> bool {
        self.serial_and_tardy & 1 != 0
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Injected {
    /// The simulation's position when it was sent.
    pub position: Time,
    pub serial: u64,
    pub slot: SlotId,
}

pub(super) struct Agenda {
    scheduled: BinaryHeap<Reverse<Scheduled>>,
    /// The first and last of the injections, which are linked through their slots.
    injected: Option<(SlotId, SlotId)>,
    /// The serial number of the next event.
    received: u64,
}

impl Agenda {
    pub fn new(capacity: usize) -> Result<Self> {
        Ok(Self { scheduled: heap::with_capacity(capacity)?.into(), injected: None, received: 0 })
    }

    pub fn received(&self) -> u64 {
        self.received
    }

    /// Files an event that was sent when the simulation stood at `position`.
    pub fn add(&mut self, slots: &Slots, slot: SlotId, position: Time) {
        if let Some(time) = slots[slot].time() {
            let serial_and_tardy = self.received << 1 | u64::from(position >= time);
            let (secs, nanos) = (time.secs(), time.subsec_nanos() as u32);
            self.scheduled.push(Reverse(Scheduled { secs, nanos, serial_and_tardy, slot }));
        } else {
            slots[slot].set_time(Some(position));
            slots[slot].set_mark(self.received);
            if let Some((_, last)) = self.injected {
                slots[last].set_next(Some(slot));
            }
            self.injected = Some((self.injected.map_or(slot, |(first, _)| first), slot));
        }
        self.received += 1;
    }

    #[inline]
    pub fn first_scheduled(&self) -> Option<Scheduled> {
        self.scheduled.peek().map(|first| first.0)
    }

    pub fn has_injected(&self) -> bool {
        self.injected.is_some()
    }

    #[inline]
    pub fn first_injected(&self, slots: &Slots) -> Option<Injected> {
        let (slot, _) = self.injected?;
        Some(Injected { position: slots[slot].time()?, serial: slots[slot].mark(), slot })
    }

    /// Removes the first injection or the first scheduled event, whichever has this slot.
    pub fn remove(&mut self, slots: &Slots, slot: SlotId) {
        match self.injected {
            Some((first, last)) if first == slot => {
                self.injected = slots[slot].next().map(|second| (second, last));
            }
            _ => drop(self.scheduled.pop()),
        }
        slots.release(slot);
    }

    /// Makes the injections come at whatever the current time is.
    pub fn forget_positions(&mut self, slots: &Slots) {
        let first = self.injected.map(|(first, _)| first);
        for slot in std::iter::successors(first, |&slot| slots[slot].next()) {
            slots[slot].set_time(Some(Time::ZERO));
        }
    }
}
