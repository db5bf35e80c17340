//! Times and durations as C sees them, and the arithmetic that is easy to get wrong.

use std::mem::MaybeUninit;
use std::time::Duration;

use libc::timespec;

use super::guard::{answer, required};
use super::status::simtick_status;
use crate::time::NANOS_PER_SEC;
use crate::{Error, Result, Time};

/// A point in time. Every secs is valid; nanos is below 1000000000.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct simtick_time {
    pub secs: u64,
    pub nanos: u64,
}

/// A length of time. Every secs is valid; nanos is below 1000000000.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct simtick_duration {
    pub secs: u64,
    pub nanos: u64,
}

impl simtick_time {
    #[inline]
    pub(super) fn checked(self) -> Result<Time> {
        Time::new(self.secs, self.nanos)
    }
}

impl simtick_duration {
    #[inline]
    pub(super) fn checked(self) -> Result<Duration> {
        Time::new(self.secs, self.nanos).map(Duration::from)
    }
}

impl From<Time> for simtick_time {
    #[inline]
    fn from(time: Time) -> Self {
        Self { secs: time.secs(), nanos: time.subsec_nanos() }
    }
}

impl From<Duration> for simtick_duration {
    #[inline]
    fn from(duration: Duration) -> Self {
        Self { secs: duration.as_secs(), nanos: duration.subsec_nanos().into() }
    }
}

/// Reads the clock that pacers follow by default: CLOCK_MONOTONIC on Linux. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_time_now() -> simtick_time {
    crate::monotonic_now().into()
}

/// -1, 0 or 1 as a is before, at or after b. Excess nanos count at their value. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_time_compare(a: simtick_time, b: simtick_time) -> i32 {
    let [a, b] = [a, b].map(|time| Time::from_secs(time.secs).as_nanos() + u128::from(time.nanos));
    a.cmp(&b) as i32
}

/// time + duration, or SIMTICK_ERR_OVERFLOW. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_time_add(
    time: simtick_time,
    duration: simtick_duration,
    sum: Option<&mut MaybeUninit<simtick_time>>,
) -> simtick_status {
    answer(sum, || Ok(time.checked()?.checked_add(duration.checked()?)?.into()))
}

/// later - earlier, or SIMTICK_ERR_OVERFLOW if that is negative. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_time_subtract(
    later: simtick_time,
    earlier: simtick_time,
    difference: Option<&mut MaybeUninit<simtick_duration>>,
) -> simtick_status {
    answer(difference, || Ok(later.checked()?.duration_since(earlier.checked()?)?.into()))
}

/// Rounds to the nearest nanosecond, so 4.1 is {4, 100000000}. NaN and negatives are
/// SIMTICK_ERR_ARGUMENT; 2^64 and more is SIMTICK_ERR_OVERFLOW. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_time_from_secs(
    secs: f64,
    time: Option<&mut MaybeUninit<simtick_time>>,
) -> simtick_status {
    answer(time, || Ok(Time::from_secs_f64(secs)?.into()))
}

/// The same for a duration. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_duration_from_secs(
    secs: f64,
    duration: Option<&mut MaybeUninit<simtick_duration>>,
) -> simtick_status {
    answer(duration, || Ok(Duration::from(Time::from_secs_f64(secs)?).into()))
}

/// The nearest double, or NaN if nanos is out of range. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_time_to_secs(time: simtick_time) -> f64 {
    time.checked().map_or(f64::NAN, Time::as_secs_f64)
}

/// The same for a duration. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_duration_to_secs(duration: simtick_duration) -> f64 {
    simtick_time_to_secs(simtick_time { secs: duration.secs, nanos: duration.nanos })
}

/// Splits a count of nanoseconds. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_time_from_nanos(nanos: u64) -> simtick_time {
    Time::from_nanos(nanos).into()
}

/// The whole time in nanoseconds, or SIMTICK_ERR_OVERFLOW past about 584 years. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_time_to_nanos(
    time: simtick_time,
    nanos: Option<&mut MaybeUninit<u64>>,
) -> simtick_status {
    answer(nanos, || Ok(u64::try_from(time.checked()?.as_nanos()).or(Err(Error::Overflow))?))
}

/// A negative tv_sec is SIMTICK_ERR_ARGUMENT, and a negative tv_nsec SIMTICK_ERR_NANOS. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_time_from_timespec(
    spec: Option<&timespec>,
    time: Option<&mut MaybeUninit<simtick_time>>,
) -> simtick_status {
    answer(time, || {
        let spec = required(spec)?;
        let secs = u64::try_from(spec.tv_sec).or(Err(Error::Argument))?;
        Ok(Time::new(secs, spec.tv_nsec.try_into().unwrap_or(NANOS_PER_SEC))?.into())
    })
}

/// SIMTICK_ERR_OVERFLOW if secs does not fit a time_t. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_time_to_timespec(
    time: simtick_time,
    spec: Option<&mut MaybeUninit<timespec>>,
) -> simtick_status {
    answer(spec, || {
        let time = time.checked()?;
        let tv_sec = time.secs().try_into().or(Err(Error::Overflow))?;
        Ok(timespec { tv_sec, tv_nsec: time.subsec_nanos() as _ })
    })
}
