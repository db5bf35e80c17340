//! Division by a fixed number, as a multiplication and a shift.

/// Divides exactly, for a divisor and dividends below 2^63.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Divisor {
    reciprocal: u64,
    shift: u32,
}

impl Divisor {
    pub fn new(divisor: u64) -> Self {
        // The reciprocal is too large by under 2^-(63 + shift), so the quotient by under 1 / divisor.
        let shift = divisor.next_power_of_two().ilog2();
        Self { reciprocal: (1u128 << (63 + shift)).div_ceil(divisor.into()) as u64, shift }
    }

    #[inline]
    pub fn divide(self, dividend: u64) -> u64 {
        high_product(2 * dividend, self.reciprocal) >> self.shift
    }
}

#[inline]
pub(super) fn high_product(a: u64, b: u64) -> u64 {
    ((u128::from(a) * u128::from(b)) >> 64) as u64
}
