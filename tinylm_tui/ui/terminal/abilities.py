"""What the terminal can show."""

from collections.abc import Mapping
from typing import NamedTuple

_ASCII_TERMINALS = ("linux", "vt1", "vt2", "cons")
_TRUECOLOR_TERMINALS = ("direct", "truecolor", "kitty", "ghostty", "alacritty", "wezterm", "foot")


class Abilities(NamedTuple):
    color: str = "truecolor"
    """truecolor, 256, 16 or none."""
    ascii: bool = False
    encoding: str = "utf-8"

    @property
    def plain(self) -> bool:
        """Whether magnitudes must be drawn with characters instead of shades."""
        return self.ascii or self.color == "none"


def guess(environment: Mapping[str, str], encoding: str, color: str, ascii: bool) -> Abilities:
    """OpenSSH passes on TERM but not COLORTERM, so over SSH the guess is on the safe side."""
    term = environment.get("TERM", "")
    if color == "auto":
        if environment.get("NO_COLOR") or term.startswith("vt"):
            color = "none"
        elif environment.get("COLORTERM") in ("truecolor", "24bit") or any(
            name in term for name in _TRUECOLOR_TERMINALS
        ):
            color = "truecolor"
        else:
            color = "256" if "256" in term else "16"
    unicode = encoding.lower().replace("-", "") == "utf8" and not term.startswith(_ASCII_TERMINALS)
    return Abilities(color, ascii or not unicode, encoding)
