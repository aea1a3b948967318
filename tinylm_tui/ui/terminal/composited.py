"""Reading Textual's screen, with every widget and dialog laid over one another."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any

from rich.segment import Segment
from textual._compositor import LayoutUpdate
from textual.screen import Screen
from textual.strip import Strip

from tinylm_tui.ui.terminal.driver import Composited
from tinylm_tui.ui.theme import Theme
from tinylm_tui.ui.widgets.cells import Rows, Span, fit


def _segments(strips: Iterable[Strip | None], cuts: list[int]) -> Iterator[Segment]:
    """A stretch has no strip where a widget's line fell short, as Rich measures it."""
    for strip, (start, end) in zip(strips, pairwise(cuts), strict=True):
        yield from Strip.blank(end - start) if strip is None else strip


@lru_cache(maxsize=128)  # most rows are those of the frame before
def _line(row: tuple[Span, ...], width: int, theme: Theme) -> list[Segment]:
    return theme.for_terminal(theme.segments(fit(list(row), width)))


def read_rows(rows: Rows, width: int, theme: Theme) -> Composited:
    """A screen with nothing laid over it."""
    return Composited([_line(tuple(row), width, theme) for row in rows], None)


def read_screen(screen: Screen[Any], theme: Theme) -> Composited:
    update = screen._compositor.render_update(full=True)
    assert isinstance(update, LayoutUpdate)
    lines = [
        theme.for_terminal(_segments(strips, cuts))
        for strips, cuts in zip(update.strips, screen._compositor.cuts, strict=True)
    ]
    return Composited(lines, getattr(screen.focused, "cursor_screen_offset", None))
