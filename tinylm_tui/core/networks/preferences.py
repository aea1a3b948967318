"""Direct preference optimisation (DPO): learning from which of two answers was liked better.

    gain   = how much likelier an answer has become = reference surprise - surprise
    margin = β (gain of the preferred - gain of the other)
    loss   = -ln σ(margin) + α surprise of the preferred

The last term keeps the preferred answer likely. Without it, a margin can also be won by making
both less likely, and a small model ends up declining everything.

Nothing here asks whether an answer is true.
"""

import numpy as np

from tinylm_tui.core.arrays import Floats
from tinylm_tui.core.networks.layers import sigmoid

BETA = 0.5
"""The higher, the smaller the change that satisfies it."""
ALPHA = 0.5


def _margins(surprises: Floats, reference: Floats) -> Floats:
    preferred, other = (reference - surprises).reshape(-1, 2).T
    return np.asarray(BETA * (preferred - other))


def preference_loss(surprises: Floats, reference: Floats) -> Floats:
    """For each pair, from each whole answer's surprise."""
    return np.asarray(np.logaddexp(0, -_margins(surprises, reference)) + ALPHA * surprises[::2])


def preference_backward(surprises: Floats, reference: Floats) -> Floats:
    """The mean loss's gradient for each answer's surprise."""
    unconvinced = sigmoid(-_margins(surprises, reference))
    d_surprises = np.outer(BETA * unconvinced, [1, -1]) + np.array([ALPHA, 0])
    return np.asarray(d_surprises.ravel() / len(unconvinced))
