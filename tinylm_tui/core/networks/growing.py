"""Many texts that grow a token at a time. Those of one length are the rows of one batch."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tinylm_tui.core.arrays import Floats
from tinylm_tui.core.model import Context, Odds
from tinylm_tui.core.networks.attention import KeyValueCache
from tinylm_tui.core.networks.base import odds_from
from tinylm_tui.core.networks.packing import Batch
from tinylm_tui.core.networks.transformer import TOKENS_AT_ONCE, Cache

if TYPE_CHECKING:
    from tinylm_tui.core.networks.gpt import GPT

_MOST_KEPT = 1 << 24  # keys and values, in all
_CELLS_AT_ONCE = 2048  # rows times tokens


class GrowingTexts:
    def __init__(self, model: GPT) -> None:
        self._model = model
        self._last: dict[Context, tuple[Cache, int]] = {}
        """For each text of the last call, the cache that has read it, and its row there."""

    def odds(self, contexts: Sequence[Context]) -> list[Odds]:
        config, opened = self._model.architecture, list(map(self._model.opened, contexts))
        if 2 * config.layers * config.embedding * sum(map(len, opened)) > _MOST_KEPT:
            self._last = {}
            return self._model.odds(contexts)
        by_length: dict[int, list[Context]] = defaultdict(list)
        for context in opened:
            by_length[len(context)].append(context)
        last, self._last = self._last, {}
        found: dict[Context, Odds] = {}
        for texts in by_length.values():
            found.update(zip(texts, odds_from(self._read(texts, last)), strict=True))
        return [found[context] for context in opened]

    def _read(self, texts: list[Context], last: dict[Context, tuple[Cache, int]]) -> Floats:
        """The logits after each. Only its last token is new, if all went before in one batch."""
        length, before = len(texts[0]), [last[text[:-1]] for text in texts if text[:-1] in last]
        if len(before) == len(texts):
            cache, rows, known = before[0][0], [row for _, row in before], length - 1
            if rows != [*range(len(cache.layers[0].stored()[0]))]:
                cache = Cache(layers=[layer.of_rows(np.array(rows)) for layer in cache.layers])
        else:
            layers = [KeyValueCache() for _ in range(self._model.architecture.layers)]
            cache, known = Cache(layers=layers), 0
        unread = np.array([text[known:] for text in texts])
        width = min(TOKENS_AT_ONCE, -(-_CELLS_AT_ONCE // len(texts)))
        for first in range(0, length - known, width):
            tokens = unread[:, first : first + width]
            positions = np.broadcast_to(known + first + np.arange(tokens.shape[1]), tokens.shape)
            ends = np.arange(1, len(texts) + 1) * tokens.shape[1] - 1
            logits, _ = self._model.forward(Batch(tokens, tokens, positions, ends, ends), cache)
        self._last.update((text, (cache, row)) for row, text in enumerate(texts))
        return logits
