import copy
import gc
import pickle
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest

import simtick
from simtick import Pacer, Ticker


def next_second(time):
    return int(time) + 1


def test_ticks_come_in_bulk_as_a_buffer():
    assert Ticker.rate(2).fill(0, 3).tolist() == [[0, 500_000_000], [1, 0], [1, 500_000_000]]
    assert np.asarray(Ticker.rate(2).fill(0, 5)).dtype == np.uint64
    ending = Ticker.custom(lambda time: time + 1 if time < 2 else None)
    assert ending.fill(0, 9).shape == (2, 2)
    assert len(ending.fill(2, 9)) == len(ending.fill(0, 0)) == 0
    assert ending.next(2) is None


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda ticker: pickle.loads(pickle.dumps(ticker))]
)
def test_a_copy_has_the_same_ticks_and_a_life_of_its_own(duplicate):
    asked, delayed = Ticker.periodic(0.25), Ticker.rate("30000/1001", 0.001)
    asked.next(0.01)
    delayed.delay_until(1)
    inner = Ticker.merged(Ticker.periodic(0.3), Ticker.custom(next_second))
    inner.next(0.02)
    merged = Ticker.merged(asked, delayed, inner, Ticker.periodic(0.7))
    merged.delay_until(0.5)
    for original in [asked, delayed, inner, merged, Ticker.periodic(0.1)]:
        twin, spare = duplicate(original), duplicate(original)
        spare.delay_until(100)
        spare.close()
        ticks = original.fill(0.07, 60)
        assert twin.fill(0.07, 60) == ticks
        times = [secs + Fraction(nanos, 10**9) for secs, nanos in ticks.tolist()]
        assert [twin.due(time) for time in times] == [original.due(time) for time in times]


@pytest.mark.parametrize("asked_before", [0, 1, 2])
def test_next_follows_a_delay_and_a_close(asked_before):
    ticker, closed = Ticker.rate(1), Ticker.rate(1)
    for _ in range(asked_before):
        assert ticker.next(0) == closed.next(0) == 1
    for start in (5, 9):
        ticker.delay_until(start)
        assert ticker.next(0) == ticker.next(0) == start
    closed.close()
    with pytest.raises(simtick.ClosedError, match="ticker"):
        closed.next(0)


def test_threads_share_a_ticker():
    def rule(after):
        time.sleep(0)
        return int(after) + 1

    merged = Ticker.merged(Ticker.rate(1), Ticker.periodic(2, 0))
    for ticker in [merged, Ticker.custom(rule), Ticker.rate(1)]:
        with ThreadPoolExecutor(4) as pool:
            runs = pool.map(lambda each: [each.next(n) for n in range(300)], [ticker] * 8)
            assert list(runs) == [list(range(1, 301))] * 8


def test_a_rule_cannot_use_its_own_ticker_but_may_close_it():
    ticker = Ticker.custom(lambda time: ticker.next(time))
    with pytest.raises(simtick.BusyError, match="callback"):
        ticker.next(0)
    closing = Ticker.custom(lambda time: closing.close() or 1)
    assert closing.next(0) == 1
    with pytest.raises(simtick.ClosedError):
        closing.next(0)


def test_a_rule_lives_as_long_as_its_users_and_no_longer():
    class Model:
        def __init__(self):
            self.pacer = Pacer(Ticker.merged(Ticker.custom(self.rule)).copy())
            self.pacer.set_clock(self.clock)
            self.steps = iter(self.pacer)

        def rule(self, time):
            return time + Fraction(1, 10**9)

        def clock(self):
            return simtick.now()

    model = Model()
    gc.collect()
    assert next(model.steps).time_ns == 1
    gone = weakref.ref(model)
    del model
    gc.collect()
    assert gone() is None


def test_a_repr_says_how_it_was_made():
    ticker = Ticker.merged(Ticker.periodic(0.01, 2), Ticker.rate("30000/1001"))
    made = "Ticker.merged(Ticker.periodic(0.01, 2), Ticker.rate('30000/1001'))"
    assert repr(ticker) == made
    ticker.delay_until(1.5)
    assert repr(ticker) == f"<{made} from 1.5s>"
    ticker.close()
    assert repr(ticker) == f"<{made}, closed>"
