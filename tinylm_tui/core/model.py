"""The one idea: a language model is context in, chances out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from tinylm_tui.core.arrays import Floats, Ints
from tinylm_tui.core.data.sequences import Sequences
from tinylm_tui.core.tokenizers.protocol import Tokenizer

Context = tuple[int, ...]
"""The latest token ids, oldest first."""


class Odds(NamedTuple):
    """What may come next, most likely first. At a dead end there is nothing."""

    tokens: Ints
    chances: Floats


class LanguageModel(Protocol):
    @property
    def tokenizer(self) -> Tokenizer: ...

    @property
    def context(self) -> int:
        """How many tokens back the model can see."""

    @property
    def parameters(self) -> int:
        """How many numbers it has stored."""

    def odds(self, contexts: Sequence[Context]) -> list[Odds]:
        """The guess after each context."""

    def surprises(self, sequences: Sequences) -> Floats:
        """For each token, minus the natural log of the chance that the model gave it."""


@runtime_checkable
class Caching(Protocol):
    """A model that can keep its work on a context, so that one token more costs little."""

    @property
    def stride(self) -> int:
        """How many old tokens to drop when the context is full. The rest must be read again."""

    def cached_odds(self) -> Callable[[Sequence[Context]], list[Odds]]:
        """`odds`, with a cache of its own. The model itself never changes, so can be shared."""


@runtime_checkable
class Tabled(Protocol):
    """A model that has a row for each context, and so can give all its odds at once."""

    def every_row(self, most: int) -> tuple[Odds, Ints, Ints] | None:
        """All rows' odds end to end, their edges, and the row that each option leads to.

        None if it cannot, or if there would be more options than `most`.
        """

    def row_of(self, context: Context) -> int: ...


def ends_of(model: LanguageModel) -> frozenset[int]:
    """The tokens that end a running text, or an answer."""
    return getattr(model, "ends", frozenset())


def window_start(length: int, context: int, stride: int) -> int:
    """The first of so many tokens that is still read."""
    return max(0, -((context - length) // stride)) * stride


def _nearly_ranked(chances: Floats) -> Ints:
    """Plain integers sort far more quickly, so each id replaces its chance's last bits."""
    id_bits = (1 << len(chances).bit_length()) - 1
    keys = ~chances.astype(np.float64).view(np.int64) & ~id_bits | np.arange(len(chances))
    keys.sort()
    return np.asarray(keys & id_bits)


def ranked(chances: Floats) -> Odds:
    """Order a chance for every token as odds. A tie goes to the lower id."""
    # The stable sort has little to do on what is nearly in order.
    ids = _nearly_ranked(chances) if len(chances) > 500 else np.arange(len(chances))
    order = ids[(-chances[ids]).argsort(kind="stable")[: np.count_nonzero(chances)]]
    return Odds(order, chances[order])


def padded(context: Context, model: LanguageModel) -> Context:
    """Exactly as many tokens as the model reads, with boundaries for what came before the start.

    Where the tokenizer has no boundary, those tokens are unknown.
    """
    boundary, missing = model.tokenizer.boundary, model.context - len(context)
    if missing <= 0:
        return context[-missing:]
    return (len(model.tokenizer) if boundary is None else boundary,) * missing + context


def loss(model: LanguageModel, sequences: Sequences, at_once: int = 500_000) -> float:
    """Cross-entropy: nats of surprise per token of a list, or per character of a text."""
    # In parts of whole windows, so that much data takes little memory.
    parts = sequences.parts(-(-at_once // model.context) * model.context)
    return float(sum(model.surprises(part).sum(dtype=float) for part in parts)) / sequences.units
