"""A QR code. It is dark on light in either theme, since not every scanner reads the reverse."""

from functools import lru_cache

from tinylm_tui.ui.widgets.cells import Rows, merged

_BORDER = 2
_LIGHT, _DARK = "black on white", "white on black"
# By two modules, one above the other. Backgrounds fill a cell, where some fonts' blocks leave gaps.
_IN_COLOUR = [(" ", _LIGHT), ("▀", _DARK), ("▀", _LIGHT), (" ", _DARK)]


@lru_cache(maxsize=4)
def qr_code(text: str, width: int, height: int, *, ascii: bool, colour: bool) -> Rows:
    """As large as fits, or nothing. Without colour, a terminal is taken to be light on dark."""
    import segno

    modules = [list(row) for row in segno.make_qr(text, error="L").matrix_iter(border=_BORDER)]
    size = len(modules)
    if 2 * size <= width and size <= height:
        dark, light = (_DARK, _LIGHT) if colour else ("text", "reverse text")
        return [merged(("  ", dark if module else light) for module in row) for row in modules]
    if ascii or size > width or size > 2 * height:
        return []
    modules.append([0] * size)
    cells = _IN_COLOUR if colour else [(glyph, "text") for glyph in "█▀▄ "]
    return [
        merged(cells[2 * above + below] for above, below in zip(upper, lower, strict=True))
        for upper, lower in zip(modules[::2], modules[1::2], strict=True)
    ]
