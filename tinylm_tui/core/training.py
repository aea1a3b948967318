"""The training loop, the same for every network."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count, islice
from typing import Any

import numpy as np

from tinylm_tui.core.data.dataset import Dataset, Split
from tinylm_tui.core.data.sequences import Sequences
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.memory import keep_freed_memory
from tinylm_tui.core.model import loss
from tinylm_tui.core.networks import NETWORKS
from tinylm_tui.core.networks.base import REPORTS, TrainingData
from tinylm_tui.core.optimizers import adam, muon
from tinylm_tui.core.progress import Losses, Progress, is_wrecked
from tinylm_tui.core.recipe import Recipe
from tinylm_tui.core.snapshot import Snapshot, TrainingState

_QUICK_TOKENS = 1500
_EVEN_CHECKS = 40  # after so many, the gaps widen


class DivergedError(UserError):
    """Training made the network worse. The run has gone back to its last good weights."""


def split_for(recipe: Recipe, data: Dataset) -> Split:
    """What a run learns from, and what it is tested on. Only the first depends on the recipe."""
    training, held_out = data.split
    return Split(training.share(recipe.data), held_out)


def _thinned(split: Split, training: int, held_out: int) -> Split:
    return Split(
        split.training.thinned(training), split.held_out and split.held_out.thinned(held_out)
    )


def watched(split: Split, model: str) -> Split:
    """The part that is scored while a model trains: all, unless that would take too long."""
    return _thinned(split, *NETWORKS[model].glances(split)[:2])


def report_steps(model: str, first: int, stop: int) -> list[int]:
    power = NETWORKS[model].report_power
    offsets = (int((stop - first) * i**power / REPORTS**power) for i in range(REPORTS))
    return sorted({*(first + offset for offset in offsets), stop})


def random_for(seed: int, block: int) -> np.random.Generator:
    """Each block of steps has its own generator, so seed and step are all the random state."""
    return np.random.default_rng([seed, 1, block])


class Run:
    """Trains on from a snapshot. The weights at a step never depend on how it got there."""

    def __init__(self, snapshot: Snapshot, data: Dataset) -> None:
        if snapshot.fingerprint != data.fingerprint:
            raise UserError("That run learned from other data.")
        self.recipe = recipe = snapshot.recipe
        self.seed = snapshot.seed
        self.split = split_for(recipe, data)
        glances = snapshot.network.glances(data.split)  # the same for any share of the data
        self.watched = _thinned(self.split, glances.training, glances.held_out)
        self.last_watched = _thinned(self.split, glances.last_training, glances.last_held_out)
        """What is scored at the end, which for a text includes all that is held out."""
        self.training_data = TrainingData(
            sequences=self.split.training,
            batch=recipe.batch,
            dropout=recipe.dropout,
            context_dropout=recipe.context_dropout,
            batch_warm_up=recipe.batch_warm_up,
            seed=self.seed,
        )
        one_reading = data.split.training.tokens // recipe.batch
        self._check_every = max(5, min(recipe.steps // 5, one_reading))
        self._good: Losses | None = None  # the lowest training loss so far, which is `_last_good`'s
        self.measuring = False
        """While this is true, the run can be interrupted and stay whole."""
        self._restore(snapshot)

    def _restore(self, snapshot: Snapshot) -> None:
        self._last_good = snapshot
        self.step, self.seconds, self._curve = snapshot.progress
        self._losses = self._curve[-1] if self._curve else None
        self._state = state = TrainingState._make(flat.copy() for flat in snapshot.state)
        self._learner = self.network = learner = snapshot.network.with_weights(state.weights)
        if self.recipe.averaging:
            self.network = learner.with_weights(snapshot.network.flat.copy())
        self._batches = self._batches_from(self.step)

        momenta = learner.views(state.first_moment)
        by_muon = [name for name, table in learner.tables.items() if table.muon]
        self._for_muon = [(learner.weights[n], learner.gradients[n], momenta[n]) for n in by_muon]
        rest = learner.parameters - sum(momenta[name].size for name in by_muon)
        flats = state.weights, learner.flat_gradients, state.first_moment, state.second_moment
        self._for_adam = [flat[:rest] for flat in flats]

    def _batches_from(self, step: int) -> Iterator[Any]:
        first_block, done = divmod(step, self._learner.block_steps)
        for block in count(first_block):
            data = self.training_data._replace(step=block * self._learner.block_steps)
            batches = self._learner.batches(data, random_for(self.seed, block))
            yield from islice(batches, done, None)
            done = 0

    def learn(self, batch: Any) -> None:
        """One step: find the gradient on one batch, and move every weight a little downhill."""
        recipe, rate = self.recipe, self.recipe.rate_at(self.step)
        self._learner.backward(batch)
        self.step += 1
        weights, gradient, first_moment, second_moment = self._for_adam
        adam(weights, gradient, first_moment, second_moment, rate * recipe.adam_share, self.step)
        for weights, gradient, momentum in self._for_muon:
            weights *= 1 - rate * recipe.weight_decay
            muon(weights, gradient, momentum, rate)
        if recipe.averaging:  # the average of recent weights guesses better than the latest
            average = self.network.flat
            average += (self._learner.flat - average) / (1 + (self.step - 1) * recipe.averaging)

    def advance(self, stop: int, seconds: float = math.inf) -> None:
        """Train up to step `stop`, or for about so many seconds."""
        deadline = time.perf_counter() + seconds
        keep_freed_memory()
        self._good = self._good or self.measure()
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
    def progress(self) -> Progress:
        return Progress(self.step, self.seconds, self._curve)

    def _next_check(self) -> int:
        if not self._curve:
            return 0
        last, end = self._curve[-1].step, self.recipe.steps
        if self.network.checks_are_reports and last < end:
            return next(step for step in report_steps(self.recipe.model, 0, end) if step > last)
        usual = max(5, end // REPORTS) if self.network.checks_are_reports else self._check_every
        gap = usual * (1 + last // (_EVEN_CHECKS * usual))
        following = min(last + max(10, last), (last // gap + 1) * gap)  # closer together at first
        return min(following, end) if last < end else following

    def _check(self) -> None:
        """On fixed steps, add to the curve and keep the weights if they are the best yet."""
        if self.step < self._next_check():
            return
        losses = self.measure()
        if all(losses.fairest < earlier.fairest for earlier in self._curve):
            self._state.best[:] = self.network.flat
        self._curve += (losses,)
        if self._good is None or losses.training <= self._good.training:
            self._good, self._last_good = losses, self.snapshot()

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Around work that only reads the network."""
        self.measuring = True
        try:
            with np.errstate(all="ignore"):
                yield
        finally:
            self.measuring = False

    def _loss(self, sequences: Sequences) -> float:
        with self.interruptible():
            return loss(self.network, sequences)

    def measure(self, *, whole_training: bool = False, whole_held_out: bool = False) -> Losses:
        """The losses now, on the watched part or on the larger `last_watched`."""
        training, held_out = self.watched
        if self._losses is None or self._losses.step != self.step:
            tested = self._loss(held_out) if held_out else None
            self._losses = Losses(self.step, self._loss(training), tested, self.seconds)
        losses = self._losses
        guessing = math.log(len(self.network.tokenizer)) * training.tokens / training.units
        if not losses.training < 3 * guessing + 1:  # NaN fails too
            raise self._go_back()
        more_training, more_held_out = self.last_watched
        if whole_training and more_training.tokens > training.tokens:
            losses = losses._replace(training=self._loss(more_training))
        if whole_held_out and held_out and more_held_out and more_held_out.tokens > held_out.tokens:
            losses = losses._replace(held_out=self._loss(more_held_out))
        return losses

    def insist_on_good(self) -> None:
        """Treat a run that has ended up clearly worse than it was as one that diverged."""
        if self._good and is_wrecked(self.measure(), self._good):
            raise self._go_back()

    def _go_back(self) -> DivergedError:
        reached = self.step
        self._restore(self._last_good)
        return DivergedError(
            f"Training diverged by step {reached:,}: at a learning rate of {self.recipe.rate:g}, "
            f"each step overshoots. The weights of step {self.step:,} are kept. Try a lower rate."
        )

    def good_snapshot(self) -> Snapshot:
        """The latest, unless the latest is clearly worse than the run has been."""
        now, good = self._losses, self._good
        if good is None or self.step == self._last_good.step:
            return self.snapshot()
        if now is None or now.step != self.step:  # someone is waiting, so compare on a little
            sample, networks = (
                self.watched.training.thinned(_QUICK_TOKENS),
                (self.network, self._last_good.network),
            )
            with np.errstate(all="ignore"):
                now, good = (Losses(self.step, loss(each, sample), None) for each in networks)
        return self._last_good if is_wrecked(now, good) else self.snapshot()

    def snapshot(self) -> Snapshot:
        state = TrainingState._make(flat.copy() for flat in self._state)
        guessing = self.network.flat.copy() if self.recipe.averaging else state.weights
        network = self.network.with_weights(guessing)
        return replace(self._last_good, network=network, state=state, progress=self.progress)
