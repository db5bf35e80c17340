import math
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest

import simtick
from simtick import Activity, Cause, Ticker, Timeline, TraceKind

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs named timelines")


def two_members(name=None):
    """A started timeline at full speed, whose members tick every second, one after the other."""
    timeline = Timeline.open(name, members=2)
    timeline.control().set_speed(math.inf)
    first, second = timeline.join(1, name="first"), timeline.join(1, name="zweite ü", rank=1)
    assert second.wait(timeout=0) is None
    return timeline, first, second


def test_threads_run_in_lockstep_by_rank():
    timeline, order = Timeline.open(start=5, members=3), []
    timeline.control().set_speed(math.inf)

    def run(rank):
        with timeline.join(Ticker.rate(rank + 1), rank=rank) as pacer:
            order.extend((step.time, rank) for step in pacer.ticks(105))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(run, range(3)))
    assert order == sorted(order)
    assert len(order) == 100 + 200 + 300


def test_lookahead_lets_the_others_run_ahead_and_an_observer_holds_nobody():
    timeline = Timeline.open(members=2)
    timeline.control().set_speed(math.inf)
    slow, fast = timeline.join(10, lookahead="3s"), timeline.join(1)
    observer = timeline.join(1, observer=True)
    slow.finish()
    assert [step.time for step in iter(lambda: fast.wait(timeout=0), None)] == [*range(1, 13)]
    assert observer.wait().time == 1


def test_an_infinite_lookahead_holds_nobody():
    timeline = Timeline.open(members=2)
    timeline.control().set_speed(math.inf)
    with timeline.join(1, lookahead=math.inf) as slow, timeline.join(10**6) as fast:
        slow.finish()
        assert fast.wait(timeout=0).time == 10**6


def test_leaving_a_loop_finishes_its_step():
    _, first, second = two_members()
    for _ in first:
        assert second.wait(timeout=0) is None
        break
    assert second.wait(timeout=0).time == 1
    second.finish()
    for step in first.until(2):
        assert (step.time, second.wait(timeout=0)) == (2, None)
    assert second.wait(timeout=0).time == 2


def test_an_old_iterator_does_not_finish_a_later_step():
    _, first, second = two_members()
    steps = iter(first)
    next(steps)
    assert first.wait(1).cause is Cause.LIMIT
    del steps
    assert second.wait(timeout=0) is None


def test_a_restart_is_raised_from_the_loop_and_time_waits_for_the_reset():
    _, first, second = two_members()
    first.finish()
    first.restart(10)
    with pytest.raises(simtick.Restarted) as raised:
        for _ in second:
            pass
    assert raised.value.time == 10
    assert first.wait(timeout=0) is None
    second.finish()
    assert first.wait(timeout=0).time == 11


def test_the_listing_says_who_holds_whom():
    timeline, first, second = two_members()
    first.wait()
    assert second.wait(timeout=0) is None
    holder, held = sorted(timeline.pacers(), key=lambda pacer: pacer.rank)
    assert (holder.name, holder.activity, holder.held_by) == ("first", Activity.WORKING, None)
    assert (held.name, held.activity, held.held_by) == ("zweite ü", Activity.HELD, holder.id)
    assert (holder.process, holder.lookahead, holder.observer) == (os.getpid(), 0, False)
    assert (holder.snapshot.time, holder.snapshot.ticks, holder.snapshot.started) == (1, 1, True)
    assert repr(timeline) == "<simtick.Timeline of 2, at 1s, running, speed inf>"
    assert repr(first).startswith("<simtick.Pacer 'first' at 1s")


def test_the_timelines_control_halts_everybody_and_outlives_its_handle():
    timeline, first, second = two_members()
    with timeline:
        control = timeline.control()
    control.halt()
    assert list(first) == list(second) == []
    with pytest.raises(simtick.ClosedError, match="timeline"):
        timeline.join()


@linux
def test_a_name_is_found_listed_and_traced(name):
    with pytest.raises(simtick.NotFoundError, match=name):
        Timeline.attach(name)
    with pytest.raises(simtick.ArgumentError, match=r"name is 'a/b', .* ASCII"):
        Timeline.open("a/b")
    with Timeline.open(name) as timeline, timeline.join(0.001) as pacer:
        with pytest.raises(simtick.MismatchError, match=name):
            Timeline.open(name, members=2)
        assert name in Timeline.names()
        tool = Timeline.attach(name)
        assert (tool.name, tool.members) == (name, 1)
        list(pacer.ticks(0.002))
        (member,) = tool.pacers()
        records = tool.read_trace(member.id).records
        assert [each.time_ns for each in records if each.kind is TraceKind.TICK] == [
            10**6,
            2 * 10**6,
        ]
        with pytest.raises(simtick.NotFoundError, match="id is"):
            tool.read_trace(member.id + 1000)
    assert name not in Timeline.names()


def die_in_the_third_step(name):
    for step in Timeline.open(name, members=2).join(1):
        if step.time == 3:
            os._exit(1)


@linux
def test_a_loss_is_raised_from_the_loop_and_iterating_again_goes_on(name):
    process = multiprocessing.get_context("spawn").Process(
        target=die_in_the_third_step, args=[name]
    )
    with Timeline.open(name, members=2) as timeline, timeline.join(1, rank=1) as pacer:
        timeline.control().set_speed(math.inf)
        process.start()
        steps, times = pacer.ticks(5), []
        with pytest.raises(simtick.Lost):
            times.extend(step.time for step in steps)
        assert times == [1, 2]
        assert [step.time for step in steps] == [3, 4, 5]
    process.join()


@linux
def test_the_command_steers_a_timeline(name):
    def simtick_command(*arguments):
        return subprocess.run([sys.executable, "-m", "simtick", *arguments], capture_output=True)

    assert simtick.__version__.encode() in simtick_command("--version").stdout
    assert simtick_command("status", name).returncode == 1
    with Timeline.open(name) as timeline:
        assert simtick_command("speed", name, "2.5").returncode == 0
        assert timeline.control().snapshot().requested_speed == Fraction(5, 2)
