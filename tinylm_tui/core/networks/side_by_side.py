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


def each_times(x: Floats, matrix: Floats) -> Floats:
    """x Wᵀ, rounded as each row of x would be alone.

    One product of two matrices adds in another order. Now and then that moves a roll of the die
    to the next token, and then a text would depend on who else was writing.
    """
    whole, left_over = divmod(len(matrix), _ROWS_IN_CACHE)
    rows = max(0, whole - bool(left_over)) * _ROWS_IN_CACHE  # one row alone would be rounded apart
    blocks = matrix[:rows].reshape(-1, 1, _ROWS_IN_CACHE, matrix.shape[1])
    by_block = x[:, None] @ blocks.mT  # (blocks, tokens, 1, rows), worked out in that order
    y = by_block.swapaxes(0, 1).reshape(len(x), rows)
    return np.hstack([y, (x[:, None] @ matrix[rows:].T)[:, 0]]) if left_over else y


class _SideBySide(Transformer):
    """The same weights and the same `forward`, with a row for each text."""

    def __init__(self, model: Transformer, steps: Sequence[Step]) -> None:
        super().__init__(model.tokenizer, model.architecture, model.flat)
        self.flat_gradients = model.flat_gradients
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
            y = each_times(x, weight)
            return y + bias.value if bias else y, _no_backward

        return multiply

    def unembed(self, x: Floats, counted: Ints) -> tuple[Floats, Backward]:
        normed, _ = self.norm("final_norm", 0)(x)
        return each_times(normed, self.output.value).T, _no_backward


def read_side_by_side(model: Transformer, steps: Sequence[Step]) -> list[Floats]:
    """For each step, the logits that `forward` would give it alone."""
    tokens, previous, positions = np.hstack([step.batch[:3] for step in steps])
    every = np.arange(len(steps))
    logits, _ = _SideBySide(model, steps).forward(Batch(tokens, previous, positions, every, every))
    return np.hsplit(logits, len(steps))
