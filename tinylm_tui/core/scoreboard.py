"""One fair table: every model learns from the same items and is tested on the same others."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tinylm_tui.core.baselines import KneserNey, Uniform
from tinylm_tui.core.counts import Counts
from tinylm_tui.core.model import LanguageModel, loss
from tinylm_tui.core.names import Items, Split
from tinylm_tui.core.snapshot import Snapshot

READY_MADE = "ready-made"
"""The name of the transformer that comes already trained."""

LETTER_CONTEXTS = range(1, 7)

COUNTING_MODELS: dict[str, Callable[[Items], LanguageModel]] = {
    "uniform": lambda items: Uniform(items.vocabulary),
    **{f"counts-{n}": partial(Counts, context=n, add_one=True) for n in LETTER_CONTEXTS},
    "kneser-ney-4": partial(KneserNey, context=4),
}


class Score(NamedTuple):
    parameters: int
    train_loss: float
    held_out_loss: float | None


def score(model: LanguageModel, split: Split) -> Score:
    def on(items: Items) -> float:  # a part at a time, so that a long list takes little memory
        return sum(loss(model, part) * part.tokens for part in items.parts(40_000)) / items.tokens

    return Score(
        model.parameters, on(split.training), on(split.held_out) if split.held_out else None
    )


def entrants(name: str, snapshot: Snapshot) -> dict[str, LanguageModel]:
    """A run's network, and its best earlier self too once it has begun to memorise."""
    best = {f"{name}-best": snapshot.best_network} if snapshot.memorising else {}
    return {name: snapshot.network, **best}
