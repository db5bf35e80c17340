//! Division by a fixed number, as a multiplication and a shift.

/// Divides exactly, for dividends below 2^63.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Divisor {
    reciprocal: u64,
    shift: u32,
}

impl Divisor {
    /// For divisors from 2 to 2^63.
    pub const fn new(divisor: u64) -> Self {
        // The reciprocal is too large by under 2^-(64 + shift), so the quotient by under 1 / divisor.
        let shift = (divisor - 1).ilog2();
        Self { reciprocal: (1u128 << (64 + shift)).div_ceil(divisor as u128) as u64, shift }
    }

    #[inline]
    pub fn divide(self, dividend: u64) -> u64 {
        high_product(dividend, self.reciprocal) >> self.shift
    }
}

#[inline]
pub(super) fn high_product(a: u64, b: u64) -> u64 {
    ((u128::from(a) * u128::from(b)) >> 64) as u64
}
