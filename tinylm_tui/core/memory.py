"""Hints to the C allocator, which decides most of what NumPy's temporary arrays cost."""

import ctypes
from contextlib import suppress
from functools import cache

import numpy as np

_M_ARENA_MAX = -8  # from malloc.h


@cache
def keep_freed_memory() -> None:
    """Freeing one large block teaches glibc to hold on to twice that much.

    Without this, a training step spends a third of its time getting memory back.
    """
    np.empty(12 << 20, np.uint8)


def return_freed_memory() -> None:
    with suppress(AttributeError):  # only glibc has this, and only it needs it
        ctypes.CDLL(None).malloc_trim(0)


def share_one_heap() -> None:
    """Otherwise each thread keeps what it has freed to itself."""
    with suppress(AttributeError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
