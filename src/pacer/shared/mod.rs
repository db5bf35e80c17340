//! What a pacer and its controls share. Nothing here takes a lock or allocates after `new`.

mod gate;
mod latch;
mod slots;

pub(super) use gate::{HALT, POKED, Progress, URGENT};
pub(super) use slots::{SlotId, Slots};

use gate::{Gate, SLEEPING, WATCHED};
use latch::Latch;

use super::dial::Dial;
use super::stats::Ledger;
use crate::sys::atomic::AtomicU64;
use crate::sys::atomic::Ordering::Relaxed;
use crate::sys::{self, Alarm, Bell};
use crate::{Result, Time};

/// One more than the threads that can be turning the dial without waiting for each other.
const DIAL_COPIES: usize = if cfg!(simtick_loom) { 3 } else { 64 };

pub(super) struct Shared {
    pub gate: Gate,
    pub slots: Slots,
    pub alarm: Alarm,
    bell: Bell,
    dial: Latch<6, DIAL_COPIES>,
    ledger: Latch<{ Ledger::WORDS }, 2>,
    /// How often controls have asked for fresh statistics.
    resets: AtomicU64,
}

impl Shared {
    pub fn new(start: Time, capacity: u32) -> Result<Self> {
        Ok(Self {
            gate: Gate::new(start),
            slots: Slots::new(capacity)?,
            alarm: Alarm::default(),
            bell: Bell::new()?,
            dial: Latch::new(Dial::INITIAL.to_words()),
            ledger: Latch::new(Ledger { time: start, ..Ledger::default() }.to_words()),
            resets: AtomicU64::new(0),
        })
    }

    /// Raises flags and wakes the pacer.
    pub fn post(&self, flags: u64) -> Result<()> {
        self.gate.post(flags).map(|word| self.wake_listeners(word))
    }

    /// Hands in an event: scheduled if it has a time, injected if not.
    pub fn send(&self, time: Option<Time>, token: u64) -> Result<()> {
        self.gate.admit(time)?;
        let id = self.slots.claim(time, token, self.dial().mileage_at(sys::now().into()))?;
        let word = self.gate.push(id, &self.slots[id]).inspect_err(|_| self.slots.release(id))?;
        self.wake_listeners(word);
        Ok(())
    }

    /// Every sender does this itself. If only the first did, its preemption would delay the rest.
    fn wake_listeners(&self, word: u64) {
        if word & SLEEPING != 0 {
            self.bell.ring();
        }
        if word & WATCHED != 0 {
            self.alarm.set(Some(0));
        }
    }

    /// Returns when there is news or the monotonic clock reaches `until`, or for no reason.
    pub fn sleep(&self, until: Option<u64>) {
        let ticket = self.bell.ticket();
        if self.gate.listen(SLEEPING) {
            self.bell.sleep(ticket, until);
        }
        self.gate.stop_listening(SLEEPING);
    }

    /// Makes the descriptor readable when there is news or the monotonic clock reaches `until`.
    pub fn watch(&self, until: Option<u64>) {
        // Setting the alarm would undo a sender's ring, so it comes before the look at the news.
        self.alarm.set(until);
        if !self.gate.listen(WATCHED) {
            self.alarm.set(Some(0));
        }
    }

    pub fn dial(&self) -> Dial {
        Dial::from_words(self.dial.read())
    }

    pub fn turn_dial(&self, turn: impl Fn(Dial) -> Dial) -> Dial {
        Dial::from_words(self.dial.update(|words| turn(Dial::from_words(words)).to_words()))
    }

    #[inline]
    pub fn publish(&self, ledger: &Ledger) {
        self.ledger.publish(ledger.to_words());
    }

    /// The statistics as of the last step.
    pub fn ledger(&self) -> Ledger {
        let (_, mut ledger) = self.ledger.read_with(|words| {
            let mut ledger = Ledger::from_words(words);
            if ledger.sprinting {
                let (_, progress) = self.gate.progress();
                (ledger.time, ledger.ticks) = (progress.time, progress.ticks);
            }
            ledger
        });
        ledger.follow_resets(self.resets());
        ledger
    }

    pub fn request_reset(&self) {
        self.resets.fetch_add(1, Relaxed);
    }

    pub fn resets(&self) -> u64 {
        self.resets.load(Relaxed)
    }
}
