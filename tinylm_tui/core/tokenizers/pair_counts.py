"""How often each two tokens are neighbours, kept up to date as they merge."""

import numpy as np

from tinylm_tui.core.arrays import Ints, runs

GAP = -1
"""Stands between words, and at both ends. No pair crosses it."""

Pair = tuple[int, int]

_ABSORBED = -2
_BITS = 31  # a pair is stored as one number, its key, with so many bits for each token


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
        self._pairs, self._latest = 1, 0
        room = 3 * len(tokens) + 1  # each place starts with one pair, and its merge makes two
        self._keys, self._counts = np.zeros((2, room), np.int64)
        self._keys[0] = -1
        self._first_seen: list[Ints] = [np.empty(0, int)]
        """For each number, the places that were counted along with it."""
        self._count(np.arange(len(tokens) - 1))

    def _count(self, places: Ints) -> None:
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
        self._first_seen += [places] * len(keys)
        self._pairs = new.stop

    def commonest(self) -> tuple[Pair, int]:
        """The commonest pair and its count. A tie goes to the pair with the lowest ids."""
        counts = self._counts[: self._pairs]
        counts[0] = 0
        (tied,) = (counts == counts[counts.argmax()]).nonzero()
        self._latest = number = int(tied[self._keys[tied].argmin()])
        return divmod(int(self._keys[number]), 1 << _BITS), int(counts[number])

    def replace(self, pair: Pair, token: int) -> None:
        """Put one new token wherever the pair stands."""
        key, number = pair[0] << _BITS | pair[1], self._latest
        if self._keys[number] != key:
            number = int((self._keys[: self._pairs] == key).argmax())
        places = self._first_seen[number]
        places = places[self._pair_at[places] == number]
        if pair[0] == pair[1]:  # in "aaaa" the pairs overlap: take every other one, from the left
            places.sort()
            apart = np.append(True, self._after[places[:-1]] != places[1:])
            order = np.arange(len(places))
            places = places[(order - np.maximum.accumulate(order * apart)) % 2 == 0]
        absorbed = self._after[places]
        self._tokens[places], self._tokens[absorbed] = token, _ABSORBED
        self._after[places] = following = self._after[absorbed]
        self._before[following] = places
        leading = self._before[places]
        changed = np.concatenate([places, leading[self._tokens[leading] != token]])
        gone = np.concatenate([changed, absorbed])
        np.subtract.at(self._counts, self._pair_at[gone], self._weights[gone])
        self._pair_at[gone] = 0
        self._count(changed)

    def tokens(self) -> Ints:
        """The words as they are now cut, with their gaps."""
        return np.asarray(self._tokens[self._tokens != _ABSORBED])
