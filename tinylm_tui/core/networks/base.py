"""What every network has: named tables of weights in one flat buffer, and their slopes."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tinylm_tui.core.arrays import Floats
from tinylm_tui.core.model import Context, Odds, ranked
from tinylm_tui.core.names import Items
from tinylm_tui.core.networks.layers import softmax
from tinylm_tui.core.recipe import Recipe
from tinylm_tui.core.vocabulary import Vocabulary

SCORES_AT_ONCE = 1 << 19
"""The most scores to hold while measuring, which bounds memory for any alphabet."""


class Table(NamedTuple):
    shape: tuple[int, ...]
    spread: float = 0.0
    """The standard deviation of its random first values."""
    muon: bool = False
    """Trained by Muon instead of Adam. Such tables come last."""


class Network(ABC):
    """A `LanguageModel` whose guesses come from weights that training can adjust."""

    presets: ClassVar[Mapping[str, Recipe]]
    sizes: ClassVar[tuple[str, ...]] = ()
    """The sizes in a recipe that this network has."""
    block: ClassVar[int] = 256
    """Examples are drawn for so many steps at once, which is much quicker than step by step."""
    glance: ClassVar[int] = 500_000
    """How many tokens it can score without holding training up."""

    def __init__(self, vocabulary: Vocabulary, recipe: Recipe, flat: Floats) -> None:
        self.vocabulary = vocabulary
        self.recipe = recipe
        self.context = recipe.context
        self.parameters = flat.size
        self.tables = self.layout(len(vocabulary), recipe)
        self.flat = flat
        self.weights = self.views(flat)

    @staticmethod
    @abstractmethod
    def layout(vocabulary_size: int, recipe: Recipe) -> dict[str, Table]:
        """The tables of weights, by name."""

    @classmethod
    def fitted(cls, recipe: Recipe, training: Items) -> Recipe:
        """A preset, adjusted to the data."""
        return recipe

    @abstractmethod
    def batches(self, items: Items, random: np.random.Generator) -> Iterator[Any]:
        """Draw the examples for one block of steps."""

    @abstractmethod
    def backward(self, batch: Any) -> None:
        """Fill `slopes` with how the batch's mean surprise changes with each weight."""

    @abstractmethod
    def logits(self, contexts: Sequence[Context]) -> Floats:
        """A score for every token after each context: (vocabulary, contexts)"""

    @abstractmethod
    def surprises(self, items: Items) -> Floats: ...

    def odds(self, contexts: Sequence[Context]) -> list[Odds]:
        return [ranked(chances) for chances in softmax(self.logits(contexts).astype(float)).T]

    def views(self, flat: Floats) -> dict[str, Floats]:
        """Name the parts of a flat buffer. Nothing is copied."""
        edges = np.cumsum([math.prod(table.shape) for table in self.tables.values()])
        parts = zip(self.tables.items(), np.split(flat, edges[:-1]), strict=True)
        return {name: part.reshape(table.shape) for (name, table), part in parts}

    @cached_property
    def flat_slopes(self) -> Floats:
        return np.zeros_like(self.flat)

    @cached_property
    def slopes(self) -> dict[str, Floats]:
        return self.views(self.flat_slopes)
