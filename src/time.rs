//! Points in time, exact to the nanosecond for 2^64 seconds.

use std::cmp::Ordering;
use std::fmt;
use std::time::Duration;

use crate::{Error, Result};

pub(crate) const NANOS_PER_SEC: u64 = 1_000_000_000;

/// A point in time, counted from a zero that the host chooses.
///
/// ```
/// use simtick::Time;
/// use std::time::Duration;
///
/// let time = Time::new(0, 600_000_000)?;
/// assert_eq!(time.checked_add(Duration::from_millis(400))?, Time::from_secs(1));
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

    /// Fails unless `nanos` is below 10^9.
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

    /// Fails past [`Time::MAX`].
    pub fn checked_add(self, duration: Duration) -> Result<Self> {
        Duration::from(self).checked_add(duration).map(Self::from).ok_or(Error::Overflow)
    }

    /// Fails if `earlier` is later.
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
        Duration::from(self).checked_sub(Duration::from_nanos(1)).map(Self::from)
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

impl fmt::Debug for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{:09}s", self.secs, self.nanos)
    }
}
