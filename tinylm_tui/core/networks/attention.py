"""Attention: each position asks a question, and reads the earlier ones that answer it best."""

from typing import NamedTuple

import numpy as np

from tinylm_tui.core.arrays import Floats, Ints


class Seating(NamedTuple):
    """Where each token sits in a block of equal rows, the shape that matrix products need.

    Items share rows, the longest with the shortest, so that few seats are empty. Only
    attention uses the block; every other layer works on the real tokens alone.
    """

    seats: Ints  # (tokens,) each token's place in the flattened block
    tokens: Ints  # (rows, width) the token in each seat; an empty seat borrows token 0
    bias: Floats  # (rows, heads, width, width), read position by reading position


def seat(lengths: Ints, heads: int, reach: int, dtype: np.dtype) -> Seating:
    """Seat items of these lengths, and say who may read whom."""
    order = np.argsort(lengths, kind="stable")
    rows = (len(lengths) + 1) // 2
    long, short = order[::-1][:rows], order[: len(lengths) - rows]
    width = int(max(lengths.max(), (lengths[long[: len(short)]] + lengths[short]).max(initial=0)))
    first_seat = np.empty(len(lengths), np.intp)
    first_seat[long] = np.arange(rows) * width
    first_seat[short] = (first_seat[long] + lengths[long])[: len(short)]

    positions = positions_in(lengths)
    seats = np.repeat(first_seat, lengths) + positions
    tokens, depth = np.zeros((2, rows * width), np.intp)
    tokens[seats], depth[seats] = np.arange(len(seats)), np.minimum(positions, reach - 1)

    # A position reads itself and what came before it in its own item, never what comes later.
    distance = np.arange(width) - np.arange(width)[:, None]
    allowed = (distance >= 0) & (distance <= depth.reshape(rows, 1, 1, width))
    # Each head starts with its own liking for near letters, so they share out the work.
    fading = -distance * 0.5 ** np.arange(heads)[:, None, None]
    bias = np.where(allowed, 0, -1e4).astype(dtype) + fading.astype(dtype)
    return Seating(seats, tokens.reshape(rows, width), bias)


def positions_in(lengths: Ints) -> Ints:
    """Each token's position in its own item: lengths 3, 2 give 0, 1, 2, 0, 1."""
    firsts: Ints = np.repeat(lengths.cumsum() - lengths, lengths)
    return np.arange(len(firsts)) - firsts


def _by_head(block: Floats, parts: int, heads: int) -> Floats:
    """View (rows, width, parts * embedding) as (parts, rows, heads, width, head size)."""
    return block.reshape(*block.shape[:2], parts, heads, -1).transpose(2, 0, 3, 1, 4)


class Attended(NamedTuple):
    block: Floats  # queries, keys and values, seated
    shares: Floats  # (rows, heads, read, reading): each column adds up to 1
    result: Floats  # (tokens, embedding)


def attend(asked: Floats, seating: Seating) -> Attended:
    """`asked` holds each token's query, key and value side by side: (tokens, 3 * embedding)"""
    heads, embedding = seating.bias.shape[1], asked.shape[1] // 3
    block = asked.take(seating.tokens, axis=0)
    queries, keys, values = _by_head(block, 3, heads)

    shares = keys @ queries.mT.copy()
    shares *= (embedding // heads) ** -0.5
    np.clip(shares, -40, 40, out=shares)  # keeps exp finite, more cheaply than a maximum would
    shares += seating.bias
    np.exp(shares, out=shares)
    shares /= np.einsum("rhkq->rhq", shares)[:, :, None]

    mixed = np.empty((*block.shape[:2], embedding), asked.dtype)
    np.matmul(shares.mT, values, out=_by_head(mixed, 1, heads)[0])
    return Attended(block, shares, mixed.reshape(-1, embedding).take(seating.seats, axis=0))


def attend_backward(attended: Attended, seating: Seating, d_result: Floats) -> Floats:
    block, shares, _ = attended
    heads, embedding = shares.shape[1], d_result.shape[1]
    queries, keys, values = _by_head(block, 3, heads)
    d_block = np.empty_like(block)
    d_queries, d_keys, d_values = _by_head(d_block, 3, heads)

    seated = np.zeros((*block.shape[:2], embedding), block.dtype)
    seated.reshape(-1, embedding)[seating.seats] = d_result
    d_mixed = _by_head(seated, 1, heads)[0]
    np.matmul(shares, d_mixed, out=d_values)

    d_scores = values @ d_mixed.mT.copy()
    d_scores -= np.einsum("rhkq,rhkq->rhq", d_scores, shares)[:, :, None]  # back through softmax
    d_scores *= shares
    d_scores *= (embedding // heads) ** -0.5
    np.matmul(d_scores.mT, keys, out=d_queries)
    np.matmul(d_scores, queries, out=d_keys)
    return d_block.reshape(-1, 3 * embedding).take(seating.seats, axis=0)
