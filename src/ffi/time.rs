//! Times and durations as C sees them, and the arithmetic that is easy to get wrong.

use std::mem::MaybeUninit;
use std::time::Duration;

use libc::timespec;

use super::guard::{Reply, answer, required};
use super::status::simtick_status;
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
    answer(time, || required(spec).and_then(|spec| from_signed(spec.tv_sec, spec.tv_nsec)))
}

/// SIMTICK_ERR_OVERFLOW if secs does not fit a time_t. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_time_to_timespec(
    time: simtick_time,
    spec: Option<&mut MaybeUninit<timespec>>,
) -> simtick_status {
    answer(spec, || {
        // SAFETY: it holds only integers. Some are private padding on 32-bit systems.
        let mut spec: timespec = unsafe { std::mem::zeroed() };
        (spec.tv_sec, spec.tv_nsec) = to_signed(time)?;
        Ok(spec)
    })
}

fn from_signed(secs: impl TryInto<u64>, nanos: impl TryInto<u64>) -> Reply<simtick_time> {
    let secs = secs.try_into().or(Err(Error::Argument))?;
    Ok(Time::new(secs, nanos.try_into().unwrap_or(u64::MAX))?.into())
}

fn to_signed<Secs: TryFrom<u64>, Nanos: From<i32>>(time: simtick_time) -> Reply<(Secs, Nanos)> {
    let time = time.checked()?;
    let secs = time.secs().try_into().or(Err(Error::Overflow))?;
    Ok((secs, (time.subsec_nanos() as i32).into()))
}

/// The header sends a 32-bit program here if its `time_t` has 64 bits.
///
/// cbindgen:ignore
#[cfg(all(target_os = "linux", target_pointer_width = "32"))]
mod time64 {
    use super::*;

    /// `tv_nsec` is the low half of a 64-bit word.
    #[repr(C)]
    struct Timespec64 {
        tv_sec: i64,
        #[cfg(target_endian = "big")]
        padding: MaybeUninit<i32>,
        tv_nsec: i32,
        #[cfg(target_endian = "little")]
        padding: MaybeUninit<i32>,
    }

    #[unsafe(no_mangle)]
    extern "C" fn simtick_time_from_timespec64(
        spec: Option<&Timespec64>,
        time: Option<&mut MaybeUninit<simtick_time>>,
    ) -> simtick_status {
        answer(time, || required(spec).and_then(|spec| from_signed(spec.tv_sec, spec.tv_nsec)))
    }

    #[unsafe(no_mangle)]
    extern "C" fn simtick_time_to_timespec64(
        time: simtick_time,
        spec: Option<&mut MaybeUninit<Timespec64>>,
    ) -> simtick_status {
        answer(spec, || {
            let (tv_sec, tv_nsec) = to_signed(time)?;
            Ok(Timespec64 { tv_sec, tv_nsec, padding: MaybeUninit::new(0) })
        })
    }
}
