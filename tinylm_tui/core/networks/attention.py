"""Attention: each token asks a query, and reads the earlier tokens whose keys match it."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from tinylm_tui.core.architecture import Architecture
from tinylm_tui.core.arrays import Complexes, Floats, Ints
from tinylm_tui.core.networks.layers import Backward, softmax, softmax_backward

AttentionBackward = Callable[[Floats], tuple[Floats, Floats, Floats]]


def attention(
    query: Floats, key: Floats, value: Floats, mask: Floats
) -> tuple[Floats, Floats, AttentionBackward]:
    """softmax(Q Kᵀ / sqrt(d) + mask) V, for arrays of (..., tokens, d).

    `pattern` is how much each token reads of each other one. Its rows add up to 1.
    """
    scale = 1 / math.sqrt(query.shape[-1])
    scores = query @ key.mT * scale + mask
    pattern = softmax(scores)
    output = pattern @ value

    def backward(d_output: Floats) -> tuple[Floats, Floats, Floats]:
        d_value = pattern.mT @ d_output
        d_pattern = d_output @ value.mT
        d_scores = softmax_backward(pattern, d_pattern) * scale
        d_query = d_scores @ key
        d_key = d_scores.mT @ query
        return d_query, d_key, d_value

    return output, pattern, backward


def causal_mask(distance: Ints, reach: Ints) -> Floats:
    """A token reads itself and up to `reach` tokens back, never ahead. For three tokens:

    distance   0 -1 -2     mask   0 -inf -inf
               1  0 -1            0    0 -inf
               2  1  0            0    0    0
    """
    allowed = (distance >= 0) & (distance <= reach)
    return np.where(allowed, np.float32(0), np.float32(-np.inf))


@lru_cache(maxsize=8)
def rotary_turns(length: int, size: int, base: float) -> Complexes:
    """e^(i angle) for each position and pair of dimensions. Each pair turns at its own speed."""
    speeds = base ** (-np.arange(0, size - 1, 2) / size)
    return np.exp(1j * np.outer(np.arange(length), speeds))


def rotate(x: Floats, turns: Complexes) -> None:
    """Rotary positions: turn queries and keys by their positions, so that scores see distance.

    Each two neighbouring dimensions are read as one complex number, and turned in place.
    The backward step is the same turn the other way.
    """
    pairs = x[..., : 2 * turns.shape[-1]].view(turns.dtype)
    pairs *= turns


class KeyValueCache:
    """One layer's keys and values so far, so that a new token costs only its own work."""

    def __init__(self) -> None:
        self._store: Floats = np.empty((2, 0, 0, 0, 0, 0))
        self.length = 0
        """Lower this to take tokens back."""

    def extend(self, key: Floats, value: Floats) -> tuple[Floats, Floats]:
        """Add the new tokens' keys and values, and return those of all."""
        old, self.length = self.length, self.length + key.shape[-2]
        if self.length > self._store.shape[-2]:  # doubling keeps the copying rare
            room = 1 << (self.length - 1).bit_length()
            larger = np.empty((2, *key.shape[:-2], room, key.shape[-1]), key.dtype)
            if old:
                larger[..., :old, :] = self._store[..., :old, :]
            self._store = larger
        keys, values = self.stored()
        keys[..., old:, :], values[..., old:, :] = key, value
        return keys, values

    def of_rows(self, rows: Ints) -> "KeyValueCache":
        """A copy for these rows, which may repeat."""
        cache = KeyValueCache()
        cache._store, cache.length = self._store.take(rows, axis=1), self.length
        return cache

    def stored(self) -> Floats:
        """The keys and the values, each as `split_heads` shapes them."""
        return self._store[..., : self.length, :]


def split_heads(x: Floats, rows: int, config: Architecture) -> list[Floats]:
    """View (tokens, width) as (rows, key heads, heads that share them, length, head size)."""
    keys, values = config.embedding, config.embedding + config.key_heads * config.head_size
    parts = [x[:, :keys], x[:, keys:values], x[:, values:]] if x.shape[1] > keys else [x]
    shape = rows, len(x) // rows, config.key_heads, -1, config.head_size
    return [part.reshape(shape).transpose(0, 2, 3, 1, 4) for part in parts]


def join_heads(*parts: Floats) -> Floats:
    """Undo `split_heads`."""
    by_token = [part.transpose(0, 3, 1, 2, 4) for part in parts]
    rows, length, *_, size = by_token[0].shape
    heads = [part.reshape(rows, length, -1, size) for part in by_token]
    joined = np.empty((rows, length, sum(part.shape[2] for part in heads), size), heads[0].dtype)
    return np.concatenate(heads, axis=2, out=joined).reshape(rows * length, -1)


def multi_head_attention(
    query_key_value: Floats,
    config: Architecture,
    mask: Floats,
    turns: Complexes | None,
    cache: KeyValueCache | None,
    patterns: list[Floats] | None,
) -> tuple[Floats, Backward]:
    """Every head attends with its own slice of each token's query, key and value."""
    query, key, value = split_heads(query_key_value, len(mask), config)
    if turns is not None:
        rotate(query, turns)
        rotate(key, turns)
    if cache:
        key, value = cache.extend(key, value)
    output, pattern, attention_backward = attention(query, key, value, mask)
    if patterns is not None:
        patterns.append(pattern.reshape(len(mask), config.heads, *pattern.shape[-2:]))

    def backward(d_output: Floats) -> Floats:
        d_query, d_key, d_value = attention_backward(*split_heads(d_output, len(mask), config))
        if config.queries_per_key > 1:  # a shared key collects from every head that used it
            d_key, d_value = d_key.sum(2, keepdims=True), d_value.sum(2, keepdims=True)
        if turns is not None:
            rotate(d_query, turns.conj())
            rotate(d_key, turns.conj())
        return join_heads(d_query, d_key, d_value)

    return join_heads(output), backward
