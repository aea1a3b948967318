"""A causal transformer: layers that take turns to read earlier letters and to think."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import ClassVar, NamedTuple

import numpy as np

from tinylm_tui.core.arrays import Floats, Ints, renumber
from tinylm_tui.core.model import Context
from tinylm_tui.core.names import LONGEST_ITEM, Items
from tinylm_tui.core.networks import layers
from tinylm_tui.core.networks.attention import (
    Attended,
    Seating,
    attend,
    attend_backward,
    positions_in,
    seat,
)
from tinylm_tui.core.networks.base import SCORES_AT_ONCE, Network, Table
from tinylm_tui.core.networks.dealing import Batch, Dealer, gather
from tinylm_tui.core.recipe import Recipe
from tinylm_tui.core.vocabulary import BOUNDARY

POSITIONS = 32
"""Later positions share the last embedding."""

_USUAL_LENGTH = 7  # tokens in an item, which the presets were tuned on
_SHORT_LIST = 60_000  # tokens
_MOST_READINGS = 10  # of a short list, in one run

_DEFAULT = Recipe(
    "transformer",
    batch=900,
    rate=0.02,
    steps=800,
    context=LONGEST_ITEM + 1,
    embedding=64,
    hidden=192,
    layers=2,
    heads=4,
    pairs=1021,
    warm_up=5,
    final_rate=0.02,
    weight_decay=0.15,
    averaging=0.1,
)


class Memo(NamedTuple):
    """What one layer worked out, kept for the way back."""

    reading: tuple[Floats, Floats]
    attended: Attended
    thinking: tuple[Floats, Floats]
    hidden: Floats
    kept: tuple[Floats, Floats] | None


class Pass(NamedTuple):
    looked_up: dict[str, Ints]
    seating: Seating
    memos: list[Memo]
    last: tuple[Floats, Floats]
    logits: Floats  # (vocabulary, tokens)


class Transformer(Network):
    presets: ClassVar = {
        "default": _DEFAULT,
        # Embeddings for pairs give a head start, but a long run does better to work them out.
        "long": replace(_DEFAULT, steps=6000, layers=4, pairs=1, dropout=0.2, weight_decay=0.2),
    }
    sizes = ("context", "embedding", "hidden", "layers", "heads")
    glance = 6000
    _dealer: Dealer | None = None

    @classmethod
    def fitted(cls, recipe: Recipe, training: Items) -> Recipe:
        """Long items need more steps. A short list needs fewer, and is easier to memorise."""
        if training.tokens < _SHORT_LIST:
            enough = max(200, _MOST_READINGS * training.tokens // recipe.batch // 20 * 20)
            return replace(recipe, steps=min(recipe.steps, enough), dropout=0.3, weight_decay=0.6)
        stretch = min(4, max(1, round(training.tokens / len(training) / _USUAL_LENGTH)))
        return replace(recipe, steps=recipe.steps * stretch)

    @staticmethod
    def layout(vocabulary_size: int, recipe: Recipe) -> dict[str, Table]:
        depth, width, hidden = recipe.layers, recipe.embedding, recipe.hidden
        return {
            "embeddings": Table((vocabulary_size, width), 0.3),
            "previous": Table((vocabulary_size, width), 0.3),
            "pairs": Table((min(recipe.pairs, vocabulary_size**2), width)),
            "positions": Table((POSITIONS, width), 0.1),
            "scores": Table((vocabulary_size, width)),
            "ask": Table((depth, width, 3 * width), width**-0.5, muon=True),
            "mix": Table((depth, width, width), muon=True),
            "expand": Table((depth, width, hidden), width**-0.5, muon=True),
            "shrink": Table((depth, hidden, width), muon=True),
        }

    def forward(self, batch: Batch) -> Pass:
        w, recipe = self.weights, self.recipe
        positions = positions_in(batch.lengths)
        previous = np.where(positions > 0, np.roll(batch.letters, 1), BOUNDARY).astype(np.intp)
        looked_up = {
            "embeddings": batch.letters,
            "previous": previous,
            "pairs": (previous * len(self.vocabulary) + batch.letters) % recipe.pairs,
            "positions": np.minimum(positions, POSITIONS - 1),
        }
        x = reduce(np.add, (w[table].take(ids, axis=0) for table, ids in looked_up.items()))
        seating = seat(batch.lengths, recipe.heads, recipe.context, x.dtype)
        memos = []
        for layer in range(recipe.layers):  # x: (tokens, embedding). Each step adds to it.
            kept = self._dropout(batch, layer, x)
            reading = layers.rms_norm(x)
            attended = attend(reading[0] @ w["ask"][layer], seating)
            read = attended.result @ w["mix"][layer]
            x += read * kept[0] if kept else read

            thinking = layers.rms_norm(x)
            hidden = thinking[0] @ w["expand"][layer]
            np.maximum(hidden, 0, out=hidden)
            thought = hidden @ w["shrink"][layer]
            x += thought * kept[1] if kept else thought
            memos.append(Memo(reading, attended, thinking, hidden, kept))
        last = layers.rms_norm(x)
        return Pass(looked_up, seating, memos, last, w["scores"] @ last[0].T)

    def backward(self, batch: Batch) -> None:
        """Walk `forward` in reverse. d_x is the slope of the loss for x."""
        w, slopes = self.weights, self.slopes
        looked_up, seating, memos, last, logits = self.forward(batch)
        d_logits = layers.cross_entropy_backward(logits, *batch.answers)
        slopes["scores"][:] = d_logits @ last[0]
        d_x = layers.rms_norm_backward(*last, d_logits.T @ w["scores"])

        for layer, (reading, attended, thinking, hidden, kept) in reversed(list(enumerate(memos))):
            d_thought = d_x * kept[1] if kept else d_x
            slopes["shrink"][layer] = hidden.T @ d_thought
            d_hidden = d_thought @ w["shrink"][layer].T
            d_hidden *= hidden > 0
            slopes["expand"][layer] = thinking[0].T @ d_hidden
            d_x += layers.rms_norm_backward(*thinking, d_hidden @ w["expand"][layer].T)

            d_read = d_x * kept[0] if kept else d_x
            slopes["mix"][layer] = attended.result.T @ d_read
            d_asked = attend_backward(attended, seating, d_read @ w["mix"][layer].T)
            slopes["ask"][layer] = reading[0].T @ d_asked
            d_x += layers.rms_norm_backward(*reading, d_asked @ w["ask"][layer].T)

        for table, ids in looked_up.items():
            used, places = renumber(ids)  # a row's slope is the sum over the places that used it
            slopes[table][:] = 0
            slopes[table][used] = (np.arange(len(used))[:, None] == places).astype(d_x.dtype) @ d_x

    def _dropout(self, batch: Batch, layer: int, x: Floats) -> tuple[Floats, Floats] | None:
        """In training, silence a random share of what a layer adds, so it cannot rely on any."""
        if batch.dropout_seed is None or not (share := self.recipe.dropout):
            return None
        noise = np.random.default_rng([batch.dropout_seed, layer]).bytes(2 * x.size)
        kept = np.frombuffer(noise, np.uint8).reshape(2, *x.shape) >= round(256 * share)
        first, second = kept * x.dtype.type(1 / (1 - share))
        return first, second

    def batches(self, items: Items, random: np.random.Generator) -> Iterator[Batch]:
        if self._dealer is None or self._dealer.items is not items:
            self._dealer = Dealer(items)
        return self._dealer.deal(random, self.block, self.recipe.batch)

    def _in_parts(self, lengths: Ints) -> Iterator[Ints]:
        """Item numbers, in groups small enough to stay in the processor's cache."""
        tokens = min(400, SCORES_AT_ONCE // len(self.vocabulary))
        _, firsts = np.unique(lengths.cumsum() // tokens, return_index=True)
        yield from np.split(np.arange(len(lengths)), firsts[1:])

    def surprises(self, items: Items) -> Floats:
        batches = (gather(items, chosen) for chosen in self._in_parts(items.lengths))
        return np.concatenate(
            [layers.cross_entropy(self.forward(batch).logits, batch.targets) for batch in batches]
        )

    def read(self, contexts: Sequence[Context]) -> Pass:
        letters = np.array([token for context in contexts for token in context])
        return self.forward(Batch(letters, letters, np.array([len(c) for c in contexts])))

    def logits(self, contexts: Sequence[Context]) -> Floats:
        lengths = np.array([len(context) for context in contexts])
        parts = [
            self.read([contexts[i] for i in chosen]).logits[:, lengths[chosen].cumsum() - 1]
            for chosen in self._in_parts(lengths)
        ]
        return np.concatenate(parts, axis=1)

    def attention(self, context: Context) -> Floats:
        """How much each position reads each other: (layers, heads, reading, read)"""
        return np.stack([memo.attended.shares[0].mT for memo in self.read([context]).memos])
