"""How often each token follows each context, storing only what occurs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tinylm_tui.core.arrays import Ints, renumber, runs
from tinylm_tui.core.names import Examples

_LARGEST_KEY = np.iinfo(np.int64).max


def _place(ordered: Ints, keys: Any) -> Any:
    """Where each key is in `ordered`, or -1. Its last value is a stop that matches nothing."""
    places = ordered.searchsorted(keys)
    return (places + 1) * (ordered[places] == keys) - 1


def _with_stop(ordered: Ints) -> Ints:
    return np.append(ordered, _LARGEST_KEY)


class CountTable:
    """A row for each context that was seen, and in it an entry for each token that followed.

    A context and its follower are read as the digits of one number, its key: in base 10,
    the context (4, 1) followed by 7 is 417. Sorting the keys then gathers equal examples,
    and lays each row's entries side by side. There is one spare row at the end, with no
    entries, which is where a context that was never seen is found.
    """

    def __init__(self, examples: Examples, vocabulary_size: int) -> None:
        self._base = vocabulary_size + 1  # one digit more, for unknown tokens
        self._shortened: dict[int, Ints] = {}
        keys: Ints = np.zeros(len(examples.targets), np.int64)
        span = 1
        for digit, column in enumerate(examples.columns):
            if span * self._base**2 > _LARGEST_KEY:  # out of digits: number the keys afresh
                distinct, keys = renumber(keys)
                self._shortened[digit], span = _with_stop(distinct), len(distinct)
            keys *= self._base
            keys += column
            span *= self._base
        keys *= self._base
        keys += examples.targets
        keys.sort()
        entries, edges = runs(keys)
        del keys
        self.counts: Ints = np.diff(edges, append=edges[-1]).astype(np.int32)
        self.tokens: Ints = (entries % self._base).astype(np.int32)
        contexts, starts = runs(entries // self._base)
        self.starts: Ints = np.append(starts, starts[-1])
        self.totals: Ints = np.diff(edges[self.starts]).astype(np.int32)
        self._entries, self._contexts = _with_stop(entries), _with_stop(contexts)
        self.contexts, self.entries = len(contexts), len(entries)

    @property
    def choices(self) -> float:
        """The mean number of different tokens that follow a context."""
        return self.entries / max(1, self.contexts)

    def _key(self, context: Sequence[Any]) -> Any:
        key: Any = 0 if context and isinstance(context[0], int) else np.int64(0)
        for digit, token in enumerate(context):
            if digit in self._shortened:
                key = _place(self._shortened[digit], key)
            key = key * self._base + token
        return key

    def row(self, context: Sequence[Any]) -> Any:
        """The row of one context, or of many when given columns of tokens. Unseen is -1."""
        return _place(self._contexts, self._key(context))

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

    def rows_of_entries(self) -> Ints:
        return np.repeat(np.arange(len(self.totals)), np.diff(self.starts))

    def one_of_each(self, examples: Examples) -> tuple[Ints, Ints]:
        """For the examples that were counted: one example of each entry, and each one's entry."""
        entries = self.entry(examples)
        chosen = np.empty(self.entries, np.intp)
        chosen[entries] = np.arange(len(entries))
        return chosen, entries
