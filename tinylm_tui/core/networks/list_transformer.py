"""The standard transformer, with the recipes that suit a list of short items."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

import numpy as np

from tinylm_tui.core.arrays import Floats, Ints
from tinylm_tui.core.data.questions import has_answers
from tinylm_tui.core.data.sequences import Sequences
from tinylm_tui.core.networks.base import TrainingData
from tinylm_tui.core.networks.packing import Batch
from tinylm_tui.core.networks.shortcuts import SoftTargets
from tinylm_tui.core.networks.transformer import Transformer
from tinylm_tui.core.recipe import SIZE_RANGES, Recipe

_USUAL_LENGTH = 7  # tokens in an item, which the presets were tuned on
_READINGS = 40  # of a list of longer items, at most
_NEAREST = 3  # tokens back, that context dropout leaves at most
_FEW_ITEMS = 1500
_SHORT_LIST, _LONG_LIST = 60_000, 100_000  # tokens

_DEFAULT = Recipe(
    "transformer",
    context=SIZE_RANGES["context"][1],
    embedding=64,
    hidden=192,
    layers=2,
    heads=4,
    batch=900,
    rate=0.03,
    steps=1000,
    warm_up=5,
    final_rate=0.02,
    weight_decay=0.15,
    averaging=0.1,
)


def _for_longer_items(recipe: Recipe, tokens: int) -> Recipe:
    """They share stems and endings at any place, which take many readings to learn.

    The fewer the tokens, the sooner it would memorise them, and the more it is held back.
    """
    if tokens > _LONG_LIST:
        recipe = replace(recipe, embedding=96, hidden=384)
    batch = 600
    return replace(
        recipe,
        positions="rotary",
        batch=batch,
        rate=recipe.rate / 2,
        steps=min(3000 + 2 * recipe.steps, round(_READINGS * tokens // batch, -1)),
        warm_up=20,
        final_rate=0.2,
        averaging=0.2,
        dropout=round(recipe.dropout / 3 + 20 / tokens**0.5, 2),
        context_dropout=round(0.35 * min(1, 70_000 / tokens), 2),
        weight_decay=round(min(0.6, 9000 / tokens), 3),
    )


class ListTransformer(Transformer):
    presets: ClassVar = {
        "default": _DEFAULT,
        "long": replace(_DEFAULT, rate=0.02, steps=7000, layers=4, dropout=0.15, weight_decay=0.2),
    }
    _soft_targets: SoftTargets | None = None

    @classmethod
    def fitted(cls, recipe: Recipe, training: Sequences) -> Recipe:
        """Long items need more steps. A short list needs fewer, and is easier to memorise."""
        stretch = min(4, max(1, round(training.tokens / len(training) / _USUAL_LENGTH)))
        if has_answers(training):
            # A rule shows itself late, however short the list. Decay favours it over memorising.
            return replace(recipe, steps=recipe.steps * stretch * 4 // 5, weight_decay=0.5)
        is_short = training.tokens < _SHORT_LIST
        is_like_names = training.tokens / len(training) < _USUAL_LENGTH + 0.5
        if is_short and (is_like_names or len(training) < _FEW_ITEMS):
            steps = min(recipe.steps, max(200, 10 * training.tokens // recipe.batch // 20 * 20))
            # A slow start lets it learn what is common before it begins to memorise.
            return replace(recipe, steps=steps, warm_up=50, dropout=0.3, weight_decay=0.6)
        if is_like_names:
            return recipe
        return _for_longer_items(recipe, training.tokens)

    def batches(self, data: TrainingData, random: np.random.Generator) -> Iterator[Batch]:
        """With context dropout it learns to guess from little too, as counts that back off do."""
        for batch in super().batches(data, random):
            if data.context_dropout:
                dice, shape = np.random.default_rng([batch.dropout_seed, 1]), batch.positions.shape
                near = np.minimum(batch.positions, dice.integers(1, _NEAREST + 1, shape))
                is_cut = dice.random(shape) < data.context_dropout
                batch = batch._replace(reach=np.where(is_cut, near, batch.positions))
            yield batch

    def answers(self, sequences: Sequences, batch: Batch) -> tuple[Ints, Floats]:
        if self._soft_targets is None or self._soft_targets.sequences is not sequences:
            self._soft_targets = SoftTargets(sequences)
        return self._soft_targets.answers(batch)
