"""Tokens as coloured chips, each with its id underneath."""

from collections.abc import Sequence

from tinylm_tui.core.tokenizers import Token
from tinylm_tui.display import standalone
from tinylm_tui.ui.widgets.cells import CHOSEN, Row, Rows, gap, sized, width_of

_COLOURS = ("chip0", "chip6", "chip12")


def chip_lines(
    tokens: Sequence[Token], width: int, *, roomy: bool, newest: int | None = None
) -> list[Rows]:
    """Lines of chips, two rows to a line. The token whose id is `newest` is lit."""
    lines: list[Rows] = []
    used = width
    for place, (text, number) in enumerate(tokens):
        text, figure = (
            standalone(text.replace(" ", "␣") or "◌"),
            "?" if number is None else str(number),
        )
        size = min(width, max(width_of(text) + 2 * roomy, len(figure)))
        if used + size > width:
            lines.append([[], []])
            used = 0
        if number is None:
            ink, figure_ink = "underline warn", "bold warn"
        elif number == newest:
            ink, figure_ink = CHOSEN, "bold accent"
        else:
            ink, figure_ink = f"bold chip_text on {_COLOURS[place % len(_COLOURS)]}", "dim"
        space: Row = [gap(1)] if used + size < width else []
        lines[-1][0] += [(sized(" " * ((size - width_of(text)) // 2) + text, size), ink), *space]
        lines[-1][1] += [
            (sized(" " * ((size - len(figure)) // 2) + figure, size), figure_ink),
            *space,
        ]
        used += size + 1
    return lines
