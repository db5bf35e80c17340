"""A heated tank and its thermostat, each in a process of its own, in lockstep. For Linux.

Usage: python process_rig.py [speed]. The result is the same at every speed, `inf` included.
"""

import multiprocessing
import os
import sys
from ctypes import Structure, c_double

import simtick

END = 0.5


class Wires(Structure):
    """simtick carries only time. Lockstep makes plain shared memory safe for the data."""

    _fields_ = (("temperature", c_double), ("power", c_double))


def tank(rig: str, wires: Wires) -> None:
    with simtick.Timeline.open(rig, members=2).join(0.001, name="tank") as pacer:
        for _ in pacer.ticks(until=END):
            wires.temperature += 0.001 * (wires.power - wires.temperature)


def thermostat(rig: str, wires: Wires) -> None:
    with simtick.Timeline.open(rig, members=2).join(0.01, name="thermostat", rank=1) as pacer:
        for _ in pacer.ticks(until=END):
            wires.power = 60 + 20 * (60 - wires.temperature)


def main(speed: float) -> None:
    context = multiprocessing.get_context("spawn")
    rig, wires = f"tank-{os.getpid()}", context.RawValue(Wires)
    with simtick.Timeline.open(rig, members=2) as timeline:
        timeline.control().set_speed(speed)
        processes = [context.Process(target=part, args=(rig, wires)) for part in (tank, thermostat)]
        for process in processes:
            process.start()
        for process in processes:
            process.join()
    if any(process.exitcode for process in processes):
        sys.exit("a part of the rig failed")
    print(f"{wires.temperature!r} degrees after {END} s")


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 1.0)
