"""A call as JSON. Unpickling runs code, so the shared model never unpickles what a guest sends."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

MOST_BYTES = 1 << 20
"""Of one request. Cutting so much text into tokens takes under a second."""

_COLLECTIONS = {"tuple": tuple, "list": list, "frozenset": frozenset}


def name_of(thing: Callable[..., Any]) -> str:
    return f"{thing.__module__}.{thing.__qualname__}"


def _plain(value: Any) -> Any:
    """A collection or a record is a list that starts with its kind."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray):
        return ["ids", *value.tolist()]
    if isinstance(value, frozenset):  # in order, so that equal calls give equal bytes
        return ["frozenset", *map(_plain, sorted(value))]
    if (kind := type(value).__name__) not in _COLLECTIONS:
        kind = name_of(type(value))
    parts = [getattr(value, f.name) for f in fields(value)] if is_dataclass(value) else value
    return [kind, *map(_plain, parts)]


def written(function: Callable[..., Any], arguments: Sequence[Any]) -> bytes:
    call = [name_of(function), *map(_plain, arguments)]
    return json.dumps(call, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def _value(plain: Any, records: Mapping[str, Callable[..., Any]]) -> Any:
    if not isinstance(plain, list | dict):
        return plain
    kind, *parts = plain
    if kind == "ids":
        return np.fromiter(parts, int)
    values = [_value(part, records) for part in parts]
    return _COLLECTIONS[kind](values) if kind in _COLLECTIONS else records[kind](*values)


def read(request: bytes, records: Mapping[str, Callable[..., Any]]) -> tuple[str, list[Any]]:
    """The function's name and its arguments, which are plain values or of those `records`."""
    name, *arguments = json.loads(request)
    return name, [_value(argument, records) for argument in arguments]
