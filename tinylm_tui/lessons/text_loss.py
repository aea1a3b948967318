"""The loss of any GPT on any text, whatever its tokenizer."""

from collections.abc import Callable

import numpy as np

from tinylm_tui.core.arrays import Ints
from tinylm_tui.core.data.passages import OPENING
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.networks.gpt import GPT
from tinylm_tui.core.networks.layers import cross_entropy
from tinylm_tui.core.networks.pretrained import Pretrained
from tinylm_tui.core.networks.transformer import TOKENS_AT_ONCE, Cache

LONGEST_WINDOW = 1024
"""Tokens. A longer one would cost more time for each, and memory to match the weights."""


def windows_of(model: GPT, text: str) -> list[Ints]:
    """Consecutive, and each with the token before it, which at first is a line break."""
    ids = np.array([*model.tokenizer.encode(OPENING)[-1:], *model.tokenizer.encode(text)])
    if len(ids) < 2:
        raise UserError("There is no text to score.")
    length = max(1, min(model.context, LONGEST_WINDOW) - len(_opening(model)))
    return [ids[start : start + length + 1] for start in range(0, len(ids) - 1, length)]


def _opening(model: GPT) -> tuple[int, ...]:
    return model.tokenizer.opening if isinstance(model, Pretrained) else ()


def total_surprise(model: GPT, window: Ints) -> float:
    """At all but its first token, with no context from before."""
    cache, read, total = Cache(), tuple(window[:-1].tolist()), 0.0
    for first in range(0, len(read), TOKENS_AT_ONCE):
        end = min(first + TOKENS_AT_ONCE, len(read))
        logits = model.read(_opening(model) + read[:end], cache, last=end - first)
        total += float(cross_entropy(logits, window[first + 1 : end + 1]).sum(dtype=float))
    return total


def text_loss(
    model: GPT,
    text: str,
    progress: Callable[[float], None] = lambda _: None,
) -> float:
    """In nats per character."""
    windows, total = windows_of(model, text), 0.0
    for done, window in enumerate(windows, 1):
        total += total_surprise(model, window)
        progress(done / len(windows))
    return total / len(text)
