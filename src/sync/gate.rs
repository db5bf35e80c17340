//! One word through which senders hand messages to a receiver, and the receiver publishes a value.
//!
//! It holds the list of new messages, a few flags and the number of the value. A sender that has
//! checked the value and a receiver that changes it both exchange this word, so one of them is
//! first: either the sender sees the new value, or the receiver sees the message.
//!
//! Every access to the word is at least `Acquire` and `Release`, and pairs with the one before it.

use super::Record;
use super::slots::{ID_BITS, ID_MASK, SlotId, Slots, id_in};
use crate::sys::atomic::AtomicU64;
use crate::sys::atomic::Ordering::{AcqRel, Acquire, SeqCst};
use crate::sys::{self, Atomics};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
#[repr(u64)]
pub(crate) enum Flag {
    /// Stays until the receiver has acknowledged and then cleared it. It stops a commit.
    Halt = 1 << ID_BITS,
    /// The receiver should look again at whatever it follows.
    Wake = 2 << ID_BITS,
    /// The same, and it stops a commit.
    Interrupt = 4 << ID_BITS,
    /// One of the new messages has no key.
    Unkeyed = 8 << ID_BITS,
}

const HALT: u64 = Flag::Halt as u64;
const ACKNOWLEDGED: u64 = 16 << ID_BITS;
const CLOSED: u64 = 32 << ID_BITS;
/// One in the count that fills the rest of the word.
const VERSION: u64 = 64 << ID_BITS;

/// What `take` clears.
const MAIL: u64 = ID_MASK | Flag::Wake as u64 | Flag::Interrupt as u64 | Flag::Unkeyed as u64;

pub(crate) struct Gate<const WORDS: usize> {
    word: AtomicU64,
    /// The value at odd and at even versions. The receiver writes the one that is not current.
    values: [Record<WORDS>; 2],
}

/// For any thread.
impl<const WORDS: usize> Gate<WORDS> {
    pub fn new(value: [u64; WORDS]) -> Self {
        let gate = Self { word: AtomicU64::new(0), values: Atomics::zeroed() };
        gate.values[0].store(value);
        gate
    }

    #[inline]
    pub fn post(&self, flag: Flag) -> Result<()> {
        let word = self.word.fetch_or(flag as u64, SeqCst);
        sys::after_update();
        open(word).map(drop)
    }

    /// Hands in a message, unless `admit` fails on the value that is current at that moment.
    /// `admit` says whether the message has a key.
    #[inline]
    pub fn push(
        &self,
        slots: &Slots,
        id: SlotId,
        mut admit: impl FnMut([u64; WORDS]) -> Result<bool>,
    ) -> Result<()> {
        loop {
            let (word, value) = self.read_word();
            open(word)?;
            let flag = if admit(value)? { 0 } else { Flag::Unkeyed as u64 };
            slots[id].set_next(id_in(word));
            let pushed = word & !ID_MASK | u64::from(id.get()) | flag;
            if self.word.compare_exchange(word, pushed, SeqCst, Acquire).is_ok() {
                sys::after_update();
                return Ok(());
            }
        }
    }

    #[inline(always)]
    pub fn read(&self) -> [u64; WORDS] {
        self.read_word().1
    }

    /// Whether there is a halt, acknowledged or not. Fails once the gate is closed.
    #[inline(always)]
    pub fn is_halted(&self) -> Result<bool> {
        Ok(open(self.word.load(Acquire))? & (HALT | ACKNOWLEDGED) != 0)
    }

    #[inline(always)]
    pub fn has(&self, flag: Flag) -> bool {
        self.word.load(Acquire) & flag as u64 != 0
    }

    #[inline(always)]
    fn read_word(&self) -> (u64, [u64; WORDS]) {
        loop {
            let word = self.word.load(Acquire);
            let value = self.value_at(word).load();
            if self.word.load(Acquire) / VERSION == word / VERSION {
                return (word, value);
            }
        }
    }

    #[inline(always)]
    fn value_at(&self, word: u64) -> &Record<WORDS> {
        &self.values[(word / VERSION % 2) as usize]
    }
}

/// For the receiver.
impl<const WORDS: usize> Gate<WORDS> {
    #[inline(always)]
    pub fn has_news(&self) -> bool {
        self.word.load(Acquire) & (MAIL | HALT) != 0
    }

    /// Whether there is a halt. From here on it can be cleared.
    #[inline(always)]
    pub fn acknowledge_halt(&self) -> bool {
        let acknowledge = |word| (word & HALT != 0).then_some(word & !HALT | ACKNOWLEDGED);
        match self.word.fetch_update(AcqRel, Acquire, acknowledge) {
            Ok(_) => true,
            Err(word) => word & ACKNOWLEDGED != 0,
        }
    }

    #[inline(always)]
    pub fn is_acknowledged(&self) -> bool {
        self.word.load(Acquire) & ACKNOWLEDGED != 0
    }

    /// A halt that has come since the last was acknowledged stays.
    #[inline]
    pub fn clear_halt(&self) {
        if self.is_acknowledged() {
            self.word.fetch_and(!ACKNOWLEDGED, AcqRel);
        }
    }

    /// Clears the news, but for a halt, and returns the newest message. The version moves on, so a
    /// sender that was admitted before this is asked again.
    #[inline]
    pub fn take(&self) -> Option<SlotId> {
        let clear = |word: u64| Some((word & !MAIL).wrapping_add(2 * VERSION));
        let (Ok(word) | Err(word)) = self.word.fetch_update(AcqRel, Acquire, clear);
        id_in(word)
    }

    /// Publishes a value, unless there is a halt, an interrupt, or new messages that are `in_the_way`.
    /// Other news does not stop it, so that a flood of it cannot.
    #[inline(always)]
    pub fn commit(&self, value: [u64; WORDS], in_the_way: impl Fn() -> bool) -> bool {
        self.advance(value, |word| {
            word & (HALT | Flag::Interrupt as u64) != 0 || word & ID_MASK != 0 && in_the_way()
        })
    }

    /// The same, unless there is any news at all.
    #[inline(always)]
    pub fn commit_if_quiet(&self, value: [u64; WORDS]) -> bool {
        self.advance(value, |word| word & (HALT | MAIL) != 0)
    }

    #[inline]
    pub fn publish(&self, value: [u64; WORDS]) {
        self.advance(value, |_| false);
    }

    #[inline(always)]
    fn advance(&self, value: [u64; WORDS], is_stopped: impl Fn(u64) -> bool) -> bool {
        let mut word = self.word.load(Acquire);
        self.value_at(word ^ VERSION).store(value);
        while !is_stopped(word) {
            match self.word.compare_exchange(word, word.wrapping_add(VERSION), AcqRel, Acquire) {
                Ok(_) => return true,
                Err(changed) => word = changed,
            }
        }
        false
    }

    pub fn close(&self) {
        self.word.fetch_or(CLOSED, AcqRel);
    }
}

#[inline(always)]
fn open(word: u64) -> Result<u64> {
    if word & CLOSED == 0 { Ok(word) } else { Err(Error::Closed) }
}

#[cfg(all(test, not(simtick_loom)))]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_news_stops_only_what_it_must() {
        for (flag, commits) in [(Flag::Wake, true), (Flag::Interrupt, false), (Flag::Halt, false)] {
            let gate = Gate::new([0]);
            assert!(!gate.has_news() && gate.commit_if_quiet([1]));
            gate.post(flag).unwrap();
            assert!(gate.has_news() && !gate.commit_if_quiet([2]));
            assert_eq!(gate.commit([3], || true), commits);
            assert_eq!(gate.read(), [if commits { 3 } else { 1 }]);
        }
    }

    #[test]
    fn a_message_stops_a_commit_only_if_it_is_in_the_way() {
        let (gate, slots) = (Gate::new([0]), Slots::new(1).unwrap());
        let id = slots.claim().unwrap();
        gate.push(&slots, id, |_| Ok(true)).unwrap();
        assert!(!gate.commit([1], || true) && gate.commit([2], || false));
        assert_eq!((gate.take(), gate.read(), gate.has_news()), (Some(id), [2], false));
    }
}
