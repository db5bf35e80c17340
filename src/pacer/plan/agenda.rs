//! The events that the pacer has taken in and not yet delivered.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::sync::{SlotId, Slots};
use crate::{Result, Time, heap};

/// An event as it was sent.
#[derive(Clone, Copy, Debug)]
pub(in crate::pacer) enum Event {
    /// It was sent late if the clock had passed its time, and is then no overrun.
    Scheduled { time: Time, sent_late: bool },
    /// With where the simulation stood.
    Injected { sent_at: Time },
}

const INJECTED: u32 = 1 << 31;
const SENT_LATE: u32 = 1 << 30;

impl Event {
    /// A slot's contents. The pacer fills in the serial number.
    #[inline]
    pub fn to_message(self, token: u64, serial: u64) -> ([u64; 3], u32) {
        let (time, flags) = match self {
            Self::Scheduled { time, sent_late } => (time, u32::from(sent_late) * SENT_LATE),
            Self::Injected { sent_at } => (sent_at, INJECTED),
        };
        ([time.secs(), token, serial], time.subsec_nanos() as u32 | flags)
    }

    /// With its token and serial number.
    #[inline(always)]
    fn in_slot(slots: &Slots, slot: SlotId) -> (Self, u64, u64) {
        let ([secs, token, serial], rest) = slots[slot].get();
        let time = Time::from_parts(secs, (rest % SENT_LATE).into());
        let event = match rest & INJECTED {
            0 => Self::Scheduled { time, sent_late: rest & SENT_LATE != 0 },
            _ => Self::Injected { sent_at: time },
        };
        (event, token, serial)
    }
}

#[inline]
fn token_in(slots: &Slots, slot: SlotId) -> u64 {
    Event::in_slot(slots, slot).1
}

/// Sorts by time, then in the order sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Scheduled {
    secs: u64,
    nanos: u32,
    /// The serial number, above a bit for "sent late".
    serial_and_late: u64,
    pub slot: SlotId,
}

impl Scheduled {
    #[inline]
    pub fn time(&self) -> Time {
        Time::from_parts(self.secs, self.nanos.into())
    }

    pub fn serial(&self) -> u64 {
        self.serial_and_late >> 1
    }

    pub fn was_sent_late(&self) -> bool {
        self.serial_and_late & 1 != 0
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Injected {
    /// Where the simulation stood when it was sent.
    pub sent_at: Time,
    pub serial: u64,
}

pub(in crate::pacer) struct Agenda {
    /// Kept apart from the rest, so that the one after it can be seen too.
    first: Option<Scheduled>,
    later: BinaryHeap<Reverse<Scheduled>>,
    /// The first and last of the injections, which are linked through their slots.
    injected: Option<(SlotId, SlotId)>,
    /// The first of the injections that wait for a reading of the host's clock.
    undated: Option<SlotId>,
    /// The serial number of the next event.
    received: u64,
    /// Injections before this serial number were sent before time was last unanchored.
    dated_from: u64,
}

impl Agenda {
    pub(super) fn new(capacity: usize) -> Result<Self> {
        let later = heap::with_capacity(capacity - 1)?.into();
        Ok(Self { first: None, later, injected: None, undated: None, received: 0, dated_from: 0 })
    }

    pub(super) fn received(&self) -> u64 {
        self.received
    }

    /// Takes in a list of events, newest first, and counts them. Under the host's clock their
    /// senders could not date them, so `by_host` says where that clock last put the simulation.
    #[inline]
    pub fn add(&mut self, slots: &Slots, newest: Option<SlotId>, by_host: Option<Time>) -> u64 {
        let before = self.received;
        for slot in slots.unlink(slots.reverse(newest)) {
            match Event::in_slot(slots, slot) {
                (Event::Scheduled { time, sent_late }, ..) => {
                    let is_late = sent_late || by_host.is_some_and(|by_host| by_host >= time);
                    let serial_and_late = self.received << 1 | u64::from(is_late);
                    let (secs, nanos) = (time.secs(), time.subsec_nanos() as u32);
                    self.add_scheduled(Scheduled { secs, nanos, serial_and_late, slot });
                }
                (event, token, _) => {
                    slots[slot].set(event.to_message(token, self.received));
                    self.add_injected(slots, slot, by_host.is_some());
                }
            }
            self.received += 1;
        }
        self.received - before
    }

    #[inline]
    fn add_scheduled(&mut self, event: Scheduled) {
        if let Some(first) = self.first {
            self.later.push(Reverse(first.max(event)));
        }
        self.first = Some(self.first.map_or(event, |first| first.min(event)));
    }

    #[inline]
    fn add_injected(&mut self, slots: &Slots, slot: SlotId, is_undated: bool) {
        if let Some((_, last)) = self.injected {
            slots[last].set_next(Some(slot));
        }
        self.injected = Some((self.injected.map_or(slot, |(first, _)| first), slot));
        self.undated = self.undated.or(is_undated.then_some(slot));
    }

    #[inline(always)]
    pub fn has_undated(&self) -> bool {
        self.undated.is_some()
    }

    /// Dates the injections that were waiting for this reading of the host's clock.
    #[inline]
    pub fn date(&mut self, slots: &Slots, sent_at: Time) {
        for slot in std::iter::successors(self.undated.take(), |&slot| slots[slot].next()) {
            let (_, token, serial) = Event::in_slot(slots, slot);
            slots[slot].set(Event::Injected { sent_at }.to_message(token, serial));
        }
    }

    /// Makes the injections so far come at whatever the current time is.
    pub(super) fn forget_dates(&mut self) {
        (self.dated_from, self.undated) = (self.received, None);
    }

    #[inline(always)]
    pub(super) fn first_scheduled(&self) -> Option<Scheduled> {
        self.first
    }

    #[inline]
    pub(super) fn second_scheduled(&self) -> Option<Scheduled> {
        self.later.peek().map(|second| second.0)
    }

    #[inline(always)]
    pub fn has_injected(&self) -> bool {
        self.injected.is_some()
    }

    #[inline(always)]
    pub(super) fn first_injected(&self, slots: &Slots) -> Option<Injected> {
        let (slot, _) = self.injected?;
        let (Event::Injected { sent_at }, _, serial) = Event::in_slot(slots, slot) else {
            return None;
        };
        let sent_at = if serial < self.dated_from { Time::ZERO } else { sent_at };
        Some(Injected { sent_at, serial })
    }

    /// Of the first scheduled event, or else of the first injection.
    #[inline(always)]
    pub(super) fn first_token(&self, slots: &Slots, is_scheduled: bool) -> u64 {
        let slot = if is_scheduled {
            self.first.map(|first| first.slot)
        } else {
            self.injected.map(|(first, _)| first)
        };
        slot.map_or(0, |slot| token_in(slots, slot))
    }

    #[inline]
    pub(super) fn remove_scheduled(&mut self, slots: &Slots) {
        if let Some(first) =
            std::mem::replace(&mut self.first, self.later.pop().map(|second| second.0))
        {
            slots.release(first.slot);
        }
    }

    #[inline]
    pub(super) fn remove_injected(&mut self, slots: &Slots) {
        if let Some((first, last)) = self.injected {
            self.injected = slots[first].next().map(|second| (second, last));
            slots.release(first);
        }
    }

    /// Removes the events with that token, or all of them, in one pass. Returns how many.
    pub fn cancel(&mut self, slots: &Slots, token: Option<u64>) -> u64 {
        let mut cancelled = 0;
        let mut keeps = |slot| {
            let matches = token.is_none_or(|token| token == token_in(slots, slot));
            if matches {
                slots.release(slot);
                cancelled += 1;
            }
            !matches
        };
        self.later.retain(|event| keeps(event.0.slot));
        self.first = self.first.filter(|first| keeps(first.slot));
        self.first = self.first.or_else(|| self.later.pop().map(|second| second.0));

        let (injected, undated, mut is_undated) =
            (self.injected.take(), self.undated.take(), false);
        for slot in slots.unlink(injected.map(|(first, _)| first)) {
            is_undated |= undated == Some(slot);
            if keeps(slot) {
                self.add_injected(slots, slot, is_undated);
            }
        }
        cancelled
    }
}
