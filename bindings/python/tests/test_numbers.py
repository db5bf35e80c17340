"""The rule that turns numbers into times."""

import itertools
import math
import random
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import simtick
from simtick import Pacer, Ticker

NANOSECONDS = Ticker.periodic(1e-9, 0)
NOT_A_TIME = np.timedelta64("NaT", "s")
RATES = [3, 7, 24, 25, 30, 50, 60, 90, 100, 120, 144, 165, 240, 360, 1000, 1024, 8000, 10_000]
RATES += [22_050, 44_100, 48_000, 96_000, 192_000, 10**6, 29.97, 59.94, 30_000 / 1001, 0.1, 12.5]


def ns(seconds):
    """The time that the package takes this for."""
    return int(NANOSECONDS.next(seconds) * 10**9) - 1


@pytest.mark.parametrize(
    "period",
    [
        *(0.001, 1 / 1000, 0.101 - 0.1, Decimal("0.001"), Fraction(1, 1000)),
        *("0.001", " 1/1000 ", "1 / 1000", "1e-3", "1ms", "1000 µs", "1/60000 min", "1kHz"),
        *(timedelta(milliseconds=1), pd.Timedelta(1, "ms"), np.timedelta64(1000, "us")),
        *(np.float64(0.001), np.float32(0.001), np.array(0.001), np.longdouble(0.001)),
    ],
    ids=repr,
)
def test_a_period_means_the_same_however_it_is_written(period):
    assert Ticker.periodic(period).nth(0, 10**12) == 10**9


@pytest.mark.parametrize(
    ("written", "rate"),
    [
        *((each, Fraction(30_000, 1001)) for each in (30_000 / 1001, "30000/1001")),
        *((each, Fraction(2997, 100)) for each in (29.97, np.float32(29.97), "29.97 Hz")),
        *((each, 60) for each in (60, np.int16(60), "60Hz", 1 / (1 / 60))),
        (1 / 0.07, Fraction(100, 7)),
        (1 / 0.000123457, Fraction(10**9, 123_457)),
        (1 / 86_400, Fraction(1, 86_400)),
    ],
    ids=repr,
)
def test_a_rate_is_exact(written, rate):
    assert Ticker.rate(written).nth(0, rate.numerator * 10**6) == rate.denominator * 10**6


@pytest.mark.parametrize(
    ("written", "period"),
    [
        *((each, Fraction(1, 60)) for each in (1 / 60, np.float32(1 / 60), "60Hz", "50/3 ms")),
        *((each, Fraction(100, 2997)) for each in (1 / 29.97, "1/29.97")),
        *((1 / hertz, Fraction(1, hertz)) for hertz in (1_843_200, 999_999, 7919, 24_576_000)),
        (4001 / 7919, Fraction(4001, 7919)),
        (1.5e-9, Fraction(3, 2 * 10**9)),
        (0.123456789, Fraction(123_456_789, 10**9)),
        (0.1 + 0.2, Fraction(3, 10)),
        (pd.Timedelta(1500, "ns"), Fraction(1500, 10**9)),
        (np.timedelta64(1500, "ps"), Fraction(1500, 10**12)),
        (np.timedelta64(2, "3D"), Fraction(6 * 86_400)),
    ],
    ids=repr,
)
def test_a_period_is_exact(written, period):
    assert Ticker.periodic(written).nth(0, period.denominator * 1000) == period.numerator * 1000


def test_a_computed_rate_coincides_with_a_typed_period():
    merged = Ticker.merged(Ticker.rate(1 / 0.07), Ticker.periodic(0.01, 0))
    assert all(merged.due(Fraction(7 * n, 100)) == 0b11 for n in range(1, 1000))


@pytest.mark.parametrize("rate", RATES)
def test_n_times_dt_lands_on_tick_n(rate):
    ticker, dt, choose = Ticker.rate(rate), 1 / rate, random.Random(1)
    far = [choose.randrange(1, 10**digits) for digits in range(4, 10) for _ in range(200)]
    for n in [*range(1, 1500), *far]:
        assert (ticker.count(0, n * dt), ticker.due(n * dt), ticker.due(n / rate)) == (n, 1, 1), n


@pytest.mark.parametrize("dt", [math.pi / 100, math.sqrt(2) / 1000, 0.0123456789012])
def test_n_times_any_period_has_n_ticks(dt):
    ticker = Ticker.periodic(dt)
    assert all(ticker.count(0, n * dt) == n for n in range(2000))


def test_a_limit_of_n_times_dt_gets_tick_n():
    pacer = Pacer(Ticker.rate(240))
    pacer.control().set_speed(math.inf)
    assert len(list(pacer.ticks(23 * (1 / 240)))) == 23


@pytest.mark.parametrize("rate", [10, 60, 100, 240, 1000])
def test_a_running_sum_stays_on_its_ticks(rate):
    ticker = Ticker.rate(rate)
    assert all(ticker.due(time) for time in itertools.accumulate([1 / rate] * 5000))


def test_a_larger_float_is_never_an_earlier_time():
    choose = random.Random(2)
    for _ in range(3000):
        denominator = choose.choice([3, 60, 2997, 3163, 44_100, 10**6, 10**9, 2**20, 1])
        size = 10 ** choose.randrange(20)
        centre = max(1, choose.randrange(size * denominator) // 10**6) / denominator
        # The edges of the rounding error, and of the allowance for a running sum.
        edge = choose.choice([0, 0, 1e-10, -1e-10, centre * 2**-36, -centre * 2**-36])
        floats = [centre + edge + step * math.ulp(centre) for step in range(-8, 9)]
        times = [ns(each) for each in floats]
        assert times == sorted(times), floats
        for each, time in zip(floats, times, strict=True):
            error = Fraction(time, 10**9) - Fraction(each)
            assert -1.01e-10 - each * 2**-51 <= error <= 1e-9 + each * 2**-51, each


def test_typed_decimals_are_exact():
    choose = random.Random(3)
    for places, largest in [(9, 500), (6, 30_000), (3, 2 * 10**9), (0, 2**53)]:
        for _ in range(2000):
            digits = choose.randrange(largest * 10**places)
            assert ns(digits / 10**places) == digits * 10 ** (9 - places)


def test_the_edges_of_the_range():
    assert ns(0.1 + 0.2 - 0.3) == ns(0.3 - 0.2 - 0.1) == ns(-0.0) == ns("0e999999999") == 0
    assert ns(0.5e-9) == ns("1e-999999999") == ns(Fraction(1, 10**40)) == 1
    assert ns(1 / 3) == ns(0.33333333333333354) == 333_333_334
    assert ns(2.0**63) == 2**63 * 10**9
    assert Ticker.periodic(1).next_ns((2**64 - 2) * 10**9) == (2**64 - 1) * 10**9
    assert Ticker.periodic(1).next_ns(np.int64(0)) == 10**9


@pytest.mark.parametrize(
    ("value", "error", "rule"),
    [
        *((each, simtick.ArgumentError, "negative") for each in (-1, -0.5, "-1ms", -(2**200))),
        *((each, simtick.ArgumentError, "number") for each in (math.nan, Decimal("sNaN"))),
        *((each, simtick.ArgumentError, "number") for each in ("", "1/0", "1,5", "1/2/3", "soon")),
        *((each, simtick.ArgumentError, "finite") for each in (math.inf, np.float32("inf"))),
        *((each, TypeError, "number") for each in (True, np.True_, None, [1], np.ones(2), 1j)),
        *((each, simtick.TimeOverflowError, "2**64") for each in (2**64, 1e300, "1e999999999")),
        *((each, simtick.ArgumentError, "fixed") for each in (np.timedelta64(1, "M"), NOT_A_TIME)),
        ("5m", simtick.ArgumentError, "seconds"),
    ],
    ids=repr,
)
def test_a_refusal_has_the_argument_its_value_and_the_rule(value, error, rule):
    for name, call in [("period", Ticker.periodic), ("after", NANOSECONDS.next)]:
        with pytest.raises(error) as raised:
            call(value)
        assert isinstance(raised.value, simtick.Error)
        assert str(raised.value).startswith(f"{name} is {value!r}, but ")
        assert rule in str(raised.value)
