//! Pacing by the host's clock, whose rate against real time has to be guessed.

use crate::timeline::Instant;
use crate::{Result, Time, sys};

/// A clock to pace by: an I/O card, another simulator, a test. A closure is one.
///
/// It may run at any rate, stall or go back. One that jumps calls
/// [`Control::wake`](crate::Control::wake).
pub trait Clock {
    /// The present reading.
    ///
    /// # Errors
    /// Any. It ends the wait that asked for the reading.
    fn now(&mut self) -> Result<Time>;
}

impl<F: FnMut() -> Result<Time>> Clock for F {
    fn now(&mut self) -> Result<Time> {
        self()
    }
}

/// Reads the clock that pacers follow by default: `CLOCK_MONOTONIC` on Linux.
pub fn monotonic_now() -> Time {
    Time::from_nanos(sys::now())
}

/// The longest, in real nanoseconds, that a clock which is being waited for goes unread.
const LONGEST_NAP: f64 = 10e6;
/// A wait longer than this is cut short once, in case the clock is faster than was thought.
const FINAL_APPROACH: f64 = 200e3;
/// Naps start about this long, and double while the clock shows no faster rate.
const SHORT_NAP: f64 = 1e3;
/// The guess starts high, as napping too briefly costs only another reading.
const FIRST_GUESS: f64 = 1e30;

pub(in crate::pacer) struct HostClock {
    clock: Box<dyn Clock + Send>,
    gauge: RateGauge,
}

impl HostClock {
    pub fn new(clock: Box<dyn Clock + Send>) -> Self {
        Self { clock, gauge: RateGauge { rate: FIRST_GUESS, last: None } }
    }

    pub fn read(&mut self) -> Result<Instant> {
        self.clock.now().map(Instant::from)
    }

    /// When to read the clock again, given that it read `now` at `real` on the monotonic clock.
    pub fn next_look(&mut self, real: u64, now: Instant, deadline: Instant) -> u64 {
        let [now, deadline] = [now, deadline].map(|instant| (instant - Instant::default()).nanos());
        real + self.gauge.nap(real, now, deadline)
    }
}

struct RateGauge {
    /// Host nanoseconds per real one. It rises at once and falls by halves, so naps double while
    /// the clock stalls.
    rate: f64,
    last: Option<Sample>,
}

#[derive(Clone, Copy)]
struct Sample {
    real: u64,
    /// The highest reading on the way to `deadline`, so that swinging to and fro is no progress.
    highest: i128,
    deadline: i128,
    nap: u64,
}

impl RateGauge {
    fn nap(&mut self, real: u64, now: i128, deadline: i128) -> u64 {
        let mut highest = now;
        if let Some(last) = self.last {
            let elapsed = real - last.real;
            if last.deadline == deadline {
                if now <= last.highest && elapsed < last.nap {
                    return last.nap - elapsed;
                }
                highest = now.max(last.highest);
            }
            let measured = (highest - last.highest) as f64 / elapsed.max(1) as f64;
            // The first guess is kept only until there is something to go by.
            let is_guess = self.rate > FIRST_GUESS / 4.0;
            let floor =
                if is_guess { (deadline - now) as f64 / SHORT_NAP } else { self.rate / 2.0 };
            self.rate = measured.max(floor).max(f64::MIN_POSITIVE);
        }
        let expected = (deadline - now) as f64 / self.rate;
        let nap = if expected > FINAL_APPROACH { expected * 0.875 } else { expected };
        let nap = nap.clamp(1.0, LONGEST_NAP) as u64;
        self.last = Some(Sample { real, highest, deadline, nap });
        nap
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Naps until the clock reaches `deadline` or a real second is over: when, and how often.
    fn follow(deadline: i128, clock: impl Fn(u64) -> i128) -> (u64, u32) {
        let mut gauge = RateGauge { rate: FIRST_GUESS, last: None };
        let (mut real, mut naps) = (0, 0);
        while clock(real) < deadline && real < 1_000_000_000 {
            real += gauge.nap(real, clock(real), deadline);
            naps += 1;
        }
        (real, naps)
    }

    #[test]
    fn a_steady_clock_of_any_rate_is_met_on_time_in_few_naps() {
        for rate in [0.01, 0.5, 1.0, 3.0, 1000.0, 86_400.0, 1e12] {
            let (real, naps) = follow((50e6 * rate) as i128, |real| (real as f64 * rate) as i128);
            assert!((50_000_000..50_001_000).contains(&real), "{real} at {rate}");
            assert!(naps < 40, "{naps} at {rate}");
        }
    }

    #[test]
    fn a_clock_that_gets_nowhere_is_read_about_a_hundred_times_a_second() {
        let clocks: [fn(u64) -> i128; 3] =
            [|_| 999, |real| -i128::from(real), |real| i128::from(real % 7 * 160)];
        for clock in clocks {
            let (_, naps) = follow(1000, clock);
            assert!((100..200).contains(&naps), "{naps}");
        }
    }

    #[test]
    fn the_guess_recovers_from_a_stall() {
        let mut gauge = RateGauge { rate: 1e-9, last: None };
        let mut real = 0;
        for deadline in (1..=20).map(|tick| tick * 1_000_000) {
            while real < deadline {
                real += gauge.nap(real, real.into(), deadline.into());
            }
        }
        assert_eq!(real, 20_000_000);
    }

    #[test]
    fn only_a_long_nap_is_cut_short() {
        let nap = |deadline| RateGauge { rate: 1.0, last: None }.nap(0, 0, deadline);
        assert_eq!([200_000, 800_000].map(nap), [200_000, 700_000]);
    }

    #[test]
    fn polling_does_not_stretch_a_nap() {
        let mut gauge = RateGauge { rate: 1.0, last: None };
        assert_eq!([0, 100, 400].map(|real| gauge.nap(real, 0, 1000)), [1000, 900, 600]);
        assert_eq!(gauge.nap(1000, 0, 1000), 2000);
    }
}
