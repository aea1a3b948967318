"""The menu of tokens: each symbol has an id, and ids run in alphabetical order."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property

from tinylm_tui.core.errors import UserError

BOUNDARY = 0
"""In a list's alphabet, the id that starts and ends every item."""

MOST_LETTERS = 10_000

_ACCENTS = re.compile("[\u0300-\u036f]")


def unaccented(symbol: str) -> str:
    return symbol if symbol.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", symbol))


def alphabetical(symbols: Iterable[str]) -> list[str]:
    """Dictionary order, where é sits beside e, and the same on every computer."""
    ordered = sorted(symbols)
    return ordered if "".join(ordered).isascii() else sorted(ordered, key=unaccented)


def check_letter_count(count: int) -> None:
    if count > MOST_LETTERS:
        raise UserError(f"it has {count:,} different letters, and the limit is {MOST_LETTERS:,}")


class Vocabulary:
    """Symbols and their ids.

    With `bounded`, id 0 is the boundary. Its symbol is the empty string, so that it can
    never be mistaken for a letter, not even for a real dot.
    """

    def __init__(self, symbols: Sequence[str], *, bounded: bool = False) -> None:
        self.symbols = ["", *symbols] if bounded else list(symbols)
        self.bounded = bounded
        self.unknown = len(self.symbols)
        """The id for anything off the menu. No model has seen it."""

    def __getstate__(self) -> dict[str, object]:
        return vars(self).copy()  # another thread may cache `ids` while this is pickled

    def __len__(self) -> int:
        return len(self.symbols)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {symbol: number for number, symbol in enumerate(self.symbols)}

    def encode(self, symbols: Iterable[str]) -> list[int]:
        return [self.ids.get(symbol, self.unknown) for symbol in symbols]

    def decode(self, ids: Iterable[int]) -> str:
        return ("" if self.bounded else " ").join(map(self.symbols.__getitem__, ids))

    def missing(self, symbols: Iterable[str]) -> list[str]:
        return [symbol for symbol in dict.fromkeys(symbols) if symbol not in self.ids]

    def spell(self, letters: str) -> list[int]:
        """Like `encode`, but a letter off the menu is an error that names it."""
        if missing := self.missing(letters):
            named = ", ".join(f'"{letter}"' for letter in missing[:5])
            raise UserError(f"No name in the data has {named}, so no model knows what follows.")
        return self.encode(letters)

    def label(self, token: int) -> str:
        """A token as shown by itself: the boundary is a dot, and a space can be seen."""
        symbol = self.symbols[token]
        if not symbol:
            return "•" if "." in self.ids else "."
        return "␣" if symbol == " " else symbol
