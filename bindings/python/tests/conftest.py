import signal
import uuid
from collections.abc import Iterator

import pytest


@pytest.fixture
def name() -> str:
    """A timeline's name that no other run has."""
    return f"test-{uuid.uuid4().hex}"


@pytest.fixture
def ctrl_c() -> Iterator[None]:
    """A shell starts its background jobs with SIGINT ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
