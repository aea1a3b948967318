"""The lines above and below every screen."""

from collections.abc import Sequence

from tinylm_tui.ui.widgets.cells import (
    CHOSEN,
    Row,
    Rows,
    block,
    centred,
    dim,
    gap,
    row_width,
    say,
    spread,
    strong,
    width_of,
    wrap,
)


def header(
    tabs: Sequence[tuple[str, str]], current: int, asides: Sequence[str], width: int
) -> tuple[Row, list[int]]:
    """Each tab with its mark, and as many asides as fit. Also where each tab ends."""
    row: Row = [strong(" tinylm ")] if width >= 100 else []
    cramped = sum(len(title) + 4 for title, _ in tabs) + len(asides[-1]) + 1 > width
    ends = []
    for place, (title, mark) in enumerate(tabs):
        if place == current:
            row.append((f" {place + 1} {title}{mark}", CHOSEN))
        else:
            name = title[:4] if cramped else title
            row += [(f" {place + 1} ", "bold text"), dim(name), (mark, "accent")]
        ends.append(row_width(row))
    kept = list(asides)
    while len(kept) > 1 and width_of(" · ".join(kept)) + 2 > width - ends[-1]:
        kept.pop(0)
    return spread(row, [dim(" · ".join(kept) + " ")], width), ends


def hint_row(hints: Sequence[tuple[str, str]]) -> Row:
    return [run for keys, meaning in hints for run in (strong(f" {keys}"), dim(f" {meaning} "))]


def footer(hints: Sequence[tuple[str, str]], always: Sequence[tuple[str, str]], width: int) -> Row:
    """Hints come most useful first, and those that do not fit are left to the help."""
    left, right = list(hints), list(always)
    while row_width(hint_row(left + right)) > width:
        (right if len(right) > 1 else left).pop()
    return spread(hint_row(left), hint_row(right[::-1]), width)


def settings_line(values: Sequence[tuple[str, str]]) -> Row:
    return [run for name, value in values for run in (dim(f" {name} "), (f"{value} ", "bold text"))]


def paragraph(row: Row, width: int, height: int) -> Rows:
    """Wrapped, with a margin. What does not fit is cut off with an ellipsis."""
    lines = wrap(row, width - 2)
    if len(lines) > height:
        lines[height - 1] += [gap(1), *lines[height], ("…", "text")]
    return block([[gap(1), *line] for line in lines], width, height)


def placard(message: str, width: int, height: int) -> Rows:
    lines = [centred(line, width) for line in wrap(say(message), max(2, min(60, width - 2)))]
    return block([[]] * ((height - len(lines)) // 2) + lines, width, height)
