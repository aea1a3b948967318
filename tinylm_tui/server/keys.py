"""The two secrets: the join code and the host key."""

import asyncio
import os
import re
import secrets
import time
from contextlib import suppress
from tempfile import NamedTemporaryFile

import asyncssh
from platformdirs import user_data_path

from tinylm_tui.core.errors import UserError

# Short, common and unlike each other when spoken.
_WORDS = """
    acorn apple baker bamboo basket button camel candle canyon carrot castle cherry cloud comet
    copper cotton dolphin dragon eagle falcon forest garden ginger guitar hammer honey island
    jacket jungle kettle kitten ladder lemon magnet mango marble meadow monkey orange otter panda
    pencil pepper piano pillow planet pocket rabbit river robot rocket saddle silver spider summer
    table tiger tomato tulip turtle velvet walnut window zebra
""".split()  # noqa: SIM905
_BETWEEN_WRONG_GUESSES = 0.25
_AFTER_A_WRONG_GUESS = 1.0


def _essence(code: str) -> bytes:
    """A code that was read aloud may be typed with capitals, or with spaces for its hyphens."""
    return re.sub(r"[\s-]", "", code).casefold().encode(errors="replace")


class JoinCode:
    def __init__(self) -> None:
        made = "-".join(
            [*(secrets.choice(_WORDS) for _ in range(3)), str(10 + secrets.randbelow(90))]
        )
        self.text = os.environ.get("TINYLM_JOIN_CODE") or made
        if not _essence(self.text):
            raise UserError("TINYLM_JOIN_CODE needs at least one letter or digit.")
        self._queue = asyncio.Lock()
        self._next_turn = 0.0

    async def accepts(self, guess: str) -> bool:
        """All guesses wait in one line that only wrong ones slow down. Nobody is locked out."""
        async with self._queue:
            await asyncio.sleep(self._next_turn - time.monotonic())
            if secrets.compare_digest(_essence(guess), _essence(self.text)):
                return True
            self._next_turn = time.monotonic() + _BETWEEN_WRONG_GUESSES
        await asyncio.sleep(_AFTER_A_WRONG_GUESS)
        return False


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
