"""Passages in which only some guesses count: in a conversation, those of the assistant's words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from tinylm_tui.core.arrays import Flags, Floats, Ints, positions_in
from tinylm_tui.core.chat import Transcript
from tinylm_tui.core.data.passages import Passages
from tinylm_tui.core.tokenizers.byte_pieces import BytePieces


class Transcripts(Passages):
    def __init__(self, tokenizer: BytePieces, transcripts: Iterable[Transcript]) -> None:
        tokens, counted = zip(*transcripts, strict=True)
        sizes = np.array([len(some) for some in tokens])
        ids = np.fromiter(chain.from_iterable(tokens), np.uint16)
        super().__init__(tokenizer, ids, sizes.cumsum() - sizes, sizes - 1)
        self.counted: Flags = np.fromiter(chain.from_iterable(counted), bool)
        """The loss mask: for each id, whether the guess at it counts."""

    @property
    def places(self) -> Ints:
        """Where in the ids each guessed token is, counted or not."""
        return np.repeat(self.starts + 1, self.lengths) + positions_in(self.lengths)

    @cached_property
    def units(self) -> int:
        """The characters that count."""
        places = self.places
        sizes = self.tokenizer.characters[self.ids[places[self.counted[places]]]]
        return max(1, int(sizes.sum(dtype=int)))

    def _with(self, starts: Ints, lengths: Ints) -> Self:
        """Without any passage in which nothing counts."""
        so_far, part = self._counted_so_far, copy(self)
        kept = so_far[starts + lengths] > so_far[starts]
        vars(part).pop("units", None)
        part.starts, part.lengths, part.tokens = (
            starts[kept],
            lengths[kept],
            int(lengths[kept].sum()),
        )
        return part

    @cached_property
    def _counted_so_far(self) -> Ints:
        return self.counted.cumsum(dtype=np.int32)

    def thinned(self, most_tokens: int) -> Passages:
        """Whole conversations, since an answer is nothing without its question."""
        return self.select(np.arange(len(self)) % -(-self.tokens // most_tokens) == 0)

    def share(self, share: float) -> Passages:
        return self.select(np.arange(len(self)) < max(1, round(share * len(self))))

    def parts(self, tokens: int) -> Iterator[Passages]:
        groups = (self.lengths.cumsum() - 1) // tokens
        return (self.select(groups == group) for group in np.unique(groups))


class Preferences(Transcripts):
    """Pairs of answers to one question, each the preferred and then the other."""

    reference: Floats
    """Each answer's surprise to the model as it was before it learned any preference."""

    def __init__(self, tokenizer: BytePieces, pairs: Sequence[Sequence[Transcript]]) -> None:
        super().__init__(tokenizer, chain.from_iterable(pairs))
        self.units = len(pairs)

    def thinned(self, most_tokens: int) -> Passages:
        return self

    def share(self, share: float) -> Passages:
        return self

    def parts(self, tokens: int) -> Iterator[Passages]:
        yield self
