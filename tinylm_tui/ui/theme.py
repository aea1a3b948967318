"""Inks, and the colour and glyph that each becomes on this terminal.

An ink is a few words, such as "bold accent" or "ramp3 on ramp7". Screens only name inks.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from rich.color import Color, ColorSystem, blend_rgb, parse_rgb_hex
from rich.segment import Segment
from rich.style import Style

from tinylm_tui.display import visible, width
from tinylm_tui.ui.terminal.abilities import Abilities
from tinylm_tui.ui.widgets.cells import SHADES, Row


class Shades(NamedTuple):
    """Colours from weakest to strongest, at each depth. Most inks have only one."""

    truecolor: str
    of_256: tuple[int, ...]
    of_16: tuple[int, ...]


def _one(truecolor: str, of_256: int, of_16: int) -> Shades:
    return Shades(truecolor, (of_256,), (of_16,))


_FIXED = {"black": _one("000000", 16, 0), "white": _one("ffffff", 231, 15)}

# The ramp changes steadily in lightness, so it reads the same with any colour vision.
# `lit` is the same ramp in the accent colour, for the part that is chosen.
_THEMES = {
    "dark": {
        "back": _one("0f131a", 233, 0),
        "text": _one("e3e8f0", 254, 15),
        "dim": _one("939eb1", 247, 7),
        "faint": _one("414c60", 239, 8),
        "accent": _one("ffb641", 214, 11),
        "bar": _one("43b3c9", 38, 6),
        "warn": _one("ff8a80", 210, 9),
        "chip": Shades("1f4d75 1b625e 4b3f7d", (24, 23, 60), (4, 5)),
        "hole": _one("6b2a45", 53, 5),
        "chip_text": _one("ffffff", 231, 15),
        **_FIXED,
        "ramp": Shades(
            "18202f 1f3c6b 2069a0 2f9fbc 6fd6cc dffbe9",
            (234, 17, 18, 25, 31, 37, 44, 86, 159, 195),
            (0, 0, 4, 4, 12, 6, 14, 15),
        ),
        "lit": Shades("54390f b9741a ffb641 ffdf8e", (58, 94, 136, 172, 214, 221), (1, 3, 11)),
    },
    "light": {
        "back": _one("ffffff", 231, 15),
        "text": _one("0b0e14", 16, 0),
        "dim": _one("454d5c", 239, 8),
        "faint": _one("8a93a3", 246, 8),
        "accent": _one("b34700", 130, 1),
        "bar": _one("14609e", 25, 4),
        "warn": _one("b3001b", 124, 5),
        "chip": Shades("bfdcf7 b9ebdd ddd3f8", (153, 158, 183), (14, 7)),
        "hole": _one("f3b3cb", 218, 13),
        "chip_text": _one("000000", 16, 0),
        **_FIXED,
        "ramp": Shades(
            "f0f5f9 b5e0e6 5ab4d1 2577b5 173f85 081540",
            (255, 195, 153, 117, 75, 32, 26, 19, 18, 17),
            (15, 15, 14, 14, 6, 12, 4, 0),
        ),
        "lit": Shades("ffdfae f79a38 c95400 752700", (223, 215, 208, 166, 130, 88), (11, 3, 1)),
    },
}

_TEXTUAL_COLOURS = {
    "back": "background surface panel scrollbar-background scrollbar-background-hover "
    "scrollbar-background-active input-selection-background block-hover-background",
    "text": "foreground text input-selection-foreground",
    "dim": "text-muted text-disabled scrollbar-hover",
    "faint": "scrollbar",
    "accent": "scrollbar-active",
}

_IN_ASCII = {
    "+": "╭╮╰╯┬┴├┤┼±✓",
    "-": "─╌–—−",
    "|": "│▏▎▍",
    "#": "█▇▉▊▋▌▀▄▅▆",
    "=": "━",
    ".": "·",
    "~": "…",
    "*": "•●★",
    "<": "←◀↵",
    ">": "→▶›",
    "^": "↑▲",
    "v": "↓▼",
    "\\": "↖↘╲",
    "/": "↗↙╱",
    "_": "␣▁▂▃",
    "o": "◌",
    "x": "×╳✗",
    "?": "\ufffd" + "".join(map(chr, range(0x2400, 0x2420))),
}
_TO_ASCII = {ord(glyph): plain for plain, glyphs in _IN_ASCII.items() for glyph in glyphs}


def _pick(shades: Shades, depth: str, share: float) -> Color:
    if depth != "truecolor":
        numbers = shades.of_256 if depth == "256" else shades.of_16
        return Color.from_ansi(numbers[round(share * (len(numbers) - 1))])
    stops = [parse_rgb_hex(stop) for stop in shades.truecolor.split()]
    place, between = divmod(share * (len(stops) - 1), 1)
    following = stops[min(int(place) + 1, len(stops) - 1)]
    return Color.from_triplet(blend_rgb(stops[int(place)], following, between))


@cache
def _style(ink: str, theme: str, depth: str) -> Style:
    def colour(name: str) -> Color | None:
        family = name.rstrip("0123456789")
        share = int(name[len(family) :] or 0) / (SHADES - 1)
        return None if depth == "none" else _pick(_THEMES[theme][family], depth, share)

    front, _, back = ink.partition(" on ")
    *effects, name = front.split()
    return Style(
        color=colour(name),
        bgcolor=colour(back or "back"),
        # Many 16-colour terminals turn bold black into grey.
        bold="bold" in effects and (theme, depth) != ("light", "16"),
        underline="underline" in effects,
        reverse="reverse" in effects or (depth == "none" and back.startswith("chip")),
    )


@lru_cache(maxsize=1024)
def _at_depth(style: Style, theme: str, depth: str) -> Style:
    """A style of Textual's widgets, which know only truecolour, as this terminal can show it."""
    inks = {parse_rgb_hex(s.truecolor[:6]): s for s in reversed(_THEMES[theme].values())}

    def colour(given: Color | None) -> Color | None:
        if given is None or given.triplet is None:
            return given
        if depth == "none":
            return None
        if given.triplet in inks:
            return _pick(inks[given.triplet], depth, 0)
        return given.downgrade(ColorSystem.EIGHT_BIT if depth == "256" else ColorSystem.STANDARD)

    paper = style.bgcolor.triplet if style.bgcolor else None
    is_chosen = paper == parse_rgb_hex(_THEMES[theme]["accent"].truecolor)
    return Style(
        color=colour(style.color),
        bgcolor=colour(style.bgcolor),
        bold=style.bold and (theme, depth) != ("light", "16"),
        underline=style.underline,
        reverse=style.reverse or (is_chosen and depth == "none"),
    )


class Theme(NamedTuple):
    name: str
    abilities: Abilities

    @property
    def css_variables(self) -> dict[str, str]:
        """Each ink as $ink-NAME, and Textual's own colours from those."""
        inks = {name: f"#{shades.truecolor[:6]}" for name, shades in _THEMES[self.name].items()}
        return {f"ink-{name}": value for name, value in inks.items()} | {
            name: inks[ink] for ink, names in _TEXTUAL_COLOURS.items() for name in names.split()
        }

    def segments(self, row: Row) -> list[Segment]:
        name, depth = self.name, self.abilities.color
        return [Segment(text, _style(ink, name, depth)) for text, ink in row if text]

    def _glyphs(self, text: str) -> str:
        text = visible(text)
        if not self.abilities.ascii or text.isascii():
            return text
        encoding = self.abilities.encoding
        return "".join(
            glyph if glyph.encode(encoding, "ignore") else "?" * width(glyph)
            for glyph in text.translate(_TO_ASCII)
        )

    def for_terminal(self, segments: Iterable[Segment]) -> list[Segment]:
        """All text reaches the terminal through here, so none can carry an escape code."""
        name, depth = self.name, self.abilities.color
        return [
            Segment(
                self._glyphs(text),
                _at_depth(style, name, depth) if style and depth != "truecolor" else style,
            )
            for text, style, _ in segments
        ]
