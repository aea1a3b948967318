"""Many texts, each one token further, for one reading of the weights.

A token's time goes mostly on fetching the weights from memory, so texts that go through together
are much cheaper. Only attention keeps them apart: each has its own keys and values.
"""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tinylm_tui.core.arrays import Floats, Ints
from tinylm_tui.core.networks.layers import Backward, Layer
from tinylm_tui.core.networks.packing import Batch
from tinylm_tui.core.networks.transformer import Cache, Trace, Transformer

_ROWS_IN_CACHE = 64  # of a matrix, which the processor keeps at hand for every token
_attending = threading.Lock()
"""Attention is many tiny operations. Two threads at it would keep trading Python's own lock."""


class Step(NamedTuple):
    """One token, and the cache of the text before it."""

    batch: Batch
    cache: Cache


def _no_backward(d_y: Floats) -> Floats:
    raise NotImplementedError("Texts are only read side by side, never learned.")


def each_times(x: Floats, matrix: Floats, group: int) -> Floats:
    """x Wᵀ, with each row of x rounded the same way, whatever rows come with it.

    A product's shape decides the order in which it adds. Now and then that moves a roll of the
    die to the next token, and then a text would depend on who else was writing. So every product
    here is of one `group` of rows, filled up with zeros.
    """
    groups = np.zeros((-(-len(x) // group), group, x.shape[1]), x.dtype)
    groups.reshape(-1, x.shape[1])[: len(x)] = x
    whole, left_over = divmod(len(matrix), _ROWS_IN_CACHE)
    rows = max(0, whole - bool(left_over)) * _ROWS_IN_CACHE  # one row alone would be rounded apart
    blocks = matrix[:rows].reshape(-1, 1, _ROWS_IN_CACHE, matrix.shape[1])
    by_block = groups @ blocks.mT  # (blocks, groups, group, rows), worked out in that order
    y = by_block.transpose(1, 2, 0, 3).reshape(len(groups), group, rows)
    if left_over:
        y = np.concatenate([y, groups @ matrix[rows:].T], axis=2)
    return y.reshape(-1, len(matrix))[: len(x)]


def quickest_group() -> int:
    """Four rows at a time are twice as quick as one with AVX-512, and slower without."""
    features = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    return 4 if any(name.startswith(("AVX512", "X86_V4")) for name in features) else 1


class _SideBySide(Transformer):
    """The same weights and the same `forward`, with a row for each text."""

    def __init__(self, model: Transformer, steps: Sequence[Step], group: int) -> None:
        super().__init__(model.tokenizer, model.architecture, model.flat)
        self.flat_gradients, self._group = model.flat_gradients, group
        self._attends = [model.attend(batch, cache, None) for batch, cache in steps]

    def attend(
        self, batch: Batch, cache: Cache | None, trace: Trace | None
    ) -> Callable[[int], Layer]:
        def each_alone(x: Floats, layer: int) -> tuple[Floats, Backward]:
            rows = zip(self._attends, x[:, None], strict=True)
            with _attending:
                read = [attend(layer)(row)[0] for attend, row in rows]
            return np.concatenate(read), _no_backward

        return lambda layer: partial(each_alone, layer=layer)

    def linear(self, name: str, layer: int) -> Layer:
        weight, bias = self.weights[name][layer], self._bias(name, layer)

        def multiply(x: Floats) -> tuple[Floats, Backward]:
            y = each_times(x, weight, self._group)
            return y + bias.value if bias else y, _no_backward

        return multiply

    def unembed(self, x: Floats, counted: Ints) -> tuple[Floats, Backward]:
        normed, _ = self.norm("final_norm", 0)(x)
        return each_times(normed, self.output.value, self._group).T, _no_backward


def read_side_by_side(model: Transformer, steps: Sequence[Step], group: int) -> list[Floats]:
    """For each step, the logits that it would get with no other step beside it."""
    tokens, previous, positions = np.hstack([step.batch[:3] for step in steps])
    every = np.arange(len(steps))
    batch = Batch(tokens, previous, positions, every, every)
    logits, _ = _SideBySide(model, steps, group).forward(batch)
    return np.hsplit(logits, len(steps))
