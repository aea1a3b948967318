"""A model and its run as one safetensors file. docs/checkpoints.md describes the format."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save as serialise

from tinylm_tui.core.arrays import Floats
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.names import Names
from tinylm_tui.core.snapshot import Snapshot
from tinylm_tui.files import checkpoint_fields, checkpoint_version_1
from tinylm_tui.files.access import is_locked, user_path
from tinylm_tui.files.reading import LoadedNames, Options, read_names
from tinylm_tui.files.source import (
    BUNDLED_LISTS,
    Progress,
    Source,
    bundled,
    bundled_path,
    is_bundled,
)
from tinylm_tui.files.writing import write_whole

FORMAT = "tinylm-tui"
VERSION = 2
BUNDLED_MODELS = {"moby-dick": "a GPT that has learned the whole novel"}


class OtherDataError(UserError):
    """The run learned from data other than what is at hand."""


def _checksum(metadata: Mapping[str, str], tensors: Mapping[str, Floats]) -> str:
    digest = hashlib.sha256(f"{metadata['model']}\n{metadata['run']}\n".encode())
    for name in sorted(tensors):
        digest.update(np.ascontiguousarray(tensors[name]).data)
    return digest.hexdigest()


def to_bytes(snapshot: Snapshot, *, weights_only: bool = False) -> bytes:
    """With `weights_only`, just the weights that it guesses with by default, in float16."""
    if weights_only:
        snapshot = snapshot.at_its_best()
    network, architecture = snapshot.network, asdict(snapshot.network.architecture)
    buffers = {"model": network.flat, **snapshot.state._asdict()}
    if weights_only:
        buffers = {"model": network.flat.astype(np.float16)}
    # What is left out is the same as the model's weights.
    tensors = {
        f"{buffer}.{table}": values
        for buffer, flat in buffers.items()
        if buffer not in ("weights", "best") or not np.array_equal(flat, network.flat)
        for table, values in network.views(flat).items()
    }
    model = {
        "architecture": architecture,
        "tokenizer": checkpoint_fields.describe_tokenizer(network.tokenizer),
    }
    run = {
        "id": snapshot.id,
        "label": snapshot.label,
        "data": {"name": snapshot.data_name, "fingerprint": snapshot.fingerprint},
        "recipe": {k: v for k, v in asdict(snapshot.recipe).items() if k not in architecture},
        "seed": snapshot.seed,
        **snapshot.progress._asdict(),
    }
    if snapshot.stage:
        run |= {"stage": snapshot.stage, "facts": snapshot.facts and asdict(snapshot.facts)}
    metadata = {"format": FORMAT, "version": str(VERSION)}
    metadata |= {"model": json.dumps(model), "run": json.dumps(run)}
    return serialise(tensors, metadata | {"checksum": _checksum(metadata, tensors)})


def save(
    snapshot: Snapshot, typed: str, *, replace: bool = False, weights_only: bool = False
) -> None:
    """Write the whole file or nothing."""
    write_whole(typed, to_bytes(snapshot, weights_only=weights_only), replace=replace)


def _contents(file: Any, name: str) -> tuple[Any, Any, dict[str, Floats]]:
    metadata = file.metadata() or {}
    if metadata.get("format") != FORMAT:
        raise UserError(f"{name} holds some other program's tensors, not a checkpoint.")
    if (version := int(metadata["version"])) > VERSION:
        raise UserError(
            f"{name} is a version {version} checkpoint, from a newer tinylm-tui. "
            "Upgrade to open it."
        )
    tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
    if version == 1:
        return checkpoint_version_1.migrate(json.loads(metadata["run"]), tensors)
    if metadata["checksum"] != _checksum(metadata, tensors):
        raise UserError(f"{name} is damaged: what it holds no longer matches its checksum.")
    return json.loads(metadata["model"]), json.loads(metadata["run"]), tensors


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with safe_open(path, "np") as file:
            yield file
    except (
        *(SafetensorError, ValueError, LookupError, TypeError, AttributeError),
        *(OverflowError, RecursionError),
    ) as error:
        raise UserError(f"{path.name} is cut short, damaged, or not a checkpoint.") from error


def read(path: Path) -> Snapshot:
    """From a path of our own. One that a user typed goes through `load`."""
    with _opened(path) as file:
        return checkpoint_fields.snapshot_of(*_contents(file, path.name))


def read_header(path: Path) -> checkpoint_fields.Header:
    """Quick, since the tensors are neither read nor checked. Not for version 1."""
    with _opened(path) as file:
        metadata = file.metadata()
        return checkpoint_fields.header_of(*(json.loads(metadata[key]) for key in ("model", "run")))


def load(typed: str) -> Snapshot:
    """From a path, or by the name of a bundled model."""
    if not is_locked() and is_bundled(typed, BUNDLED_MODELS):
        return read(bundled_path(f"{typed}.safetensors"))
    with user_path(typed, "read") as path:
        path.stat()  # for the system's own words on a missing file
        if not path.is_file():
            raise UserError(f"Cannot read {typed}: it is a folder or a device, not a file.")
        return read(path)


def other_data(snapshot: Snapshot, typed: str, at_hand: str, option: str) -> OtherDataError:
    """For a run that did not learn from the list or text with this label."""
    kind = snapshot.network.reads
    if snapshot.stage:
        return OtherDataError(
            f"{typed} is an assistant, from {snapshot.data_name}. That is no {kind} to "
            "score it on or to train it further on. Use chat, sample or train --fine-tune."
        )
    if snapshot.data_name in ("", at_hand):
        return OtherDataError(
            f"{typed} learned from another {kind} than this {at_hand}, or from the same file "
            f"read with other options. Open that {kind} first, or give it with {option}."
        )
    return OtherDataError(
        f"{typed} learned from another {kind}, {snapshot.data_name}. "
        f"Open that {kind} first, or give it with {option}."
    )


def data_for(snapshot: Snapshot, typed: str, at_hand: LoadedNames) -> LoadedNames:
    """The list that a run learned from, which scoring it or training it further needs."""
    if snapshot.network.reads == "text":
        raise OtherDataError(f"{typed} learned from a text, not from a list.")
    if snapshot.fingerprint == at_hand.names.fingerprint:
        return at_hand
    if found := checkpoint_version_1.as_it_was_read(snapshot, at_hand):
        return found
    raise other_data(snapshot, typed, at_hand.label, "--names")


def read_if_learned(
    snapshot: Snapshot, source: Source, options: Options, progress: Progress
) -> LoadedNames | None:
    """The source as a list, if it is the one that the run learned from."""
    with suppress(UserError):
        return data_for(snapshot, "", read_names(source, options, progress))
    return None


def bundled_data(snapshot: Snapshot, progress: Progress) -> LoadedNames | None:
    """The bundled list that a run learned from, if any, whatever its file was called then."""
    for name in sorted(BUNDLED_LISTS, key=lambda name: name != snapshot.data_name):
        if found := read_if_learned(snapshot, bundled(name), Options(), progress):
            return found
    return None


def ready_made(names: Names) -> Snapshot | None:
    """The transformer that comes with the program, if these are the names it learned from."""
    snapshot = read(bundled_path("names.safetensors"))
    return snapshot if snapshot.fingerprint == names.fingerprint else None
