import copy
import pickle
import time
from datetime import date, timedelta
from fractions import Fraction

import pytest

import simtick
from simtick import ArgumentError, Overrun, Pacer, Ticker, Timeline, WaitMode

RATE = Ticker.rate(1)
PACER = Pacer(start=2)
CONTROL = PACER.control()
TIMELINE = Timeline.open(members=2)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: Ticker.periodic(0), simtick.PeriodError, "period is 0, .* 1 ns"),
        (lambda: Ticker.periodic(1e-10), simtick.PeriodError, "period is 1e-10, .* 1 ns"),
        (lambda: Ticker.periodic(Fraction(2**70 + 1, 2**70)), ArgumentError, "64 bits"),
        (lambda: Ticker.periodic(1, "60Hz"), ArgumentError, "origin is '60Hz', .* seconds"),
        (lambda: Ticker.rate(0), ArgumentError, "hertz is 0, .* positive"),
        (lambda: Ticker.rate(2e9), simtick.PeriodError, "hertz is 2000000000.0, .* 1 ns"),
        (lambda: Ticker.rate("10ms"), ArgumentError, "hertz is '10ms', .* Ticker.periodic"),
        (lambda: Ticker(0.01), TypeError, "Ticker.periodic"),
        (lambda: Ticker.merged(), ArgumentError, "count of members is 0, .* 1 to 64"),
        (lambda: Ticker.merged([RATE]), TypeError, r"is \[Ticker.rate\(1\)\], .*\(\*tickers\)"),
        (lambda: Ticker.custom(3), TypeError, "rule is 3, .* callable"),
        (lambda: Ticker.custom(lambda time: time).next(0), simtick.NotFutureError, "after"),
        (lambda: Ticker.custom(lambda time: "?").next(0), ArgumentError, "rule's tick is '.'"),
        (lambda: Ticker.custom(lambda time: None).nth(0, 1), simtick.UnboundedError, "bounded"),
        (lambda: Ticker.custom(lambda time: 1 / 0).next(0), ZeroDivisionError, "zero"),
        (lambda: RATE.next_ns(1e9), TypeError, "after_ns is 1000000000.0, .* int"),
        (lambda: RATE.next_ns(-1), ArgumentError, "after_ns is -1, .* negative"),
        (lambda: RATE.nth(0, 0), ArgumentError, "n is 0, .* from 1"),
        (lambda: RATE.count(2, 1), ArgumentError, "until is 1, .* 2s"),
        (lambda: RATE.fill(0, 2**62), MemoryError, "count is 4611686018427387904"),
        (lambda: Pacer(inbox=0), ArgumentError, "inbox is 0, .* from 1 to 1048576"),
        (lambda: PACER.wait(limit=1), simtick.PastError, "limit is 1s, .* passed .* 2s"),
        (lambda: PACER.start_at(time.time() + 0.2), ArgumentError, "instant is .* Unix time"),
        (lambda: PACER.start_at(time.time_ns()), ArgumentError, "instant is .* in seconds"),
        (lambda: PACER.start_at(date.today()), TypeError, "instant is .* datetime"),
        (lambda: PACER.__init__(), simtick.BusyError, "once"),
        (lambda: PACER.start_at(timedelta(seconds=1)), ArgumentError, "instant is .* duration"),
        (lambda: PACER.set_overrun(WaitMode.SPIN), ArgumentError, "policy is .*SPIN.*Overrun.SKIP"),
        (lambda: PACER.set_wait_mode(Overrun.SKIP), ArgumentError, "mode is .* WaitMode.SLEEP"),
        (lambda: PACER.set_spin(2e-3, 1e-3), ArgumentError, "least is 0.002, .* 0.001"),
        (lambda: CONTROL.set_speed(0), ArgumentError, "speed is 0, .* above 0"),
        (lambda: CONTROL.set_speed("fast"), TypeError, "speed is 'fast', .* number"),
        (lambda: CONTROL.schedule(1), simtick.PastError, "time is 1, .* passed .* 2s"),
        (lambda: CONTROL.pause_at(1), simtick.PastError, "time is 1, .* passed .* 2s"),
        (lambda: CONTROL.inject(-1), ArgumentError, "token is -1, .* from 0"),
        (lambda: CONTROL.inject("go"), TypeError, "token is 'go', .* int"),
        (lambda: CONTROL.read_trace(), simtick.UnsupportedError, "enable_trace"),
        (lambda: Pacer().control().halt(), simtick.ClosedError, "freed"),
        (lambda: copy.copy(PACER), TypeError, "pacer cannot be copied"),
        (lambda: pickle.dumps(CONTROL), TypeError, "control cannot be copied or pickled"),
        (lambda: pickle.dumps(TIMELINE), TypeError, "open it by name"),
        (lambda: Timeline.open(members=0), ArgumentError, "members is 0, .* from 1 to 64"),
        (lambda: TIMELINE.join(name="x" * 64), ArgumentError, "name is 'xx.* 63 bytes"),
        (lambda: TIMELINE.join(rank=2**31), ArgumentError, "rank is 2147483648"),
        (lambda: TIMELINE.control().inject(), simtick.UnsupportedError, "no inbox"),
        (lambda: TIMELINE.join().set_clock(time.time), simtick.UnsupportedError, "shared"),
        (
            lambda: TIMELINE.join(observer=True).set_overrun(Overrun.SLIP),
            simtick.UnsupportedError,
            "policy is .*SLIP.* observer",
        ),
    ],
)
def test_an_exception_names_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_an_exception_crosses_to_another_process():
    restarted = pickle.loads(pickle.dumps(simtick.Restarted(Fraction(3, 2))))
    assert (restarted.time, str(restarted)) == (1.5, "the timeline was restarted at 1.5 s")
