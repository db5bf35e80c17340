//! How early to end a sleep, so that a short spin can finish the wait on time.

use crate::sys::LONGEST_SPIN;

/// A sleep shorter than this costs more processor time than spinning does.
const SHORTEST_SLEEP: u64 = 16_000;
/// Longer sleeps wake more slowly, so each doubling of length, up to a second, has its own margin.
const CLASSES: usize = 17;

pub(super) struct Margins {
    margins: [u64; CLASSES],
}

impl Margins {
    pub fn new() -> Self {
        Self { margins: [50_000; CLASSES] }
    }

    /// How much of a wait of `length` nanoseconds to spin.
    pub fn spin_for(&self, length: u64) -> u64 {
        if length < SHORTEST_SLEEP {
            return length;
        }
        self.margins[class(length)].min(LONGEST_SPIN).min(length / 2)
    }

    /// The sleep of such a wait ended `delay` nanoseconds later than asked.
    pub fn learn(&mut self, length: u64, delay: u64) {
        let margin = &mut self.margins[class(length)];
        if delay > *margin {
            *margin += *margin / 8;
        } else {
            *margin -= *margin / 256;
        }
    }
}

fn class(length: u64) -> usize {
    ((length / SHORTEST_SLEEP).max(1).ilog2() as usize).min(CLASSES - 1)
}
