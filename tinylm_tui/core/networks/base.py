"""What every network has: named tables of weights in one flat buffer, and their gradients."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from tinylm_tui.core.architecture import Architecture
from tinylm_tui.core.arrays import Floats
from tinylm_tui.core.data.dataset import Split
from tinylm_tui.core.data.sequences import Sequences
from tinylm_tui.core.model import Context, Odds, ranked
from tinylm_tui.core.networks.layers import softmax
from tinylm_tui.core.recipe import Recipe
from tinylm_tui.core.tokenizers.protocol import Tokenizer

LOGITS_AT_ONCE = 1 << 19
"""The most logits to hold while measuring, which bounds memory for any vocabulary."""

REPORTS = 20
"""How often a run reports its losses, after those of its first step."""


class Table(NamedTuple):
    shape: tuple[int, ...]
    deviation: float = 0.0
    """The standard deviation of its random first values..."""
    mean: float = 0.0
    """...and their mean."""
    muon: bool = False
    """Trained by Muon instead of Adam. Such tables come last."""


class TrainingData(NamedTuple):
    """What a run asks a network to draw its batches from."""

    sequences: Sequences
    batch: int
    """Tokens in each batch."""
    dropout: float = 0.0
    batch_warm_up: int = 0
    seed: int = 0
    step: int = 0
    """The first of the block."""
    context_dropout: float = 0.0


class Glances(NamedTuple):
    """The most tokens to score, so that measuring adds under a quarter to a run's time."""

    training: int
    held_out: int
    last_training: int
    """For the figures at the end of a run."""
    last_held_out: int


def odds_from(logits: Floats) -> list[Odds]:
    return [ranked(column) for column in softmax(logits.astype(float), axis=0).T]


def views_of(flat: Floats, tables: Mapping[str, Table]) -> dict[str, Floats]:
    """Name the parts of a flat buffer. Nothing is copied."""
    edges = np.cumsum([math.prod(table.shape) for table in tables.values()])
    parts = zip(tables.items(), np.split(flat, edges[:-1]), strict=True)
    return {name: part.reshape(table.shape) for (name, table), part in parts}


class Network(ABC):
    """A `LanguageModel` made of an architecture, weights and a tokenizer."""

    reads: ClassVar[Literal["list", "text"]] = "list"
    presets: ClassVar[Mapping[str, Recipe]]
    prefers_best: ClassVar[bool] = False
    """Whether a run is used with its best weights, unless its latest are asked for."""
    sizes: ClassVar[tuple[str, ...]] = ()
    """The sizes of an architecture that this network has."""
    block_steps: ClassVar[int] = 256
    """Examples are drawn for so many steps at once, which is much quicker than step by step."""
    checks_are_reports: ClassVar[bool] = False
    """Whether measuring is so costly that a run is checked only on the steps that it reports."""
    report_power: ClassVar[float] = 1.0
    """Above 1, those steps are closer together early on."""

    def __init__(self, tokenizer: Tokenizer, architecture: Architecture, flat: Floats) -> None:
        self.tokenizer, self.architecture, self.flat = tokenizer, architecture, flat
        self.context = architecture.context
        self.parameters = flat.size
        self.tables = self.layout(len(tokenizer), architecture)
        self.weights = self.views(flat)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.tokenizer, self.architecture, self.flat)

    def with_weights(self, flat: Floats) -> Self:
        return type(self)(self.tokenizer, self.architecture, flat)

    @staticmethod
    @abstractmethod
    def layout(vocabulary_size: int, architecture: Architecture) -> dict[str, Table]:
        """The tables of weights, by name."""

    @classmethod
    def fitted(cls, recipe: Recipe, training: Sequences) -> Recipe:
        """A preset, adjusted to the data."""
        return recipe

    @classmethod
    @abstractmethod
    def glances(cls, split: Split) -> Glances: ...

    @abstractmethod
    def batches(self, data: TrainingData, random: np.random.Generator) -> Iterator[Any]:
        """Draw the examples for one block of steps."""

    @abstractmethod
    def backward(self, batch: Any) -> None:
        """Fill `gradients` with how the batch's mean surprise changes with each weight."""

    @abstractmethod
    def logits(self, contexts: Sequence[Context]) -> Floats:
        """A score for every token after each context: (vocabulary, contexts)"""

    @abstractmethod
    def surprises(self, sequences: Sequences) -> Floats: ...

    def odds(self, contexts: Sequence[Context]) -> list[Odds]:
        return odds_from(self.logits(contexts))

    def views(self, flat: Floats) -> dict[str, Floats]:
        return views_of(flat, self.tables)

    @cached_property
    def flat_gradients(self) -> Floats:
        return np.zeros(self.flat.shape, self.flat.dtype)  # takes no memory until it is written

    @cached_property
    def gradients(self) -> dict[str, Floats]:
        return self.views(self.flat_gradients)
