"""How often each two tokens are neighbours, kept up to date as they merge."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tinylm_tui.core.arrays import Ints, runs

GAP = -1
"""Stands between words, and at both ends. No pair crosses it."""

Pair = tuple[int, int]

_ABSORBED = -2
_BITS = 31  # a pair is stored as one number, its key, with so many bits for each token


class _Counted(NamedTuple):
    """The pairs that first appeared together: at the start, or in one pass of merges."""

    first_number: int
    keys: Ints
    """In order."""
    edges: Ints
    """Where each key's run begins and ends among the `places`."""
    places: Ints


class PairCounts:
    """Each different word is spelled out once, and weighs as much as it is frequent.

    Its tokens form a linked list, so that a merge touches only the places where it happens.
    """

    def __init__(self, tokens: Ints, weights: Ints) -> None:
        self._tokens, self._weights = tokens.astype(np.int64), weights.astype(np.int64)
        self._after = np.arange(1, len(tokens) + 1)
        self._before = np.arange(-1, len(tokens) - 1)
        # Different pairs are numbered as they appear. Number 0 stands for no pair.
        self._pair_at = np.zeros(len(tokens), np.intp)
        self._pairs = 1
        room = 3 * len(tokens) + 1  # each place starts with one pair, and its merge makes two
        self._keys, self._counts = np.zeros((2, room), np.int64)
        self._at_first = self._count(np.arange(len(tokens) - 1))
        self._counted_with: dict[int, _Counted] = {}
        """By merged token. A pair appears in the pass that makes the newer of its two tokens."""

    def _count(self, places: Ints) -> _Counted:
        """Take in the pairs that begin at these places, none of which has been seen before."""
        # A gap has every bit set, so a pair with one on either side gets a key below 0.
        keys: Ints = self._tokens[places] << _BITS | self._tokens[self._after[places]]
        order = keys.argsort()
        keys = keys[order]
        real = slice(keys.searchsorted(0), None)
        places, (keys, edges) = places[order[real]], runs(keys[real])
        new, starts = slice(self._pairs, self._pairs + len(keys)), edges[:-1]
        self._pair_at[places] = np.arange(new.start, new.stop).repeat(edges[1:] - starts)
        self._keys[new], self._counts[new] = keys, np.add.reduceat(self._weights[places], starts)
        self._pairs = new.stop
        return _Counted(new.start, self._keys[new], edges, places)

    def commonest(self, most: int) -> dict[Pair, int]:
        """So many pairs and their counts, commonest first. A tie goes to the lowest ids."""
        counts = self._counts[: self._pairs]
        counts[0] = 0
        least = np.partition(counts, -most)[-most] if most < len(counts) else 0
        (numbers,) = (counts >= max(1, least)).nonzero()
        keys, counts = self._keys[numbers], counts[numbers]
        order = np.lexsort((keys, -counts))[:most]
        pairs = (divmod(key, 1 << _BITS) for key in keys[order].tolist())
        return dict(zip(pairs, counts[order].tolist(), strict=True))

    def _places_of(self, left: int, right: int) -> Ints:
        counted = self._counted_with.get(max(left, right), self._at_first)
        key = left << _BITS | right
        at, past = counted.keys.searchsorted((key, key + 1)).tolist()
        places = counted.places[counted.edges[at] : counted.edges[past]]
        places = places.compress(self._pair_at[places] == counted.first_number + at)
        if left != right:
            return places
        places.sort()  # in "aaaa" the pairs overlap: take every other one, from the left
        apart = np.append(True, self._after[places[:-1]] != places[1:])
        order = np.arange(len(places))
        return places.compress((order - np.maximum.accumulate(order * apart)) % 2 == 0)

    def replace(self, pairs: Sequence[Pair], first_token: int) -> None:
        """Put a new token wherever each pair stands. The pairs must be `independent`."""
        found = [self._places_of(*pair) for pair in pairs]
        places = np.concatenate(found)
        absorbed = self._after[places]
        self._tokens[absorbed] = _ABSORBED
        self._tokens[places] = first_token + np.arange(len(pairs)).repeat([*map(len, found)])
        self._after[places] = following = self._after[absorbed]
        self._before[following] = places
        leading = self._before[places]
        changed = np.concatenate([places, leading[self._tokens[leading] < first_token]])
        gone = np.concatenate([changed, absorbed])
        np.subtract.at(self._counts, self._pair_at[gone], self._weights[gone])
        self._pair_at[gone] = 0
        made = range(first_token, first_token + len(pairs))
        self._counted_with |= dict.fromkeys(made, self._count(changed))

    def tokens(self) -> Ints:
        """The words as they are now cut, with their gaps."""
        return np.asarray(self._tokens[self._tokens != _ABSORBED])


def independent(pairs: Iterable[Pair], first_token: int) -> list[Pair]:
    """The first few pairs, for as long as merging them at once is the same as one by one.

    t + h and i + n are independent. t + h and h + e are not, since both want the h of "the".
    Nor can a pair that a merge makes be commoner than the rest of these: th + e is no commoner
    than h + e was, which would have come first and ended the row.
    """
    taken: list[Pair] = []
    lefts: set[int] = set()
    rights: set[int] = set()
    for left, right in pairs:
        if left in rights or right in lefts or max(left, right) >= first_token:
            break
        taken.append((left, right))
        if left == right:  # a + a overlaps itself
            break
        lefts.add(left)
        rights.add(right)
    return taken
