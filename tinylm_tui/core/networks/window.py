"""Networks that read a fixed number of letters back."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from tinylm_tui.core.arrays import Floats, Ints
from tinylm_tui.core.count_table import CountTable
from tinylm_tui.core.model import Context, padded
from tinylm_tui.core.names import Items
from tinylm_tui.core.networks.base import SCORES_AT_ONCE, Network
from tinylm_tui.core.networks.layers import cross_entropy
from tinylm_tui.core.vocabulary import BOUNDARY

_distinct: WeakKeyDictionary[Items, tuple[Ints, Ints, Ints]] = WeakKeyDictionary()


def _distinct_examples(items: Items, context: int) -> tuple[Ints, Ints, Ints]:
    """Windows and targets without repeats, and which of them each example is."""
    if items not in _distinct or len(_distinct[items][0]) != context:
        examples = items.examples(context)
        chosen, which = CountTable(examples, len(items.vocabulary)).one_of_each(examples)
        windows = np.stack([column[chosen] for column in examples.columns])
        _distinct[items] = windows, examples.targets[chosen], which
    return _distinct[items]


class WindowNetwork(Network):
    @abstractmethod
    def forward(self, windows: Ints) -> Floats:
        """Letter ids (context, n) to scores (vocabulary, n)."""

    def draw(self, items: Items, random: np.random.Generator) -> tuple[Ints, Ints]:
        """Random examples: windows (block, context, batch) and targets (block, batch)."""
        places = random.integers(items.tokens, size=(self.block, self.recipe.batch))
        columns = [items.ids.take(places)]
        while len(columns) < self.context:  # look back, but not past the item's start
            earlier = items.ids.take(places - len(columns), mode="clip")
            columns.insert(0, earlier * (columns[0] != BOUNDARY))
        return np.stack(columns, axis=1), items.ids.take(places + 1)

    def logits(self, contexts: Sequence[Context]) -> Floats:
        return self.forward(np.array([padded(context, self.context) for context in contexts]).T)

    def surprises(self, items: Items) -> Floats:
        # Most examples occur many times, and need scoring only once.
        windows, targets, which = _distinct_examples(items, self.context)
        widest = max(len(self.vocabulary), self.recipe.hidden, self.context * self.recipe.embedding)
        stride = min(2048, SCORES_AT_ONCE // widest)
        parts = [
            cross_entropy(self.forward(windows[:, i : i + stride]), targets[i : i + stride])
            for i in range(0, len(targets), stride)
        ]
        return np.concatenate(parts)[which]
