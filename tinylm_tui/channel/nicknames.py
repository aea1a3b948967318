"""What a guest may be called."""

import unicodedata
from collections.abc import Iterable
from itertools import count

from tinylm_tui.core.errors import UserError
from tinylm_tui.display import head, width

WIDEST = 16
_JOINERS = dict.fromkeys((0x200C, 0x200D))  # Persian and emoji are spelled with them


def read_nickname(typed: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", typed[:1000]).split())
    if not name.translate(_JOINERS).isprintable():
        raise UserError("A nickname can hold only characters that can be shown.")
    if not 0 < width(name.replace(" ", "")) <= width(name) <= WIDEST or len(name) > 3 * WIDEST:
        raise UserError(f"A nickname has from 1 to {WIDEST} characters.")
    return name


def _look(name: str) -> str:
    return unicodedata.normalize("NFKC", name.translate(_JOINERS)).casefold()


def unlike(name: str, others: Iterable[str]) -> str:
    """With a number after it, if someone else has it."""
    taken, numbers, unique = set(map(_look, others)), count(2), name
    while _look(unique) in taken:
        ending = f" {next(numbers)}"
        unique = head(name, WIDEST - len(ending)) + ending
    return unique
