"""Writing a user's file: all of it or none, and over another only when asked."""

import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from tinylm_tui.core.errors import UserError
from tinylm_tui.files.access import user_path

UNFINISHED = ".tinylm-{}.part"
"""The name of a file while it is being written."""


class ExistsError(UserError):
    """Writing would replace a file, and nobody has said that it may."""

    def __init__(self, typed: str) -> None:
        super().__init__(f"{typed} already exists. Choose another name, or add --force.")


def _temporary(path: Path) -> Path:
    return path.with_name(UNFINISHED.format(os.urandom(6).hex()))


def _to_replace(typed: str, path: Path, *, replace: bool) -> os.stat_result | None:
    """The file that is there now, if there is one and it may be replaced."""
    # A Path has already dropped the ending of "sub/" or "sub/.".
    if os.path.basename(typed) in ("", ".", ".."):  # noqa: PTH119
        raise UserError(f"Cannot write {typed}: that names a folder. Add a name for the file.")
    try:
        old = path.stat()  # unlike Path.exists, this reports a loop of links
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(old.st_mode):
        raise UserError(f"Cannot write {typed}: it is a folder or a device, not a file.")
    if not replace:
        raise ExistsError(typed)
    return old


def _inherit(path: Path, old: os.stat_result) -> None:
    """Let the same people use the new file as could use the old one."""
    mode = stat.S_IMODE(old.st_mode)
    if sys.platform != "win32":
        with suppress(OSError):  # only root can give a file away
            os.chown(path, old.st_uid, -1)
        with suppress(OSError):
            os.chown(path, -1, old.st_gid)
        if path.stat().st_gid != old.st_gid:  # the old group's rights are not for another group
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    with suppress(PermissionError):  # a FAT drive has no modes
        path.chmod(mode)


def check_writable(typed: str, *, replace: bool) -> None:
    """Fail now, before any long work, if `write_whole` would fail later."""
    with user_path(typed, "write") as path:
        _to_replace(typed, path, replace=replace)
        trial = _temporary(Path(os.path.realpath(path)))
        trial.touch(exist_ok=False)
        trial.unlink()


def prepare_folder(typed: str, names: Iterable[str], *, replace: bool) -> Path:
    """Make it, and fail now unless all of these files may be written in it."""
    with user_path(typed, "write") as folder:
        if folder.exists() and not folder.is_dir():
            raise UserError(f"Cannot write {typed}: it is a file, not a folder.")
        folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        check_writable(str(folder / name), replace=replace)
    return folder


def write_whole(typed: str, data: bytes, *, replace: bool = False, private: bool = False) -> None:
    """Write the whole file or nothing. A link is followed, and a replaced file keeps its mode."""
    with user_path(typed, "write") as path:
        old = _to_replace(typed, path, replace=replace)
        path = Path(os.path.realpath(path))
        temporary = _temporary(path)
        try:
            # What replaces a private file must not be readable even while it is written.
            with open(
                temporary, "xb", opener=partial(os.open, mode=0o600 if old or private else 0o666)
            ) as out:
                out.write(data)
                out.flush()
                os.fsync(out.fileno())
            if old and not private:
                _inherit(temporary, old)
            if not replace:
                try:
                    path.touch(exist_ok=False)  # claims the name
                except FileExistsError:
                    raise ExistsError(typed) from None
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
