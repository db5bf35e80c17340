//! Reading arguments. Floats and ints are read here, and rarer types by `simtick/_numbers.py`.

use std::fmt::Display;
use std::time::Duration;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt};
use simtick::Time;

use crate::error::{ArgumentError, ArgumentTypeError, TimeOverflowError, exception};
use crate::float::{BILLION, DOUBLE_BITS, RESIDUE, Ratio, Rounded};
use crate::imported;

pub type Object<'py> = Bound<'py, PyAny>;

/// A value, with the name by which a refusal calls it.
#[derive(Clone, Copy)]
pub struct Argument<'a, 'py>(pub &'static str, pub &'a Object<'py>);

/// Seconds, before it is known whether the argument may be negative or infinite.
enum Seconds {
    Negative,
    Time(Time),
    TooLarge,
    Infinite,
}

impl<'py> Argument<'_, 'py> {
    /// The message for a value that breaks a rule.
    #[cold]
    pub fn but(self, rule: impl Display) -> String {
        format!("{} is {:?}, but {rule}", self.0, self.1)
    }

    /// The exception for a value that the library refused.
    #[cold]
    pub fn refused(self, error: simtick::Error, rule: impl Display) -> PyErr {
        exception(error, self.but(rule))
    }

    #[inline]
    pub fn time(self) -> PyResult<Time> {
        self.finite(self.seconds()?)
    }

    pub fn duration(self) -> PyResult<Duration> {
        self.time().map(Duration::from)
    }

    /// A time, or none for infinity.
    pub fn limit(self) -> PyResult<Option<Time>> {
        match self.seconds()? {
            Seconds::Infinite => Ok(None),
            seconds => self.finite(seconds).map(Some),
        }
    }

    /// A duration that may be endless.
    pub fn bound(self) -> PyResult<Duration> {
        Ok(self.limit()?.map_or(Duration::MAX, Duration::from))
    }

    /// A duration that is often a difference, so that a negative one has simply run out.
    pub fn timeout(self) -> PyResult<Option<Duration>> {
        Ok(match self.seconds()? {
            Seconds::Negative => Some(Duration::ZERO),
            Seconds::Time(time) => Some(time.into()),
            Seconds::TooLarge | Seconds::Infinite => None,
        })
    }

    /// A time given as a whole number of nanoseconds.
    #[inline(always)]
    pub fn nanos(self) -> PyResult<Time> {
        // Python converts to a signed integer several times as fast.
        match self.1.extract::<i64>() {
            Ok(nanos @ 0..) => Ok(Time::from_nanos(nanos as u64)),
            _ => self.finite(self.wide_nanos(self.1)?),
        }
    }

    /// A period in seconds, or a rate in hertz, exactly.
    pub fn ratio(self, is_rate: bool) -> PyResult<Ratio> {
        if let Ok(float) = self.1.cast::<PyFloat>()
            && let Some(rounded) = Rounded::new(float.value(), DOUBLE_BITS)
        {
            return Ok(rounded.simplest());
        }
        let ratio = imported!(self.1.py(), "simtick._numbers", "ratio");
        let (numerator, denominator) = ratio.call1((self.0, self.1, is_rate))?.extract()?;
        Ok(Ratio { numerator, denominator })
    }

    /// A whole number from `least` to `most`.
    pub fn integer<T>(self, least: T, most: T) -> PyResult<T>
    where
        T: FromPyObjectOwned<'py> + PartialOrd + Display,
    {
        match self.1.extract::<T>().map_err(Into::into) {
            Ok(integer) if least <= integer && integer <= most => Ok(integer),
            Err(error) if error.is_instance_of::<PyTypeError>(self.1.py()) => {
                Err(ArgumentTypeError::new_err(self.but("it must be an int")))
            }
            _ => {
                Err(ArgumentError::new_err(self.but(format!("it must be from {least} to {most}"))))
            }
        }
    }

    pub fn unsigned(self) -> PyResult<u64> {
        self.integer(0, u64::MAX)
    }

    pub fn real(self) -> PyResult<f64> {
        let real = self.1.extract().ok().filter(|_| !self.1.is_instance_of::<PyBool>());
        real.ok_or_else(|| ArgumentTypeError::new_err(self.but("it must be a number")))
    }

    pub fn callable(self) -> PyResult<()> {
        if self.1.is_callable() {
            return Ok(());
        }
        Err(ArgumentTypeError::new_err(self.but("it must be callable")))
    }

    /// The value of a member of the enum of this name.
    pub fn member(self, class: &str) -> PyResult<usize> {
        let member = imported!(self.1.py(), "simtick._values", "member");
        member.call1((self.0, self.1, class))?.extract()
    }

    #[inline]
    fn seconds(self) -> PyResult<Seconds> {
        if let Ok(float) = self.1.cast::<PyFloat>() {
            return self.float_seconds(float.value());
        }
        if self.1.is_exact_instance_of::<PyInt>()
            && let Ok(secs) = self.1.extract()
        {
            return Ok(Seconds::Time(Time::from_secs(secs)));
        }
        let nanoseconds = imported!(self.1.py(), "simtick._numbers", "nanoseconds");
        let nanos = nanoseconds.call1((self.0, self.1))?;
        match nanos.cast::<PyFloat>() {
            Ok(not_finite) => self.float_seconds(not_finite.value()),
            Err(_) => self.wide_nanos(&nanos),
        }
    }

    fn float_seconds(self, float: f64) -> PyResult<Seconds> {
        Ok(match Rounded::new(float, DOUBLE_BITS) {
            _ if float.abs() < RESIDUE => Seconds::Time(Time::ZERO),
            Some(rounded) => from_nanos(rounded.nanos()),
            None if float.is_nan() => {
                return Err(ArgumentError::new_err(self.but("it must be a number")));
            }
            None if float < 0.0 => Seconds::Negative,
            None if float.is_infinite() => Seconds::Infinite,
            None => Seconds::TooLarge,
        })
    }

    #[cold]
    fn wide_nanos(self, nanos: &Object<'_>) -> PyResult<Seconds> {
        match nanos.extract::<u128>() {
            Ok(nanos) => Ok(from_nanos(nanos)),
            Err(error) if !error.is_instance_of::<PyTypeError>(nanos.py()) => {
                Ok(if nanos.lt(0)? { Seconds::Negative } else { Seconds::TooLarge })
            }
            Err(_) => Err(ArgumentTypeError::new_err(self.but("nanoseconds must be an int"))),
        }
    }

    #[inline]
    fn finite(self, seconds: Seconds) -> PyResult<Time> {
        match seconds {
            Seconds::Time(time) => Ok(time),
            Seconds::Negative => Err(ArgumentError::new_err(self.but("it cannot be negative"))),
            Seconds::Infinite => Err(ArgumentError::new_err(self.but("it must be finite"))),
            Seconds::TooLarge => {
                Err(TimeOverflowError::new_err(self.but("it must be under 2**64 seconds")))
            }
        }
    }
}

fn from_nanos(nanos: u128) -> Seconds {
    time_from_nanos(nanos).map_or(Seconds::TooLarge, Seconds::Time)
}

pub fn time_from_nanos(nanos: u128) -> Option<Time> {
    if let Ok(nanos) = u64::try_from(nanos) {
        return Some(Time::from_nanos(nanos));
    }
    Time::new(u64::try_from(nanos / BILLION).ok()?, (nanos % BILLION) as u64).ok()
}

/// An optional time, which is zero by default.
pub fn time_or_zero(name: &'static str, time: Option<&Object<'_>>) -> PyResult<Time> {
    time.map_or(Ok(Time::ZERO), |time| Argument(name, time).time())
}

/// An optional bound, which is zero by default.
pub fn bound_or_zero(name: &'static str, bound: Option<&Object<'_>>) -> PyResult<Duration> {
    bound.map_or(Ok(Duration::ZERO), |bound| Argument(name, bound).bound())
}

/// An optional limit.
pub fn limit(name: &'static str, limit: Option<&Object<'_>>) -> PyResult<Option<Time>> {
    limit.map_or(Ok(None), |limit| Argument(name, limit).limit())
}

/// The room for events, which is optional.
pub fn inbox(inbox: Option<&Object<'_>>) -> PyResult<usize> {
    inbox.map_or(Ok(simtick::Pacer::DEFAULT_INBOX), |inbox| {
        Argument("inbox", inbox).integer(1, simtick::Pacer::MAX_INBOX)
    })
}

/// The fraction that a positive float stands for, if it may be off by 2^-`bits` of itself.
#[pyfunction]
pub fn simplest(float: f64, bits: u32) -> Option<(u128, u128)> {
    let ratio = Rounded::new(float, bits.clamp(1, DOUBLE_BITS))?.simplest();
    Some((ratio.numerator, ratio.denominator))
}

/// The nanoseconds in a unit of time such as "ms", if it is one.
#[pyfunction]
pub fn unit_ns(unit: &str) -> Option<u128> {
    format!("1 {unit}").parse().ok().map(Time::as_nanos)
}
