//! The speed and pause settings that controls turn and the pacer follows.

use super::speed::{Distance, FRACTION_BITS, Speed, Wall};

/// The settings, with an odometer that adds up the distance covered at each of them. A pacer that
/// was busy during any number of changes can therefore still tell where time stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Dial {
    pub speed: Speed,
    /// Pauses plus resumes so far, so odd while paused.
    pub toggles: u64,
    /// The steps let through the current pause.
    pub granted_steps: u64,
    /// The monotonic clock at the last change, or at a start that was then still to come.
    pub stamp: u64,
    /// The reading at `stamp`. It wraps, so only differences mean anything.
    odometer: Distance,
}

impl Dial {
    pub const INITIAL: Self =
        Self { speed: Speed::REAL_TIME, toggles: 0, granted_steps: 0, stamp: 0, odometer: 0 };

    pub fn is_paused(&self) -> bool {
        self.toggles % 2 == 1
    }

    /// The speed at which time follows the clock: none in a pause or at infinite speed.
    pub fn pace(&self) -> Option<Speed> {
        self.speed.finite().filter(|_| !self.is_paused())
    }

    pub fn odometer_at(&self, wall: Wall) -> Distance {
        let since_stamp =
            self.pace().map_or(0, |pace| pace.distance_in(wall - Wall::from(self.stamp)));
        self.odometer.wrapping_add(since_stamp)
    }

    /// The odometer in whole nanoseconds, short enough to date an event with.
    pub fn mileage_at(&self, wall: Wall) -> u64 {
        (self.odometer_at(wall) >> FRACTION_BITS) as u64
    }

    pub fn with_speed(self, speed: Speed, now: u64) -> Self {
        if speed == self.speed { self } else { Self { speed, ..self.stamped(now) } }
    }

    pub fn with_paused(self, paused: bool, now: u64) -> Self {
        if paused == self.is_paused() {
            return self;
        }
        Self { toggles: self.toggles + 1, granted_steps: 0, ..self.stamped(now) }
    }

    pub fn with_steps(self, count: u64) -> Self {
        let count = if self.is_paused() { count } else { 0 };
        Self { granted_steps: self.granted_steps.saturating_add(count), ..self }
    }

    /// Stops the odometer until `stamp`, and dates earlier changes then.
    pub fn starting_at(self, stamp: u64) -> Self {
        Self { stamp, ..self }
    }

    fn stamped(self, now: u64) -> Self {
        Self { stamp: self.stamp.max(now), odometer: self.odometer_at(now.into()), ..self }
    }

    pub fn to_words(self) -> [u64; 6] {
        let (high, low) = ((self.odometer >> 64) as u64, self.odometer as u64);
        [self.speed.0.to_bits(), self.toggles, self.granted_steps, self.stamp, high, low]
    }

    pub fn from_words([speed, toggles, granted_steps, stamp, high, low]: [u64; 6]) -> Self {
        let odometer = u128::from(high) << 64 | u128::from(low);
        Self { speed: Speed(f64::from_bits(speed)), toggles, granted_steps, stamp, odometer }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_survives_the_trip_through_words() {
        let dial = Dial::INITIAL
            .with_speed(Speed(3.5), 1 << 50)
            .with_paused(true, (1 << 60) + 1)
            .with_steps(7);
        assert_eq!(Dial::from_words(dial.to_words()), dial);
    }
}
