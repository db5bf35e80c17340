"""The C library through a plain foreign-function interface, with no package and no compiler.

Usage: python ctypes_loop.py path/to/libsimtick.so
"""

import sys
from ctypes import CDLL, Structure, byref, c_char_p, c_uint32, c_uint64, c_void_p

CAUSE_TICK = 2


class Time(Structure):
    _fields_ = (("secs", c_uint64), ("nanos", c_uint64))


class Step(Structure):
    _fields_ = (
        ("time", Time),
        ("lag", Time),
        ("due", c_uint64),
        ("skipped", c_uint64),
        ("token", c_uint64),
        ("cause", c_uint32),
        ("unused_here", c_uint32 * 5),
    )


library = CDLL(sys.argv[1])
library.simtick_status_message.restype = c_char_p


def check(status: int) -> None:
    if status != 0:
        sys.exit(library.simtick_status_message(status).decode())


ticker, pacer, step, end = c_void_p(), c_void_p(), Step(), Time(0, 50_000_000)
check(library.simtick_ticker_new_periodic(Time(0, 10_000_000), byref(ticker)))
check(library.simtick_pacer_new(ticker, Time(0, 0), byref(pacer)))
while True:
    check(library.simtick_pacer_wait(pacer, byref(end), None, byref(step)))
    if step.cause != CAUSE_TICK:
        break
    print(f"tick at {step.time.secs + step.time.nanos / 1e9:.2f} s")
library.simtick_pacer_free(pacer)
library.simtick_ticker_free(ticker)
