"""The secrets: the join code, each seat's code, and the host key."""

import asyncio
import os
import re
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from tempfile import NamedTemporaryFile
from typing import TypeVar

import asyncssh
from platformdirs import user_data_path

from tinylm_tui.core.errors import UserError

T = TypeVar("T")

# Short, common and unlike each other when spoken.
_WORDS = """
    acorn apple baker bamboo basket button camel candle canyon carrot castle cherry cloud comet
    copper cotton dolphin dragon eagle falcon forest garden ginger guitar hammer honey island
    jacket jungle kettle kitten ladder lemon magnet mango marble meadow monkey orange otter panda
    pencil pepper piano pillow planet pocket rabbit river robot rocket saddle silver spider summer
    table tiger tomato tulip turtle velvet walnut window zebra
""".split()  # noqa: SIM905
_SEAT_CHARACTERS = "abcdefghjkmnpqrtuvwxy346789"  # none that is easily read as another
_BETWEEN_WRONG_GUESSES = 0.25
_AFTER_A_WRONG_GUESS = 1.0


def _essence(code: str) -> bytes:
    """A code that was read aloud may be typed with capitals, or with spaces for its hyphens."""
    return re.sub(r"[\s-]", "", code).casefold().encode(errors="replace")


def same_code(typed: str, code: str) -> bool:
    return secrets.compare_digest(_essence(typed), _essence(code))


def join_code() -> str:
    made = "-".join([*(secrets.choice(_WORDS) for _ in range(3)), str(10 + secrets.randbelow(90))])
    code = os.environ.get("TINYLM_JOIN_CODE") or made
    if not _essence(code):
        raise UserError("TINYLM_JOIN_CODE needs at least one letter or digit.")
    return code


def seat_code() -> str:
    """Of 38 bits, so that a thousand seats together are harder to guess than the join code."""
    return "-".join("".join(secrets.choice(_SEAT_CHARACTERS) for _ in range(4)) for _ in range(2))


class Guesses:
    """All guesses wait in one line that only wrong ones slow down. Nobody is locked out."""

    def __init__(self) -> None:
        self._queue = asyncio.Lock()
        self._next_turn = 0.0

    async def take(self, look_up: Callable[[], T | None]) -> T | None:
        async with self._queue:
            await asyncio.sleep(self._next_turn - time.monotonic())
            if (found := look_up()) is not None:
                return found
            self._next_turn = time.monotonic() + _BETWEEN_WRONG_GUESSES
        await asyncio.sleep(_AFTER_A_WRONG_GUESS)
        return None


def host_key() -> asyncssh.SSHKey:
    """Made once and kept, so that guests are not warned of a changed host."""
    path = user_data_path("tinylm-tui") / "ssh_host_ed25519_key"
    try:
        if not path.exists():
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=path.parent) as draft:  # mode 0600 from the start
                draft.write(asyncssh.generate_private_key("ssh-ed25519").export_private_key())
                draft.flush()
                with suppress(FileExistsError):  # another server has just made it
                    path.hardlink_to(draft.name)
        path.chmod(0o600)
        return asyncssh.read_private_key(path)
    except OSError as error:
        raise UserError(f"Cannot keep the host key at {path}: {error.strerror}.") from error
    except asyncssh.KeyImportError as error:
        raise UserError(f"The host key at {path} is damaged. Delete it to make another.") from error
