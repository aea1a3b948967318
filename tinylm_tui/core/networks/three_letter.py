"""Letters become places on a map, and one hidden layer reads the last few places."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from tinylm_tui.core.arrays import Floats, Ints
from tinylm_tui.core.names import Items
from tinylm_tui.core.networks.base import Table
from tinylm_tui.core.networks.layers import answer_cells, cross_entropy_backward
from tinylm_tui.core.networks.window import WindowNetwork
from tinylm_tui.core.recipe import Recipe


class Layers(NamedTuple):
    """Everything worked out on the way, with one column for each example."""

    inputs: Floats  # (context * embedding, n)
    hidden: Floats  # (hidden, n)
    logits: Floats  # (vocabulary, n)


class ThreeLetter(WindowNetwork):
    presets: ClassVar = {
        "default": Recipe(
            "three-letter", batch=128, rate=0.01, steps=30_000, context=3, embedding=3, hidden=32
        )
    }
    sizes = ("context", "embedding", "hidden")

    @staticmethod
    def layout(vocabulary_size: int, recipe: Recipe) -> dict[str, Table]:
        inputs, hidden = recipe.context * recipe.embedding, recipe.hidden
        return {
            "embeddings": Table((vocabulary_size, recipe.embedding), 0.1),
            "hidden": Table((hidden, inputs), inputs**-0.5),
            "hidden_bias": Table((hidden, 1)),
            "scores": Table((vocabulary_size, hidden), 0.1 * hidden**-0.5),
            "scores_bias": Table((vocabulary_size, 1)),
        }

    def cells(self, windows: Ints) -> Ints:
        """Where each input is in the table of embeddings: (..., context * embedding, n)"""
        width = self.recipe.embedding
        cells = windows.astype(np.intp)[..., None, :] * width + np.arange(width)[:, None]
        return cells.reshape(*windows.shape[:-2], -1, windows.shape[-1])

    def layers(self, cells: Ints) -> Layers:
        w = self.weights
        inputs = w["embeddings"].take(cells)
        hidden = w["hidden"].dot(inputs)
        hidden += w["hidden_bias"]
        np.tanh(hidden, out=hidden)
        logits = w["scores"].dot(hidden)
        logits += w["scores_bias"]
        return Layers(inputs, hidden, logits)

    def forward(self, windows: Ints) -> Floats:
        return self.layers(self.cells(windows)).logits

    def batches(self, items: Items, random: np.random.Generator) -> Iterator[tuple[Ints, Ints]]:
        windows, targets = self.draw(items, random)
        return zip(self.cells(windows), answer_cells(targets), strict=True)

    def backward(self, batch: tuple[Ints, Ints]) -> None:
        """Walk `layers` in reverse. d_x is the slope of the loss for x."""
        w, slopes = self.weights, self.slopes
        cells, answers = batch
        inputs, hidden, logits = self.layers(cells)

        d_logits = cross_entropy_backward(logits, answers)
        d_logits.dot(hidden.T, out=slopes["scores"])
        d_logits.dot(self._ones, out=slopes["scores_bias"])

        d_hidden = w["scores"].T.dot(d_logits)
        d_hidden *= 1 - hidden * hidden  # the slope of tanh
        d_hidden.dot(inputs.T, out=slopes["hidden"])
        d_hidden.dot(self._ones, out=slopes["hidden_bias"])

        d_inputs = w["hidden"].T.dot(d_hidden)
        d_table = slopes["embeddings"].ravel()  # each number collects from all the places using it
        d_table[:] = np.bincount(cells.ravel(), d_inputs.ravel(), len(d_table))

    @cached_property
    def _ones(self) -> Floats:
        """A bias is a weight on an input that is always 1."""
        return np.ones((self.recipe.batch, 1), self.flat.dtype)
