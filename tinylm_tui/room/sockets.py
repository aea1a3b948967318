"""Where a presenter finds a room: a socket in a folder that only this account can enter."""

import os
import socket
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from tinylm_tui.core.errors import UserError


def rooms_folder() -> Path:
    """One for each computer, since a home folder may be shared among several."""
    folder = user_data_path("tinylm-tui") / "rooms" / socket.gethostname()
    try:
        for each in (folder.parents[1], folder.parent, folder):
            each.mkdir(0o700, parents=True, exist_ok=True)
        if folder.stat().st_uid != os.geteuid():
            raise UserError(f"Cannot use {folder}: it belongs to another account.")
        folder.chmod(0o700)
    except OSError as error:
        raise UserError(f"Cannot use {folder}: {error.strerror}.") from error
    return folder


def connect(path: Path) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    try:
        with chdir(path.parent):  # a socket's address can have only about 100 bytes
            connection.connect(path.name)
    except OSError:
        connection.close()
        raise
    return connection


def open_rooms() -> list[tuple[int, Path]]:
    """Each with its SSH port. The socket of a room that was killed is cleared away."""
    found = []
    for path in sorted(rooms_folder().glob("*.socket")):
        try:
            connect(path).close()
            found.append((int(path.stem.partition("-")[0]), path))
        except ConnectionRefusedError:
            path.unlink(missing_ok=True)
        except (OSError, ValueError):
            continue
    return found


def socket_of(port: int, pid: int) -> Path:
    return rooms_folder() / f"{port}-{pid}.socket"


@contextmanager
def listening(port: int) -> Iterator[socket.socket]:
    path = socket_of(port, os.getpid())
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            path.unlink(missing_ok=True)
            with chdir(path.parent):
                listener.bind(path.name)
            listener.listen()
            path.chmod(0o600)
        except OSError as error:
            why = error.strerror or error
            raise UserError(
                f"Cannot make the presenter's socket in {path.parent}: {why}."
            ) from None
        try:
            yield listener
        finally:
            with suppress(OSError):
                path.unlink()


def log_path() -> Path:
    """For the rooms that `present` starts, which have no terminal to log to."""
    return rooms_folder().parents[1] / "room.log"
