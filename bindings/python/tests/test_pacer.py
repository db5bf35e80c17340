import json
import math
import pickle
import threading
import time
from datetime import datetime
from fractions import Fraction

import pytest

import simtick
from simtick import Cause, Overrun, Pacer, State, Ticker, TraceKind


class Clock:
    """A host's clock, which the test sets."""

    def __init__(self, pacer):
        self.reading = 0
        pacer.set_clock(lambda: self.reading)
        assert pacer.wait(timeout=0) is None


def at_full_speed(ticks):
    pacer = Pacer(ticks)
    pacer.control().set_speed(math.inf)
    return pacer


def drain(pacer):
    return list(iter(lambda: pacer.wait(timeout=0), None))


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


def test_a_step_formats_compares_and_pickles():
    step = at_full_speed(Ticker.rate(8)).wait()
    assert (step.time, step.time_ns, step.lag, step.work) == (Fraction(1, 8), 125_000_000, 0, 0)
    assert (f"{step.seconds:.2f}", json.dumps(step.seconds)) == ("0.12", "0.125")
    assert repr(step) == "<simtick.Step TICK at 0.125s, due 0b1>"
    assert {pickle.loads(pickle.dumps(step))} == {step}


def test_handles_say_where_they_stand():
    pacer = Pacer(0.5, start=2)
    control = pacer.control()
    control.pause()
    assert repr(pacer) == "<simtick.Pacer at 2s, paused, speed 1, on Ticker.periodic(0.5)>"
    assert repr(control) == "<simtick.Control at 2s, paused, speed 1>"
    assert repr(pacer.until(3)) == f"<simtick.Steps until 3s of {pacer!r}>"
    pacer.close()
    assert (repr(pacer), repr(control)) == ("<simtick.Pacer closed>", "<simtick.Control closed>")


def test_a_subclass_takes_arguments_of_its_own():
    class Frames(Pacer):
        def __init__(self, hertz, *, label):
            super().__init__(Ticker.rate(hertz))
            self.label = label

    frames = Frames(1000, label="camera")
    assert (frames.wait().time_ns, frames.label) == (1_000_000, "camera")


def test_an_infinite_tolerance_allows_any_lag():
    pacer = Pacer(1)
    pacer.set_overrun(Overrun.FAIL, math.inf)
    Clock(pacer).reading = 10**9
    step = pacer.wait()
    assert (step.lag, step.late) == (10**9 - 1, False)


def test_ticks_leaves_out_events_and_the_limit():
    pacer = at_full_speed(1)
    pacer.control().schedule(1.5)
    assert [step.time for step in pacer.ticks(3)] == [1, 2, 3]
    assert [step.time for step in pacer.ticks(4.5)] == [4]
    assert pacer.time == 4.5


def test_iteration_ends_with_the_last_tick_and_stays_ended():
    pacer = at_full_speed(Ticker.custom(lambda time: time + 1 if time < 2 else math.inf))
    steps = pacer.until(math.inf)
    assert [step.time for step in steps] == [1, 2]
    with pytest.raises(simtick.Ended):
        pacer.wait()
    pacer.restart(0)
    assert list(steps) == []
    assert len(list(pacer)) == 2


def test_an_exception_leaves_a_loop_over_a_custom_ticker_unchanged():
    pacer = at_full_speed(Ticker.custom(lambda time: time + 1))
    with pytest.raises(KeyError, match="mine"):
        for _ in pacer:
            raise KeyError("mine")
    assert pacer.wait().time == 2


def test_a_callbacks_exception_comes_from_the_wait_that_called_it():
    answers = iter([1, "wrong", 2])
    pacer = at_full_speed(Ticker.custom(lambda time: float(next(answers))))
    assert pacer.wait().time == 1
    with pytest.raises(ValueError, match="wrong"):
        pacer.wait()
    assert pacer.wait().time == 2
    pacer.set_ticker(1)
    pacer.control().set_speed(1)
    pacer.set_clock(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        pacer.wait()


def test_an_infinite_limit_is_none_and_a_negative_timeout_has_run_out():
    pacer = Pacer()
    assert pacer.wait(math.inf, timeout=-0.5) is None
    assert pacer.time_left(math.inf) is None
    pacer.control().inject(7)
    assert pacer.wait(math.inf, timeout=math.inf).token == 7


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        (Overrun.CATCH_UP, [(20, 0, False), (30, 0, False), (40, 0, False)]),
        (Overrun.SKIP, [(40, 2, False)]),
        (Overrun.SLIP, [(20, 0, False)]),
        (Overrun.FAIL, [(20, 0, True), (30, 0, True), (40, 0, False)]),
    ],
)
def test_overruns_on_the_hosts_clock(policy, expected):
    pacer = Pacer(10)
    pacer.set_overrun(policy, tolerance=5)
    clock = Clock(pacer)
    clock.reading = 10
    assert not pacer.wait().overrun
    clock.reading = 45
    steps = drain(pacer)
    assert [(step.time, step.skipped, step.late) for step in steps] == expected
    assert (steps[0].overrun, steps[0].work, steps[0].lag) == (True, 35, 45 - steps[0].time)


def test_finish_ends_the_work_on_a_step():
    pacer = Pacer(10)
    clock = Clock(pacer)
    clock.reading = 10
    pacer.wait()
    clock.reading = 13
    pacer.finish()
    clock.reading = 22
    step = pacer.wait()
    assert (step.overrun, step.work, step.lag) == (False, 3, 2)


def test_the_hosts_clock_may_be_the_calendar_and_may_jump():
    pacer, jump = Pacer(3600), [0]
    pacer.set_clock(lambda: time.time() + jump[0])
    pacer.start_at(time.time())
    threading.Timer(0.02, lambda: (jump.insert(0, 3600), pacer.control().wake())).start()
    assert pacer.wait().time == 3600


def test_now_runs_between_steps_and_stands_at_pause_at():
    pacer = Pacer(10)
    control, clock = pacer.control(), Clock(pacer)
    control.pause_at(25)
    clock.reading = 4
    assert (drain(pacer), control.now()) == ([], 4)
    clock.reading = 100
    assert [step.time for step in drain(pacer)] == [10, 20]
    assert (control.now(), control.snapshot().state, pacer.time) == (25, State.PAUSED, 20)


def test_cancel_and_clear_halt():
    pacer = at_full_speed(None)
    control = pacer.control()
    for at, token in enumerate([0, 1, 0, 2, 3], 1):
        control.schedule(at, token)
    assert (pacer.cancel(0), pacer.wait().token) == (2, 1)
    control.halt()
    assert list(pacer) == []
    pacer.clear_halt()
    assert (pacer.wait().token, pacer.cancel(), pacer.wait(timeout=0)) == (2, 1, None)


def test_a_trace_is_read_on_from_its_cursor():
    pacer = Pacer(0.001)
    control, began = pacer.control(), simtick.now() * 10**9
    pacer.enable_trace()
    list(pacer.until(0.002))
    records, cursor, missed = control.read_trace()
    kinds = [TraceKind.TICK, TraceKind.TICK, TraceKind.LIMIT]
    assert ([record.kind for record in records], cursor, missed) == (kinds, 3, 0)
    for record in records:
        assert began + record.time_ns <= record.deadline_ns <= record.release_ns <= record.end_ns
    assert control.read_trace(cursor) == ([], 3, 0)
    pacer.set_ticker(1e-9)
    assert len(list(pacer.ticks(0.002 + 5000e-9))) == 5000
    later = control.read_trace(cursor)
    assert (len(later.records) + later.missed, later.cursor) == (5001, 5004)
    assert later.missed > 0


@pytest.mark.parametrize("mode", simtick.WaitMode)
def test_no_wait_mode_is_early(mode):
    pacer = Pacer(0.002)
    pacer.set_wait_mode(mode)
    pacer.set_spin("10us", math.inf)
    began = simtick.now()
    assert all(simtick.now() >= began + step.time for step in pacer.until(0.01))


def test_a_boost_says_what_it_got():
    got = []
    thread = threading.Thread(target=lambda: got.append(simtick.boost_thread(0.001)))
    thread.start()
    thread.join()
    assert isinstance(got[0], simtick.Boost)
