//! How early to end a sleep, so that a short spin can finish the wait on time.
//!
//! Slow wake-ups come in runs, so the margin rises quickly to the delays it sees and sinks slowly.
//! A delay too long to spin for is a preemption. That lowers the margin, because a busy scheduler
//! holds spinning against a thread. All times are in nanoseconds.

#[cfg(test)]
mod tests;

use crate::sys::timer_facts::TimerFacts;

/// Longer sleeps wake more slowly, so each doubling of length has its own margin.
const CLASSES: usize = 17;
/// A shorter timeout may be over before the thread is asleep, and then says nothing of waking up.
const SHORTEST_TIMEOUT: u64 = 4_000;

pub(super) struct Margins {
    timer: TimerFacts,
    least: u64,
    most: u64,
    margins: [u64; CLASSES],
}

impl Margins {
    pub fn new() -> Self {
        Self::for_timer(TimerFacts::HERE)
    }

    fn for_timer(timer: TimerFacts) -> Self {
        // A new loop wakes slowly, with cold caches, so the first guess is generous.
        let most = timer.longest_spin;
        let guess =
            |class: usize| ((timer.shortest_sleep << class) / 100).clamp(most / 4, most / 2);
        Self { timer, least: timer.least_spin, most, margins: std::array::from_fn(guess) }
    }

    /// Keeps every spin within these bounds, or as long as its wait if that is under `least`.
    pub fn set_bounds(&mut self, least: u64, most: u64) {
        (self.least, self.most) = (least, most);
    }

    /// How much of a wait of this length to spin.
    pub fn spin_for(&mut self, length: u64) -> u64 {
        let margin = &mut self.margins[class(self.timer, length)];
        let spin = if length < self.timer.shortest_sleep {
            length
        } else if *margin > length - SHORTEST_TIMEOUT {
            // A sleep would end late. With none there is nothing to learn from, so the margin sinks
            // by itself, until one is tried again after some hundreds of waits.
            *margin -= *margin / 1024;
            length
        } else {
            *margin
        };
        spin.max(self.least).min(self.most).min(length)
    }

    /// The sleep of such a wait ended `delay` later than asked.
    pub fn learn(&mut self, length: u64, delay: u64) {
        let longest = self.most.max(self.timer.longest_spin);
        let margin = &mut self.margins[class(self.timer, length)];
        let enough = delay.saturating_add(delay / 16).min(longest);
        if delay > longest {
            *margin -= *margin / 8;
        } else if enough > *margin {
            *margin += (enough - *margin).min(*margin / 4 + 1000);
        } else {
            // The same spin is a larger share of a short wait, so there it is given up sooner.
            *margin -= (*margin - enough) / (length / 10_000).clamp(8, 128);
        }
    }
}

fn class(timer: TimerFacts, length: u64) -> usize {
    ((length / timer.shortest_sleep).max(1).ilog2() as usize).min(CLASSES - 1)
}
