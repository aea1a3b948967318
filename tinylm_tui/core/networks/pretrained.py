"""Somebody else's GPT: the same transformer, with more weights."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from tinylm_tui.core.architecture import Architecture
from tinylm_tui.core.arrays import Floats
from tinylm_tui.core.chat import ChatTemplate
from tinylm_tui.core.model import Context, Odds
from tinylm_tui.core.networks.gpt import GPT
from tinylm_tui.core.networks.transformer import Cache
from tinylm_tui.core.tokenizers.pretrained import PretrainedTokenizer


class Conventions(NamedTuple):
    """How the texts that a model learned from were marked."""

    start: int | None = None
    """The token that stands for an empty prompt."""
    ends: frozenset[int] = frozenset()
    chat: ChatTemplate | None = None


class _LastRead:
    def __init__(self) -> None:
        self.caches: dict[Hashable, Cache] = {}


class _LastReadByThread(_LastRead, threading.local):
    pass


class Pretrained(GPT):
    tokenizer: PretrainedTokenizer
    logit_order = "F"  # by row, so large a vocabulary fills 32 MB of buffer in each BLAS thread

    def __init__(
        self,
        tokenizer: PretrainedTokenizer,
        architecture: Architecture,
        flat: Floats,
        conventions: Conventions,
    ) -> None:
        super().__init__(tokenizer, architecture, flat)
        self.name, self.conventions = tokenizer.name, conventions
        self.ends = conventions.ends
        """The tokens that end a text, or a turn of a chat."""
        self._last_read: _LastRead = _LastReadByThread()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.tokenizer, self.architecture, self.flat, self.conventions)

    def with_weights(self, flat: Floats) -> Self:
        return type(self)(self.tokenizer, self.architecture, flat, self.conventions)

    def for_one_reader(self, most_tokens: int) -> Self:
        """The same weights, with caches of its own, which go with it from thread to thread."""
        model = self.with_weights(self.flat)
        model.context, model._last_read = min(self.context, most_tokens), _LastRead()
        return model

    @cached_property
    def flat_gradients(self) -> Floats:
        """It is never trained, so no memory is set aside."""
        return np.broadcast_to(np.float32(0), self.flat.shape)

    def opened(self, context: Context) -> Context:
        """A model that learned with a mark before every text always gets it."""
        if opening := self.tokenizer.opening:
            text = context[len(opening) :] if context[: len(opening)] == opening else context
            return opening + text[max(0, len(opening) + len(text) - self.context) :]
        start = self.conventions.start
        return super().opened(context if context or start is None else (start,))

    def cache(self, variant: Hashable = None) -> Cache:
        """What this thread last read: with the model as it is, and with one variant of it."""
        caches = self._last_read.caches
        if variant not in caches:
            for other in caches.keys() - {None} if variant else ():
                del caches[other]
            caches[variant] = Cache()
        return caches[variant]

    def logits(self, contexts: Sequence[Context]) -> Floats:
        """What stands for an empty prompt is read apart, or it would replace the cached text."""
        if contexts[0]:
            return super().logits(contexts)
        first = self.read(self.opened(()), last=1)
        return np.hstack([first, super().logits(contexts[1:])]) if contexts[1:] else first

    def cached_odds(self) -> Callable[[Sequence[Context]], list[Odds]]:
        """One text goes on from whatever was last read. Several need a cache each."""
        side_by_side = super().cached_odds()
        return lambda contexts: (self.odds if len(contexts) == 1 else side_by_side)(contexts)
