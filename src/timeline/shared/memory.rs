//! What the pacers of a shared timeline have in common. Any bytes decode to something harmless.

use super::order::{Rank, Turn};
use crate::sync::{HighWater, Latch, Register};
use crate::sys::atomic::AtomicU64;
use crate::sys::atomics;
use crate::timeline::port::{Port, TraceRing};
use crate::timeline::progress::Progress;
use crate::timeline::words::{ROSTER_WORDS, STATE_WORDS, join, split};

/// The most pacers on a timeline.
pub(crate) const PLACES: usize = if cfg!(simtick_loom) { 3 } else { 64 };

/// Its last byte is the layout's version. Raise it with any change to what shared words mean.
pub(super) const LABEL: [u8; 16] = *b"simtick\0\0\0\0\0\0\0\0\x01";

atomics! {
    /// A named timeline's file. A ring takes memory only once its place has been used.
    pub(super) struct Contents {
        pub memory: Memory,
        pub traces: [TraceRing; PLACES],
    }
}

atomics! {
    pub(in crate::timeline) struct Memory {
        pub(super) signals: Signals,
        /// The start and the number of members.
        pub(super) opened_with: Latch<3>,
        /// Counts the connections and the pacers that there have been.
        pub(super) serial: AtomicU64,
        pub state: Register<{ STATE_WORDS + ROSTER_WORDS }>,
        /// The latest present time that has been reported in this generation, in nanoseconds.
        pub reported: HighWater,
        pub(super) places: [Place; PLACES],
    }
}

atomics! {
    /// Read at every step, and seldom written.
    #[repr(align(128))]
    pub(super) struct Signals {
        /// Counts whatever may forbid a step that the order had allowed.
        pub interrupts: AtomicU64,
        /// Twice the number of halts, plus one while the last is in force.
        pub halts: AtomicU64,
        /// The places whose pacers are asleep until another moves.
        pub held: AtomicU64,
    }
}

atomics! {
    /// One pacer's cells. But for the owner and the port, only that pacer writes them.
    pub(super) struct Place {
        pub barrier: Barrier,
        pub status: StatusCell,
        /// The connection that has the place, or zero.
        pub owner: AtomicU64,
        pub rank: Latch<2>,
        pub identity: Latch<11>,
        pub port: Port,
    }
}

atomics! {
    /// The one cache line that moves between cores at each step in lockstep.
    #[repr(align(128))]
    pub(super) struct Barrier {
        /// The earliest turn that the member holds up, and its generation.
        pub turn: Latch<3>,
        /// The core that it last ran on.
        pub processor: AtomicU64,
    }
}

atomics! {
    #[repr(align(128))]
    pub(super) struct StatusCell {
        pub words: Latch<6>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub(crate) enum Stage {
    /// It has joined or restarted, and has not yet asked for a step. That counts as working.
    Arriving,
    Working,
    /// It has finished, and has asked for the next.
    Asking,
    /// It has finished, and has been told of a halt.
    Halted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Status {
    pub progress: Progress,
    pub generation: u64,
    pub stage: Stage,
    /// The turn that it is being held from. With `Turn::ANY_MOVE`, any move may free it.
    pub wanted: Turn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Identity {
    /// Padded with zeros.
    pub name: [u8; 64],
    /// A serial number, above the place.
    pub id: u64,
    pub process: u32,
    /// How many records the place's trace had when the pacer joined.
    pub earlier_records: u64,
}

impl Place {
    #[inline]
    pub fn status(&self) -> Status {
        let [progress @ .., flags, low, high] = self.status.words.read();
        Status {
            progress: Progress::from_words(progress),
            generation: flags >> 2,
            stage: [Stage::Arriving, Stage::Working, Stage::Asking, Stage::Halted]
                [flags as usize & 3],
            wanted: Turn(join([low, high])),
        }
    }

    #[inline(always)]
    pub fn publish_status(&self, status: &Status) {
        let ([a, b, c], [low, high]) = (status.progress.to_words(), split(status.wanted.0));
        self.status.words.publish([
            a,
            b,
            c,
            status.generation << 2 | status.stage as u64,
            low,
            high,
        ]);
    }

    /// Whether the member, with that status, is working on a step that this barrier holds up.
    pub fn is_working_past(&self, status: &Status, barrier: Turn) -> bool {
        matches!(status.stage, Stage::Arriving | Stage::Working)
            && barrier < self.rank().turn(status.progress.time)
    }

    /// The earliest turn of that generation that the member holds up.
    #[inline(always)]
    pub fn barrier(&self, generation: u64) -> Turn {
        let sent = self.port.scheduled.earliest();
        let [low, high, published_in] = self.barrier.turn.read();
        if published_in != generation {
            return Turn::NEVER;
        }
        let published = Turn(join([low, high]));
        sent.map_or(published, |time| published.min(self.rank().barrier(time)))
    }

    #[inline(always)]
    pub fn publish_barrier(&self, turn: Turn, generation: u64) {
        let [low, high] = split(turn.0);
        self.barrier.turn.publish([low, high, generation]);
    }

    #[inline]
    pub fn rank(&self) -> Rank {
        Rank::from_words(self.rank.read())
    }

    pub fn identity(&self) -> Identity {
        let [text @ .., id, process, earlier_records] = self.identity.read();
        let name = std::array::from_fn(|index| text[index / 8].to_le_bytes()[index % 8]);
        Identity { name, id, process: process as u32, earlier_records }
    }

    pub fn publish_identity(&self, identity: &Identity) {
        let mut words = [0; 11];
        for (word, bytes) in words.iter_mut().zip(identity.name.as_chunks().0) {
            *word = u64::from_le_bytes(*bytes);
        }
        words[8..].copy_from_slice(&[
            identity.id,
            identity.process.into(),
            identity.earlier_records,
        ]);
        self.identity.publish(words);
    }
}
