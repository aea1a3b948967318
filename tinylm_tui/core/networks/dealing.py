"""Batches of whole items, for the transformer."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tinylm_tui.core.arrays import Floats, Ints
from tinylm_tui.core.count_table import CountTable
from tinylm_tui.core.names import Items
from tinylm_tui.core.networks.attention import positions_in

_SHARED_BEGINNING = 6  # letters; few items share more


class Batch(NamedTuple):
    """Whole items, end to end."""

    letters: Ints
    targets: Ints
    lengths: Ints
    answers: tuple[Ints, Floats] = (np.zeros(0, int), np.zeros(0))
    """For training: the cells of the scores that are right, and each one's share."""
    dropout_seed: int | None = None


def _places(items: Items, chosen: Ints) -> Ints:
    lengths = items.lengths[chosen]
    return np.repeat(items.edges[chosen], lengths) + positions_in(lengths)


def gather(items: Items, chosen: Ints) -> Batch:
    places = _places(items, chosen)
    return Batch(items.ids[places], items.ids[places + 1], items.lengths[chosen])


class Dealer:
    """Deals items to practise on, with every answer that the list has for each beginning.

    "em" goes on to "emma", "emily" and "emery". Teaching all those answers at once, by their
    shares, has the same slope on average as teaching the one that was dealt, with far less
    noise. The network then learns in about half the steps.
    """

    def __init__(self, items: Items) -> None:
        self.items = items
        self._examples = items.examples(_SHARED_BEGINNING)
        self._table = CountTable(self._examples, len(items.vocabulary))

    def deal(self, random: np.random.Generator, count: int, tokens: int) -> Iterator[Batch]:
        """`count` batches of about so many tokens. No item comes twice until all have come."""
        items = self.items
        size = max(1, min(len(items), round(tokens * len(items) / items.tokens)))
        hand = min(len(items), count * size)
        decks = [random.choice(len(items), hand, False) for _ in range(-(-count * size // hand))]
        hands = np.concatenate(decks)[: count * size].reshape(count, size)
        for chosen, seed in zip(hands, random.integers(2**32, size=count).tolist(), strict=True):
            batch = gather(items, chosen)
            yield batch._replace(answers=self._answers(chosen, batch), dropout_seed=seed)

    def _answers(self, chosen: Ints, batch: Batch) -> tuple[Ints, Floats]:
        table, is_early = self._table, positions_in(batch.lengths) < _SHARED_BEGINNING
        early, late = np.flatnonzero(is_early), np.flatnonzero(~is_early)
        places = _places(self.items, chosen)[early]
        rows = table.row([column[places] for column in self._examples.columns])
        choices = table.starts[rows + 1] - table.starts[rows]
        entries = np.repeat(table.starts[rows], choices) + positions_in(choices)
        tokens = np.append(table.tokens[entries], batch.targets[late]).astype(np.intp)
        columns = np.append(np.repeat(early, choices), late)
        shares = table.counts[entries] / np.repeat(table.totals[rows], choices)
        return tokens * len(batch.targets) + columns, np.append(shares, np.ones(len(late)))
