"""The counting model, for letters and for words, at any context."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tinylm_tui.core.arrays import Flags, Floats, Ints
from tinylm_tui.core.count_table import CountTable
from tinylm_tui.core.data.dataset import Corpus
from tinylm_tui.core.data.sequences import Sequences
from tinylm_tui.core.model import Context, Odds, padded, ranked


class Counts:
    """A token's chance is its share of all that followed the same context.

    With `add_one`, every count starts at one, so that nothing is impossible. The exception
    is the end straight after the start, since a sequence has at least one token.
    """

    def __init__(self, corpus: Corpus, context: int, *, add_one: bool) -> None:
        self.tokenizer = corpus.tokenizer
        self.context = context
        self.add_one = add_one
        self.table = CountTable(corpus.examples(context), len(corpus.tokenizer))
        self.parameters = self.table.entries

    def share(self, counts: Ints, totals: Ints | int, at_start: Flags | bool) -> Floats:
        """Turn counts into chances."""
        if not self.add_one:
            return counts / np.maximum(totals, 1)
        return (counts + 1) / (totals + len(self.tokenizer) - at_start)

    def raw_row(self, context: Context) -> Ints:
        """The count of every token after a context, zeros included."""
        (seen,) = self.table.stretches([padded(context, self)])
        row = np.zeros(len(self.tokenizer), np.int64)
        row[self.table.tokens[seen]] = self.table.counts[seen]
        return row

    def row(self, context: Context) -> Floats:
        """The chance of every token after a context, in the vocabulary's order."""
        counts, at_start = self.raw_row(context), context[-1] == self.tokenizer.boundary
        chances = self.share(counts, int(counts.sum()), at_start)
        if at_start:
            chances[self.tokenizer.boundary] = 0
        return chances

    def odds(self, contexts: Sequence[Context]) -> list[Odds]:
        if self.add_one:
            return [ranked(self.row(context)) for context in contexts]
        # Otherwise only what was seen can follow, so the vocabulary's size costs nothing.
        tokens, chances = self._every_row_ranked
        stretches = self.table.stretches([padded(context, self) for context in contexts])
        return [Odds(tokens[seen], chances[seen]) for seen in stretches]

    def every_row(self, most: int) -> tuple[Odds, Ints, Ints] | None:
        table = self.table
        if self.add_one or table.entries > most or (leads := table.next_rows()) is None:
            return None
        return self._every_row_ranked, table.starts, leads[self._ranking]

    def row_of(self, context: Context) -> int:
        return int(self.table.row(padded(context, self))) % len(self.table.totals)

    @cached_property
    def _ranking(self) -> Ints:
        """The entries by row, and then by count."""
        keys = (self.table.rows_of_entries() << 32) - self.table.counts[:-1]
        return keys.argsort(kind="stable").astype(np.int32)

    @cached_property
    def _every_row_ranked(self) -> Odds:
        table, rows, order = self.table, self.table.rows_of_entries(), self._ranking
        return Odds(table.tokens[order], self.share(table.counts[order], table.totals[rows], False))

    def surprises(self, sequences: Sequences) -> Floats:
        examples, table = sequences.examples(self.context), self.table
        counts = table.counts[table.entry(examples)]
        totals = table.totals[table.row(examples.columns)]
        with np.errstate(divide="ignore"):  # an impossible token is infinitely surprising
            return -np.log(self.share(counts, totals, examples.columns[-1] == sequences.boundary))

    def own_loss(self) -> float | None:
        """The loss on the very data that was counted, which the table alone can tell."""
        table = self.table
        if not table.entries:
            return None
        start, total = table.row(padded((), self)), 0.0
        cuts = range(1 << 20, table.entries, 1 << 20)  # in parts, to spare memory
        parts = np.split(table.counts[:-1], cuts), np.split(table.rows_of_entries(), cuts)
        for counts, rows in zip(*parts, strict=True):
            chances = self.share(counts, table.totals[rows], rows == start)
            total += (counts * np.log(1 / chances)).sum()
        return float(total / table.counts.sum())
