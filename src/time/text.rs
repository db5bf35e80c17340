//! Times as people type and read them.

use std::fmt;
use std::str::FromStr;

use super::{NANOS_PER_SEC, Time};

/// Each unit's spellings, and its length in nanoseconds as a factor and a power of ten.
const UNITS: [(&[&str], u128, i64); 7] = [
    (&["ns"], 1, 0),
    // The micro sign and the Greek letter look alike, and keyboards give either.
    (&["us", "\u{b5}s", "\u{3bc}s"], 1, 3),
    (&["ms"], 1, 6),
    (&["", "s", "sec", "secs", "second", "seconds"], 1, 9),
    (&["min", "mins", "minute", "minutes"], 60, 9),
    (&["h", "hr", "hour", "hours"], 3600, 9),
    (&["d", "day", "days"], 86_400, 9),
];

/// Why a text is not a [`Time`]. Its message gives the rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParseTimeError {
    /// It is not one decimal number and at most one unit.
    Number,
    /// The unit is unknown.
    Unit,
    /// It is below zero.
    Negative,
    /// It is past [`Time::MAX`].
    Overflow,
}

impl fmt::Display for ParseTimeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Number => {
                "a time is a number of seconds, such as 1.5, or has one unit, as in 200ms"
            }
            Self::Unit => "the unit of a time is ns, us, ms, s, min, h or d",
            Self::Negative => "a time cannot be negative",
            Self::Overflow => "a time must be under 2^64 seconds",
        })
    }
}

impl std::error::Error for ParseTimeError {}

/// Reads a decimal number of seconds, or of `ns`, `us`, `µs`, `ms`, `s`, `min`, `h` or `d`.
///
/// Every digit counts. A time between two nanoseconds is rounded up, as a tick is.
///
/// ```
/// use simtick::Time;
///
/// for text in ["0.2", "0.2s", "200ms", "200 ms", "2e5 µs"] {
///     assert_eq!(text.parse(), Ok(Time::from_nanos(200_000_000)));
/// }
/// ```
impl FromStr for Time {
    type Err = ParseTimeError;

    fn from_str(text: &str) -> Result<Self, ParseTimeError> {
        let text = text.trim();
        let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
        let number = Decimal::new(number.trim_end()).ok_or(ParseTimeError::Number)?;
        let known = UNITS.iter().find(|(names, ..)| names.contains(&unit));
        let &(_, factor, power) = known.ok_or(ParseTimeError::Unit)?;
        let nanos = number.scaled(factor, power);
        if number.negative && nanos != Some(0) {
            return Err(ParseTimeError::Negative);
        }
        nanos.and_then(|nanos| Self::from_wide_nanos(nanos).ok()).ok_or(ParseTimeError::Overflow)
    }
}

/// A number of any length: its digits, read as an integer, times 10 to the `exponent`.
struct Decimal {
    negative: bool,
    digits: Vec<u32>,
    exponent: i64,
}

impl Decimal {
    fn new(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = whole.chars().chain(fraction.chars()).map(|digit| digit.to_digit(10));
        Some(Self {
            negative: text.starts_with('-'),
            digits: digits.collect::<Option<Vec<_>>>().filter(|digits| !digits.is_empty())?,
            exponent: i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64,
        })
    }

    /// Its size times `factor` and 10 to the `power`, rounded up, unless that overflows.
    fn scaled(&self, factor: u128, power: i64) -> Option<u128> {
        let (mut sum, mut carry, mut inexact) = (0u128, 0, false);
        let mut digits = self.digits.iter().rev();
        // Long multiplication, from the last digit.
        for place in self.exponent + power.. {
            match digits.next() {
                Some(&digit) => carry += u128::from(digit) * factor,
                None if carry == 0 => break,
                None => {}
            }
            match (carry % 10, u32::try_from(place)) {
                (0, _) => {}
                (_, _) if place < 0 => inexact = true,
                (digit, place) => {
                    sum = sum.checked_add(10u128.checked_pow(place.ok()?)?.checked_mul(digit)?)?;
                }
            }
            carry /= 10;
        }
        sum.checked_add(inexact.into())
    }
}

/// Writes seconds, as in `1.5s`, with all the digits that [`FromStr`] needs to read them back.
///
/// A precision rounds to nearest, and a width aligns to the right.
///
/// ```
/// let time = simtick::Time::from_nanos(16_666_667);
/// assert_eq!(format!("{time} {time:8.3}"), "0.016666667s   0.017s");
/// ```
impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_exact = |&places: &usize| self.nanos.is_multiple_of(last_place(places));
        let places = formatter.precision().or_else(|| (0..9).find(is_exact)).unwrap_or(9);
        let rounded = self.as_nanos() + u128::from(last_place(places) / 2);
        let (secs, nanos) = (rounded / NANOS_PER_SEC as u128, rounded % NANOS_PER_SEC as u128);
        let point = if places == 0 { "" } else { "." };
        let fraction = format!("{nanos:09}");
        formatter.pad_integral(true, "", &format!("{secs}{point}{fraction:0<places$.places$}s"))
    }
}

/// The nanoseconds in one unit of the last of so many decimal places.
fn last_place(places: usize) -> u64 {
    10u64.pow(9usize.saturating_sub(places) as u32)
}

impl fmt::Debug for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self:.9}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_exactly_as_people_type_them() {
        for (texts, nanos) in [
            (
                &["1.5", "1.5s", " 1.5 s\n", "+1.50", "15e-1", "1500ms", "0.025min"][..],
                1_500_000_000,
            ),
            (&["5us", "5µs", "5μs", "5\u{a0}us", ".005 ms", "5000.ns", "5E-6"], 5000),
            (&["2h", "120 min", "7200 seconds", "7.2e+3s"], 7_200_000_000_000),
            (&["1800000000.000000001"], 1_800_000_000_000_000_001),
            (&["0", "-0", "0e2000000000", "0.000 d"], 0),
            (&["1e-2000000000", "0.1ns", "1e-14d"], 1),
            (&["1.00000000000000000000000000000000000000000000000001"], 1_000_000_001),
            (&["0.0166666666666666666666666666666666666666666666666 min"], 1_000_000_000),
        ] {
            for text in texts {
                assert_eq!(text.parse(), Ok(Time::from_nanos(nanos)), "{text}");
            }
        }
    }

    #[test]
    fn a_refusal_names_its_cause() {
        use ParseTimeError::*;
        for (texts, error) in [
            (&["", "s", ".", "inf", "nan", "1,5", "1.2.3", "1h30min", "1 000", "--1"][..], Number),
            (&["5m", "5MS", "60Hz", "1e"], Unit),
            (&["-1", "-1e-12ms", "-1e99"], Negative),
            (&["18446744073709551616", "18446744073709551615.9999999991", "1e99"], Overflow),
        ] {
            for text in texts {
                assert_eq!(text.parse::<Time>(), Err(error), "{text}");
            }
        }
    }

    #[test]
    fn what_is_written_reads_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let nanos = random.u64(..NANOS_PER_SEC) / last_place(random.usize(..10));
            let time = Time::from_parts(random.u64(..) >> random.u32(..64), nanos);
            assert_eq!(time.to_string().parse(), Ok(time));
        }
        assert_eq!(Time::MAX.to_string().parse(), Ok(Time::MAX));
    }

    #[test]
    fn precision_rounds_and_width_aligns() {
        let time = Time::from_nanos(1_999_500_000);
        assert_eq!(
            format!("{time} {time:?} {time:.0} {time:.3} {time:.11} {time:9} {time:<9}|"),
            "1.9995s 1.999500000s 2s 2.000s 1.99950000000s   1.9995s 1.9995s  |"
        );
        assert_eq!(format!("{} {:.0}", Time::ZERO, Time::MAX), "0s 18446744073709551616s");
    }
}
