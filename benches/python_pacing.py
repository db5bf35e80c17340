"""A 1 kHz loop in Python, beside the loops that people write with time.sleep and simpy.rt."""

import asyncio
import runpy
import time
from collections.abc import Callable, Generator
from fractions import Fraction
from pathlib import Path

import simpy
import simpy.rt

from simtick import Pacer

TICKS, TURNS, PERIOD_NS = 500, 4, 1_000_000
SIMPY_EXAMPLE = runpy.run_path(str(Path(__file__).parents[1] / "examples/simpy_environment.py"))


def pacer_at(start_ns: int) -> Pacer:
    pacer = Pacer(Fraction(PERIOD_NS, 10**9))
    pacer.start_at(Fraction(start_ns, 10**9))
    return pacer


def with_simtick(start_ns: int) -> list[int]:
    return [time.monotonic_ns() for _ in zip(range(TICKS), pacer_at(start_ns), strict=False)]


def with_asyncio(start_ns: int) -> list[int]:
    async def loop(pacer: Pacer) -> list[int]:
        return [(await pacer.wait_async(), time.monotonic_ns())[1] for _ in range(TICKS)]

    return asyncio.run(loop(pacer_at(start_ns)))


def with_sleep(length_ns: Callable[[int], int]) -> Callable[[int], list[int]]:
    def loop(start_ns: int) -> list[int]:
        readings = []
        for tick in range(1, TICKS + 1):
            time.sleep(max(0, length_ns(start_ns + tick * PERIOD_NS)) / 1e9)
            readings.append(time.monotonic_ns())
        return readings

    return loop


def run_simpy(env: simpy.Environment) -> list[int]:
    readings = []

    def process() -> Generator[simpy.Event, None, None]:
        for _ in range(TICKS):
            yield env.timeout(PERIOD_NS / 1e9)
            readings.append(time.monotonic_ns())

    env.run(env.process(process()))
    return readings


def with_paced_simpy(start_ns: int) -> list[int]:
    env = SIMPY_EXAMPLE["PacedEnvironment"]()
    env.pacer.start_at(Fraction(start_ns, 10**9))
    return run_simpy(env)


def with_simpy_rt(start_ns: int) -> list[int]:
    env = simpy.rt.RealtimeEnvironment(strict=False)
    env.real_start = start_ns / 1e9
    return run_simpy(env)


def main() -> None:
    loops = {
        "simtick": with_simtick,
        "simtick with asyncio": with_asyncio,
        "`time.sleep` until the deadline": with_sleep(lambda due: due - time.monotonic_ns()),
        "`time.sleep(0.001)`, over 500 ticks": with_sleep(lambda _: PERIOD_NS),
        "SimPy on simtick": with_paced_simpy,
        "`simpy.rt`": with_simpy_rt,
    }
    lateness: dict[str, list[float]] = {name: [] for name in loops}
    cpu = dict.fromkeys(loops, 0.0)
    for name, loop in TURNS * list(loops.items()):
        used, start = time.thread_time_ns(), time.monotonic_ns()
        readings = loop(start)
        cpu[name] += (time.thread_time_ns() - used) / (readings[-1] - start) * 100 / TURNS
        lateness[name] += [(at - start - k * PERIOD_NS) / 1e3 for k, at in enumerate(readings, 1)]

    print("| Python at 1 kHz, lateness in µs | p50 | p99 | CPU % |\n|---|--:|--:|--:|")
    for name, late in lateness.items():
        p50, p99 = (sorted(late)[len(late) * percent // 100] for percent in (50, 99))
        print(f"| {name} | {p50:.1f} | {p99:.1f} | {cpu[name]:.1f} |")


if __name__ == "__main__":
    main()
