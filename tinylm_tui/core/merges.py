"""Byte-pair encoding: glue the commonest two neighbours into one new piece, again and again."""

from typing import NamedTuple

import numpy as np

from tinylm_tui.core.arrays import Ints, renumber
from tinylm_tui.core.spelling import code_points
from tinylm_tui.core.text import Text

USUAL_MERGES = 200
_GAP = -1  # between words, and at an apostrophe: no pair crosses it


class Merge(NamedTuple):
    left: int
    right: int
    times: int
    """How often the two stood side by side in the text."""


class _Pairs:
    """Every pair of neighbours in the text's different words, kept up to date as they merge.

    A word is spelled out once, and weighs as much as it is frequent. Its pieces form a linked
    list, so that a merge touches only the places where it happens.
    """

    def __init__(self, text: Text, base: int) -> None:
        codes = code_points(f" {' '.join(text.vocabulary.symbols)} ")
        table = np.full(int(codes.max()) + 1, _GAP)
        table[code_points("".join(text.letters.symbols))] = np.arange(len(text.letters))
        self.base = base
        self.pieces = table[codes]
        lengths = np.diff(np.flatnonzero(codes == ord(" ")))
        self.weights = np.append(0, np.repeat(text.frequencies, lengths)).astype(float)
        self.after = np.arange(1, len(codes) + 1)
        self.before = np.arange(-1, len(codes) - 1)
        # Different pairs are numbered as they appear. Number 0 stands for no pair.
        self.pair_at = np.zeros(len(codes), np.int32)
        self.keys: Ints = np.zeros(1, np.int64)
        self.counts = np.zeros(1)
        self._count(np.arange(len(codes) - 1))

    def _count(self, places: Ints) -> None:
        """Take in the pairs that begin at these places, none of which has been seen before."""
        left, right = self.pieces[places], self.pieces[self.after[places]]
        real = (left != _GAP) & (right != _GAP)
        places = places[real]
        keys, numbers = renumber((left * self.base + right)[real])
        self.pair_at[places] = numbers + len(self.keys)
        self.keys = np.append(self.keys, keys)
        self.counts = np.append(self.counts, np.bincount(numbers, self.weights[places]))

    def _forget(self, places: Ints) -> None:
        np.subtract.at(self.counts, self.pair_at[places], self.weights[places])
        self.pair_at[places] = 0

    def commonest(self) -> int | None:
        """The number of the commonest pair. A tie goes to the pair with the lowest ids."""
        if (most := self.counts.max()) <= 0:
            return None
        tied = np.flatnonzero(self.counts == most)
        return int(tied[self.keys[tied].argmin()])

    def merge(self, pair: int, piece: int) -> None:
        places: Ints = np.flatnonzero(self.pair_at == pair)
        overlaps = self.after[places[:-1]] == places[1:]
        if overlaps.any():  # in "aaaa" the pairs overlap: take every other one, from the left
            order = np.arange(len(places))
            run_start = np.maximum.accumulate(order * np.append(True, ~overlaps))
            places = places[(order - run_start) % 2 == 0]
        absorbed = self.after[places]
        for touched in (self.before[places], places, absorbed):
            self._forget(touched)
        self.pieces[places] = piece
        self.after[places] = self.after[absorbed]
        self.before[self.after[places]] = places
        leading = self.before[places]
        self._count(np.append(places, leading[self.pieces[leading] != piece]))


def learn_merges(text: Text, most: int = USUAL_MERGES) -> list[Merge]:
    """Up to `most` merges, fewer if no pair is left. Merge i makes the piece `letters + i`."""
    letters = len(text.letters)
    pairs = _Pairs(text, base=letters + most)
    merges: list[Merge] = []
    while len(merges) < most and (pair := pairs.commonest()) is not None:
        left, right = divmod(int(pairs.keys[pair]), pairs.base)
        merges.append(Merge(left, right, int(pairs.counts[pair])))
        pairs.merge(pair, letters + len(merges) - 1)
    return merges
