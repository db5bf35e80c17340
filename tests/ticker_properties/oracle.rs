//! Ticks by their definition, in big integers, and random inputs that crowd the edges.

use std::time::Duration;

use fastrand::Rng;
use num_bigint::BigInt;
use num_integer::Integer;
use simtick::{AnyTicker, Error, Periodic, Result, Time};

pub const SEC: u128 = 1_000_000_000;
pub const LAST: u128 = Time::MAX.as_nanos();

pub fn time(nanos: u128) -> Time {
    Time::new((nanos / SEC) as u64, (nanos % SEC) as u64).unwrap()
}

/// Tick k is `origin + ceil(k * span / ticks)`, unless that is before `start`.
#[derive(Clone, Debug)]
pub struct Oracle {
    span: u128,
    ticks: u64,
    origin: u128,
    start: u128,
}

impl Oracle {
    /// The first k whose tick is at or after `nanos`.
    fn first_from(&self, nanos: u128) -> BigInt {
        let before = BigInt::from(nanos.max(self.start)) - 1 - self.origin;
        let k: BigInt = BigInt::div_floor(&(before * self.ticks), &self.span.into()) + 1;
        let wanted = BigInt::from(nanos.max(self.start));
        assert!(self.tick(&k - 1) < wanted && wanted <= self.tick(k.clone()));
        k
    }

    fn tick(&self, k: BigInt) -> BigInt {
        (k * self.span).div_ceil(&self.ticks.into()) + self.origin
    }

    pub fn nth(&self, after: Time, n: u64) -> Result<Time> {
        let tick = u128::try_from(self.tick(self.first_from(after.as_nanos() + 1) + n - 1));
        tick.ok().filter(|&tick| tick <= LAST).map(time).ok_or(Error::Overflow)
    }

    pub fn count(&self, after: Time, until: Time) -> Result<u64> {
        let count = self.first_from(until.as_nanos() + 1) - self.first_from(after.as_nanos() + 1);
        count.try_into().or(Err(Error::Overflow))
    }

    pub fn is_tick(&self, time: Time) -> bool {
        self.tick(self.first_from(time.as_nanos())) == time.as_nanos().into()
    }
}

/// Any magnitude, and often beside a value at which the code changes path.
pub fn nanos(random: &mut Rng) -> u128 {
    let edges = [0, SEC, 1 << 32, 1 << 59, 1 << 63, 1 << 64, SEC << 33, 1_800_000_000 * SEC, LAST];
    let centre = match random.u8(..4) {
        0 => edges[random.usize(..edges.len())],
        1 => 1 << random.u32(..94),
        2 => random.u128(..SEC << 33),
        _ => random.u128(..) >> random.u32(34..128),
    };
    near(random, centre)
}

pub fn near(random: &mut Rng, centre: u128) -> u128 {
    let reach = [0, 1, 2, SEC as i128][random.usize(..4)];
    centre.saturating_add_signed(random.i128(-reach..=reach)).min(LAST)
}

pub fn ticker(random: &mut Rng) -> (AnyTicker, Oracle) {
    let origin = nanos(random);
    let start = if random.u8(..4) == 0 { nanos(random) } else { 0 };
    let (periodic, span, ticks) = if random.bool() {
        let span = nanos(random).max(1);
        (Periodic::anchored(Duration::from(time(span)), time(origin)), span, 1)
    } else {
        let secs =
            if random.bool() { random.u64(1..2000) } else { (nanos(random) / SEC).max(1) as u64 };
        let span = u128::from(secs) * SEC;
        let ticks = u64::try_from(nanos(random).clamp(1, span)).unwrap_or(random.u64(1..100_000));
        (Periodic::rate(ticks, secs, time(origin)), span, ticks)
    };
    let mut ticker = AnyTicker::from(periodic.unwrap());
    ticker.delay_until(time(start));
    (ticker, Oracle { span, ticks, origin, start })
}

/// The next time to ask about: the last answer, a time beside it or beside the start, or any other.
pub fn question(random: &mut Rng, last: Time, oracle: &Oracle) -> Time {
    match random.u8(..6) {
        0..=2 => last,
        3 => time(near(random, last.as_nanos())),
        4 if oracle.start > 0 => time(near(random, oracle.start)),
        _ => time(nanos(random)),
    }
}
