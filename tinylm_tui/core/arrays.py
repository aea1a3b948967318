"""Names for array types, and a few things that NumPy has no one call for."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Complexes = NDArray[np.complexfloating[Any, Any]]
Flags = NDArray[np.bool_]


def highest(values: Floats, axis: int) -> Floats:
    """`max`, keeping the axis. NumPy's own is slow along many short rows."""
    if axis != -1:
        return np.asarray(np.maximum.reduce(values, axis, keepdims=True))
    starts = np.arange(0, values.size, values.shape[-1])
    return np.maximum.reduceat(values.ravel(), starts).reshape(*values.shape[:-1], 1)


def total(values: Floats, axis: int) -> Floats:
    """Likewise for `sum`."""
    if axis != -1:
        return np.asarray(np.add.reduce(values, axis, keepdims=True))
    return np.asarray(np.einsum("...i->...", values)[..., None])


def runs(values: Ints) -> tuple[Ints, Ints]:
    """The distinct values of a sorted array, and the edges of each one's run.

    [5, 5, 7] gives [5, 7] and [0, 2, 3], so the differences of the edges are the counts.
    """
    changes = np.empty(len(values) + 1, bool)
    changes[0] = changes[-1] = True
    np.not_equal(values[1:], values[:-1], out=changes[1:-1])
    (edges,) = changes.nonzero()
    return values[edges[:-1]], edges


def renumber(values: Ints) -> tuple[Ints, Ints]:
    """The distinct values in order, and each value's place among them.

    [70, 50, 70] gives [50, 70] and [1, 0, 1].
    """
    return np.unique(values, return_inverse=True)


def positions_in(lengths: Ints) -> Ints:
    """Each token's position in its own sequence: lengths 3, 2 give 0, 1, 2, 0, 1."""
    firsts: Ints = np.repeat(lengths.cumsum() - lengths, lengths)
    return np.arange(len(firsts)) - firsts
