"""The standard transformer in its Llama form, with the recipes that suit a running text."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any, ClassVar

import numpy as np

from tinylm_tui.core.architecture import Architecture
from tinylm_tui.core.arrays import Floats, Ints
from tinylm_tui.core.data.passages import OPENING, Passages
from tinylm_tui.core.data.sequences import Sequences
from tinylm_tui.core.data.transcripts import Preferences, Transcripts
from tinylm_tui.core.model import Context, Odds
from tinylm_tui.core.networks.base import Table, TrainingData
from tinylm_tui.core.networks.growing import GrowingTexts
from tinylm_tui.core.networks.layers import cross_entropy, cross_entropy_backward
from tinylm_tui.core.networks.packing import Batch, Windows, pack
from tinylm_tui.core.networks.preferences import preference_backward, preference_loss
from tinylm_tui.core.networks.transformer import Transformer
from tinylm_tui.core.recipe import Recipe
from tinylm_tui.core.tokenizers.byte_pieces import END

_DEFAULT = Recipe(
    "gpt",
    context=64,
    embedding=96,
    hidden=192,
    layers=2,
    heads=3,
    norm_gain=True,
    positions="rotary",
    mlp="swiglu",
    tied=True,
    batch=1024,
    batch_warm_up=200,
    rate=0.05,
    adam_share=0.25,
    steps=1000,
    warm_up=5,
    final_rate=0.02,
    weight_decay=0.05,
    averaging=0.1,
)
_LONG = replace(
    _DEFAULT,
    context=128,
    embedding=128,
    hidden=256,
    layers=3,
    heads=4,
    batch=1536,
    rate=0.03,
    steps=2100,
    final_rate=0.01,
    dropout=0.125,
    weight_decay=0.15,
)
_BOOK, _SHORT_STORY = 300_000, 7000  # tokens; the presets were tuned on a little over the first
_FEW_TOKENS = 20_000
_MOST_READINGS = 9  # of a short text by the default preset, unless that is too few steps
_FEWEST_STEPS = 300
_TUNING_READINGS = 4
_FEW = 8


class GPT(Transformer):
    reads = "text"
    presets: ClassVar = {"default": _DEFAULT, "long": _LONG}
    prefers_best = True
    report_power = 1.6
    most_held_out = sys.maxsize
    ends: frozenset[int] = frozenset({END})

    @staticmethod
    def layout(vocabulary_size: int, architecture: Architecture) -> dict[str, Table]:
        """Embeddings that also give the logits start small, so that the first guesses are even."""
        tables = Transformer.layout(vocabulary_size, architecture)
        return tables | {"embeddings": tables["embeddings"]._replace(deviation=0.02)}

    @classmethod
    def fitted(cls, recipe: Recipe, training: Sequences) -> Recipe:
        """A long text gets more steps. A short one is soon memorised, so gets less of all."""
        tokens = training.tokens
        if tokens >= _BOOK:
            steps = int(round(recipe.steps * max(1, (tokens / (1.5 * _BOOK)) ** 0.45), -2))
            is_reread = steps * recipe.batch > 2 * tokens  # otherwise it cannot be memorised
            return replace(recipe, steps=steps, dropout=recipe.dropout if is_reread else 0.0)
        if tokens < _FEW_TOKENS:
            embedding, hidden, batch = recipe.embedding // 2, recipe.hidden // 2, recipe.batch // 2
            recipe = replace(recipe, embedding=embedding, hidden=hidden, batch=batch)
        shortness = min(1, math.log(_BOOK / tokens) / math.log(_BOOK / _SHORT_STORY))
        enough = max(_FEWEST_STEPS, _MOST_READINGS * tokens / recipe.batch)
        return replace(
            recipe,
            steps=int(round(recipe.steps * min(1, enough / _DEFAULT.steps), -1)),
            batch_warm_up=round(recipe.batch_warm_up * (1 - shortness) ** 2),
            dropout=round(recipe.dropout + min(0.2, 0.35 * shortness), 2),
            weight_decay=round(recipe.weight_decay + 0.45 * shortness, 2),
        )

    @staticmethod
    def for_fine_tuning(before: Recipe, training: Sequences) -> Recipe:
        """The same shape, with a few readings at a lower rate, so that it keeps what it knows."""
        steps = min(_DEFAULT.steps, max(100, _TUNING_READINGS * training.tokens // _DEFAULT.batch))
        recipe = replace(_DEFAULT, steps=round(steps, -1), rate=0.005, batch_warm_up=0, dropout=0.1)
        # Adam trains the embeddings, and those of tokens that it has never met must move far.
        return replace(recipe, adam_share=1.0, **vars(before.architecture))

    def windows(self, sequences: Sequences) -> Windows:
        """One after another, each read with nothing before it."""
        assert isinstance(sequences, Passages)
        cut = sequences.cut(self.context)
        return Windows(cut.starts, cut.lengths, np.ones(len(cut), bool))

    def surprises(self, sequences: Sequences) -> Floats:
        """In conversations, at the tokens that count. Preferences have a loss for each pair."""
        if isinstance(sequences, Preferences):
            return preference_loss(self.answer_surprises(sequences), sequences.reference)
        if isinstance(sequences, Transcripts):
            cut = sequences.cut(self.context)
            assert isinstance(cut, Transcripts)
            return super().surprises(cut)[cut.counted[cut.places]]
        return super().surprises(sequences)

    def answer_surprises(self, answers: Transcripts) -> Floats:
        """The total for each."""
        batch = self._masked(answers, pack(answers.ids, self.windows(answers), 0))
        return self._totals(answers, batch, self.forward(batch)[0])[0]

    def _masked(self, transcripts: Transcripts, batch: Batch) -> Batch:
        counts = transcripts.counted[batch.places + 1]
        batch = batch._replace(counted=batch.counted[counts], places=batch.places[counts])
        return batch._replace(answers=self.answers(transcripts, batch))

    @staticmethod
    def _totals(answers: Transcripts, batch: Batch, logits: Floats) -> tuple[Floats, Ints]:
        """Each answer's surprise, and which answer each column of the logits is from."""
        owners = answers.starts.searchsorted(batch.places, "right") - 1
        each = cross_entropy(logits, answers.ids[batch.places + 1])
        return np.bincount(owners, each).astype(float), owners

    def backward(self, batch: Batch | Preferences) -> None:
        """A preference pulls on each token as ordinary training does, by its answer's share."""
        if isinstance(batch, Batch):
            return super().backward(batch)
        packed = self._masked(batch, pack(batch.ids, self.windows(batch), 0))
        assert packed.answers
        logits, backwards = self.forward(packed)
        surprises, owners = self._totals(batch, packed, logits)
        gradient = cross_entropy_backward(logits, *packed.answers)
        gradient *= len(owners) * preference_backward(surprises, batch.reference)[owners]
        self.flat_gradients[:] = 0
        for stage_backward in reversed(backwards):
            gradient = stage_backward(gradient)
        return None

    def batches(self, data: TrainingData, random: np.random.Generator) -> Iterator[Any]:
        if isinstance(sequences := data.sequences, Preferences):
            return repeat(sequences, self.block_steps)  # there are only a few
        if isinstance(sequences, Transcripts):
            return (self._masked(sequences, batch) for batch in super().batches(data, random))
        return self._epochs(data, random)

    def _epochs(self, data: TrainingData, random: np.random.Generator) -> Iterator[Batch]:
        """Each reading of the text (epoch) cuts it at new places, and shuffles the windows."""
        sequences, length = data.sequences, min(self.context, data.sequences.tokens)
        per_epoch = max(1, (sequences.tokens + 1) // length - 1)

        def epoch(number: int) -> Ints:
            shuffler = np.random.default_rng([data.seed, 2, number])
            offset = shuffler.integers(sequences.tokens - per_epoch * length + 1)
            return offset + length * shuffler.permutation(per_epoch)

        def rows_at(steps: Ints) -> Ints:
            grown = np.clip((steps + 1) / (data.batch_warm_up + 1), 0, 1)
            return np.maximum(1, np.rint(data.batch / length * (0.25 + 0.75 * grown))).astype(int)

        rows = rows_at(data.step + np.arange(self.block_steps))
        growing = min(data.step, data.batch_warm_up)
        drawn = int(rows_at(np.arange(growing)).sum() + (data.step - growing) * rows[0])
        first, last = drawn // per_epoch, (drawn + int(rows.sum())) // per_epoch
        starts = np.concatenate([epoch(n) for n in range(first, last + 1)])[drawn % per_epoch :]
        seeds = random.integers(2**32, size=len(rows)).tolist()
        for some, seed in zip(np.split(starts, rows.cumsum()), seeds, strict=False):
            windows = Windows(some, np.full(len(some), length), np.ones(len(some), bool))
            batch = pack(sequences.ids, windows, 0)
            answers = self.answers(sequences, batch)
            yield batch._replace(answers=answers, dropout=data.dropout, dropout_seed=seed)

    @property
    def stride(self) -> int:
        return max(1, self.context // 4)

    def opened(self, context: Context) -> Context:
        """What is read of a prompt, which is never nothing."""
        return context[-self.context :] or tuple(self.tokenizer.encode(OPENING))

    def logits(self, contexts: Sequence[Context]) -> Floats:
        """Contexts that each add a token to the one before are answered in one pass."""
        columns, first = [], 0
        contexts = list(map(self.opened, contexts))
        if len(contexts) > _FEW and contexts[1][:-1] != contexts[0] != contexts[2][:-2]:
            return super().logits(contexts)  # unrelated ones are quicker packed side by side
        for last, context in enumerate(contexts):
            if last + 1 == len(contexts) or contexts[last + 1][:-1] != context:
                columns.append(self.read_in_parts(context, self.cache(), last + 1 - first))
                first = last + 1
        return np.hstack(columns)

    def cached_odds(self) -> Callable[[Sequence[Context]], list[Odds]]:
        """For texts that each grow by a token from one call to the next."""
        return GrowingTexts(self).odds
