//! Exact conversion between wall time and simulated distance, at any speed that a double can hold.

use ethnum::U256;

use super::units::{FRACTION_BITS, Position, Span};
use crate::{Error, Result};

/// Further than the last time, and still safe to add to it.
const FAR: u128 = 1 << 126;
/// Later than any clock can read.
const NEVER: i128 = 1 << 100;

/// Simulated seconds per wall second: positive, and possibly infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Speed(f64);

impl Speed {
    pub const REAL_TIME: Self = Self(1.0);

    pub fn new(speed: f64) -> Result<Self> {
        if speed > 0.0 { Ok(Self(speed)) } else { Err(Error::Argument) }
    }

    pub fn get(self) -> f64 {
        self.0
    }

    /// How far a finite speed goes in `elapsed`, rounded down; nowhere if that is negative.
    #[inline(always)]
    pub(super) fn distance_in(self, elapsed: Span) -> Position {
        let elapsed = elapsed.0.max(0) as u128;
        if self == Self::REAL_TIME {
            return Position(elapsed.min(FAR >> FRACTION_BITS) << FRACTION_BITS);
        }
        let (mantissa, exponent) = self.distance_per_nanosecond();
        match (u64::try_from(elapsed), exponent) {
            (Ok(elapsed), -127..=0) => Position((u128::from(elapsed) * mantissa) >> -exponent),
            _ => self.distance_in_general(elapsed),
        }
    }

    #[inline(never)]
    fn distance_in_general(self, elapsed: u128) -> Position {
        let (mantissa, exponent) = self.distance_per_nanosecond();
        let product = U256::new(elapsed) * mantissa;
        let distance = match u32::try_from(exponent) {
            Ok(up) => saturating_shl(product, up),
            Err(_) => product.checked_shr(exponent.unsigned_abs()).unwrap_or(U256::ZERO),
        };
        Position(distance.min(FAR.into()).as_u128())
    }

    /// How long a finite speed takes to go `distance`, rounded up.
    #[inline]
    pub(super) fn time_for(self, distance: Position) -> Span {
        if self == Self::REAL_TIME {
            return Span(distance.0.div_ceil(1 << FRACTION_BITS) as i128);
        }
        self.time_for_in_general(distance.0)
    }

    #[inline(never)]
    fn time_for_in_general(self, distance: u128) -> Span {
        let Some(almost) = distance.checked_sub(1) else { return Span::ZERO };
        let (mantissa, exponent) = self.distance_per_nanosecond();
        let almost = match u32::try_from(exponent) {
            Ok(down) => U256::new(almost.checked_shr(down).unwrap_or(0)),
            Err(_) => saturating_shl(distance.into(), exponent.unsigned_abs()) - 1,
        };
        Span((almost / mantissa + 1).min(U256::new(NEVER as u128)).as_i128())
    }

    /// The speed as `mantissa * 2^exponent`.
    #[inline]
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
            assert_eq!(
                covered,
                speed.distance_in(Span(elapsed as i128)).0.into(),
                "{speed:?} {elapsed}"
            );
            let taken = (over * distance).div_ceil(&times).min((NEVER as u128).into());
            assert_eq!(
                taken,
                (speed.time_for(Position(distance)).0 as u128).into(),
                "{speed:?} {distance}"
            );
        }
    }
}
