"""What the objects that own a handle share."""

from collections.abc import Callable
from ctypes import byref
from typing import Any, TypeVar

from ._errors import check
from ._native import Handle

_Self = TypeVar("_Self", bound="Owner")


def construct(new: Callable[..., int], free: Callable[[Handle], Any], *inputs: object) -> Handle:
    handle = Handle()
    handle.free = free
    check(new(*inputs, byref(handle)))
    return handle


class Owner:
    # None once closed. The library takes that for a null pointer, and refuses it.
    _handle: Handle | None

    def close(self) -> None:
        """Frees it now, or as soon as a call that is using it returns."""
        self._handle = None

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
