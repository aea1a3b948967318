"""Random numbers that repeat, and the weighted die that they roll."""

from array import array
from dataclasses import dataclass

import numpy as np

from tinylm_tui.core.arrays import Floats, Ints, runs

LARGEST_SEED = 2**32 - 1
_STRIDE = 0x6D2B79F5


def mulberry32(seeds: Ints, count: int) -> Floats:
    """The first `count` numbers in [0, 1) from each seed: (seeds, count).

    The generator's state only ever grows by a fixed stride, and each number is that state
    scrambled. So all of them can be worked out at once.
    """
    t = seeds.astype(np.uint32)[:, None] + np.arange(1, count + 1, dtype=np.uint32) * _STRIDE
    t = (t ^ t >> 15) * (t | 1)
    t ^= t + (t ^ t >> 7) * (t | 61)
    return np.asarray((t ^ t >> 14) / 2**32)


def after_rolls(seed: int, rolls: int) -> int:
    """The seed that carries on where a generator is after so many rolls."""
    return (seed + rolls * _STRIDE) % 2**32


def sample_seeds(seed: int, first: int, count: int) -> Ints:
    """A generator for each sample, so that no sample's rolls depend on another's length."""
    return (seed + np.arange(first, first + count) % 2**32 * 0x9E3779B9) % 2**32


@dataclass(frozen=True)
class Dials:
    """How the die is loaded. These change the picking, never the model."""

    temperature: float = 1.0
    top_k: int = 0
    """Keep only this many options. 0 keeps all."""
    top_p: float = 1.0
    """Keep the fewest options whose chances add up to this."""

    def reshape(self, chances: Floats) -> Floats:
        """New chances for the options, most likely first, along the last axis.

        Those that are cut away are left off the end, or are 0 where other rows keep more.
        """
        if chances.shape[-1] <= 1 or (self.temperature, self.top_k, self.top_p) == (1, 0, 1):
            return chances
        if self.temperature == 0:
            return np.ones_like(chances[..., :1])
        # Measured against the favourite, no weight is above 1, so none can overflow.
        weights = (chances[..., : self.top_k or None] / chances[..., :1]) ** (1 / self.temperature)
        if self.top_p < 1:
            running = weights.cumsum(-1) / weights.sum(-1, keepdims=True)
            weights[..., 1:] *= running[..., :-1] < self.top_p - 1e-12
        weights = weights[..., : np.count_nonzero(weights, axis=-1).max()]
        return np.asarray(weights / weights.sum(-1, keepdims=True))


UNKNOWN = -1


class Dice:
    """Many dice, end to end. Each is a ruler from 0 to 1, cut into a stretch for each side.

    A side is a token, and leads to the die for the context that this token makes. So once a
    way has been taken, writing along it asks no model and looks nothing up.
    """

    def __init__(self, dials: Dials) -> None:
        self._dials = dials
        self.edges = array("q", [0])
        """Die n has the sides from `edges[n]` up to `edges[n + 1]`."""
        self.tokens, self.leads = array("i"), array("i")
        self.marks = array("d")
        """Where each side's stretch ends."""

    def _marks(self, chances: Floats) -> Floats:
        marks = (kept := self._dials.reshape(chances)).cumsum(-1, float)
        marks[..., :-1][kept[..., 1:] == 0] = 1  # however the sum was rounded
        marks[..., -1:] = 1
        return marks

    def _extend(self, tokens: Ints, marks: Floats, leads: Ints) -> None:
        self.tokens.frombytes(tokens.astype(np.intc).tobytes())
        self.leads.frombytes(leads.astype(np.intc).tobytes())
        self.marks.frombytes(marks.tobytes())

    def add(self, tokens: Ints, chances: Floats) -> int:
        """One die, whose sides lead nobody knows where. Returns its number."""
        marks = self._marks(chances)
        self._extend(tokens[: len(marks)], marks, np.full(len(marks), UNKNOWN))
        self.edges.append(len(self.tokens))
        return len(self.edges) - 2

    def add_all(self, tokens: Ints, chances: Floats, edges: Ints, leads: Ints) -> None:
        """The first dice, all at once: those with as many sides are the rows of one matrix."""
        sizes, marks = np.diff(edges), np.ones(len(tokens))
        with_choice = np.flatnonzero(sizes > 1)
        with_choice = with_choice[sizes[with_choice].argsort()]
        for alike in np.split(with_choice, runs(sizes[with_choice])[1])[1:-1]:
            sides = edges[alike, None] + np.arange(sizes[alike[0]])
            kept = self._marks(chances[sides])
            marks[sides[:, : kept.shape[1]]] = kept
        self._extend(tokens, marks, leads)
        self.edges.frombytes(edges[1:].astype(np.int64).tobytes())
