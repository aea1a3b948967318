"""One guess, followed through any transformer. `tokens` are what `probe.as_read` gives."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tinylm_tui.core.arrays import Floats
from tinylm_tui.core.networks.layers import softmax
from tinylm_tui.core.networks.transformer import Transformer
from tinylm_tui.lessons.embedding_map import in_three_dimensions
from tinylm_tui.lessons.probe import Guess, Part, Probe, highest_ids, top_guesses


class Sizes(NamedTuple):
    vocabulary: int
    context: int
    width: int
    layers: int
    heads: int
    key_heads: int
    head_size: int
    hidden: int
    positions: str
    """Either "learned" or "rotary"."""
    tied: bool
    parameters: int
    embedding_parameters: int
    """With those of positions."""
    attention_parameters: int
    """Of one layer, with its norm. So are the MLP's."""
    mlp_parameters: int
    output_parameters: int
    """The last norm, and the output matrix unless it is tied to the embeddings."""


def sizes(model: Transformer) -> Sizes:
    config = model.architecture

    def count(*beginnings: str) -> int:
        tables = (table for name, table in model.tables.items() if name.startswith(beginnings))
        return sum(math.prod(table.shape) for table in tables)

    return Sizes(
        len(model.tokenizer),
        config.context,
        config.embedding,
        config.layers,
        config.heads,
        config.key_heads,
        config.head_size,
        config.hidden,
        config.positions,
        config.tied,
        model.parameters,
        count("embeddings", "positions", "previous", "pairs"),
        count("attention", "query_key_value") // config.layers,
        count("mlp") // config.layers,
        count("final_norm", "output"),
    )


class Stage(NamedTuple):
    """What the model would guess if it stopped here."""

    layer: int
    """0 is the embedding, so this is one more than the `Part.layer` just passed."""
    guesses: list[Guess]
    chance: float
    """The answer's."""
    rank: int
    """The answer's, from 1."""
    stream: float
    """The length (norm) of the residual stream here..."""
    attention: float
    """...and of what this layer's attention and MLP added to it."""
    mlp: float


class Lens(NamedTuple):
    answer: Guess
    """The favourite with nothing switched off, and the chance that it then has."""
    stages: list[Stage]

    @property
    def settled(self) -> int:
        """The layer from which the answer stays the favourite."""
        return min(
            len(self.stages) - 1, max((s.layer + 1 for s in self.stages if s.rank > 1), default=0)
        )


def logit_lens(
    model: Transformer, tokens: Sequence[int], off: frozenset[Part] = frozenset(), most: int = 5
) -> Lens:
    """At the last token: each layer's residual stream, put through the last norm and the output."""
    probe = Probe(model, tokens, off)
    residuals = probe.residuals()
    logits = np.ascontiguousarray(probe.logits_from(residuals))
    whole = Probe(model, tokens).residuals()[-1:] if off else None
    final = logits[-1] if whole is None else probe.logits_from(whole)[0]
    (answer,) = top_guesses(model, softmax(final.astype(float)), 1)

    stages = []
    for layer, row in enumerate(logits):
        chances = softmax(row.astype(float))
        chance = chances[answer.id]
        ahead = np.count_nonzero(chances > chance) + np.count_nonzero(
            chances[: answer.id] == chance
        )
        added = (
            float(np.linalg.norm(probe.outputs[name, layer - 1])) if layer else 0.0
            for name in ("attention_projection", "mlp_down")
        )
        guesses, stream = top_guesses(model, chances, most), float(np.linalg.norm(residuals[layer]))
        stages.append(Stage(layer, guesses, float(chance), int(ahead) + 1, stream, *added))
    return Lens(answer, stages)


class Neighbours(NamedTuple):
    """The token itself comes first, and then the others, nearest first."""

    ids: list[int]
    labels: list[str]
    similarities: list[float]
    """The cosine of the angle between the two embeddings."""
    places: Floats  # (tokens, 3)


def neighbours(model: Transformer, token: int, most: int = 12) -> Neighbours:
    table = model.weights["embeddings"]
    lengths = np.maximum(np.sqrt(np.vecdot(table, table)), 1e-12)
    cosines = table @ table[token] / (lengths * lengths[token])
    others = [i for i in highest_ids(cosines, most + 1).tolist() if i != token]
    ids = [token, *others[:most]]
    places = in_three_dimensions(table[ids] / lengths[ids, None], None)
    return Neighbours(ids, list(map(model.tokenizer.label, ids)), cosines[ids].tolist(), places)
