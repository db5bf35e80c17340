"""The calls of calls.c through the Python package."""

import itertools
import math
import os
import statistics
import timeit
from collections.abc import Callable
from datetime import datetime, timezone
from functools import partial

from simtick import Halted, Overrun, Pacer, Ticker, Timeline, WaitMode, boost_thread

HOUR, NANOSECOND = 3600, 1e-9


def report(name: str, body: Callable[[], object], per: int = 1, calls: int = 1000) -> None:
    seconds = statistics.median(timeit.repeat(body, number=calls, repeat=11))
    print(f"{name}\t{seconds * 1e9 / calls / per}")


def report_next(name: str, ticker: Ticker) -> None:
    def advance() -> None:
        time = 0
        for _ in range(100):
            time = ticker.next_ns(time) or 0

    report(name, advance, 100, calls=100)


def report_steps(name: str, pacer: Pacer) -> None:
    steps = iter(pacer)

    def take() -> None:
        for _ in itertools.islice(steps, 100):
            pass

    report(name, take, 100, calls=100)


def tickers() -> None:
    rate = Ticker.rate("30000/1001")
    report_next("next, periodic", Ticker.periodic(0.001))
    report_next("next, rate", rate)
    report_next("next, custom", Ticker.custom(lambda time: int(time) + 1))
    for count in (2, 8, 64):
        members = [Ticker.periodic(0.001 + 140009e-9 * member, 0) for member in range(count)]
        report_next(f"next, merge of {count}", Ticker.merged(*members))
    report("next, past the year 2242", lambda: rate.next_ns(2**63 * 10**9))
    report("fill of 8, per tick", lambda: rate.fill(5, 8), 8)
    report("fill of 1024, per tick", lambda: rate.fill(5, 1024), 1024)
    report("due", lambda: rate.due(5))
    report("count", lambda: rate.count(0, 10**9))
    report("nth", lambda: rate.nth(0, 10**9))
    report("delay_until", lambda: rate.delay_until(5))
    report("ticker, new and free", lambda: Ticker.periodic(0.001, 0))


def busy_pacers() -> None:
    report("pacer, new and free", lambda: Pacer().control())
    busy, traced = Pacer(NANOSECOND), Pacer(NANOSECOND)
    report_steps("wait, a tick that is due", busy)

    def finish_and_wait() -> None:
        busy.finish()
        busy.wait()

    report("finish and wait, a tick that is due", finish_and_wait)
    busy.control().set_speed(math.inf)
    report_steps("wait, infinite speed", busy)
    traced.enable_trace()
    report_steps("wait, a tick that is due, traced", traced)
    read = traced.control().read_trace
    report("read_trace, per record", read, len(read().records), calls=2)


def idle_pacer() -> None:
    hourly, far_ahead = Ticker.periodic(HOUR), datetime(9000, 1, 1, tzinfo=timezone.utc)
    idle = Pacer(hourly)
    control, speeds, times = idle.control(), itertools.cycle((1, 2)), itertools.count(1)
    poll = partial(idle.wait, timeout=0)

    def report_in_turn(name: str, *calls: Callable[[], object]) -> None:
        def body() -> None:
            for call in calls:
                call()

        report(name, body)

    def meet_halt() -> None:
        try:
            idle.wait()
        except Halted:
            return

    report("poll, nothing due", poll)
    report("time_left", idle.time_left)
    report_in_turn("schedule and wait", lambda: control.schedule(next(times) / 1e9), idle.wait)
    report_in_turn("inject and wait", control.inject, idle.wait)
    report("set_speed", lambda: control.set_speed(next(speeds)))
    report_in_turn("pause, step and resume", control.pause, control.step, control.resume)
    report("snapshot", control.snapshot)
    report("now", control.now)
    report("pause_at", partial(control.pause_at, 10**9))
    report_in_turn("schedule and cancel", partial(control.schedule, HOUR), partial(idle.cancel, 0))
    for _ in range(4000):
        control.schedule(HOUR, 1)
    report("cancel, 4000 others pending", partial(idle.cancel, 0), calls=200)
    idle.cancel()
    report_in_turn("reset_statistics and poll", control.reset_statistics, poll)
    report_in_turn("halt, wait and clear_halt", control.halt, meet_halt, idle.clear_halt)
    report_in_turn("halt, wait and restart", control.halt, meet_halt, partial(idle.restart, 0))
    report_in_turn("start_at_utc and poll", partial(idle.start_at, far_ahead), poll)
    report("set_ticker", partial(idle.set_ticker, hourly))
    report_in_turn(
        "set_overrun and set_wait_mode",
        partial(idle.set_overrun, Overrun.CATCH_UP),
        partial(idle.set_wait_mode, WaitMode.ADAPTIVE),
    )
    report("set_spin", partial(idle.set_spin, 0, 0.0001))
    idle.restart(0)
    idle.fileno()
    report("poll, with a descriptor", poll)

    clocked = Pacer(hourly)
    clocked.set_clock(lambda: 0)
    wake = clocked.control().wake
    report_in_turn("wake and poll, host clock", wake, partial(clocked.wait, timeout=0))


def timelines() -> None:
    name = f"bench-{os.getpid()}"
    report("timeline, open and free", Timeline.open)
    report("named timeline, open and free", partial(Timeline.open, name), calls=200)
    with Timeline.open(name, members=64) as waiting:
        report("attach and free", partial(Timeline.attach, name), calls=200)
        report("join and free", waiting.join, calls=200)
    with Timeline.open(name).join(NANOSECOND) as member:
        report_steps("member's wait, named timeline", member)
    with Timeline.open().join(NANOSECOND) as member:
        report_steps("member's wait, a tick that is due", member)
        member.control().set_speed(math.inf)
        report_steps("member's wait, infinite speed", member)
    for count in (2, 64):
        timeline = Timeline.open(members=count)
        members = [timeline.join(HOUR) for _ in range(count)]
        for member in members:
            member.wait(timeout=0)
        report(f"now, {count} members", timeline.control().now)
        report(f"list, {count} members", timeline.pacers, calls=100)


def main() -> None:
    tickers()
    busy_pacers()
    idle_pacer()
    timelines()
    # Last, as it may make this thread real-time.
    report("thread_boost", partial(boost_thread, 0.001))


if __name__ == "__main__":
    main()
