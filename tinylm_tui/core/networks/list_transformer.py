"""The standard transformer, with the recipes that suit a list of short items."""

from dataclasses import replace
from typing import ClassVar

from tinylm_tui.core.arrays import Floats, Ints
from tinylm_tui.core.data.questions import has_answers
from tinylm_tui.core.data.sequences import Sequences
from tinylm_tui.core.networks.packing import Batch
from tinylm_tui.core.networks.shortcuts import SoftTargets
from tinylm_tui.core.networks.transformer import Transformer
from tinylm_tui.core.recipe import SIZE_RANGES, Recipe

_USUAL_LENGTH = 7  # tokens in an item, which the presets were tuned on
_READINGS = 22  # of a short list of longer items
_FEW_ITEMS = 1500
_SHORT_LIST = 60_000  # tokens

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
        # Longer items share stems and endings, at any place. Those take many readings to learn.
        recipe, one_reading = replace(recipe, positions="rotary"), training.tokens / recipe.batch
        if is_short:
            steps = int(round(one_reading * _READINGS, -1))
            return replace(recipe, steps=steps, warm_up=20, dropout=0.3, weight_decay=0.3)
        steps = recipe.steps * min(4, stretch + 1)
        dropout = max(recipe.dropout, min(0.25, round(steps / one_reading / 150, 2)))
        return replace(recipe, steps=steps, warm_up=20, dropout=dropout, weight_decay=0.08)

    def answers(self, sequences: Sequences, batch: Batch) -> tuple[Ints, Floats]:
        if self._soft_targets is None or self._soft_targets.sequences is not sequences:
            self._soft_targets = SoftTargets(sequences)
        return self._soft_targets.answers(batch)
