"""The one gate to this computer's files. A guest's process locks it before the app starts."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tinylm_tui.core.errors import UserError

_locked = False


def lock() -> None:
    """From now on no path that a user gives can be read, written or listed."""
    global _locked
    _locked = True


def is_locked() -> bool:
    return _locked


def require() -> None:
    if _locked:
        raise UserError("Guests cannot use the files on this server.")


@contextmanager
def user_path(typed: str, doing: str) -> Iterator[Path]:
    """Turn what was typed into a path, and any trouble with it into a clear error."""
    require()
    if not typed or "\0" in typed:
        raise UserError(f'"{typed}" is not a file name.')
    try:
        # Unlike Path.expanduser, this leaves an unknown ~name alone.
        yield Path(os.path.expanduser(typed))  # noqa: PTH111
    except OSError as error:
        raise UserError(f"Cannot {doing} {typed}: {error.strerror or error}.") from error


def completions(typed: str) -> list[str]:
    """The files and folders whose path starts with what was typed. Folders end in a slash."""
    folder, slash, stem = typed.rpartition("/")
    try:
        with user_path(folder + slash or ".", "list") as path, os.scandir(path) as entries:
            return sorted(
                folder + slash + entry.name + "/" * entry.is_dir()
                for entry in entries
                if entry.name.startswith(stem) and (stem or not entry.name.startswith("."))
            )
    except UserError:
        return []
