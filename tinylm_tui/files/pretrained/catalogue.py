"""Finding and downloading a model. Nothing here reads weights."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tinylm_tui.core.errors import UserError
from tinylm_tui.files import access, hub
from tinylm_tui.files.pretrained.config import architecture_of
from tinylm_tui.files.pretrained.folder import (
    CHAT_TEMPLATE,
    CONFIG,
    GENERATION_CONFIG,
    INDEX,
    SPECIAL_TOKENS,
    TOKENIZER,
    TOKENIZER_CONFIG,
    WEIGHTS,
    Folder,
    missing,
)
from tinylm_tui.files.source import Progress


class Offer(NamedTuple):
    name: str
    parameters: int
    download: int
    """Roughly, in bytes. In memory it takes four for each parameter."""
    chats: bool


OFFERED = (
    Offer("HuggingFaceTB/SmolLM2-135M", 134_515_008, 271_000_000, chats=False),
    Offer("HuggingFaceTB/SmolLM2-135M-Instruct", 134_515_008, 271_000_000, chats=True),
    Offer("openai-community/gpt2", 124_439_808, 549_000_000, chats=False),
)
PAIR = OFFERED[0].name, OFFERED[1].name
"""A base model, and the same one after tuning."""

_OPTIONAL = (TOKENIZER_CONFIG, GENERATION_CONFIG, SPECIAL_TOKENS, CHAT_TEMPLATE)


def _is_path(name: str) -> bool:
    """A folder comes before a model of the same name."""
    access.require()
    return not hub.is_name(name) or os.path.exists(name)  # noqa: PTH110 (Path's can raise)


def _in_cache(name: str, weights: bool) -> Folder | None:
    if path := hub.cached_folder(name):
        folder = Folder(name, path, is_download=True)
        if all(map(folder.has, [CONFIG, TOKENIZER, *(folder.weight_files() if weights else ())])):
            return folder
    return None


def is_cached(name: str, *, weights: bool = True) -> bool:
    """Whether it needs no download, as a folder never does. Without `weights`, its tokenizer."""
    return _is_path(name) or _in_cache(name, weights) is not None


@contextmanager
def opened(name: str, *, weights: bool = True) -> Iterator[Folder]:
    """Never uses the network."""
    if _is_path(name):
        with access.user_path(name, "read") as path:
            path.stat()
            if not path.is_dir():
                raise UserError(f"{name} is a file. Give the folder that holds the model.")
            yield Folder(name, path)
    elif folder := _in_cache(name, weights):
        try:
            yield folder
        except OSError as error:
            raise UserError(f"Cannot read {name}: {error.strerror}.") from error
    else:
        raise UserError(f"{name} has not been downloaded.")


def _fetched(name: str, file: str) -> Folder | None:
    path = hub.download(name, file)
    return Folder(name, Path(path).parent, is_download=True) if path else None


def _lacking(name: str, weights: bool) -> dict[str, int]:
    """Each file's size. The weights come last, so that a model that has them has the rest.

    This fetches config.json, so as to refuse an unsupported model first, and any index of shards.
    """
    if is_cached(name, weights=weights):
        return {}
    if not (folder := _fetched(name, CONFIG)):
        raise missing(name, CONFIG)
    needed = [TOKENIZER]
    if weights:
        architecture_of(folder)
        if hub.size(name, WEIGHTS) is None and not _fetched(name, INDEX):
            raise missing(name, WEIGHTS)
        needed += folder.weight_files()
    sizes = {file: hub.size(name, file) for file in (*_OPTIONAL, *needed) if not folder.has(file)}
    for file in needed:
        if sizes.get(file, 0) is None:
            raise missing(name, file)
    return {file: size for file, size in sizes.items() if size is not None}


def download_size(name: str, *, weights: bool = True) -> int:
    """The bytes that `download` would fetch. It asks the hub, unless there are none."""
    return sum(_lacking(name, weights).values())


def download(name: str, progress: Progress = lambda _: None, *, weights: bool = True) -> None:
    """Into Hugging Face's cache. To cancel, raise from `progress`."""
    sizes, done = _lacking(name, weights), 0

    def arrived(count: int) -> None:
        nonlocal done
        done += count
        progress(min(1, done / max(1, sum(sizes.values()))))

    for file in sizes:
        arrived(0)
        hub.download(name, file, arrived)
    progress(1)
