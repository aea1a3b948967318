"""The parts that networks share. Each forward step has its backward step beside it."""

import numpy as np

from tinylm_tui.core.arrays import Floats, Ints


def softmax(logits: Floats) -> Floats:
    """Scores to chances, down each column: -1, 0, 1 become 9%, 24%, 67%."""
    chances: Floats = np.subtract(logits, np.maximum.reduce(logits), order="C")  # exp stays small
    np.exp(chances, out=chances)
    chances /= np.add.reduce(chances)
    return chances


def cross_entropy(logits: Floats, targets: Ints) -> Floats:
    """The surprise at each column's target. logits: (vocabulary, n)"""
    shifted = logits - logits.max(0)
    chosen = shifted[targets, np.arange(len(targets))]
    return np.asarray(np.log(np.exp(shifted, out=shifted).sum(0)) - chosen)


def answer_cells(targets: Ints) -> Ints:
    """Where each column's target lies in the flattened scores."""
    columns = targets.shape[-1]
    return np.asarray(targets.astype(np.intp) * columns + np.arange(columns))


def cross_entropy_backward(logits: Floats, answers: Ints, shares: Floats | float = 1.0) -> Floats:
    """The slope of the mean surprise for each score: its chance, less 1 if it was the answer.

    Where a column has several right answers, they split that 1 by their `shares`.
    """
    slopes = softmax(logits)
    slopes.ravel()[answers] -= shares
    slopes *= 1 / logits.shape[1]
    return slopes


def rms_norm(x: Floats) -> tuple[Floats, Floats]:
    """Scale each row to a root mean square of 1. Also returns the scale used."""
    scale = (np.vecdot(x, x)[:, None] / x.shape[1] + 1e-5) ** -0.5
    return x * scale, scale


def rms_norm_backward(normed: Floats, scale: Floats, slopes: Floats) -> Floats:
    """Growing a row changes nothing, so that part of the slope is taken out."""
    along_row = np.vecdot(normed, slopes)[:, None] / normed.shape[1]
    slopes -= normed * along_row
    slopes *= scale
    return slopes
