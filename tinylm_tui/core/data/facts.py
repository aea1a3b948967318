"""What is true of a small world: a row for each creature, and a column for each kind of fact."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from tinylm_tui.core.errors import UserError

FEWEST_NAMES, MOST_NAMES = 4, 400
MOST_ATTRIBUTES = 6
MOST_FACTS = 1000
LONGEST_CELL = 30


@dataclass(frozen=True)
class Facts:
    attributes: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    """A name, and then its value of each attribute, which is empty if it has none.

    One with no values at all is a stranger.
    """

    def __post_init__(self) -> None:
        if not 0 < len(self.attributes) <= MOST_ATTRIBUTES:
            raise UserError(f"A world has from 1 to {MOST_ATTRIBUTES} kinds of fact.")
        if len(self.rows) > MOST_NAMES or len(self.values) > MOST_FACTS:
            raise UserError(f"A world has at most {MOST_NAMES} names and {MOST_FACTS:,} facts.")
        if any(len(row) != 1 + len(self.attributes) for row in self.rows):
            raise UserError("Each name needs a cell for every kind of fact.")
        for cell in (*self.attributes, *(cell for row in self.rows for cell in row)):
            if len(cell) > LONGEST_CELL:
                raise UserError(f'"{cell[:20]}…" is over the limit of {LONGEST_CELL} characters.')
            if not re.sub("[\u200c\u200d]", "", cell).isprintable():  # joiners are part of words
                raise UserError(f'"{cell}" has a character that cannot be shown.')
        for cells, what in ((self.attributes, "kind of fact"), ([r[0] for r in self.rows], "name")):
            seen: set[str] = set()
            for cell in cells:
                if not any(map(str.isalnum, cell)):
                    raise UserError(f"Every {what} needs a letter or a digit in it.")
                if cell.casefold() in seen:
                    raise UserError(f'The {what} "{cell}" is there twice.')
                seen.add(cell.casefold())
        if len(self.creatures) < FEWEST_NAMES:
            raise UserError(f"A world needs facts about at least {FEWEST_NAMES} names.")

    @cached_property
    def values(self) -> dict[tuple[str, str], str]:
        """By name and attribute."""
        return {
            (name, attribute): value
            for name, *values in self.rows
            for attribute, value in zip(self.attributes, values, strict=False)
            if value
        }

    @property
    def creatures(self) -> list[str]:
        return [name for name, *values in self.rows if any(values)]

    @property
    def strangers(self) -> list[str]:
        return [name for name, *values in self.rows if not any(values)]

    def with_fact(self, name: str, attribute: str, value: str) -> Self:
        """A new name or attribute is added. One that is known is found whatever its case."""
        names, attributes = [row[0].casefold() for row in self.rows], [*self.attributes]
        rows = [[*row] for row in self.rows]
        if attribute.casefold() not in map(str.casefold, attributes):
            attributes, rows = [*attributes, attribute], [[*row, ""] for row in rows]
        if name.casefold() not in names:
            names, rows = [*names, name.casefold()], [*rows, [name, *[""] * len(attributes)]]
        column = [*map(str.casefold, attributes)].index(attribute.casefold())
        rows[names.index(name.casefold())][1 + column] = value
        return type(self)(tuple(attributes), tuple(map(tuple, rows)))
