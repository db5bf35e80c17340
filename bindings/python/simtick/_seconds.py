"""Numbers as people write them, to and from the library's integers."""

import math
import operator
from ctypes import c_uint64
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction

from ._errors import ArgumentError, TimeOverflowError
from ._native import Pair

Number = int | float | Fraction | Decimal | str
Seconds = Number | timedelta
BILLION = 10**9


def exact(number: Number) -> Fraction:
    """The value that was meant: the float 1/60 is a sixtieth, and 0.001 a thousandth."""
    # A float with few digits was typed. One with many was computed.
    if isinstance(number, float) and math.isfinite(number) and float(f"{number:.13g}") != number:
        simple = Fraction(number).limit_denominator(10**6)
        if float(simple) == number:
            return simple
    try:
        return Fraction(str(number))
    except (ValueError, ZeroDivisionError):
        raise ArgumentError(f"{number!r} is not a finite number such as 0.001 or '1/60'") from None


def exact_nanoseconds(seconds: Seconds) -> int | Fraction:
    """Has a fraction of a nanosecond only if one was meant, and not from a float's rounding."""
    if isinstance(seconds, int):
        return seconds * BILLION
    if isinstance(seconds, Fraction):
        whole, rest = divmod(seconds.numerator * BILLION, seconds.denominator)
        return seconds * BILLION if rest else whole
    if isinstance(seconds, timedelta):
        return seconds // timedelta(microseconds=1) * 1000
    if not isinstance(seconds, float):
        return exact_nanoseconds(exact(seconds))
    # Below this, floats are finer than nanoseconds.
    if 0 <= seconds < 1e6 and (nearest := round(seconds * BILLION)) / BILLION == seconds:
        return nearest
    meant = exact(seconds)
    return exact_nanoseconds(meant) if meant.denominator <= 10**6 else round(meant * BILLION)


def pair_from_ns(nanoseconds: int) -> Pair:
    secs, nanos = divmod(nanoseconds, BILLION)
    if secs < 0:
        raise ArgumentError("a time or period cannot be negative")
    if secs >> 64:
        raise TimeOverflowError("a time or period must be under 2**64 seconds")
    return Pair(secs, nanos)


def pair(seconds: Seconds) -> Pair:
    """Rounds up, as a tick between two nanoseconds does."""
    return pair_from_ns(math.ceil(exact_nanoseconds(seconds)))


def fraction(value: Pair) -> Fraction:
    return Fraction(value.secs * BILLION + value.nanos, BILLION)


def unsigned(value: int, name: str) -> c_uint64:
    if operator.index(value) >> 64:
        raise ArgumentError(f"{name} must be from 0 to 2**64 - 1, not {value}")
    return c_uint64(value)
