"""The declarations of simtick.h."""

import ctypes
import sys
from collections.abc import Callable
from ctypes import POINTER, c_double, c_int32, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

OK, HALTED, TIMEOUT, LATE, END, IDLE = range(6)
NULL = -1
DEFAULT_INBOX = 4096


class Pair(ctypes.Structure):
    _fields_ = (("secs", c_uint64), ("nanos", c_uint64))


class RawStep(ctypes.Structure):
    _fields_ = (
        ("time", Pair),
        ("lag", Pair),
        *((name, c_uint64) for name in ("due", "skipped", "token")),
        ("cause", c_uint32),
        ("reserved", c_uint32 * 5),
    )


class RawSnapshot(ctypes.Structure):
    _fields_ = (
        ("time", Pair),
        *((name, c_double) for name in ("requested_speed", "achieved_speed")),
        *((name, c_uint64) for name in ("ticks", "events", "overruns", "skipped")),
        *((name, Pair) for name in ("forgiven", "lateness_p50", "lateness_p99", "lateness_max")),
        ("load", c_double),
        ("state", c_uint32),
        ("reserved", c_uint32 * 13),
    )


Rule = ctypes.CFUNCTYPE(c_int32, c_void_p, Pair, POINTER(Pair))

_NAMES = {"win32": "simtick.dll", "darwin": "libsimtick.dylib"}
_PATH = str(Path(__file__).with_name(_NAMES.get(sys.platform, "libsimtick.so")))

# Calls that do not block keep the GIL. No argument types are declared, as checking them would
# double the cost of a call: every argument must be a ctypes value, a handle or None.
library = ctypes.PyDLL(_PATH)
library.simtick_status_message.restype = ctypes.c_char_p
library.simtick_time_now.restype = Pair
blocking_wait: Callable[..., int] = ctypes.CDLL(_PATH).simtick_pacer_wait


class Handle(c_void_p):
    """Freed with its last reference, so never under a call that is using it."""

    free: Callable[["Handle"], Any]
    # The callbacks that the library may call through this handle.
    callbacks: tuple[object, ...] = ()

    def __del__(self) -> None:
        self.free(self)
