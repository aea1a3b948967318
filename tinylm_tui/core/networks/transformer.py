"""The standard causal transformer. GPT-2 and Llama differ only in their `Architecture`."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from operator import eq
from typing import ClassVar, Literal

import numpy as np

from tinylm_tui.core.architecture import Architecture
from tinylm_tui.core.arrays import Floats, Ints
from tinylm_tui.core.data.dataset import Split
from tinylm_tui.core.data.sequences import Sequences
from tinylm_tui.core.model import Context
from tinylm_tui.core.networks import layers, shortcuts
from tinylm_tui.core.networks.attention import (
    KeyValueCache,
    causal_mask,
    multi_head_attention,
    rotary_turns,
)
from tinylm_tui.core.networks.base import (
    LOGITS_AT_ONCE,
    REPORTS,
    Glances,
    Network,
    Table,
    TrainingData,
)
from tinylm_tui.core.networks.layers import Backward, Layer, Parameter, in_turn, residual
from tinylm_tui.core.networks.packing import Batch, Windows, pack, windows_of

_ACTIVATIONS = {"relu": layers.relu, "gelu": layers.gelu, "swiglu": layers.swiglu}
_NORMS = {"rms": layers.rms_norm, "layer": layers.layer_norm}
_TOKENS_IN_CACHE = 1200  # measuring more at once would outgrow the processor's
TOKENS_AT_ONCE = 128
"""A longer prompt is read in parts, since attention's memory grows with their square."""


@dataclass
class Trace:
    """What a forward pass leaves behind, if it is asked to."""

    patterns: list[Floats] = field(default_factory=list)
    """For each layer, how much each token read of each: (rows, heads, query, key)"""
    residuals: list[Floats] = field(default_factory=list)
    """The residual stream after the embeddings, and after each layer: (tokens, embedding)"""


@dataclass
class Cache:
    """The tokens last read, and every layer's keys and values for them."""

    tokens: Context = ()
    layers: list[KeyValueCache] = field(default_factory=list)

    def known(self, context: Context) -> int:
        """How many of these tokens, from the first, it has read."""
        return sum(takewhile(bool, map(eq, self.tokens, context)))


def read_now(model: Transformer, batch: Batch, cache: Cache | None, trace: Trace | None) -> Floats:
    return model.forward(batch, cache, trace)[0]


reading = ContextVar("reading", default=read_now)
"""How this thread reads a prompt. Where many share a model, each waits for its turn."""


class Transformer(Network):
    sizes = ("context", "embedding", "hidden", "layers", "heads")
    checks_are_reports = True
    most_held_out: ClassVar[int] = 250_000
    logit_order: Literal["C", "F"] = "C"
    """How logits lie in memory: by row, or by column."""

    @staticmethod
    def layout(vocabulary_size: int, architecture: Architecture) -> dict[str, Table]:
        config, depth, width = architecture, architecture.layers, architecture.embedding
        tables = {"embeddings": Table((vocabulary_size, width), 0.3)}
        if config.pairs:
            tables["previous"] = Table((vocabulary_size, width), 0.3)
            tables["pairs"] = Table((min(config.pairs, vocabulary_size**2), width))
        if config.positions == "learned":
            tables["positions"] = Table((config.learned_positions, width), 0.1)
        if not config.tied:
            tables["output"] = Table((vocabulary_size, width))
        norms = {"attention_norm": depth, "mlp_norm": depth, "final_norm": 1}
        for name, count in norms.items() if config.norm_gain else ():
            tables[name] = Table((count, width), mean=1)
            tables |= {f"{name}_bias": Table((count, width))} if config.biases else {}
        # Each is (out, in). Those that write to the residual stream start at zero.
        matrices = {
            "query_key_value": (width + 2 * config.key_heads * config.head_size, width, True),
            "attention_projection": (width, width, False),
            "mlp_up": (config.hidden * (2 if config.mlp == "swiglu" else 1), width, True),
            "mlp_down": (width, config.hidden, False),
        }
        for name, (outputs, _, _) in matrices.items() if config.biases else ():
            tables[f"{name}_bias"] = Table((depth, outputs))
        for name, (outputs, inputs, random) in matrices.items():
            tables[name] = Table((depth, outputs, inputs), random * inputs**-0.5, muon=True)
        return tables

    @classmethod
    def glances(cls, split: Split) -> Glances:
        """Scoring a token takes a third of the time of learning one, which sets the budget."""
        recipe = cls.fitted(cls.presets["default"], split.training)
        learned = recipe.steps * recipe.batch
        tested = split.held_out.tokens if split.held_out else 0
        last = min(tested, cls.most_held_out)
        if tested * REPORTS > 0.54 * learned:  # all of it, every time, would be too much
            tested = max(learned // 3 - last, learned // 7) // REPORTS
        return Glances(min(6000, max(1000, learned // 200)), tested, 40_000, last)

    def block(
        self, x: Floats, layer: int, attend: Layer, dropout: Layer
    ) -> tuple[Floats, Backward]:
        """x += attention(norm(x)), which gathers from earlier tokens; then x += mlp(norm(x))."""
        x, attention_backward = residual(
            x,
            self.norm("attention_norm", layer),
            self.linear("query_key_value", layer),
            attend,
            self.linear("attention_projection", layer),
            dropout,
        )
        x, mlp_backward = residual(
            x,
            self.norm("mlp_norm", layer),
            self.linear("mlp_up", layer),
            _ACTIVATIONS[self.architecture.mlp],
            self.linear("mlp_down", layer),
            dropout,
        )
        return x, lambda d_x: attention_backward(mlp_backward(d_x))

    def forward(
        self, batch: Batch, cache: Cache | None = None, trace: Trace | None = None
    ) -> tuple[Floats, list[Backward]]:
        """Tokens to logits. For a batch with answers, also each stage's way back."""
        attend = self.attend(batch, cache, trace)
        random = np.random.default_rng(batch.dropout_seed) if batch.dropout else None
        dropout = partial(layers.dropout, share=batch.dropout, random=random)

        x, embed_backward = self.embed(batch)
        backwards = [embed_backward]
        for layer in range(self.architecture.layers):
            if trace:
                trace.residuals.append(x)
            x, block_backward = self.block(x, layer, attend(layer), dropout)
            if batch.answers:  # otherwise what the block worked out can be freed now
                backwards.append(block_backward)
        if trace:
            trace.residuals.append(x)
        logits, unembed_backward = self.unembed(x, batch.counted)
        return logits, [*backwards, unembed_backward]

    def backward(self, batch: Batch) -> None:
        """Walk `forward` in reverse, handing each stage's gradient to the one before."""
        assert batch.answers
        logits, backwards = self.forward(batch)
        self.flat_gradients[:] = 0
        gradient = layers.cross_entropy_backward(logits, *batch.answers)
        for stage_backward in reversed(backwards):
            gradient = stage_backward(gradient)

    def embed(self, batch: Batch) -> tuple[Floats, Backward]:
        """The residual stream starts as the token's embedding plus its position's."""
        config, ids = self.architecture, {"embeddings": batch.tokens}
        if config.pairs:
            ids |= shortcuts.pair_ids(batch, len(self.tokenizer), config)
        if config.positions == "learned":
            ids["positions"] = np.minimum(batch.positions, config.learned_positions - 1)
        parts = [layers.embedding(ids[name].ravel(), self._parameter(name)) for name in ids]

        def backward(d_x: Floats) -> Floats:
            for _, embedding_backward in parts:
                embedding_backward(d_x)
            return d_x

        first, *others = (rows for rows, _ in parts)
        return sum(others, first), backward

    def unembed(self, x: Floats, counted: Ints) -> tuple[Floats, Backward]:
        """The residual stream of the tokens that count, as logits: (vocabulary, counted)"""
        output = self.output
        normed, norm_backward = self.norm("final_norm", 0)(x.take(counted, axis=0))

        def backward(d_logits: Floats) -> Floats:
            output.gradient[:] += d_logits @ normed
            d_x = np.zeros_like(x)
            d_x[counted] = norm_backward(d_logits.T @ output.value)
            return d_x

        return np.matmul(output.value, normed.T, order=self.logit_order), backward

    @property
    def output(self) -> Parameter:
        return self._parameter("embeddings" if self.architecture.tied else "output")

    def linear(self, name: str, layer: int) -> Layer:
        weight, bias = self._parameter(name, layer), self._bias(name, layer)
        return partial(layers.linear, weight=weight, bias=bias)

    def norm(self, name: str, layer: int) -> Layer:
        config = self.architecture
        normalise = partial(_NORMS[config.norm], epsilon=config.norm_epsilon)
        if not config.norm_gain:
            return normalise
        gain, bias = self._parameter(name, layer), self._bias(name, layer)
        return lambda x: in_turn(x, normalise, partial(layers.rescale, gain=gain, bias=bias))

    def _parameter(self, name: str, *layer: int) -> Parameter:
        return Parameter(self.weights[name][layer], self.gradients[name][layer])

    def _bias(self, name: str, layer: int) -> Parameter | None:
        return self._parameter(f"{name}_bias", layer) if self.architecture.biases else None

    def attend(
        self, batch: Batch, cache: Cache | None, trace: Trace | None
    ) -> Callable[[int], Layer]:
        """Each layer's attention, with the mask and the turns that they all share."""
        config, positions = self.architecture, batch.positions[:, None, None]
        past = cache.layers[0].length if cache else 0
        keys = np.arange(past + positions.shape[-1])
        distance = keys[past:, None] - keys
        reach = positions if batch.reach is None else batch.reach[:, None, None]
        mask = causal_mask(distance, np.minimum(reach[..., None], config.context - 1))
        if config.distance_bias:
            mask = mask + shortcuts.distance_bias(distance, config)
        turns = None
        if config.positions == "rotary":
            table = rotary_turns(1 << len(keys).bit_length(), config.head_size, config.rotary_base)
            turns = table[positions].astype(np.result_type(self.flat, 1j))
        return lambda layer: partial(
            multi_head_attention,
            config=config,
            mask=mask,
            turns=turns,
            cache=cache.layers[layer] if cache else None,
            patterns=trace.patterns if trace else None,
        )

    def read(
        self,
        context: Context,
        cache: Cache | None = None,
        trace: Trace | None = None,
        last: int | None = None,
    ) -> Floats:
        """The logits after each token that a cache has not read, or after the `last` few."""
        known, remembered = 0, context
        if cache:
            known = cache.known(context)
            if known == len(context):  # a look back leaves the later keys and values valid
                remembered = cache.tokens
            known = min(known, len(context) - (last or 1))
            cache.tokens = context[:known]  # all that is sure, if this pass is interrupted
            cache.layers = cache.layers or [
                KeyValueCache() for _ in range(self.architecture.layers)
            ]
            for layer in cache.layers:
                layer.length = known
        ids = np.array([self.tokenizer.boundary or 0, *context[:known][-1:], *context[known:]])
        new = np.arange(known, len(context))
        wanted = new if last is None else new[len(new) - last :]
        tokens, previous = ids[None, -len(new) :], ids[None, -len(new) - 1 : -1]
        batch = Batch(tokens, previous, new[None], wanted - known, wanted)
        logits = reading.get()(self, batch, cache, trace)
        if cache:
            cache.tokens = remembered
        return logits

    def read_in_parts(self, context: Context, cache: Cache, last: int) -> Floats:
        for end in range(cache.known(context), len(context) - last, TOKENS_AT_ONCE)[1:]:
            self.read(context[:end], cache, last=0)
        return self.read(context, cache, last=last)

    def cache(self, variant: Hashable = None) -> Cache:
        """The cache to read a prompt with. A small network's weights may change, so it is new."""
        return Cache()

    def windows(self, sequences: Sequences) -> Windows:
        reach = sequences.tokens if self.architecture.sliding_window else self.context
        return windows_of(sequences, reach)

    def _packed(self, ids: Ints, windows: Windows) -> Iterator[Batch]:
        tokens = min(_TOKENS_IN_CACHE, LOGITS_AT_ONCE // len(self.tokenizer))
        return (pack(ids, part, self.tokenizer.boundary or 0) for part in windows.parts(tokens))

    def logits(self, contexts: Sequence[Context]) -> Floats:
        ids, lengths = np.concatenate(contexts), np.array([len(context) for context in contexts])
        windows = Windows(lengths.cumsum() - lengths, lengths, np.zeros(len(lengths), bool))
        return np.hstack([self.forward(batch)[0] for batch in self._packed(ids, windows)])

    def surprises(self, sequences: Sequences) -> Floats:
        surprises, places = [], []
        for batch in self._packed(sequences.ids, self.windows(sequences)):
            logits, targets = self.forward(batch)[0], sequences.ids[batch.places + 1]
            surprises.append(layers.cross_entropy(logits, targets))
            places.append(batch.places)
        return np.concatenate(surprises)[np.concatenate(places).argsort(kind="stable")]

    def batches(self, data: TrainingData, random: np.random.Generator) -> Iterator[Batch]:
        """No window comes twice until all have come."""
        sequences, windows = data.sequences, self.windows(data.sequences)
        total, steps = len(windows.starts), self.block_steps
        size = max(1, min(total, round(data.batch * total / int(windows.lengths.sum()))))
        drawn = min(total, steps * size)
        rounds = [random.choice(total, drawn, False) for _ in range(-(-steps * size // drawn))]
        chosen = np.concatenate(rounds)[: steps * size].reshape(steps, size)
        for some, seed in zip(chosen, random.integers(2**32, size=steps).tolist(), strict=True):
            batch = pack(sequences.ids, windows.take(some), sequences.boundary)
            answers = self.answers(sequences, batch)
            yield batch._replace(answers=answers, dropout=data.dropout, dropout_seed=seed)

    def answers(self, sequences: Sequences, batch: Batch) -> tuple[Ints, Floats | float]:
        return layers.answer_cells(sequences.ids[batch.places + 1]), 1.0
