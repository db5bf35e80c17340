"""Runs against the installed wheel."""

import asyncio
import ctypes
import math
import re
import signal
import threading
import time
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest

import simtick
from simtick import Cause, Pacer, Ticker, _errors, _native


@pytest.mark.parametrize(
    "period",
    [
        0.001,
        1e-3,
        1 / 1000,
        "0.001",
        " 1/1000 ",
        Decimal("0.001"),
        Fraction(1, 1000),
        timedelta(milliseconds=1),
    ],
)
def test_a_period_means_the_same_however_it_is_written(period):
    assert Ticker.periodic(period).nth(0, 10**12) == 10**9


@pytest.mark.parametrize("rate", [Fraction(30000, 1001), 30000 / 1001, "30000/1001"])
def test_a_fractional_rate_is_exact(rate):
    assert Ticker.rate(rate).nth(0, 30000 * 10**6) == 1001 * 10**6


def test_floats_are_taken_as_they_were_meant():
    assert Ticker.periodic(1 / 60).nth(0, 216_000) == 3600
    assert Ticker.periodic(0.1 + 0.2).nth(0, 10) == 3
    assert Ticker.rate(29.97).nth(0, 2997) == 100
    assert Ticker.periodic(0.035, 0).next(0.385) == Fraction("0.42")
    assert Ticker.rate(3).due(1 / 3) == 1
    assert Ticker.periodic(1e-9).next(1800000000.1) == Fraction("1800000000.100000001")
    assert Ticker.periodic(1).next_ns((2**64 - 2) * 10**9) == (2**64 - 1) * 10**9


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: Ticker.periodic(0), simtick.PeriodError, "1 ns"),
        (lambda: Ticker.periodic(1e-10), simtick.PeriodError, "1 ns"),
        (lambda: Ticker.periodic(-1), simtick.ArgumentError, "negative"),
        (lambda: Ticker.periodic(math.nan), simtick.ArgumentError, "nan"),
        (lambda: Ticker.periodic("1 ms"), simtick.ArgumentError, "1 ms"),
        (lambda: Ticker.periodic(2**64), simtick.TimeOverflowError, "2\\*\\*64"),
        (lambda: Ticker.rate(0), simtick.ArgumentError, "positive"),
        (lambda: Ticker.merged(), simtick.ArgumentError, "count"),
        (lambda: Ticker.custom(lambda time: time).next(0), simtick.NotFutureError, "after"),
        (lambda: Ticker.custom(lambda time: None).nth(0, 1), simtick.UnboundedError, "bounded"),
        (lambda: Ticker.custom(lambda time: 1 / 0).next(0), ZeroDivisionError, "zero"),
        (lambda: Pacer(start=2).wait(limit=1), simtick.PastError, "passed"),
        (lambda: Pacer().control().halt(), simtick.ClosedError, "freed"),
        (lambda: Pacer().control().inject(-1), simtick.ArgumentError, "token"),
    ],
)
def test_an_exception_names_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_ticks_come_in_bulk_as_a_buffer():
    assert Ticker.rate(2).fill(0, 3).tolist() == [[0, 500_000_000], [1, 0], [1, 500_000_000]]
    ending = Ticker.custom(lambda time: time + 1 if time < 2 else None)
    assert ending.fill(0, 9).shape == (2, 2)
    assert len(ending.fill(2, 9)) == len(ending.fill(0, 0)) == 0
    assert ending.next(2) is None


def test_a_loop_is_never_early_and_keeps_its_order():
    ticks = Ticker.merged(
        Ticker.rate(200), Ticker.custom(lambda time: 0.01 if time < 0.009 else None)
    )
    with ticks, Pacer(ticks, inbox=1) as pacer:
        ticks.close()
        control, began = pacer.control(), time.time()
        control.schedule(0.01, 2**64 - 1)
        with pytest.raises(simtick.FullError):
            control.inject()
        pacer.start_at(datetime.now())
        seen = []
        for step in pacer.until(0.01):
            assert time.time() >= began + step.time - 1e-6
            seen.append((step.time_ns, step.cause, step.due, step.token))
        assert seen == [
            (5_000_000, Cause.TICK, 1, 0),
            (10_000_000, Cause.EVENT, 0, 2**64 - 1),
            (10_000_000, Cause.TICK, 3, 0),
            (10_000_000, Cause.LIMIT, 0, 0),
        ]
        snapshot = control.snapshot()
        assert (snapshot.time, snapshot.ticks, snapshot.events) == (Fraction(1, 100), 2, 1)
    with pytest.raises(simtick.ClosedError):
        pacer.wait()
    with pytest.raises(simtick.ClosedError):
        Pacer(ticks)


def test_settings_reach_the_library():
    pacer = Pacer(3600)
    control = pacer.control()
    began = simtick.now()
    assert pacer.wait(timeout=0.025) is None
    assert simtick.now() - began >= Fraction("0.025")
    assert 0 < pacer.time_left() < 3600
    control.pause()
    assert pacer.time_left() is None
    control.step()
    assert pacer.wait().time == 3600
    control.resume()
    pacer.set_ticker(1e-9)
    pacer.set_overrun(simtick.Overrun.FAIL)
    assert pacer.wait().late
    control.halt()
    with pytest.raises(simtick.Halted):
        pacer.wait()
    pacer.restart(5)
    control.set_speed(math.inf)
    assert pacer.wait().time_ns == 5_000_000_001


def test_other_threads_run_during_a_wait_and_may_end_it():
    pacer = Pacer(3600)
    threading.Timer(0.02, lambda: pacer.control().halt()).start()
    assert list(pacer) == []
    pacer.restart(0)
    threading.Timer(0.02, pacer.close).start()
    with pytest.raises(simtick.ClosedError):
        pacer.wait()


def test_ctrl_c_ends_a_wait_and_loses_no_step(monkeypatch):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    pacer = Pacer(3600)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.02, signal.raise_signal, [signal.SIGINT]).start()
        pacer.wait()

    def interrupted_on_return(*arguments):
        _native.blocking_wait(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr("simtick._pacer.blocking_wait", interrupted_on_return)
    pacer.control().inject(7)
    with pytest.raises(KeyboardInterrupt):
        pacer.wait()
    assert pacer.wait().token == 7


def test_asyncio_shares_its_loop_with_the_pacer():
    async def main():
        pacer = Pacer(3600)
        control, loop = pacer.control(), asyncio.get_running_loop()
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(pacer.wait_async(), 0.01)
        loop.call_later(0.01, control.inject, 7)
        assert (await pacer.wait_async()).token == 7

        control.set_speed(math.inf)
        loop.call_later(0.01, control.halt)
        times = [step.time async for step in pacer]
        assert times == [3600 * (tick + 1) for tick in range(len(times))]

        control.pause()
        pacer.restart(0)
        loop.call_later(0.01, pacer.close)
        with pytest.raises(simtick.ClosedError):
            await pacer.wait_async()

    asyncio.run(main())


def test_the_declarations_match_the_committed_abi():
    text = (Path(__file__).parents[3] / "tests/abi.txt").read_text()
    abi = {name: int(value) for name, value in re.findall(r"(.+) = (.+)", text)}
    for name, struct in [("step", _native.RawStep), ("snapshot", _native.RawSnapshot)]:
        assert ctypes.sizeof(struct) == abi[f"sizeof(simtick_{name})"]
        for field, _ in struct._fields_:
            assert getattr(struct, field).offset == abi[f"offsetof(simtick_{name}, {field})"]
    enums = {
        "CAUSE": Cause,
        "STATE": simtick.State,
        "OVERRUN": simtick.Overrun,
        "WAIT": simtick.WaitMode,
    }
    for prefix, members in enums.items():
        assert all(member == abi[f"SIMTICK_{prefix}_{member.name}"] for member in members)
    for name in ["OK", "HALTED", "TIMEOUT", "LATE", "END", "IDLE", "DEFAULT_INBOX"]:
        assert getattr(_native, name) == abi[f"SIMTICK_{name}"]
    assert _errors._CLASSES[abi["SIMTICK_ERR_BUSY"]] is simtick.BusyError
    assert _errors._CLASSES[abi["SIMTICK_ERR_MEMORY"]] is MemoryError
