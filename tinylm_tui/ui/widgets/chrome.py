"""The lines above and below every screen."""

from collections.abc import Collection, Sequence

from tinylm_tui.ui.widgets.cells import (
    CHOSEN,
    Row,
    Rows,
    block,
    centred,
    clickable,
    dim,
    gap,
    row_width,
    say,
    spread,
    strong,
    width_of,
    wrap,
)

Hints = Sequence[tuple[str, str]]
"""For the footer: each key, and a word or two on what it does."""


def _tabs(
    tabs: Sequence[tuple[str, str]], current: int, titled: Collection[int], space: str
) -> Row:
    row: Row = []
    for place, (title, mark) in enumerate(tabs):
        number = (place + 1) % 10
        tab: Row = [(f" {number} {title}{mark or ' '}", CHOSEN)]
        if place != current:
            words = dim(f" {title}" if place in titled else "")
            tab = [
                (f" {number}", "bold text"),
                words,
                (mark or (space if place + 1 != current else " "), "accent"),
            ]
        row += clickable(tab, f"app.screen({place})")
    return row


def header(tabs: Sequence[tuple[str, str]], current: int, asides: Sequence[str], width: int) -> Row:
    """Each tab with its mark, and as many asides as fit. The furthest tabs give up their titles."""
    nearest = sorted(range(len(tabs)), key=lambda place: (abs(place - current), -place))
    for titled, space in ((len(tabs), " "), *((count, "") for count in range(len(tabs), 0, -1))):
        row = [strong(" tinylm ")] * (width >= 130) + _tabs(tabs, current, nearest[:titled], space)
        if row_width(row) + len(asides[-1]) + 2 <= width:
            break
    kept = list(asides)
    while len(kept) > 1 and width_of(" · ".join(kept)) + 2 > width - row_width(row):
        kept.pop(0)
    return spread(row, [dim(" · ".join(kept) + " ")], width)


def hint_row(hints: Hints) -> Row:
    return [span for keys, meaning in hints for span in (strong(f" {keys}"), dim(f" {meaning} "))]


def footer(hints: Hints, always: Hints, width: int) -> Row:
    """Hints come most useful first, and those that do not fit are left to the help."""
    left, right = list(hints), list(always)
    while row_width(hint_row(left + right)) > width:
        (right if len(right) > 1 else left).pop()
    return spread(hint_row(left), hint_row(right[::-1]), width)


def dial(name: str, value: str, down: str = "", up: str = "") -> Row:
    """A setting. A click on its name runs `down`, and one on its value `up`."""
    label, shown = [dim(f" {name} ")], [(f"{value} ", "bold text")]
    return clickable(label, down) + clickable(shown, up or down) if down else label + shown


def top_dials(top_k: int, top_p: float) -> Row:
    share = f"{top_p:g}" if top_p < 1 else "off"
    return [
        *dial("top-k", str(top_k or "off"), "top_k(-1)", "top_k(1)"),
        *dial("top-p", share, "top_p(-1)", "top_p(1)"),
    ]


def faded(rows: Rows) -> Rows:
    """A grid's cells would become faint stripes, so they are left out."""
    return [[(text, "back" if "▀" in text else "faint") for text, _ in row] for row in rows]


def paragraph(row: Row, width: int, height: int) -> Rows:
    """Wrapped, with a margin. What does not fit is cut off with an ellipsis."""
    lines = wrap(row, width - 2)
    if len(lines) > height:
        lines[height - 1] += [gap(1), *lines[height], ("…", "text")]
    return block([[gap(1), *line] for line in lines], width, height)


def placard(message: str, width: int, height: int) -> Rows:
    lines = [centred(line, width) for line in wrap(say(message), max(2, min(60, width - 2)))]
    return block([[]] * ((height - len(lines)) // 2) + lines, width, height)
