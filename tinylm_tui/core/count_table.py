"""How often each token follows each context, storing only what occurs."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np

from tinylm_tui.core.arrays import Ints, runs
from tinylm_tui.core.data.sequences import Examples

_LARGEST_KEY = np.iinfo(np.int64).max


def _place(ordered: Ints, keys: Any) -> Any:
    """Where each key is in `ordered`, or -1. Its last value is a stop that matches nothing."""
    places = ordered.searchsorted(keys)
    return (places + 1) * (ordered[places] == keys) - 1


def _with_stop(ordered: Ints) -> Ints:
    return np.append(ordered, _LARGEST_KEY)


def _rank(keys: Ints) -> Ints:
    """Replace each key by its rank among the distinct ones. Returns one place of each rank."""
    order = keys.argsort()
    keys.sort()
    changes = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=changes[1:])
    keys[order] = changes.cumsum(dtype=np.int32)
    keys -= 1
    return order[changes]


class _HashedRows:
    """Finds the row of a context that has too many digits for one number, by a 64-bit hash.

    No two rows share a hash. An unseen context meets one with a chance of about rows / 2**63.
    """

    def __init__(self, columns: Sequence[Ints], example_of_row: Ints) -> None:
        from random import Random  # slow to load, and few tables need it

        for random in map(Random, count()):
            self._factors = np.array([random.getrandbits(63) for _ in range(len(columns))])
            hashes = self._hash(columns)[example_of_row]
            self._rows = np.append(hashes.argsort().astype(np.int32), np.int32(-1))
            hashes.sort()
            if (hashes[1:] != hashes[:-1]).all():
                break
        self._hashes = _with_stop(hashes)

    def _hash(self, context: Sequence[Any]) -> Any:
        """The dot product with the factors, wrapping around at 64 bits."""
        if np.isscalar(context[0]):
            return self._factors.dot(context)
        total = np.zeros(len(context[0]), np.int64)
        for factor, column in zip(self._factors, context, strict=True):
            total += column * factor
        return total

    def find(self, context: Sequence[Any]) -> Any:
        return self._rows[_place(self._hashes, self._hash(context))].astype(np.int64)


class CountTable:
    """A row for each context that was seen, and in it an entry for each token that followed.

    A context and its follower are read as the digits of one number, its key: in base 10,
    the context (4, 1) followed by 7 is 417. Sorting the keys then gathers equal examples,
    and lays each row's entries side by side. There is one spare row at the end, with no
    entries, which is where a context that was never seen is found.

    If the digits run out, a context is known by its row instead, and found by its hash.
    """

    def __init__(self, examples: Examples, vocabulary_size: int) -> None:
        self._base = vocabulary_size + 1  # one digit more, for unknown tokens
        keys: Ints = np.zeros(len(examples.targets), np.int64)
        span, too_long = 1, False
        for column in examples.columns:
            if span * self._base**2 > _LARGEST_KEY:  # out of digits: number the keys afresh
                span, too_long = len(_rank(keys)), True
            keys *= self._base
            keys += column
            span *= self._base
        self._span = span
        self._hashed = _HashedRows(examples.columns, _rank(keys)) if too_long else None
        keys *= self._base
        keys += examples.targets
        keys.sort()
        entries, edges = runs(keys)
        del keys
        edges = edges.astype(np.int32)
        self.counts: Ints = np.diff(edges, append=edges[-1])
        self.tokens: Ints = (entries % self._base).astype(np.int32)
        self._entries, self.entries = _with_stop(entries), len(entries)
        entries //= self._base
        contexts, starts = runs(entries)
        del entries
        self._contexts = _with_stop(contexts[:0] if too_long else contexts)
        self.contexts = len(contexts)
        del contexts
        self.starts: Ints = np.append(starts, starts[-1])
        del starts
        self.totals: Ints = np.diff(edges[self.starts])

    @property
    def choices(self) -> float:
        """The mean number of different tokens that follow a context."""
        return self.entries / max(1, self.contexts)

    def _key(self, context: Sequence[Any]) -> Any:
        if self._hashed:
            return self._hashed.find(context)
        key: Any = 0 if context and isinstance(context[0], int) else np.int64(0)
        for token in context:
            key = key * self._base + token
        return key

    def row(self, context: Sequence[Any]) -> Any:
        """The row of one context, or of many when given columns of tokens. Unseen is -1."""
        key = self._key(context)
        return key if self._hashed else _place(self._contexts, key)

    def entry(self, examples: Examples) -> Ints:
        """The entry of each example. Unseen is -1, where `counts` holds a zero."""
        keys = self._key(examples.columns) * self._base + examples.targets
        return np.asarray(_place(self._entries, keys))

    def stretches(self, contexts: Sequence[Sequence[int]]) -> list[slice]:
        """For each context, where the entries of its row are."""
        if len(contexts) > 4:
            rows = self.row(list(np.array(contexts).T)).tolist()
        else:  # so few are not worth making into an array
            rows = [self.row(context) for context in contexts]
        starts = self.starts.data
        return [slice(starts[row], starts[row + 1]) if row >= 0 else slice(0) for row in rows]

    def next_rows(self) -> Ints | None:
        """For each entry, the row of the context that its token makes: 417 leads to (1, 7).

        None if contexts are hashed, and so have lost their digits.
        """
        if self._hashed:
            return None
        keys = self._entries[:-1] % self._span
        order, rows = keys.argsort(), np.empty(self.entries, np.int32)
        rows[order] = _place(self._contexts, keys[order])  # searching in order is far quicker
        return rows % len(self.totals)

    def rows_of_entries(self) -> Ints:
        return np.repeat(np.arange(len(self.totals)), np.diff(self.starts))

    def one_of_each(self, examples: Examples) -> tuple[Ints, Ints]:
        """For the examples that were counted: one example of each entry, and each one's entry."""
        entries = self.entry(examples)
        chosen = np.empty(self.entries, np.intp)
        chosen[entries] = np.arange(len(entries))
        return chosen, entries
