"""The smallest network: a score for every pair of letters. It learns what counting knows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from tinylm_tui.core.arrays import Floats, Ints
from tinylm_tui.core.names import Items
from tinylm_tui.core.networks.base import Table
from tinylm_tui.core.networks.layers import softmax
from tinylm_tui.core.networks.window import WindowNetwork
from tinylm_tui.core.recipe import Recipe


class OneLetter(WindowNetwork):
    presets: ClassVar = {"default": Recipe("one-letter", batch=4096, rate=0.005, steps=1762)}
    block = 8

    @staticmethod
    def layout(vocabulary_size: int, recipe: Recipe) -> dict[str, Table]:
        return {"scores": Table((vocabulary_size, vocabulary_size))}  # (next, previous)

    def forward(self, windows: Ints) -> Floats:
        return np.asarray(self.weights["scores"].take(windows[0], axis=1))

    def batches(self, items: Items, random: np.random.Generator) -> Iterator[Ints]:
        """A batch is its pairs, each as a place in the flattened table."""
        windows, targets = self.draw(items, random)
        return iter(targets.astype(np.intp) * len(self.vocabulary) + windows[:, 0])

    def backward(self, batch: Ints) -> None:
        """Equal pairs have equal slopes, so the batch's pair counts are all that is needed."""
        scores = self.weights["scores"]
        seen = np.bincount(batch, minlength=scores.size).reshape(scores.shape).astype(scores.dtype)
        expected = softmax(scores) * seen.sum(0)
        np.divide(expected - seen, len(batch), out=self.slopes["scores"])
