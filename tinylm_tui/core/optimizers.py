"""From slopes to a step downhill. Each optimizer works in place, on flat buffers."""

import math

import numpy as np

from tinylm_tui.core.arrays import Floats


def adam(
    weights: Floats, slopes: Floats, trend: Floats, spread: Floats, rate: float, step: int
) -> None:
    """Move each weight along the trend of its recent slopes, scaled by their usual size.

    `trend` and `spread` are fading sums of the slopes and of their squares. Dividing by the
    sum of the fading factors so far turns them into averages, from the very first step.
    """
    trend *= 0.9
    trend += slopes
    spread *= 0.999
    spread += slopes * slopes
    trend_total, spread_total = (1 - 0.9**step) / 0.1, (1 - 0.999**step) / 0.001
    move = np.sqrt(spread)
    move += 1e-8 * math.sqrt(spread_total)
    np.divide(trend, move, out=move)
    move *= rate * math.sqrt(spread_total) / trend_total
    weights -= move


def even_out(matrices: Floats) -> Floats:
    """Keep each matrix's directions, but make them all about equally strong.

    These are Newton-Schulz rounds: each pushes every singular value towards 1.
    """
    if matrices.shape[-2] > matrices.shape[-1]:
        return even_out(matrices.mT).mT
    x = matrices / (np.linalg.norm(matrices, axis=(-2, -1), keepdims=True) + 1e-7)
    for _ in range(4):
        square = x @ x.mT.copy()
        blend = square @ square
        blend *= 2.0315
        blend -= 4.775 * square
        x = 3.4445 * x + blend @ x
    return np.asarray(x)


def muon(weights: Floats, slopes: Floats, trend: Floats, rate: float) -> None:
    """Move a stack of matrices along their trend, evened out so that rare patterns count too."""
    trend *= 0.9
    trend += slopes
    weights -= rate * even_out(slopes + 0.9 * trend)
