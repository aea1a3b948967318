"""A `Showing` as bytes. What is large and immutable travels once, and keeps its identity."""

import hashlib
import io
import pickle
from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from tinylm_tui.channel.showing import Showing, lightened, mapped
from tinylm_tui.core.tokenizers.byte_pieces import BytePieces
from tinylm_tui.jobs import PendingError
from tinylm_tui.trainer.tracked import TrackedRun
from tinylm_tui.workspace import Workspace

_MOST_DATA_BYTES = 4_000_000
_PLAIN = (type(None), bool, int, float, str, bytes, range, Enum, np.generic, np.ndarray)


def _common(workspace: Workspace) -> list[object]:
    """What every app of a room starts with, and so need never be sent."""
    names, text = workspace.names, workspace.text.loaded
    return [names, text, names.names, names.names.tokenizer, text.text.tokenizer]


class _Part(NamedTuple):
    value: object
    """Held so that its id is not used again."""
    key: bytes
    parts: dict[bytes, bytes]
    """Itself, and all that it refers to."""


class Packer:
    def __init__(self, workspace: Workspace) -> None:
        """The workspace must still have the data that the room started with."""
        self._common = _common(workspace)
        self._places = {id(value): place for place, value in enumerate(self._common)}
        self._packed: dict[tuple[int, bool], _Part] = {}

    def _is_too_large(self, loaded: Any) -> bool:
        return id(loaded) not in self._places and len(loaded.source.data) > _MOST_DATA_BYTES

    def pack(self, showing: Showing) -> tuple[bytes, dict[bytes, bytes]]:
        runs = tuple(run for run in showing.runs if not self._is_too_large(run.loaded))
        showing = showing._replace(runs=runs)
        if self._is_too_large(showing.names) or self._is_too_large(showing.text):
            names, text = self._common[:2]
            trouble = "The presenter's data is too large to send. Watch it on the projector."
            showing = showing._replace(names=names, text=text, runs=(), trouble=trouble)  # type: ignore[arg-type]
        large: list[object] = [showing.names, showing.names.names, showing.text]
        large += [showing.names.names.tokenizer, showing.text.text.tokenizer]
        for run in showing.runs:
            large += [run, run.loaded, run.data, run.network.tokenizer]
        ids = set(map(id, large))

        def portable(value: object) -> object:
            """What lives only in this process, such as a pretrained tokenizer, is left out."""
            if isinstance(value, BytePieces):
                ids.add(id(value))
            return value if isinstance(value, _PLAIN) or id(value) in ids else None

        earlier, self._packed = self._packed, {}

        def part_of(value: object) -> _Part:
            moving = isinstance(value, TrackedRun) and value.id == showing.running
            if (part := self._packed.get(slot := (id(value), moving)) or earlier.get(slot)) is None:
                sent = lightened(value, moving=moving) if isinstance(value, TrackedRun) else value
                data, parts = dump(sent)
                key = hashlib.sha256(data).digest()
                part = _Part(value, key, parts | {key: data})
            self._packed[slot] = part
            return part

        def dump(whole: object) -> tuple[bytes, dict[bytes, bytes]]:
            file, parts, places = io.BytesIO(), {}, self._places

            class Pickler(pickle.Pickler):
                def persistent_id(self, value: object) -> int | bytes | None:
                    if id(value) in places or id(value) not in ids or value is whole:
                        return places.get(id(value))
                    parts.update((part := part_of(value)).parts)
                    return part.key

            Pickler(file, 5).dump(whole)
            return file.getvalue(), parts

        packed, parts = dump(showing._replace(settings=mapped(showing.settings, portable)))
        self._packed |= {slot: part for slot, part in earlier.items() if part.key in parts}
        return packed, parts


class Unpacker:
    def __init__(self, workspace: Workspace) -> None:
        self._common, self._prose = _common(workspace), workspace.prose
        self._values: dict[bytes, object] = {}

    def _as_ours(self, value: object) -> object:
        """Write knows a tokenizer by its identity, and every app has the ready-made GPT's."""
        if isinstance(value, BytePieces):
            with suppress(PendingError):
                ours = self._prose.book_gpt().network.tokenizer
                if isinstance(ours, BytePieces) and ours.pieces == value.pieces:
                    return ours
        return value

    def unpack(self, packed: bytes, parts: Mapping[bytes, bytes]) -> Showing:
        """An empty part is one that the last call had."""
        self._values = {key: value for key, value in self._values.items() if key in parts}

        def part(key: int | bytes) -> object:
            if isinstance(key, int):
                return self._common[key]
            if key not in self._values:
                self._values[key] = self._as_ours(_load(parts[key], part))
            return self._values[key]

        showing: Showing = _load(packed, part)
        return showing


def _load(data: bytes, part: Callable[[Any], object]) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, key: Any) -> object:
            return part(key)

    return Unpickler(io.BytesIO(data)).load()
