"""Random numbers that repeat, and the weighted die that they roll."""

from dataclasses import dataclass

import numpy as np

from tinylm_tui.core.arrays import Floats, Ints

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
        """New chances for the options, most likely first. Those cut away are left off the end."""
        if len(chances) <= 1 or (self.temperature, self.top_k, self.top_p) == (1, 0, 1):
            return chances
        if self.temperature == 0:
            return np.ones(1)
        # Measured against the favourite, no weight is above 1, so none can overflow.
        weights = (chances / chances[0]) ** (1 / self.temperature)
        weights = weights[: self.top_k or None]
        if self.top_p < 1:
            running = weights.cumsum() / weights.sum()
            weights = weights[: running.searchsorted(self.top_p - 1e-12) + 1]
        weights = weights[weights > 0]
        return np.asarray(weights / weights.sum())
