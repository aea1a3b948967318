"""From what a checkpoint holds to a snapshot. Nothing in it is trusted: a fault is a ValueError."""

import math
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, NamedTuple, get_origin

import numpy as np

from tinylm_tui.core.arrays import Floats
from tinylm_tui.core.data.facts import Facts
from tinylm_tui.core.dice import LARGEST_SEED
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.networks import NETWORKS
from tinylm_tui.core.networks.base import Table
from tinylm_tui.core.progress import Losses, Progress
from tinylm_tui.core.recipe import MOST_STEPS, Recipe
from tinylm_tui.core.snapshot import CHATS, STAGES, Snapshot, TrainingState
from tinylm_tui.core.tokenizers.byte_pairs import BytePairs, Merge
from tinylm_tui.core.tokenizers.byte_pieces import BYTES, BytePieces
from tinylm_tui.core.tokenizers.letters import Letters
from tinylm_tui.core.tokenizers.protocol import Tokenizer
from tinylm_tui.core.tokenizers.words import Words

LONGEST_LABEL = 60


def _checked(value: Any, kind: type, most: float = math.inf) -> Any:
    if kind is float and type(value) is int:
        value = float(value)
    if not isinstance(value, kind) or (isinstance(value, int | float) and not 0 <= value <= most):
        raise ValueError(value)
    if isinstance(value, str) and len(value.encode(errors="surrogateescape")) > 4 * most:
        raise ValueError(value)
    return value


def describe_tokenizer(tokenizer: Tokenizer) -> dict[str, Any]:
    if isinstance(tokenizer, Letters):
        return {"kind": "letters", "symbols": tokenizer.symbols[1:]}
    if isinstance(tokenizer, Words):
        return {"kind": "words", "symbols": tokenizer.symbols}
    if isinstance(tokenizer, BytePieces):
        return {"kind": "bytes", "merges": [merge.pair for merge in tokenizer.merges]}
    assert isinstance(tokenizer, BytePairs)
    letters = tokenizer.symbols[: len(tokenizer) - len(tokenizer.merges)]
    return {"kind": "pieces", "symbols": letters, "merges": [m.pair for m in tokenizer.merges]}


def _merges(pairs: Any, lengths: list[int]) -> list[Merge]:
    merges = []
    for token, (left, right) in enumerate(pairs, len(lengths)):
        merges.append(Merge((_checked(left, int), _checked(right, int)), token, 0))
        lengths.append(_checked(lengths[left] + lengths[right], int, 4096))  # or they could double
    _checked(len(lengths), int, 65_535)
    if len({merge.pair for merge in merges}) < len(merges):
        raise ValueError(pairs)
    return merges


def _tokenizer(described: Any) -> Tokenizer:
    if described["kind"] == "bytes":
        return BytePieces(_merges(described["merges"], [1] * BYTES))
    symbols = [_checked(symbol, str) for symbol in described["symbols"]]
    if not "".join(symbols).encode():  # which also fails on half a character
        raise ValueError(symbols)
    if described["kind"] == "letters":
        return Letters(symbols)
    if described["kind"] == "words":
        return Words(symbols)
    return BytePairs(symbols, _merges(described["merges"], list(map(len, symbols))))


def _recipe(values: dict[str, Any]) -> Recipe:
    kinds: dict[str, Any] = {f.name: str if get_origin(f.type) else f.type for f in fields(Recipe)}
    try:
        return Recipe(**{name: _checked(value, kinds[name]) for name, value in values.items()})
    except UserError as error:
        raise ValueError(values) from error


def _flat(buffer: str, layout: Mapping[str, Table], tensors: Mapping[str, Floats]) -> Floats:
    tables = [tensors[f"{buffer}.{name}"] for name in layout]
    if [table.shape for table in tables] != [table.shape for table in layout.values()]:
        raise ValueError(buffer)
    flat = np.concatenate([table.ravel() for table in tables], dtype=np.float32, casting="safe")
    if not np.isfinite(flat).all():
        raise ValueError(buffer)
    return flat


def _progress(run: Any) -> Progress:
    step = _checked(run["step"], int, MOST_STEPS)
    curve = tuple(
        Losses(
            _checked(at, int, step),
            _checked(training, float, 1e30),
            None if held_out is None else _checked(held_out, float, 1e30),
            _checked(seconds, float, 1e12),
        )
        for at, training, held_out, seconds in run["curve"]
    )
    return Progress(step, _checked(run["seconds"], float, 1e12), curve)


class Header(NamedTuple):
    """The fields of a snapshot that need no tensors."""

    recipe: Recipe
    seed: int
    fingerprint: str
    progress: Progress
    id: str
    label: str
    data_name: str


def header_of(model: Any, run: Any) -> Header:
    if not _checked(run["id"], str, 16).isalnum():  # it may become part of a file's name
        raise ValueError(run["id"])
    recipe = _recipe(model["architecture"] | run["recipe"])
    if recipe.model not in NETWORKS:
        raise ValueError(recipe.model)
    return Header(
        recipe,
        _checked(run["seed"], int, LARGEST_SEED),
        _checked(run["data"]["fingerprint"], str, 64),
        _progress(run),
        run["id"],
        _checked(run["label"], str, LONGEST_LABEL),
        _checked(run["data"]["name"], str, 255),
    )


def _facts(described: Any) -> Facts:
    def cells(row: Any) -> tuple[str, ...]:
        return tuple(_checked(cell, str) for cell in _checked(row, list))

    try:
        return Facts(cells(described["attributes"]), tuple(map(cells, described["rows"])))
    except UserError as error:
        raise ValueError(described) from error


def _as_assistant(run: Any, snapshot: Snapshot) -> Snapshot:
    if not (stage := run.get("stage")):
        return snapshot
    if stage not in (*STAGES, CHATS) or snapshot.network.reads != "text":
        raise ValueError(stage)
    return replace(snapshot, stage=stage, facts=None if stage == CHATS else _facts(run["facts"]))


def snapshot_of(model: Any, run: Any, tensors: Mapping[str, Floats]) -> Snapshot:
    header, tokenizer = header_of(model, run), _tokenizer(model["tokenizer"])
    recipe = header.recipe
    kind = NETWORKS[recipe.model]
    if isinstance(tokenizer, BytePieces) != (kind.reads == "text"):
        raise ValueError(recipe.model)
    layout, stored = kind.layout(len(tokenizer), recipe), {key.split(".")[0] for key in tensors}
    weights = _flat("model", layout, tensors)
    zeros = np.zeros(weights.shape, weights.dtype)
    missing = TrainingState(weights, zeros, zeros, weights)._asdict()
    state = (_flat(name, layout, tensors) if name in stored else missing[name] for name in missing)
    network = kind(tokenizer, recipe.architecture, weights)
    return _as_assistant(
        run, Snapshot(network, state=TrainingState._make(state), **header._asdict())
    )
