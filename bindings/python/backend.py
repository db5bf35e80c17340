"""maturin's build backend, with the manylinux tag that it otherwise gives only when run by hand."""

import os

from maturin import *  # noqa: F403

# With no value, this picks the oldest tag that the library satisfies.
os.environ.setdefault("MATURIN_PEP517_ARGS", "--compatibility")
