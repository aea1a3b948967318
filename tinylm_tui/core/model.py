"""The one idea: a language model is context in, chances out."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from tinylm_tui.core.arrays import Floats, Ints
from tinylm_tui.core.names import Items
from tinylm_tui.core.vocabulary import BOUNDARY, Vocabulary

Context = tuple[int, ...]
"""The latest token ids, oldest first."""


class Odds(NamedTuple):
    """What may come next, most likely first. At a dead end there is nothing."""

    tokens: Ints
    chances: Floats


class LanguageModel(Protocol):
    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def context(self) -> int:
        """How many tokens back the model can see."""

    @property
    def parameters(self) -> int:
        """How many numbers it has stored."""

    def odds(self, contexts: Sequence[Context]) -> list[Odds]:
        """The guess after each context."""

    def surprises(self, items: Items) -> Floats:
        """For each token of the items, minus the log of the chance that the model gave it."""


def ranked(chances: Floats) -> Odds:
    """Order a chance for every token as odds. Ids are alphabetical, so ties are too."""
    order = (-chances).argsort(kind="stable")[: np.count_nonzero(chances)]
    return Odds(order, chances[order])


def padded(context: Context, length: int) -> Context:
    """Exactly `length` tokens, with boundaries for whatever came before the item began."""
    return (BOUNDARY,) * (length - len(context)) + context[max(0, len(context) - length) :]


def loss(model: LanguageModel, items: Items) -> float:
    """Cross-entropy: the mean surprise per token, in nats. Lower is better."""
    return float(model.surprises(items).mean(dtype=np.float64))
