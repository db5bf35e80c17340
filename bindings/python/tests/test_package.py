"""The package against the rest of the project: the header, the stubs and the version."""

import importlib.metadata
import re
import subprocess
import sys
from pathlib import Path

import simtick

PROJECT = Path(__file__).parents[3]

TYPED_PROGRAM = """
import numpy as np
import simtick

pacer = simtick.Pacer(np.float32(0.01), start=np.int64(0), inbox=np.uint8(4))
pacer.control().schedule(np.timedelta64(5, "ms"), np.uint64(1))
pacer.control().set_speed(np.float64(2))
seconds: float = pacer.wait().seconds
pacer.wait(timeout=0).seconds  # type: ignore[union-attr]
simtick.Ticker.rate([60])  # type: ignore[arg-type]
"""


def test_the_version_is_the_librarys():
    version = re.search('^version = "(.*)"', (PROJECT / "Cargo.toml").read_text(), re.M)[1]
    assert simtick.__version__ == importlib.metadata.version("simtick") == version


def test_the_enums_have_the_headers_values():
    lines = re.findall(r"^SIMTICK_(\w+) = (\d+)", (PROJECT / "tests/abi.txt").read_text(), re.M)
    for kind, prefixes in [
        (simtick.Activity, "ACTIVITY"),
        (simtick.Boost, "BOOST"),
        (simtick.Cause, "CAUSE"),
        (simtick.Overrun, "OVERRUN"),
        (simtick.State, "STATE"),
        (simtick.TraceKind, "CAUSE MARK"),
        (simtick.WaitMode, "WAIT"),
    ]:
        header = {
            name.partition("_")[2]: int(value)
            for name, value in lines
            if name.partition("_")[0] in prefixes.split()
        }
        assert kind.__members__ == header


def test_the_stubs_match_the_module(tmp_path):
    subprocess.check_call([sys.executable, "-m", "mypy.stubtest", "simtick._native"], cwd=tmp_path)


def test_the_stubs_accept_numpys_scalars(tmp_path):
    command = [sys.executable, "-m", "mypy", "--strict", "-c", TYPED_PROGRAM]
    subprocess.check_call(command, cwd=tmp_path)
