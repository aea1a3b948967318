"""Sequences of any length, packed into the equal rows that matrix products need."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tinylm_tui.core.arrays import Flags, Floats, Ints, positions_in
from tinylm_tui.core.data.sequences import Sequences

_SHORTEST_ROW = 16


class Windows(NamedTuple):
    """Stretches of a row of ids, each to be read from its own start."""

    starts: Ints
    lengths: Ints
    whole: Flags
    """Whether the guess after every token counts, or only the one after the last."""

    def take(self, chosen: Ints) -> Windows:
        return Windows(self.starts[chosen], self.lengths[chosen], self.whole[chosen])

    def parts(self, tokens: int) -> Iterator[Windows]:
        """All the windows, in groups of about so many tokens."""
        _, firsts = np.unique(self.lengths.cumsum() // tokens, return_index=True)
        return map(self.take, np.split(np.arange(len(self.starts)), firsts[1:]))


class Batch(NamedTuple):
    """Sequences share rows. Each starts again at position 0, and reads none of the others."""

    tokens: Ints  # (rows, length)
    previous: Ints  # the token before each
    positions: Ints
    counted: Ints
    """The cells, numbered row by row, after which a guess is wanted."""
    places: Ints
    """Where in the ids each of those tokens came from."""
    answers: tuple[Ints, Floats | float] | None = None
    """For training: the cells of the logits that are right, and each one's share."""
    dropout: float = 0.0
    dropout_seed: int = 0
    reach: Ints | None = None
    """How far back each token may read, if not to the start of its sequence."""


def windows_of(sequences: Sequences, context: int) -> Windows:
    """Each sequence, as far as the context reaches. Every later guess gets a window of its own."""
    starts, late = sequences.edges[:-1], np.maximum(sequences.lengths - context, 0)
    slid = np.repeat(starts + 1, late) + positions_in(late)
    return Windows(
        np.append(starts, slid),
        np.append(sequences.lengths - late, np.full(len(slid), context)),
        np.arange(len(starts) + len(slid)) < len(starts),
    )


def _first_cells(lengths: Ints, width: int) -> tuple[Ints, int]:
    """Where each window begins, and the rows used. The longest go first, into the tightest gap."""
    gaps: list[list[int]] = [[] for _ in range(width + 1)]  # by size, where they begin
    order, rows, firsts = np.argsort(-lengths, kind="stable"), 0, []
    for length in lengths[order].tolist():
        size = length
        while size < width and not gaps[size]:
            size += 1
        if size == width:
            gaps[size].append(rows * width)
            rows += 1
        firsts.append(gaps[size].pop())
        gaps[size - length].append(firsts[-1] + length)
    return np.array(firsts)[np.argsort(order)], rows


def pack(ids: Ints, windows: Windows, boundary: int) -> Batch:
    starts, lengths, whole = windows
    width = min(int(lengths.sum()), max(_SHORTEST_ROW, int(lengths.max())))
    firsts, rows = _first_cells(lengths, width)
    within = positions_in(lengths)
    cells, places = np.repeat(firsts, lengths) + within, np.repeat(starts, lengths) + within
    tokens, previous, positions = np.zeros((3, rows, width), np.intp)
    tokens.ravel()[cells], positions.ravel()[cells] = ids[places], within
    previous.ravel()[cells] = np.where(within > 0, ids[places - 1], boundary)
    counts = np.repeat(whole, lengths)
    counts[lengths.cumsum() - 1] = True
    return Batch(tokens, previous, positions, cells[counts], places[counts])
