//! Measuring the speed that the steps achieve.

use crate::Time;
use crate::timeline::{Instant, Span};

/// Marks are this far apart, and the recent speed is measured over at least three such gaps.
const GAP: i128 = 250_000_000;

/// Where the simulation stood at a clock reading.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    pub clock: Instant,
    nanos: i128,
}

impl Mark {
    #[inline(always)]
    pub fn new(clock: Instant, time: Time) -> Self {
        Self { clock, nanos: time.as_nanos() as i128 }
    }

    /// None unless both time and the clock have moved on since `earlier`.
    #[inline(always)]
    pub fn speed_since(self, earlier: Self) -> Option<f64> {
        let (distance, elapsed) =
            (self.nanos - earlier.nanos, (self.clock - earlier.clock).nanos());
        // Converting all 128 bits is a call.
        if (distance | elapsed) as u128 >> 63 != 0 {
            return wide_ratio(distance, elapsed);
        }
        let (distance, elapsed) = (distance as i64, elapsed as i64);
        (distance != 0 && elapsed != 0).then_some(distance as f64 / elapsed as f64)
    }
}

#[cold]
fn wide_ratio(distance: i128, elapsed: i128) -> Option<f64> {
    (distance > 0 && elapsed > 0).then_some(distance as f64 / elapsed as f64)
}

#[derive(Debug, Default)]
pub(super) struct Speedometer {
    /// The last start, change of speed, resume or reset.
    pub baseline: Mark,
    /// What the recent speed is measured from.
    pub recent: Mark,
    /// The newest is last.
    marks: [Mark; 4],
}

impl Speedometer {
    /// The recent speed spans changes of speed, but not a pause or a start.
    pub fn start_again(&mut self, mark: Mark) {
        *self = Self { baseline: mark, recent: mark, marks: [mark; 4] };
    }

    #[inline(always)]
    pub fn pass(&mut self, step: Mark) {
        if step.clock - self.marks[3].clock >= Span::from_nanos(GAP) {
            self.add_mark(step);
        }
    }

    #[cold]
    fn add_mark(&mut self, step: Mark) {
        let is_old = |mark: &&Mark| step.clock - mark.clock >= Span::from_nanos(3 * GAP);
        self.recent = *self.marks.iter().rfind(is_old).unwrap_or(&self.marks[0]);
        self.marks.rotate_left(1);
        self.marks[3] = step;
    }
}
