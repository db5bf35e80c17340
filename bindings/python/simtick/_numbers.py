"""Exact values of the types that the native module does not read by itself."""

import numbers
import re
import sys
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from typing import Any, Protocol, SupportsFloat, SupportsIndex

from . import _native
from ._errors import ArgumentError, ArgumentTypeError, Error, PeriodError, TimeOverflowError


class NumpyScalar(Protocol):
    """Any of numpy's, `timedelta64` included, without importing numpy."""

    @property
    def shape(self) -> tuple[()]: ...
    @property
    def dtype(self) -> Any: ...


Number = int | float | Fraction | Decimal | str | SupportsFloat | SupportsIndex
Seconds = Number | timedelta | NumpyScalar

_BILLION = 10**9
_HERTZ = {"Hz": 1, "hz": 1, "kHz": 10**3, "khz": 10**3, "MHz": 10**6, "GHz": 10**9}
_NUMPY_UNITS = {"W": 604_800, "D": 86_400, "h": 3600, "m": 60, "s": 1} | {
    prefix + "s": Fraction(1, 1000**power) for power, prefix in enumerate("munpfa", 1)
}
_LETTERS_AT_THE_END = re.compile(r"(?<![^\W\d_])[^\W\d_]*\Z")


class _Refusal(Exception):
    """A rule that a value breaks. The caller knows the argument's name."""

    def __init__(self, rule: str, kind: type[Error] = ArgumentError) -> None:
        self.rule, self.kind = rule, kind

    def of(self, name: str, value: object) -> Error:
        return self.kind(f"{name} is {value!r}, but {self.rule}")


def nanoseconds(name: str, value: object) -> int | float:
    """Seconds in nanoseconds, rounded up as a tick is. A float is infinite or not a number."""
    try:
        number, unit = _read(value)
        if unit == "hertz":
            raise _Refusal("it must be in seconds, and that is a rate")
    except _Refusal as refusal:
        raise refusal.of(name, value) from None
    if isinstance(number, float):
        return number
    return -(-number.numerator * _BILLION // number.denominator)


def ratio(name: str, value: object, is_rate: bool) -> tuple[int, int]:
    """A rate in hertz, or a period in seconds. A period may be given as "60 Hz"."""
    try:
        number, unit = _read(value)
        if isinstance(number, float):
            raise _Refusal("it must be a finite number")
        if number < 0:
            raise _Refusal("it cannot be negative")
        if is_rate and unit == "seconds":
            raise _Refusal("it must be in hertz; Ticker.periodic takes a period")
        if number == 0 and (is_rate or unit == "hertz"):
            raise _Refusal("a rate must be positive")
        period = 1 / number if is_rate or unit == "hertz" else number
        if period * _BILLION < 1:
            raise _Refusal("a period must be at least 1 ns", PeriodError)
        if period >= 2**64:
            raise _Refusal("a period must be under 2**64 seconds", TimeOverflowError)
        if max(period.as_integer_ratio()) >> 96:
            raise _Refusal("as a fraction it needs over 64 bits")
    except _Refusal as refusal:
        raise refusal.of(name, value) from None
    return (number if is_rate else period).as_integer_ratio()


def since_1970(instant: object) -> timedelta | None:
    """The Unix time of a calendar instant, or None for a reading of a clock."""
    if isinstance(instant, datetime):
        return datetime.astimezone(instant, timezone.utc) - datetime.fromtimestamp(0, timezone.utc)
    if isinstance(instant, timedelta) or _numpy_kind(instant) == "m":
        rule = "that is a duration: add it to datetime.now(), or its seconds to simtick.now()"
        raise _Refusal(rule, ArgumentTypeError).of("instant", instant)
    if isinstance(instant, date) or _numpy_kind(instant) == "M":
        rule = "a calendar instant must be a datetime"
        raise _Refusal(rule, ArgumentTypeError).of("instant", instant)
    return None


def _read(value: Any) -> tuple[Fraction | float, str | None]:
    """The number, which is a float only if it is not finite, and its unit if it has one."""
    if isinstance(value, Fraction):
        return value, None
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, Decimal):
        return _decimal(value), None
    if hasattr(value, "to_timedelta64"):
        # pandas keeps nanoseconds that its base class cannot show.
        return _read(value.to_timedelta64())
    if isinstance(value, timedelta):
        return Fraction(value // timedelta(microseconds=1), 10**6), "seconds"
    match _numpy_kind(value):
        case "m":
            return _timedelta64(value), "seconds"
        case "f":
            # So few digits leave room for two roundings, as in `n * dt`, and not for four.
            return _float(float(value), sys.modules["numpy"].finfo(value.dtype).nmant), None
        case "i" | "u":
            return Fraction(int(value)), None
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise _Refusal("it must be a number, such as 0.001 or '1/60'", ArgumentTypeError)
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator)), None
    return _float(float(value), sys.float_info.mant_dig), None


def _numpy_kind(value: Any) -> str | None:
    is_scalar = getattr(value, "shape", None) == ()
    return getattr(getattr(value, "dtype", None), "kind", None) if is_scalar else None


def _float(value: float, bits: int) -> Fraction | float:
    if simplest := _native.simplest(value, bits):
        return Fraction(*simplest)
    return _decimal(Decimal(value))


def _decimal(value: Decimal) -> Fraction | float:
    if not value.is_finite():
        return float("nan") if value.is_nan() else float(value)
    if value and abs(value.adjusted()) > 99:
        # Far out of range either way, and writing out 1e999999999 would take minutes.
        value = Decimal("1e99" if value.adjusted() > 0 else "1e-99").copy_sign(value)
    return Fraction(value) if value else Fraction(0)


def _timedelta64(value: Any) -> Fraction:
    numpy = sys.modules["numpy"]
    unit, multiple = numpy.datetime_data(value.dtype)
    if numpy.isnat(value) or unit not in _NUMPY_UNITS:
        raise _Refusal("it must be a duration of a fixed length")
    return Fraction(int(value.astype("int64")) * multiple) * Fraction(_NUMPY_UNITS[unit])


def _text(text: str) -> tuple[Fraction, str | None]:
    """A decimal or a quotient of two, and perhaps a unit: "0.5", "1 / 60", "1ms", "60 Hz"."""
    digits = _LETTERS_AT_THE_END.sub("", text.strip(), count=1)
    unit = text.strip().removeprefix(digits)
    top, slash, bottom = digits.partition("/")
    try:
        number = Fraction(_decimal(Decimal(top))) / Fraction(
            _decimal(Decimal(bottom if slash else 1))
        )
    except (ArithmeticError, ValueError):
        raise _Refusal("it must be a number, such as '0.001', '1/60' or '1ms'") from None
    if not unit:
        return number, None
    if unit in _HERTZ:
        return number * _HERTZ[unit], "hertz"
    if length := _native.unit_ns(unit):
        return number * length / _BILLION, "seconds"
    raise _Refusal("a time is in seconds, or in ns, us, ms, min, h or d, and a rate is in Hz")
