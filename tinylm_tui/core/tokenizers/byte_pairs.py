"""Byte-pair encoding: glue the commonest two neighbours into one new piece, again and again."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from tinylm_tui.core.tokenizers.pair_counts import Pair, PairCounts, independent
from tinylm_tui.core.tokenizers.vocabulary import Vocabulary

AT_ONCE = 32
"""The most merges to make in one pass."""


class Merge(NamedTuple):
    pair: Pair
    token: int
    """The id of the piece that the pair becomes."""
    times: int
    """How often the two stood side by side in the text."""


def learn_merges(pairs: PairCounts, first_token: int, most: int) -> list[Merge]:
    """Glue the commonest two neighbours into one new token, and count again.

    b a n a n a     a + n is seen twice, and becomes an
    b an an a       now every pair is seen once

    Runners-up that do not touch the winner are glued in the same pass, which changes nothing.
    """
    merges: list[Merge] = []
    while len(merges) < most and (times := pairs.commonest(min(AT_ONCE, most - len(merges)))):
        token = first_token + len(merges)
        winners = independent(times, token)
        pairs.replace(winners, token)
        merges += (Merge(pair, token + i, times[pair]) for i, pair in enumerate(winners))
    return merges


def apply_merges(tokens: list[int], merged: dict[Pair, int]) -> list[int]:
    """Cut a new word as the text was cut: replay the merges, earliest first.

    An earlier merge has a lower id, so the lowest id that can be made is next.
    """
    while options := [
        (merged[pair], place) for place, pair in enumerate(pairwise(tokens)) if pair in merged
    ]:
        token, place = min(options)
        tokens = [*tokens[:place], token, *tokens[place + 2 :]]
    return tokens


class BytePairs(Vocabulary):
    """The letters, and then one piece for each merge. With no merges, it cuts letters."""

    boundary = None

    def __init__(self, letters: Sequence[str], merges: Sequence[Merge]) -> None:
        pieces = list(letters)
        for (left, right), _, _ in merges:
            pieces.append(pieces[left] + pieces[right])
        super().__init__(pieces)
        self.merges = merges
        self._merged = {merge.pair: merge.token for merge in merges}

    def encode(self, text: str) -> list[int]:
        return apply_merges(self.look_up(text), self._merged)

    def decode(self, ids: Iterable[int]) -> str:
        return "".join(map(self.symbols.__getitem__, ids))
