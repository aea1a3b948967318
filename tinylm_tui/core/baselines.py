"""Two models to measure the others by: blind guessing, and the best of counting."""

from collections.abc import Sequence

import numpy as np

from tinylm_tui.core.arrays import Floats
from tinylm_tui.core.count_table import CountTable
from tinylm_tui.core.model import Context, Odds, padded, ranked
from tinylm_tui.core.names import Examples, Items
from tinylm_tui.core.vocabulary import BOUNDARY, Vocabulary

DISCOUNT = 0.8
"""What each count gives up in Kneser-Ney."""


class Uniform:
    """Every token gets the same chance."""

    context = 1
    parameters = 0

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    def odds(self, contexts: Sequence[Context]) -> list[Odds]:
        size = len(self.vocabulary)
        return [ranked(np.full(size, 1 / size))] * len(contexts)

    def surprises(self, items: Items) -> Floats:
        return np.full(items.tokens, np.log(len(self.vocabulary)))


class KneserNey:
    """Counts that back off to shorter contexts (interpolated Kneser-Ney).

    Each count gives up a little, and what is given up is shared out by the model with one
    token less of context. Those shorter models count a token once for each different longer
    context it was seen in, because they matter most where the longer context is new.
    """

    def __init__(self, items: Items, context: int) -> None:
        self.vocabulary = items.vocabulary
        self.context = context
        self._tables: list[CountTable] = []  # shortest context first
        examples = items.examples(context)
        while True:
            table = CountTable(examples, len(items.vocabulary))
            self._tables.insert(0, table)
            if not examples.columns:
                break
            shorter = examples.columns[1:]
            # Only one thing can stand before an item's start, so there the raw counts stay.
            keep = shorter[0] == BOUNDARY if shorter else np.zeros(len(examples.targets), bool)
            keep[table.one_of_each(examples)[0]] = True
            examples = Examples([column[keep] for column in shorter], examples.targets[keep])
        self._choices = [np.diff(table.starts) for table in self._tables]
        self.parameters = sum(table.entries for table in self._tables)

    def chances(self, examples: Examples) -> Floats:
        chances: Floats = np.full(len(examples.targets), 1 / len(self.vocabulary))
        for length, table in enumerate(self._tables):
            columns = examples.columns[self.context - length :]
            rows = table.row(columns)
            counts = table.counts[table.entry(Examples(columns, examples.targets))]
            totals, spare = table.totals[rows], DISCOUNT * self._choices[length][rows]
            mixed = (np.maximum(counts - DISCOUNT, 0) + spare * chances) / np.maximum(totals, 1)
            chances = np.where(totals > 0, mixed, chances)
        return chances

    def odds(self, contexts: Sequence[Context]) -> list[Odds]:
        size = len(self.vocabulary)
        columns = np.array([padded(context, self.context) for context in contexts]).T
        every = Examples(list(columns.repeat(size, 1)), np.tile(np.arange(size), len(contexts)))
        return [ranked(row) for row in self.chances(every).reshape(-1, size)]

    def surprises(self, items: Items) -> Floats:
        return -np.log(self.chances(items.examples(self.context)))
