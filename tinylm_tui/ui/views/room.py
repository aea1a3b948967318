"""The room's bar, the join screen, the list of guests and the leaderboards."""

from collections.abc import Sequence

from tinylm_tui.channel.nicknames import WIDEST
from tinylm_tui.channel.views import GuestRow, Invitation, Leaderboard, Place
from tinylm_tui.display import plural
from tinylm_tui.ui.widgets import chrome
from tinylm_tui.ui.widgets.cells import (
    CHOSEN,
    Row,
    Rows,
    beside,
    block,
    clickable,
    dim,
    fit,
    gap,
    paged,
    panel,
    row_width,
    say,
    sized,
    spread,
    strong,
    width_of,
    wrap,
)

Key = tuple[str, str, str]
"""A key, a word or two on what it does, and the action that a click runs."""

_PLAIN, _BOLD = "chip_text on chip0", "bold chip_text on chip0"
_GUEST_WIDTH = 55
_PLACE_WIDTH, _FIGURES = 24, 3


def room_bar(name: str, facts: Sequence[str], alert: str, keys: Sequence[Key], width: int) -> Row:
    """Keys come most useful first, and those that do not fit are left to the help."""
    left: Row = [(f" {name} ", _BOLD), *((f"· {fact} ", _PLAIN) for fact in facts)]
    left += [(f" {alert} ", CHOSEN)] if alert else []
    right: Row = []
    for key, meaning, action in keys:
        hint = clickable([(f" {key}", _BOLD), (f" {meaning} ", _PLAIN)], f"app.{action}")
        if row_width(left + right + hint) > width:
            break
        right += hint
    return fit([*left, (" " * (width - row_width(left + right)), _PLAIN), *right], width)


def _arrivals(names: Sequence[str], width: int, height: int) -> Rows:
    """The newest first, since they are the ones who are looking for themselves."""
    lines: Rows = [[]]
    for place, name in enumerate(reversed(names)):
        chip = [(f" {name} ", f"bold chip_text on chip{(len(names) - place) % 3 * 6}"), gap(1)]
        more = [dim(f"+{len(names) - place:,}")]
        spare = width - row_width(lines[-1] + chip)
        if len(lines) >= height and spare < (5 if place + 1 < len(names) else -1):
            return [*lines[:-1], lines[-1] + more]
        lines += [[]] if spare < -1 else []
        lines[-1] += chip
    return lines


def join_screen(
    invitation: Invitation, code: Rows, names: Sequence[str] | None, width: int, height: int
) -> Rows:
    """`code` is the QR code, if there is room for one. `names` is None while they are hidden."""
    left = width - (row_width(code[0]) + 2 if code else 0)
    ways = [("In a terminal, type", invitation.ssh)]
    ways += [("or open, in a browser", invitation.web)] if invitation.web else []
    ways += [("and give the code", invitation.code)]
    spacer: Rows = [[]] if height >= 28 else []
    lines = [*spacer]
    for how, what in ways:
        ink = CHOSEN if what is invitation.code else "bold accent"
        shown = wrap([(what, ink)], left - 6)
        lines += [[dim(how)], *([(" ", ink), *line, (" ", ink)] for line in shown), []]
    for note in invitation.notes:
        lines += wrap([dim(note)], left - 4)
    lines += wrap([dim(f"Host key {invitation.fingerprint.replace(':', ': ')}")], left - 4)
    if len(lines) > height - 5:
        lines = [line for line in lines if line][: height - 5]
    below = height - len(lines) - 2
    arrived: Rows = [[dim("The nicknames are hidden." if names is None else "Nobody yet.")]]
    if names:
        arrived = _arrivals(names, left - 4, below - 2)
    picture = [
        *panel("Join the room", lines, left, len(lines) + 2, active=True),
        *panel("Here", arrived, left, below, note=plural(len(names), "guest") if names else ""),
    ]
    if not code:
        return picture
    above: Rows = [[]] * ((height - len(code)) // 2)
    return beside(picture, block([[gap(1), *row] for row in above + code], width - left, height))


def _idle(seconds: float) -> str:
    if seconds < 10:
        return ""
    return f"{seconds // 10 * 10:.0f} s" if seconds < 60 else f"{seconds // 60:,.0f} min"


def _where(guest: GuestRow) -> tuple[str, str]:
    if not guest.present:
        return "gone", "warn"
    if not guest.screen:
        return "on a phone", "dim"
    return ("following", "dim") if guest.following else (guest.screen.title(), "bold text")


def _guest(guest: GuestRow, chosen: bool, now: float) -> Row:
    where, ink = _where(guest)
    row = [
        ("hand " if guest.hand_since else "     ", "bold accent"),
        (sized(guest.nickname, WIDEST), CHOSEN if chosen else "bold text"),
        (f" {where:<11}", ink),
        ("training" if guest.training else " " * 8, "bar"),
        (f"{_idle(now - guest.active_at):>8}", "text"),
        ("   ✓" if guest.answered else "", "bar"),
    ]
    return clickable(fit(row, _GUEST_WIDTH), f"choose({guest.number})")


def guest_list(
    guests: Sequence[GuestRow], chosen: int, now: float, width: int, height: int
) -> Rows:
    if not guests:
        nobody = chrome.placard("Nobody has joined yet. F7 shows them how.", width - 4, height - 2)
        return panel("Guests", nobody, width, height)
    columns, tall = max(1, (width - 4) // _GUEST_WIDTH), height - 3
    shown = paged(len(guests), columns * tall, chosen)
    rows = [_guest(guests[place], place == chosen, now) for place in shown]
    heading = [dim(f"{'':5}{'nickname':<{WIDEST}} {'where':<19}{'idle':>8} vote")]
    parts = [
        block([heading, *rows[first : first + tall]], _GUEST_WIDTH, tall + 1)
        for first in range(0, len(rows), tall)
    ]
    note = f"{shown[0] + 1}-{shown[-1] + 1} of {len(guests):,}" if len(shown) < len(guests) else ""
    return panel("Guests", beside(*parts), width, height, note=note, active=True)


def _cells(cells: Sequence[str], sizes: Sequence[int]) -> str:
    """Three figures, and then any words."""
    pairs = list(zip(cells, sizes, strict=True))
    figures = "".join(cell.rjust(size) for cell, size in pairs[:_FIGURES])
    return figures + "".join(sized(f"  {cell}", size) for cell, size in pairs[_FIGURES:])


def _place(place: Place, sizes: Sequence[int], name_width: int, is_own: bool) -> Row:
    ink = "bar" if place.seat is None else "bold accent" if place.rank == 1 else "bold text"
    return [
        (f"{place.rank:>4}  ", ink),
        (sized(place.name, name_width), CHOSEN if is_own else ink),
        (_cells(place.cells, sizes), "text" if ink == "bold text" else ink),
        strong("  you" if is_own else ""),
    ]


def leaderboard(board: Leaderboard, own: int | None, width: int, height: int) -> Rows:
    """From the top, but with one's own place last if it would not fit."""
    state, tall = "open" if board.open else "ended", height - 3
    if not board.rows:
        waiting = "No run is within the budget yet. Each is entered when it pauses or ends."
        return panel(
            board.title, chrome.placard(waiting, width - 4, height - 2), width, height, note=state
        )
    places = list(board.rows[:tall])
    if mine := [place for place in board.rows[tall:] if own and place.seat == own]:
        places[-1:] = mine
    sizes = [
        max(width_of(text) for text in (title, *(p.cells[column] for p in places))) + 2
        for column, title in enumerate(board.columns)
    ]
    name_width = WIDEST if width < 100 else _PLACE_WIDTH
    spare = width - 15 - name_width - sum(sizes[:_FIGURES])
    sizes[_FIGURES:] = [min(size, spare) for size in sizes[_FIGURES:]]
    titles = _cells(board.columns, sizes)
    rows = [_place(place, sizes, name_width, bool(own) and place.seat == own) for place in places]
    if 2 * len(rows) <= tall:
        rows = [line for row in rows for line in ([], row)]
    margin = gap(max(0, width - 15 - name_width - sum(sizes)) // 2)
    rows = [[margin, *row] for row in ([dim(" " * (6 + name_width) + titles)], *rows)]
    hidden = len(board.rows) - len(places)
    foot = say(dim(f"and {plural(hidden, 'other')}")) if hidden else None
    return panel(board.title, rows, width, height, note=state, foot=foot, active=board.open)


def board_tabs(titles: Sequence[str], chosen: int, width: int) -> Row:
    tabs = [
        clickable([(f" {title} ", CHOSEN if place == chosen else "dim")], f"choose({place})")
        for place, title in enumerate(titles)
    ]
    return spread([gap(1), *(span for tab in tabs for span in tab)], [], width)
