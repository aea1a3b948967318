"""Where data comes from, and its bytes as text."""

import io
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from tinylm_tui.core.errors import UserError
from tinylm_tui.files.access import user_path

MOST_BYTES = 64_000_000
BUNDLED_LISTS = {"names": "US first names of 2018"}
BUNDLED_TEXTS = {"story": "The Lantern on the Hill, a short tale", "moby-dick": "the whole novel"}

Progress = Callable[[float], None]

_BLOCK = 1 << 17
_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF", b"{\\rtf", b"\x89PNG", b"\x1f\x8b")
_SAVE_AS_TEXT = (
    "it looks like a spreadsheet or other binary file. Save it as CSV or plain text (UTF-8)"
)


class EncodingError(UserError):
    """The bytes are not text in the encoding that was assumed."""


class Source(NamedTuple):
    label: str
    data: bytes


def bundled_path(name: str) -> Path:
    """A wheel has `data` inside the package; a clone has it beside the package."""
    package = Path(__file__).parents[1]
    return (package if (package / "data").is_dir() else package.parent) / "data" / name


def bundled(name: str) -> Source:
    return Source(name, bundled_path(f"{name}.txt").read_bytes())


def _read(label: str, stream: BinaryIO) -> Source:
    data = stream.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise UserError(f"Cannot use {label}: it is over the limit of {MOST_BYTES // 10**6} MB.")
    return Source(label, data)


def from_file(typed: str) -> Source:
    with user_path(typed, "read") as path, path.open("rb") as stream:
        return _read(path.name, stream)


def locate(typed: str, bundled_names: dict[str, str]) -> Source:
    """A path, the name of a bundled set, or - for standard input."""
    if typed == "-":
        return _read("standard input", sys.stdin.buffer)
    if typed in bundled_names and not Path(typed).is_file():
        return bundled(typed)
    return from_file(typed)


def blocks(source: Source, encoding: str, progress: Progress, cut_at: str) -> Iterator[str]:
    """The text in blocks, each of which ends at one of the characters in `cut_at`."""
    if source.data.startswith(_NOT_TEXT):
        raise UserError(_SAVE_AS_TEXT)
    raw = io.BytesIO(source.data)
    held: list[str] = []
    try:
        stream = io.TextIOWrapper(raw, encoding)
        while block := stream.read(_BLOCK):
            if "\0" in block:
                raise UserError(
                    f"it has NUL bytes, so {_SAVE_AS_TEXT}, or if it is UTF-16, give its --encoding"
                )
            progress(raw.tell() / len(source.data))
            if cut := max(map(block.rfind, cut_at)) + 1 if len(block) == _BLOCK else len(block):
                yield "".join([*held, block[:cut]])
                held = []
            held.append(block[cut:])
    except LookupError:
        raise EncodingError(f'"{encoding}" is not a text encoding; check --encoding') from None
    except UnicodeError:
        raise EncodingError(
            f"it is not {encoding.upper()} text. Save it as UTF-8, or give its encoding, such as "
            "--encoding cp1252 or --encoding utf-16"
        ) from None
    if rest := "".join(held):
        yield rest
