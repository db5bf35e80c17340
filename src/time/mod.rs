//! Points in time, exact to the nanosecond for 2^64 seconds.

pub(crate) mod text;

use std::cmp::Ordering;
use std::ops::{Add, AddAssign, Sub, SubAssign};
use std::time::Duration;

use crate::{Error, Result};

pub(crate) const NANOS_PER_SEC: u64 = 1_000_000_000;

/// A point in time, counted from a zero that the host chooses.
///
/// As with [`Duration`], the operators panic where the `checked_` methods fail.
///
/// ```
/// use simtick::Time;
/// use std::time::Duration;
///
/// let time = Time::new(0, 600_000_000)?;
/// assert_eq!(time + Duration::from_millis(400), Time::from_secs(1));
/// assert_eq!(Time::from_secs(1) - time, Duration::from_millis(400));
/// assert_eq!("600 ms".parse(), Ok(time));
/// assert_eq!(time.to_string(), "0.6s");
/// # Ok::<(), simtick::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Time {
    secs: u64,
    nanos: u64,
}

impl Time {
    /// The first time.
    pub const ZERO: Self = Self::from_secs(0);
    /// The last time.
    pub const MAX: Self = Self::from_parts(u64::MAX, NANOS_PER_SEC - 1);

    /// Whole seconds, and the nanoseconds after them.
    ///
    /// # Errors
    ///
    /// [`Error::Nanos`] unless `nanos` is below 10^9.
    #[inline]
    pub const fn new(secs: u64, nanos: u64) -> Result<Self> {
        if nanos < NANOS_PER_SEC { Ok(Self { secs, nanos }) } else { Err(Error::Nanos) }
    }

    /// A whole number of seconds.
    pub const fn from_secs(secs: u64) -> Self {
        Self { secs, nanos: 0 }
    }

    /// A number of nanoseconds.
    #[inline]
    pub const fn from_nanos(nanos: u64) -> Self {
        Self { secs: nanos / NANOS_PER_SEC, nanos: nanos % NANOS_PER_SEC }
    }

    /// Rounds to the nearest nanosecond, so 4.1 is 4 s and 100,000,000 ns.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] for a negative number or NaN, and [`Error::Overflow`] past [`Time::MAX`].
    pub fn from_secs_f64(secs: f64) -> Result<Self> {
        let cause = if secs > 0.0 { Error::Overflow } else { Error::Argument };
        Duration::try_from_secs_f64(secs).map(Self::from).map_err(|_| cause)
    }

    /// The whole seconds.
    pub const fn secs(self) -> u64 {
        self.secs
    }

    /// The nanoseconds after the whole seconds.
    pub const fn subsec_nanos(self) -> u64 {
        self.nanos
    }

    /// The whole time in nanoseconds.
    #[inline]
    pub const fn as_nanos(self) -> u128 {
        self.secs as u128 * NANOS_PER_SEC as u128 + self.nanos as u128
    }

    /// The `f64` nearest to this time in seconds.
    pub fn as_secs_f64(self) -> f64 {
        if let Ok(nanos @ ..0x20_0000_0000_0000) = u64::try_from(self.as_nanos()) {
            return nanos as f64 / NANOS_PER_SEC as f64;
        }
        // Adding two floats would round twice. The odd last bit stands for the rest of the fraction.
        let scaled = self.nanos << 34;
        let fraction = (scaled / NANOS_PER_SEC) | u64::from(!scaled.is_multiple_of(NANOS_PER_SEC));
        (u128::from(self.secs) << 34 | u128::from(fraction)) as f64 / (1u64 << 34) as f64
    }

    /// The time that is `duration` later.
    ///
    /// # Errors
    ///
    /// [`Error::Overflow`] past [`Time::MAX`].
    pub fn checked_add(self, duration: Duration) -> Result<Self> {
        Duration::from(self).checked_add(duration).map(Self::from).ok_or(Error::Overflow)
    }

    /// The time that is `duration` earlier.
    ///
    /// # Errors
    ///
    /// [`Error::Overflow`] before [`Time::ZERO`].
    pub fn checked_sub(self, duration: Duration) -> Result<Self> {
        Duration::from(self).checked_sub(duration).map(Self::from).ok_or(Error::Overflow)
    }

    /// How long after `earlier` this is.
    ///
    /// # Errors
    ///
    /// [`Error::Overflow`] if `earlier` is later.
    pub fn duration_since(self, earlier: Self) -> Result<Duration> {
        Duration::from(self).checked_sub(earlier.into()).ok_or(Error::Overflow)
    }

    /// For parts that come from a valid time.
    #[inline]
    pub(crate) const fn from_parts(secs: u64, nanos: u64) -> Self {
        debug_assert!(nanos < NANOS_PER_SEC);
        Self { secs, nanos }
    }

    #[inline]
    pub(crate) fn from_wide_nanos(nanos: u128) -> Result<Self> {
        if let Ok(nanos) = u64::try_from(nanos) {
            return Ok(Self::from_nanos(nanos));
        }
        let secs = u64::try_from(nanos / u128::from(NANOS_PER_SEC)).map_err(|_| Error::Overflow)?;
        Ok(Self { secs, nanos: (nanos % u128::from(NANOS_PER_SEC)) as u64 })
    }

    #[inline]
    pub(crate) fn saturating_from_nanos(nanos: i128) -> Self {
        Self::from_wide_nanos(nanos.max(0) as u128).unwrap_or(Self::MAX)
    }

    /// For sums known to fit. `nanos` may be as much as 10^9.
    #[inline]
    pub(crate) fn plus(self, secs: u64, nanos: u64) -> Self {
        let nanos = self.nanos + nanos;
        let carry = nanos >= NANOS_PER_SEC;
        Self {
            secs: self.secs + secs + u64::from(carry),
            nanos: if carry { nanos - NANOS_PER_SEC } else { nanos },
        }
    }

    /// One nanosecond earlier, which turns "at or after" into "strictly after".
    pub(crate) fn just_before(self) -> Option<Self> {
        self.checked_sub(Duration::from_nanos(1)).ok()
    }

    /// An integer that sorts as the time does, and compares without a branch.
    #[inline]
    pub(crate) const fn sort_key(self) -> u128 {
        (self.secs as u128) << 64 | self.nanos as u128
    }
}

impl Ord for Time {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.sort_key().cmp(&other.sort_key())
    }
}

impl PartialOrd for Time {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<Duration> for Time {
    #[inline]
    fn from(since_zero: Duration) -> Self {
        Self { secs: since_zero.as_secs(), nanos: since_zero.subsec_nanos().into() }
    }
}

impl From<Time> for Duration {
    #[inline]
    fn from(time: Time) -> Self {
        Self::new(time.secs, time.nanos as u32)
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    #[track_caller]
    fn add(self, duration: Duration) -> Self {
        self.checked_add(duration).expect("the sum is past the last time")
    }
}

impl Sub<Duration> for Time {
    type Output = Self;

    #[track_caller]
    fn sub(self, duration: Duration) -> Self {
        self.checked_sub(duration).expect("the difference is before time zero")
    }
}

impl Sub for Time {
    type Output = Duration;

    #[track_caller]
    fn sub(self, earlier: Self) -> Duration {
        self.duration_since(earlier).expect("a later time was subtracted from an earlier one")
    }
}

impl AddAssign<Duration> for Time {
    #[track_caller]
    fn add_assign(&mut self, duration: Duration) {
        *self = *self + duration;
    }
}

impl SubAssign<Duration> for Time {
    #[track_caller]
    fn sub_assign(&mut self, duration: Duration) {
        *self = *self - duration;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NANO: Duration = Duration::from_nanos(1);

    #[test]
    fn operators_carry_and_borrow() {
        let mut time = Time::from_secs(2);
        time -= NANO;
        assert_eq!(time, Time::from_nanos(1_999_999_999));
        time += 3 * NANO;
        assert_eq!(time - Time::from_secs(2), 2 * NANO);
    }

    #[test]
    fn operators_never_wrap() {
        assert!(std::panic::catch_unwind(|| Time::MAX + NANO).is_err());
        assert!(std::panic::catch_unwind(|| Time::ZERO - NANO).is_err());
        assert!(std::panic::catch_unwind(|| Time::ZERO - Time::MAX).is_err());
    }
}
