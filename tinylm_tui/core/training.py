"""The training loop, the same for every network."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from typing import Any

import numpy as np

from tinylm_tui.core.errors import UserError
from tinylm_tui.core.memory import keep_freed_memory
from tinylm_tui.core.model import loss
from tinylm_tui.core.names import Names, Split
from tinylm_tui.core.networks import NETWORKS
from tinylm_tui.core.optimizers import adam, muon
from tinylm_tui.core.snapshot import Losses, Snapshot, guessing_buffer

_HELD_OUT_TOKENS = 60_000
_LONGEST_CURVE = 2000


class DivergedError(UserError):
    """Training blew up. The run has gone back to its last good weights."""


def watched(names: Names, model: str) -> Split:
    """The items that are scored while a model trains: all, unless that would take too long."""
    training, held_out = names.split
    glance = NETWORKS[model].glance
    return Split(
        training.thinned(glance), held_out and held_out.thinned(max(glance, _HELD_OUT_TOKENS))
    )


def random_for(seed: int, block: int) -> np.random.Generator:
    """Each block of steps has its own generator, so seed and step are all the random state."""
    return np.random.default_rng([seed, 1, block])


class Run:
    """Trains on from a snapshot. The weights at a step never depend on how it got there."""

    def __init__(self, snapshot: Snapshot, names: Names) -> None:
        if snapshot.fingerprint != names.fingerprint:
            raise UserError("That run learned from another list. Give the same list with --names.")
        self.recipe, self.seed = snapshot.recipe, snapshot.seed
        self._names = names
        self._watched = watched(names, self.recipe.model)
        one_reading = names.split.training.tokens // self.recipe.batch
        self._check_every = max(5, min(self.recipe.steps // 5, one_reading))
        self._restore(snapshot)

    def _restore(self, snapshot: Snapshot) -> None:
        self._last_good = snapshot
        self.step, self.seconds, self._curve = snapshot.step, snapshot.seconds, snapshot.curve
        self._losses = self._curve[-1] if self._curve else None
        self._buffers = buffers = {name: flat.copy() for name, flat in snapshot.buffers.items()}
        kind, vocabulary = NETWORKS[self.recipe.model], self._names.vocabulary
        self._learner = learner = kind(vocabulary, self.recipe, buffers["weights"])
        self.network = kind(vocabulary, self.recipe, buffers[guessing_buffer(self.recipe)])
        self._batches = self._batches_from(snapshot.seed, self.step)

        trends = learner.views(buffers["trend"])
        by_muon = [name for name, table in learner.tables.items() if table.muon]
        self._for_muon = [(learner.weights[n], learner.slopes[n], trends[n]) for n in by_muon]
        rest = learner.parameters - sum(trends[name].size for name in by_muon)
        flats = buffers["weights"], learner.flat_slopes, buffers["trend"], buffers["spread"]
        self._for_adam = [flat[:rest] for flat in flats]

    def _batches_from(self, seed: int, step: int) -> Iterator[Any]:
        first_block, done = divmod(step, self._learner.block)
        for block in count(first_block):
            batches = self._learner.batches(self._names.split.training, random_for(seed, block))
            yield from islice(batches, done, None)
            done = 0

    def learn(self, batch: Any) -> None:
        """One step: find the slopes on one batch, and move every weight a little downhill."""
        recipe, rate = self.recipe, self.recipe.rate_at(self.step)
        self._learner.backward(batch)
        self.step += 1
        weights, slopes, trend, spread = self._for_adam
        adam(weights, slopes, trend, spread, rate, self.step)
        for weights, slopes, trend in self._for_muon:
            weights *= 1 - rate * recipe.weight_decay
            muon(weights, slopes, trend, rate)
        if recipe.averaging:  # the average of recent weights guesses better than the latest
            average = self.network.flat
            average += (self._learner.flat - average) / (1 + (self.step - 1) * recipe.averaging)

    def advance(self, stop: int, seconds: float = math.inf) -> None:
        """Train up to step `stop`, or for about so many seconds."""
        deadline = time.perf_counter() + seconds
        keep_freed_memory()
        self._check()
        while self.step < stop:
            pause = min(stop, self._next_check())
            now = began = time.perf_counter()
            with np.errstate(all="ignore"):  # a blow-up is found and explained by `measure`
                for batch in self._batches:
                    self.learn(batch)
                    if (now := time.perf_counter()) >= deadline or self.step == pause:
                        break
            self.seconds += now - began
            self._check()
            if now >= deadline:
                return

    @property
    def latest_check(self) -> Losses:
        return self._curve[-1]

    def _next_check(self) -> int:
        if not self._curve:
            return 0
        last, end = self._curve[-1].step, self.recipe.steps
        gap = self._check_every << len(self._curve) // _LONGEST_CURVE
        following = min(last + max(10, last), (last // gap + 1) * gap)  # closer together at first
        return min(following, end) if last < end else following

    def _check(self) -> None:
        """On fixed steps, add to the curve and keep the weights if they are the best yet."""
        if self.step < self._next_check():
            return
        losses = self.measure()
        if all(losses.fairest < earlier.fairest for earlier in self._curve):
            self._buffers["best"][:] = self.network.flat
        self._curve += (losses,)
        self._last_good = self.snapshot()

    def measure(self, *, whole_training: bool = False, whole_held_out: bool = False) -> Losses:
        """The losses now, on the watched items or on all."""
        with np.errstate(all="ignore"):
            if self._losses is None or self._losses.step != self.step:
                training, held_out = self._watched
                self._losses = Losses(
                    self.step,
                    loss(self.network, training),
                    loss(self.network, held_out) if held_out else None,
                )
        losses, (training, held_out) = self._losses, self._names.split
        if not losses.training < 3 * math.log(len(self._names.vocabulary)) + 1:  # NaN fails too
            self._restore(self._last_good)
            raise DivergedError(
                f"Training diverged by step {losses.step:,}: at a learning rate of "
                f"{self.recipe.rate:g}, each step overshoots. The weights of step {self.step:,} "
                "are kept. Try a lower rate."
            )
        if whole_training and training is not self._watched.training:
            losses = losses._replace(training=loss(self.network, training))
        if whole_held_out and held_out and held_out is not self._watched.held_out:
            losses = losses._replace(held_out=loss(self.network, held_out))
        return losses

    def snapshot(self) -> Snapshot:
        return replace(
            self._last_good,
            recipe=self.recipe,
            buffers={name: flat.copy() for name, flat in self._buffers.items()},
            step=self.step,
            seconds=self.seconds,
            curve=self._curve,
        )
