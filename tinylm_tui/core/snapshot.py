"""A training run at one moment: everything needed to use its network or to carry on."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tinylm_tui.core.arrays import Floats
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.names import Names
from tinylm_tui.core.networks import NETWORKS
from tinylm_tui.core.networks.base import Network
from tinylm_tui.core.recipe import Recipe
from tinylm_tui.core.vocabulary import Vocabulary

MOST_PARAMETERS = 30_000_000
_MEMORISING = 0.03  # how far the held-out loss must climb back, to be more than a wobble


class Losses(NamedTuple):
    step: int
    training: float
    held_out: float | None
    """None when the list is too short to hold any items out."""

    @property
    def fairest(self) -> float:
        return self.training if self.held_out is None else self.held_out


@dataclass(frozen=True, eq=False)
class Snapshot:
    recipe: Recipe
    alphabet: str
    fingerprint: str
    """Of the list that it learns from."""
    seed: int
    buffers: Mapping[str, Floats]
    """Flat, and all the same size: the weights, and what `buffer_names` lists with them."""
    step: int = 0
    seconds: float = 0.0
    curve: tuple[Losses, ...] = ()
    """The losses at each check so far. Checks fall on fixed steps."""

    @property
    def best(self) -> Losses | None:
        """The check with the lowest held-out loss, whose weights are in the buffer `best`."""
        tested = [losses for losses in self.curve if losses.held_out is not None]
        return min(tested, key=lambda losses: losses.fairest, default=None)

    @property
    def memorising(self) -> bool:
        """Whether it has been getting better at its training items and worse at others."""
        if (best := self.best) is None:
            return False
        latest = self.curve[-1]
        return latest.fairest - best.fairest > _MEMORISING and latest.training < best.training

    def _network(self, buffer: str) -> Network:
        vocabulary = Vocabulary(self.alphabet, bounded=True)
        return NETWORKS[self.recipe.model](vocabulary, self.recipe, self.buffers[buffer])

    @cached_property
    def network(self) -> Network:
        return self._network(guessing_buffer(self.recipe))

    @cached_property
    def best_network(self) -> Network:
        """If it was still improving at its last check, the latest weights are the best."""
        return self.network if self.best in (None, *self.curve[-1:]) else self._network("best")

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


def buffer_names(recipe: Recipe) -> list[str]:
    return ["weights", "trend", "spread", "best", *(["average"] if recipe.averaging else [])]


def guessing_buffer(recipe: Recipe) -> str:
    return "average" if recipe.averaging else "weights"


def choose_recipe(model: str, names: Names, preset: str = "default", **changes: Any) -> Recipe:
    """A model's preset, fitted to the list, with any sizes or rate changed."""
    kind = NETWORKS[model]
    if preset not in kind.presets:
        raise UserError(f"{model} has no preset {preset}. It has: {', '.join(kind.presets)}.")
    if strangers := [name for name in changes if name not in (*kind.sizes, "rate")]:
        has = f"Its sizes are: {', '.join(kind.sizes)}." if kind.sizes else "It has no sizes."
        raise UserError(f"{model} has no {strangers[0]} to set. {has}")
    return replace(kind.fitted(kind.presets[preset], names.split.training), **changes)


def check_size(recipe: Recipe, names: Names, limit: int) -> None:
    tables = NETWORKS[recipe.model].layout(len(names.vocabulary), recipe)
    size = sum(math.prod(table.shape) for table in tables.values())
    if size > limit:
        raise UserError(
            f"{recipe.model} would have {size:,} parameters, and the limit is {limit:,}. "
            "Choose smaller sizes or another model."
        )


def untrained(recipe: Recipe, names: Names, seed: int, limit: int = MOST_PARAMETERS) -> Snapshot:
    """Step 0 of a run."""
    check_size(recipe, names, limit)
    random = np.random.default_rng([seed, 0])
    tables = NETWORKS[recipe.model].layout(len(names.vocabulary), recipe).values()
    weights = np.concatenate(
        [
            random.standard_normal(math.prod(table.shape), np.float32) * table.spread
            if table.spread
            else np.zeros(math.prod(table.shape), np.float32)
            for table in tables
        ]
    )
    zeros = np.zeros_like(weights)
    buffers = {n: zeros if n in ("trend", "spread") else weights for n in buffer_names(recipe)}
    return Snapshot(recipe, "".join(names.vocabulary.symbols), names.fingerprint, seed, buffers)
