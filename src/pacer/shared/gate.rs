//! The one word through which everything between controls and the pacer passes.
//!
//! It holds the list of new events, a few flags and the number of the last step. Scheduling an
//! event and taking a step both swap this word, so one of them is first: either the sender sees the
//! step and is refused, or the pacer sees the event and thinks again.

use super::latch::Record;
use super::slots::{ID_BITS, ID_MASK, Slot, SlotId, id_in};
use crate::sys::atomic::AtomicU64;
use crate::sys::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use crate::{Error, Result, Time};

/// A halt that no wait has reported yet.
pub(in crate::pacer) const HALT: u64 = 1 << ID_BITS;
/// The pacer should read the dial and its clock again.
pub(in crate::pacer) const POKED: u64 = HALT << 1;
/// News that may forbid the step which the pacer has chosen: a scheduled event or a pause. Other
/// news does not stop a step, so that a flood of it cannot.
pub(in crate::pacer) const URGENT: u64 = HALT << 2;
/// The pacer sleeps on the bell.
pub(super) const SLEEPING: u64 = HALT << 3;
/// The host watches the alarm.
pub(super) const WATCHED: u64 = HALT << 4;
const HALT_REPORTED: u64 = HALT << 5;
const CLOSED: u64 = HALT << 6;
/// One step in the count that fills the rest of the word.
const STEP: u64 = HALT << 7;

const MAIL: u64 = ID_MASK | POKED | URGENT;

/// Where the simulation stands.
#[derive(Clone, Copy, Debug)]
pub(in crate::pacer) struct Progress {
    pub time: Time,
    pub ticks: u64,
}

impl Progress {
    #[inline]
    fn to_words(self) -> [u64; 3] {
        [self.time.secs(), self.time.subsec_nanos(), self.ticks]
    }
}

/// One cache line, so that a sender gets all of it between two steps at full speed.
#[repr(align(64))]
pub(in crate::pacer) struct Gate {
    word: AtomicU64,
    /// The progress after odd and after even steps. The pacer writes the one that is not current.
    progress: [Record<3>; 2],
}

/// The controls' side. `post` and `push` return the word as it was, which says whom to wake.
impl Gate {
    pub(super) fn new(start: Time) -> Self {
        let words = Progress { time: start, ticks: 0 }.to_words();
        Self { word: AtomicU64::new(0), progress: [Record::new(words), Record::new(words)] }
    }

    pub(super) fn post(&self, flags: u64) -> Result<u64> {
        open(self.word.fetch_or(flags, AcqRel))
    }

    /// Refuses an event that has a time if the simulation has reached it.
    pub(super) fn push(&self, id: SlotId, slot: &Slot) -> Result<u64> {
        let time = slot.time();
        loop {
            let word = self.admit(time)?;
            slot.set_next(id_in(word));
            let pushed = word & !ID_MASK | u64::from(id.get()) | time.map_or(0, |_| URGENT);
            if self.word.compare_exchange(word, pushed, AcqRel, Relaxed).is_ok() {
                return Ok(word);
            }
        }
    }

    /// A word under which an event for `time` can be accepted.
    pub(super) fn admit(&self, time: Option<Time>) -> Result<u64> {
        let Some(time) = time else { return open(self.word.load(Acquire)) };
        let (word, progress) = self.progress();
        let word = open(word)?;
        if time > progress.time { Ok(word) } else { Err(Error::Past) }
    }

    pub(super) fn progress(&self) -> (u64, Progress) {
        loop {
            let word = self.word.load(Acquire);
            let [secs, nanos, ticks] = self.progress_after(word).load();
            if self.word.load(Relaxed) / STEP == word / STEP {
                return (word, Progress { time: Time::from_parts(secs, nanos), ticks });
            }
        }
    }

    pub fn is_halted(&self) -> Result<bool> {
        Ok(open(self.word.load(Acquire))? & (HALT | HALT_REPORTED) != 0)
    }

    #[inline]
    fn progress_after(&self, word: u64) -> &Record<3> {
        &self.progress[(word / STEP % 2) as usize]
    }
}

/// The pacer's side.
impl Gate {
    #[inline]
    pub fn has_news(&self) -> bool {
        self.word.load(Relaxed) & (MAIL | HALT) != 0
    }

    /// Whether the pacer is halted. From here on a restart may clear that halt.
    #[inline]
    pub fn report_halt(&self) -> bool {
        let report = |word| (word & HALT != 0).then_some(word & !(HALT | WATCHED) | HALT_REPORTED);
        match self.word.fetch_update(AcqRel, Acquire, report) {
            Ok(_) => true,
            Err(word) => word & HALT_REPORTED != 0,
        }
    }

    /// Clears the news, but for a halt, and returns the newest event.
    pub fn take_mail(&self) -> Option<SlotId> {
        id_in(self.word.fetch_and(!(MAIL | WATCHED), AcqRel))
    }

    /// Makes a step official, unless a halt or urgent news has come since the mail was taken.
    #[inline]
    pub fn commit(&self, progress: Progress) -> bool {
        self.advance(progress, HALT | URGENT, 0)
    }

    /// The same, unless there is any news at all.
    #[inline]
    pub fn commit_if_quiet(&self, progress: Progress) -> bool {
        self.advance(progress, HALT | MAIL, 0)
    }

    pub fn restart(&self, progress: Progress) {
        self.advance(progress, 0, HALT_REPORTED);
    }

    #[inline]
    fn advance(&self, progress: Progress, obstacles: u64, cleared: u64) -> bool {
        let mut word = self.word.load(Relaxed);
        self.progress_after(word ^ STEP).store(progress.to_words());
        while word & obstacles == 0 {
            match self.word.compare_exchange(
                word,
                word.wrapping_add(STEP) & !cleared,
                AcqRel,
                Relaxed,
            ) {
                Ok(_) => return true,
                Err(changed) => word = changed,
            }
        }
        false
    }

    /// Asks senders to wake the pacer in the given way. False if there is news already.
    pub(super) fn listen(&self, way: u64) -> bool {
        self.word.fetch_or(way, AcqRel) & (MAIL | HALT) == 0
    }

    pub(super) fn stop_listening(&self, way: u64) {
        self.word.fetch_and(!way, AcqRel);
    }

    pub fn close(&self) {
        self.word.fetch_or(CLOSED, AcqRel);
    }
}

fn open(word: u64) -> Result<u64> {
    if word & CLOSED == 0 { Ok(word) } else { Err(Error::Closed) }
}

#[cfg(all(test, not(simtick_loom)))]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_news_stops_only_what_it_must() {
        let progress = Progress { time: Time::from_secs(1), ticks: 1 };
        for (flag, quiet, commits) in
            [(0, true, true), (POKED, false, true), (URGENT, false, false), (HALT, false, false)]
        {
            let gate = Gate::new(Time::ZERO);
            gate.post(flag).unwrap();
            assert_eq!(
                [!gate.has_news(), gate.listen(SLEEPING), gate.commit_if_quiet(progress)],
                [quiet; 3]
            );
            assert_eq!(gate.commit(progress), commits);
            assert_eq!(gate.admit(Some(progress.time)).is_err(), commits);

            assert_eq!(gate.post(0).unwrap() & (SLEEPING | WATCHED), SLEEPING);
            gate.stop_listening(SLEEPING);
            assert_eq!(gate.post(0).unwrap() % STEP, flag);
        }
    }
}
