"""A run at one moment: its model, and all that is needed to train it further."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tinylm_tui.core.arrays import Floats
from tinylm_tui.core.data.dataset import Dataset
from tinylm_tui.core.data.facts import Facts
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.networks import NETWORKS
from tinylm_tui.core.networks.base import Network
from tinylm_tui.core.progress import Progress
from tinylm_tui.core.recipe import MOST_PARAMETERS, Recipe

STAGES = ("pretrain", "tune", "decline", "prefer")
CHATS = "chats"


def new_id() -> str:
    return os.urandom(8).hex()


class TrainingState(NamedTuple):
    """Each is flat, with a number for every weight."""

    weights: Floats
    """Those that the optimizer moves. With averaging, the model's own follow behind."""
    first_moment: Floats
    second_moment: Floats
    best: Floats
    """The model's weights at the check with the lowest held-out loss."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    network: Network
    """The model. Everything else here is its run."""
    recipe: Recipe
    seed: int
    fingerprint: str
    """Of the data that it learns from."""
    state: TrainingState
    progress: Progress = Progress()  # noqa: RUF009
    id: str = field(default_factory=new_id)
    """The same at every step of one run."""
    label: str = ""
    """What its owner has called it, if anything."""
    data_name: str = ""
    """Where the data came from, so that it can be asked for."""
    stage: str = ""
    """For an assistant: which of the STAGES it is, or CHATS if it was tuned on a file."""
    facts: Facts | None = None
    """That world's, so that its answers can be marked wherever it is opened."""

    @property
    def step(self) -> int:
        return self.progress.step

    @cached_property
    def best_network(self) -> Network:
        """If it was still improving at its last check, the latest weights are the best."""
        if self.progress.best in (None, *self.progress.curve[-1:]):
            return self.network
        return self.network.with_weights(self.state.best)

    @property
    def prefers_best(self) -> bool:
        """Not so an assistant, which should know the answers that it was tuned on."""
        return self.network.prefers_best and not self.stage

    @property
    def default_network(self) -> Network:
        """The weights to use where none are asked for."""
        return self.best_network if self.prefers_best else self.network

    def at_its_best(self) -> Snapshot:
        """The run as far as the check of `default_network`, though with the latest `state`."""
        if self.default_network is self.network or not (best := self.progress.best):
            return self
        curve = tuple(losses for losses in self.progress.curve if losses.step <= best.step)
        progress = Progress(best.step, best.seconds, curve)
        return replace(self, network=self.default_network, progress=progress)

    def at_rate(self, rate: float) -> Snapshot:
        return replace(self, recipe=replace(self.recipe, rate=rate))

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


def choose_recipe(model: str, data: Dataset, /, preset: str = "default", **changes: Any) -> Recipe:
    """A model's preset, fitted to the data, with any sizes, rate or share of the data changed."""
    if model not in NETWORKS:
        raise UserError(f'There is no model "{model}". Choose: {", ".join(NETWORKS)}.')
    kind = NETWORKS[model]
    if kind.reads != data.kind:
        raise UserError(f"{model} learns from a {kind.reads}, and this is a {data.kind}.")
    if preset not in kind.presets:
        raise UserError(f"{model} has no preset {preset}. It has: {', '.join(kind.presets)}.")
    if strangers := [name for name in changes if name not in (*kind.sizes, "rate", "data")]:
        if not kind.sizes:
            raise UserError(f"{model} has no {strangers[0]} to set. It has no sizes.")
        sizes = ", ".join(kind.sizes)
        raise UserError(f"{model} has no {strangers[0]} to set. Its sizes are: {sizes}.")
    return replace(kind.fitted(kind.presets[preset], data.split.training), **changes)


def count_parameters(recipe: Recipe, data: Dataset) -> int:
    tables = NETWORKS[recipe.model].layout(len(data.tokenizer), recipe)
    return sum(math.prod(table.shape) for table in tables.values())


def check_size(recipe: Recipe, data: Dataset, limit: int) -> None:
    if (size := count_parameters(recipe, data)) > limit:
        raise UserError(
            f"{recipe.model} would have {size:,} parameters, and the limit is {limit:,}. "
            "Choose smaller sizes or another model."
        )


def untrained(recipe: Recipe, data: Dataset, seed: int, limit: int = MOST_PARAMETERS) -> Snapshot:
    """Step 0 of a run."""
    check_size(recipe, data, limit)
    weights, zeros = (np.zeros(count_parameters(recipe, data), np.float32) for _ in range(2))
    network = NETWORKS[recipe.model](data.tokenizer, recipe.architecture, weights)
    random = np.random.default_rng([seed, 0])
    for name, table in network.tables.items():
        noise = random.standard_normal(table.shape, np.float32) if table.deviation else 0
        network.weights[name][...] = table.mean + table.deviation * noise
    state = TrainingState(weights, zeros, zeros, weights)
    return Snapshot(network, recipe, seed, data.fingerprint, state, Progress(seconds=data.seconds))


def starting_from(before: Snapshot, recipe: Recipe, data: Dataset) -> Snapshot:
    """Step 0 of fine-tuning: a new run, with the weights of an old one in place of noise."""
    network = before.default_network
    zeros = np.zeros_like(network.flat)
    state = TrainingState(network.flat, zeros, zeros, network.flat)
    progress = Progress(seconds=data.seconds)
    return Snapshot(network, recipe, before.seed, data.fingerprint, state, progress)
