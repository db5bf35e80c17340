//! How early to end a sleep, so that a short spin can finish the wait on time.
//!
//! Slow wake-ups come in runs, so the margin rises quickly to the delays it sees and sinks slowly.
//! A delay too long to spin for is a preemption. That lowers the margin, because a busy scheduler
//! holds spinning against a thread.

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
        // The first guess is a hundredth of the sleep, between an eighth of the limit and half of it.
        let guess = |class: usize| {
            ((SHORTEST_SLEEP << class) / 100).clamp(LONGEST_SPIN / 8, LONGEST_SPIN / 2)
        };
        Self { margins: std::array::from_fn(guess) }
    }

    /// How much of a wait of `length` nanoseconds to spin. Some of it is always slept, or a margin
    /// that is too large would never be corrected.
    pub fn spin_for(&self, length: u64) -> u64 {
        if length < SHORTEST_SLEEP {
            return length;
        }
        self.margins[class(length)].min(length - SHORTEST_SLEEP / 4)
    }

    /// The sleep of such a wait ended `delay` nanoseconds later than asked.
    pub fn learn(&mut self, length: u64, delay: u64) {
        let margin = &mut self.margins[class(length)];
        let enough = (delay + delay / 16).min(LONGEST_SPIN);
        if delay > LONGEST_SPIN {
            *margin -= *margin / 8;
        } else if enough > *margin {
            *margin = enough.min(*margin + *margin / 4 + 1000);
        } else {
            // The same spin is a larger share of a short wait, so there it is given up sooner.
            *margin -= (*margin - enough) / (length / 10_000).clamp(8, 128);
        }
    }
}

fn class(length: u64) -> usize {
    ((length / SHORTEST_SLEEP).max(1).ilog2() as usize).min(CLASSES - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MILLISECOND: u64 = 1_000_000;

    fn margin_after(margins: &mut Margins, length: u64, delay: u64, sleeps: usize) -> u64 {
        (0..sleeps).for_each(|_| margins.learn(length, delay));
        margins.spin_for(length)
    }

    #[test]
    fn it_settles_just_above_the_delay_of_each_length_of_sleep() {
        let margins = &mut Margins::new();
        assert!((17_000..17_200).contains(&margin_after(margins, MILLISECOND, 16_000, 1000)));
        assert!((8_500..8_600).contains(&margin_after(margins, 100_000, 8_000, 100)));
        assert_eq!(margin_after(margins, u64::MAX, 240_000, 20), LONGEST_SPIN.min(255_000));
        assert!([601_000, MILLISECOND].iter().all(|&length| margins.spin_for(length) < 17_200));
    }

    #[test]
    fn one_slow_wake_up_moves_it_a_little_and_a_run_of_them_all_the_way() {
        let margins = &mut Margins::new();
        let calm = margin_after(margins, MILLISECOND, 16_000, 1000);
        assert_eq!(margin_after(margins, MILLISECOND, 64_000, 1), calm + calm / 4 + 1000);
        assert_eq!(margin_after(margins, MILLISECOND, 64_000, 5), 68_000);
        assert!(margin_after(margins, MILLISECOND, 16_000, 10) > 60_000);
    }

    #[test]
    fn preemption_shrinks_it() {
        let margins = &mut Margins::new();
        let calm = margin_after(margins, MILLISECOND, 16_000, 1000);
        assert_eq!(margin_after(margins, MILLISECOND, 3 * MILLISECOND, 1), calm - calm / 8);
    }

    #[test]
    fn only_the_shortest_waits_are_all_spin() {
        let margins = &mut Margins::new();
        assert_eq!(margin_after(margins, 20_000, 100_000, 50), 16_000);
        assert_eq!([15_999, 16_000].map(|length| margins.spin_for(length)), [15_999, 12_000]);
    }
}
