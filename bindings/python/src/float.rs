//! The rule for floats: one stands for the simplest number within its rounding error.
//!
//! "Simplest" is one fixed ranking of all numbers, and both ends of the error rise with the float.
//! So order is kept: if a larger float stood for a smaller number, both numbers would lie within
//! both errors, and each would outrank the other.

pub const BILLION: u128 = 1_000_000_000;

/// A double may be off by 2^-51 of itself: four roundings, as in `start + n * (1 / 29.97)`.
pub const DOUBLE_BITS: u32 = 51;

/// The denominators of decimals down to the nanosecond, and of audio and video frames. A number
/// ranks by the first of these that it can have.
const GRIDS: [u128; 12] = [
    1,
    10,
    100,
    1000,
    10_000,
    100_000,
    176_400,
    960_000,
    MILLION,
    10_000_000,
    100_000_000,
    BILLION,
];
const MILLION: u128 = 1_000_000;

/// Any other fraction takes twice the digits, so it ranks by its denominator's square. From this
/// rank on it yields to every grid, or it would often take a whole nanosecond's place by chance.
const LAST_RANK_OF_FRACTIONS: u128 = 10_000_000;

/// A running sum drifts. A whole microsecond is taken to be meant from as far as 2^-36 of its size,
/// but never from more than a tenth of a nanosecond.
const DRIFT_BITS: u32 = 36;
const DRIFTS_PER_SECOND: u128 = 10 * BILLION;

/// What is left of zero after sums that cancel, as in `0.1 + 0.2 - 0.3`, is smaller than this.
pub const RESIDUE: f64 = 1.0 / DRIFTS_PER_SECOND as f64;

/// A fraction, not always in lowest terms.
#[derive(Clone, Copy)]
pub struct Ratio {
    pub numerator: u128,
    pub denominator: u128,
}

/// A float and how far off it may be, all as multiples of 2^-`shift`.
pub struct Rounded {
    value: u128,
    error: u128,
    drift: u128,
    shift: u32,
}

impl Rounded {
    /// A float from 2^-64 up to 2^64, that may be off by 2^-`bits` of itself.
    pub fn new(float: f64, bits: u32) -> Option<Self> {
        let exponent = (float.to_bits() >> 52) as i32 - 1023;
        if !(-64..64).contains(&exponent) {
            return None;
        }
        let value = u128::from(float.to_bits() << 11 | 1 << 63);
        let shift = (63 - exponent) as u32;
        let error = value >> bits;
        let most = (RESIDUE * f64::from_bits(u64::from(1023 + shift) << 52)) as u64;
        Some(Self { value, error, drift: (value >> DRIFT_BITS).min(most.into()).max(error), shift })
    }

    /// The number that it stands for.
    pub fn simplest(&self) -> Ratio {
        let exact = Ratio { numerator: self.value, denominator: 1 << self.shift };
        self.simple().or_else(|| self.fraction(u128::MAX)).unwrap_or(exact)
    }

    /// That number of seconds in nanoseconds, rounded up as a tick is.
    pub fn nanos(&self) -> u128 {
        // With no whole nanosecond in reach, every candidate rounds up to the same one.
        match self.nearest(BILLION, self.drift).and_then(|_| self.simple()) {
            Some(simple) => (simple.numerator * BILLION).div_ceil(simple.denominator),
            None => ((self.value * BILLION - 1) >> self.shift) + 1,
        }
    }

    /// The first in rank of the numbers on grids and the fractions that can outrank them.
    fn simple(&self) -> Option<Ratio> {
        let reach = |grid| if grid == MILLION { self.drift } else { self.error };
        let on_grid = GRIDS.into_iter().find_map(|grid| self.nearest(grid, reach(grid)));
        let rank = on_grid.map_or(u128::MAX, |ratio| ratio.denominator);
        self.fraction(rank.min(LAST_RANK_OF_FRACTIONS)).or(on_grid)
    }

    /// The nearest number with this denominator, if it is within reach.
    fn nearest(&self, denominator: u128, reach: u128) -> Option<Ratio> {
        let scaled = self.value * denominator;
        let numerator = (scaled + (1 << self.shift >> 1)) >> self.shift;
        let distance = scaled.abs_diff(numerator << self.shift);
        (distance <= reach * denominator).then_some(Ratio { numerator, denominator })
    }

    /// The fraction with the least denominator within the error, if it ranks before `rank`. Its
    /// continued fraction is the part that those of both ends share.
    fn fraction(&self, rank: u128) -> Option<Ratio> {
        let mut low = (self.value - self.error, 1 << self.shift);
        let mut high = (self.value + self.error, 1 << self.shift);
        let (mut earlier, mut latest) = ((0, 1), (1, 0));
        loop {
            let (whole, rest) = (low.0 / low.1, low.0 % low.1);
            let ceiling = whole + u128::from(rest != 0);
            let is_last = ceiling * high.1 <= high.0;
            let term = if is_last { ceiling } else { whole };
            (earlier, latest) =
                (latest, (term * latest.0 + earlier.0, term * latest.1 + earlier.1));
            let (numerator, denominator): (u128, u128) = latest;
            if denominator.saturating_mul(denominator) >= rank {
                return None;
            }
            if is_last {
                return Some(Ratio { numerator, denominator });
            }
            (low, high) = ((high.1, high.0 - whole * high.1), (low.1, rest));
        }
    }
}
