//! Exact conversion between wall time and simulated distance, at any speed that a double can hold.

use ethnum::U256;

use crate::{Error, Result, Time};

/// A clock reading, or the span between two, in nanoseconds. A start may lie before the clock's zero.
pub(super) type Wall = i128;

/// Simulated time in units of 2^-32 ns, so that changes of speed do not add up rounding errors.
pub(super) type Distance = u128;

pub(super) const FRACTION_BITS: u32 = 32;

/// Further than the last time, and still safe to add to it.
const FAR: Distance = 1 << 126;
/// Later than any clock can read.
const NEVER: Wall = 1 << 100;

#[inline]
pub(super) fn distance_to(time: Time) -> Distance {
    time.as_nanos() << FRACTION_BITS
}

/// Rounds down, and stops at the last time.
#[inline]
pub(super) fn time_at(position: Distance) -> Time {
    Time::saturating_from_nanos((position >> FRACTION_BITS) as i128)
}

/// Simulated seconds per wall second: positive, and possibly infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Speed(pub f64);

impl Speed {
    pub const REAL_TIME: Self = Self(1.0);

    pub fn new(speed: f64) -> Result<Self> {
        if speed > 0.0 { Ok(Self(speed)) } else { Err(Error::Argument) }
    }

    pub fn finite(self) -> Option<Self> {
        self.0.is_finite().then_some(self)
    }

    /// How far a finite speed goes in `elapsed`, rounded down; nowhere if that is negative.
    #[inline]
    pub fn distance_in(self, elapsed: Wall) -> Distance {
        let elapsed = elapsed.max(0) as u128;
        if self == Self::REAL_TIME {
            return elapsed.min(FAR >> FRACTION_BITS) << FRACTION_BITS;
        }
        self.distance_in_general(elapsed)
    }

    #[inline(never)]
    fn distance_in_general(self, elapsed: u128) -> Distance {
        let (mantissa, exponent) = self.distance_per_nanosecond();
        let product = U256::new(elapsed) * mantissa;
        let distance = match u32::try_from(exponent) {
            Ok(up) => saturating_shl(product, up),
            Err(_) => product.checked_shr(exponent.unsigned_abs()).unwrap_or(U256::ZERO),
        };
        distance.min(FAR.into()).as_u128()
    }

    /// How long a finite speed takes to go `distance`, rounded up.
    #[inline]
    pub fn time_for(self, distance: Distance) -> Wall {
        if self == Self::REAL_TIME {
            return distance.div_ceil(1 << FRACTION_BITS) as Wall;
        }
        self.time_for_in_general(distance)
    }

    #[inline(never)]
    fn time_for_in_general(self, distance: Distance) -> Wall {
        let Some(almost) = distance.checked_sub(1) else { return 0 };
        let (mantissa, exponent) = self.distance_per_nanosecond();
        let almost = match u32::try_from(exponent) {
            Ok(down) => U256::new(almost.checked_shr(down).unwrap_or(0)),
            Err(_) => saturating_shl(distance.into(), exponent.unsigned_abs()) - 1,
        };
        (almost / mantissa + 1).min(U256::new(NEVER as u128)).as_i128()
    }

    /// The speed as `mantissa * 2^exponent`.
    fn distance_per_nanosecond(self) -> (u128, i32) {
        let (biased, fraction) =
            ((self.0.to_bits() >> 52) as i32, self.0.to_bits() & ((1 << 52) - 1));
        let mantissa = fraction | u64::from(biased > 0) << 52;
        (mantissa.into(), biased.max(1) - 1075 + FRACTION_BITS as i32)
    }
}

/// Stops at half the range, which leaves room to add one.
fn saturating_shl(value: U256, bits: u32) -> U256 {
    match value {
        U256::ZERO => value,
        _ if bits < value.leading_zeros() => value << bits,
        _ => U256::MAX >> 1,
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;
    use num_integer::Integer;

    use super::*;

    #[test]
    fn both_conversions_match_big_integers() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let mantissa = random.u64(1..1 << 53) >> random.u32(..53) | 1;
            let exponent =
                if random.bool() { random.i32(-100..60) } else { random.i32(-1074..970) };
            let speed = Speed(
                mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2),
            );
            let times = BigUint::from(mantissa) << (FRACTION_BITS as i32 + exponent.max(0));
            let over = BigUint::from(1u8) << -exponent.min(0);

            let [elapsed, distance] =
                [33, 2].map(|bits| random.u128(..) >> bits >> random.u32(..127));
            let covered = (&times * elapsed / &over).min(FAR.into());
            assert_eq!(covered, speed.distance_in(elapsed as Wall).into(), "{speed:?} {elapsed}");
            let taken = (over * distance).div_ceil(&times).min((NEVER as u128).into());
            assert_eq!(taken, (speed.time_for(distance) as u128).into(), "{speed:?} {distance}");
        }
    }
}
