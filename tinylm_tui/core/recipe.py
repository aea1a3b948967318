"""An architecture, and how to train it."""

from dataclasses import dataclass, fields

from tinylm_tui.core.architecture import Architecture
from tinylm_tui.core.errors import UserError

SIZE_RANGES = {
    "context": (1, 257),
    "embedding": (1, 512),
    "hidden": (1, 4096),
    "layers": (1, 12),
    "heads": (1, 16),
}
RATE_RANGE = (1e-6, 100.0)
SHARE_RANGE = (0.001, 1.0)
MOST_PARAMETERS = 30_000_000
MOST_STEPS = 1_000_000_000


@dataclass(frozen=True, kw_only=True)
class Recipe(Architecture):
    batch: int
    """Tokens to practise on in each step."""
    batch_warm_up: int = 0
    """Steps over which a text's batch grows from a quarter. Small steps are quicker at first."""
    rate: float
    adam_share: float = 1.0
    """The share of the rate that Adam uses. Muon uses all of it."""
    steps: int
    """The length of a whole run. The schedule is laid over this many steps."""
    warm_up: int = 0
    """Steps over which the rate climbs from zero."""
    final_rate: float = 1.0
    """The share of the rate that is left at the end, after a straight decline."""
    weight_decay: float = 0.0
    dropout: float = 0.0
    context_dropout: float = 0.0
    """The share of tokens that, in training, may read only the nearest few."""
    averaging: float = 0.0
    """If above zero, guesses use the weights averaged over about this share of the steps so far."""
    data: float = 1.0
    """The share of the training data to learn from."""

    def __post_init__(self) -> None:
        ranges = {
            **SIZE_RANGES,
            **dict.fromkeys(("final_rate", "weight_decay", "averaging", "adam_share"), (0, 1)),
            "rate": RATE_RANGE,
            "batch": (1, 65536),
            "pairs": (0, 65536),
            "steps": (1, MOST_STEPS),
            "warm_up": (0, MOST_STEPS),
            "batch_warm_up": (0, 100_000),
            **dict.fromkeys(("dropout", "context_dropout"), (0, 0.9)),
            "data": SHARE_RANGE,
        }
        for name, (low, high) in ranges.items():
            if not low <= getattr(self, name) <= high:
                raise UserError(f"The {name} must be from {low:,} to {high:,}.")
        super().__post_init__()

    @property
    def architecture(self) -> Architecture:
        return Architecture(**{f.name: getattr(self, f.name) for f in fields(Architecture)})

    def rate_at(self, step: int) -> float:
        """The rate depends on the step alone, so a run repeats however it is paced or paused."""
        rising = min(1.0, (step + 1) / (self.warm_up + 1))
        falling = 1 - (1 - self.final_rate) * min(1.0, step / self.steps)
        return self.rate * rising * falling
