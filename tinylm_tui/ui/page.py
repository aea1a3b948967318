"""Laying a screen's view out between the tabs and the footer."""

from typing import NamedTuple

from tinylm_tui.screen_names import SCREENS
from tinylm_tui.ui.host import Host
from tinylm_tui.ui.view import View
from tinylm_tui.ui.widgets import chrome
from tinylm_tui.ui.widgets.cells import Row, Rows, block, panel, wrap
from tinylm_tui.ui.widgets.chrome import Hints

SMALLEST = (80, 24)
_ARROWS_IN_WORDS = {"←↑↓→": "Arrows", "←→": "Left/Right", "↑↓": "Up/Down"}
_ALWAYS = [("?", "help"), ("Ctrl+P", "commands"), ("Ctrl+O", "data"), ("F2", "code")]


class Page(NamedTuple):
    tabs: Rows
    words: Rows
    """The screen's sentence, or the tour's caption."""
    picture: Rows
    footer: Rows


def _tabs(host: Host, data: str, width: int, waiting: bool) -> Row:
    workspace, screen = host.session.workspace, host.session.screen
    going = workspace.trainer.runs.get(workspace.trainer.running or "")
    marks = {"chat" if going.snapshot.stage else "train": "●"} if going else {}
    marks |= {screen: "…"} if waiting else {}
    tabs = [(name.title(), marks.get(name, "")) for name in SCREENS]
    labels = {"text": workspace.text.loaded.label, "list": workspace.names.label}
    asides = [
        *filter(None, [data or labels.get(SCREENS[screen])]),
        f"seed {workspace.seed}",
    ]
    return chrome.header(tabs, list(SCREENS).index(screen), asides, width)


def footer(host: Host, hints: Hints, always: Hints, width: int) -> Row:
    for arrows, words in _ARROWS_IN_WORDS.items() if host.inks.abilities.ascii else ():
        hints = [(keys.replace(arrows, words), meaning) for keys, meaning in hints]
    return chrome.footer(hints, always, width)


def too_small(host: Host, width: int, height: int) -> Rows | None:
    """What to show in a window that is."""
    if width >= SMALLEST[0] and height >= SMALLEST[1]:
        return None
    need = f"Make the window {SMALLEST[0]}×{SMALLEST[1]} or more. It is {width}×{height}."
    bar = host.room_bar(width)
    return [*bar, *chrome.placard(need, width, height - len(bar))]


def with_notice(host: Host, picture: Rows, width: int) -> Rows:
    if not (notice := host.notice):
        return picture
    lines = wrap(notice, width - 4)[:5]
    return picture[: -len(lines) - 2] + panel("", lines, width, len(lines) + 2, active=True)


def lay_out(
    host: Host, view: View, width: int, height: int, *, waiting: bool, typing: bool
) -> Page:
    if (placard := too_small(host, width, height)) is not None:
        return Page([], [], placard, [])
    if tour := host.touring:
        from tinylm_tui.ui.views.tour import caption_rows, with_tally

        escape_is_taken = typing or tour.in_game
        words = caption_rows(tour.caption, width, host.role, escape_is_taken=escape_is_taken)
    else:
        words = chrome.paragraph(view.sentence, width, 2)
    top = [*host.room_bar(width), _tabs(host, view.data, width, waiting)]
    room = height - 1 - len(top) - len(words)
    picture = block(view.draw(width, room), width, room)
    if tour and (poll := tour.caption.poll):
        picture = with_tally(picture, poll, width)
    hints, always = (view.typing_hints, [("F1", "help")]) if typing else (view.hints, _ALWAYS)
    return Page(top, words, with_notice(host, picture, width), [footer(host, hints, always, width)])
