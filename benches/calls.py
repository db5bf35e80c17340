"""The calls of calls.c through the Python package."""

import itertools
import math
import statistics
import timeit
from collections.abc import Callable

from simtick import Pacer, Ticker


def report(name: str, body: Callable[[], object], per: int = 1) -> None:
    seconds = statistics.median(timeit.repeat(body, number=1000, repeat=11))
    print(f"{name}\t{seconds * 1e6 / per}")


def report_next(name: str, ticker: Ticker) -> None:
    time: int | None = 0

    def advance() -> None:
        nonlocal time
        time = ticker.next_ns(time or 0)

    report(name, advance)


def main() -> None:
    rate = Ticker.rate("30000/1001")
    report_next("next, periodic", Ticker.periodic(0.001))
    report_next("next, rate", rate)
    report_next("next, custom", Ticker.custom(lambda time: int(time) + 1))
    for count in (2, 8, 64):
        members = [Ticker.periodic(0.001 + 140009e-9 * member, 0) for member in range(count)]
        report_next(f"next, merge of {count}", Ticker.merged(*members))
    report("fill of 8, per tick", lambda: rate.fill(5, 8), 8)
    report("fill of 1024, per tick", lambda: rate.fill(5, 1024), 1024)
    report("due", lambda: rate.due(5))
    report("count", lambda: rate.count(0, 10**9))
    report("nth", lambda: rate.nth(0, 10**9))
    report("ticker, new and free", lambda: Ticker.periodic(0.001, 0))
    report("pacer, new and free", lambda: Pacer().control())

    busy, idle = Pacer(1e-9), Pacer(3600)
    report("wait, a tick that is due", iter(busy).__next__)
    busy.control().set_speed(math.inf)
    report("wait, infinite speed", iter(busy).__next__)

    control, speeds, times = idle.control(), itertools.cycle((1, 2)), itertools.count(1)

    def schedule_and_wait() -> None:
        control.schedule(next(times) / 1e9)
        idle.wait()

    def inject_and_wait() -> None:
        control.inject()
        idle.wait()

    def pause_step_and_resume() -> None:
        control.pause()
        control.step()
        control.resume()

    report("poll, nothing due", lambda: idle.wait(timeout=0))
    report("time_left", idle.time_left)
    report("schedule and wait", schedule_and_wait)
    report("inject and wait", inject_and_wait)
    report("set_speed", lambda: control.set_speed(next(speeds)))
    report("pause, step and resume", pause_step_and_resume)
    report("snapshot", control.snapshot)
    idle.fileno()
    report("poll, with a descriptor", lambda: idle.wait(timeout=0))


if __name__ == "__main__":
    main()
