"""Everything on the terminal: the tabs, the screen in use, the tour, a dialog and the footer."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Protocol

from tinylm_tui.core.errors import UserError
from tinylm_tui.files.reading import LoadedNames, LoadedText
from tinylm_tui.jobs import PendingError
from tinylm_tui.ui.ahead import work_ahead
from tinylm_tui.ui.deck import SCREENS, TEXT_SCREENS, Deck
from tinylm_tui.ui.dialogs.base import Dialog, Hints
from tinylm_tui.ui.theme import Theme
from tinylm_tui.ui.widgets import frame
from tinylm_tui.ui.widgets.bars import bar
from tinylm_tui.ui.widgets.cells import Row, Rows, block, overlay, panel, row_width, say, wrap
from tinylm_tui.workspace import Workspace

if TYPE_CHECKING:
    from tinylm_tui.ui.guide import Guide
    from tinylm_tui.ui.loading import Loader

SMALLEST = (80, 24)
_LONGEST_BACKLOG = 256
_LONGEST_WAIT = 0.3
_ARROWS_IN_WORDS = {"←↑↓→": "Arrows", "←→": "Left/Right", "↑↓": "Up/Down"}


class Shell(Protocol):
    """What the desk needs from the app that it runs in."""

    def redraw_in(self, seconds: float) -> None: ...

    def soon(self, action: Callable[[], None]) -> None: ...

    def end(self) -> None: ...

    def pause(self) -> None: ...


class Desk:
    """The `Host` of screens and dialogs. It holds no Textual objects, only state and rows."""

    def __init__(self, workspace: Workspace, shell: Shell, theme: Theme, screen: str) -> None:
        self.workspace, self.shell, self.theme = workspace, shell, theme
        self.own_deck = Deck(workspace, self, screen)
        self.guide: Guide | None = None
        self.loader: Loader | None = None
        self.dialog: Dialog | None = None
        self.notice = ""
        self._backlog: deque[Callable[[], None]] = deque()
        self._waiting_since = 0.0
        self._last: tuple[object, Rows] = (None, [])
        self._tab_ends: list[int] = []

    @property
    def plain(self) -> bool:
        return self.theme.abilities.plain

    @property
    def touring(self) -> Guide | None:
        return self.guide if self.guide and self.guide.active else None

    @property
    def deck(self) -> Deck:
        return guide.deck if (guide := self.touring) else self.own_deck

    @property
    def busy(self) -> bool:
        """Whether what is showing has yet to catch up."""
        loading = self.loader is not None and self.loader.busy
        preparing = self.guide is not None and self.guide.preparing
        return bool(self._backlog) or loading or preparing or self.workspace.jobs.busy

    def open(self, dialog: Dialog) -> None:
        self.dialog = dialog

    def tell(self, message: str) -> None:
        self.notice = message

    def redraw_in(self, seconds: float) -> None:
        self.shell.redraw_in(seconds)

    def use(self, loaded: LoadedNames | LoadedText) -> None:
        self.workspace.use(loaded)
        self.own_deck.forget(text=isinstance(loaded, LoadedText))
        if self.guide:
            self.guide.rebuild()
        self.tell(loaded.account)
        work_ahead(self.workspace)

    def do(self, action: Callable[[], None], *, urgent: bool = False) -> None:
        """Actions keep their order: one that must wait for a job holds back those after it.

        After a noticeable wait, an `urgent` one calls off those before it instead.
        """
        if not self._backlog:
            self._waiting_since = time.monotonic()
        elif urgent and time.monotonic() - self._waiting_since > _LONGEST_WAIT:
            self._backlog.clear()
        if len(self._backlog) < _LONGEST_BACKLOG:
            self._backlog.append(action)
        self._catch_up()

    def _catch_up(self) -> None:
        self.workspace.jobs.begin_frame()
        while self._backlog:
            dialog = self.dialog
            try:
                self._backlog[0]()
            except PendingError:
                return
            except UserError as error:
                if dialog:
                    dialog.trouble = str(error)
                else:
                    self.tell(str(error))
            self._backlog.popleft()
            if self.dialog and self.dialog.closed:
                self.dialog = None

    def click(self, x: int, y: int) -> None:
        tabs = [screen for screen, end in zip(SCREENS, self._tab_ends, strict=False) if x < end]
        if y == 0 and tabs and not self.dialog:
            self.do(partial(self.deck.show, tabs[0]), urgent=True)

    def draw(self, width: int, height: int) -> Rows:
        self._catch_up()
        if guide := self.touring:
            guide.prepare()
        if width < SMALLEST[0] or height < SMALLEST[1]:
            need = f"Make the window {SMALLEST[0]}×{SMALLEST[1]} or more. It is {width}×{height}."
            return frame.placard(need, width, height)
        caption = guide.caption(width) if guide else []
        body, waiting = self._stage(width, height - 2 - len(caption), told=guide is None)
        body = self._with_notice(body, width)
        rows = [self._header(width, waiting), *caption, *body, self._footer(width)]
        if self.dialog:
            box = self.dialog.draw(width, height - 2)
            y = 1 + (height - 2 - len(box)) // 3
            rows[1:-1] = [[(text, _faded(ink)) for text, ink in row] for row in rows[1:-1]]
            rows = overlay(rows, box, (width - row_width(box[0])) // 2, y)
        return rows

    def _stage(self, width: int, height: int, *, told: bool) -> tuple[Rows, bool]:
        """The screen's rows, and whether they are old ones left up while it waits for a job."""
        lesson = self.deck.lesson
        try:
            top = frame.paragraph(lesson.sentence(), width, 2) if told else []
            rows = top + block(lesson.draw(width, height - len(top)), width, height - len(top))
        except PendingError:
            if self._last[0] == (lesson, width, height):
                return self._last[1], True
            return frame.placard("Working it out…", width, height), True
        except UserError as error:
            return frame.placard(str(error), width, height), False
        self._last = (lesson, width, height), rows
        return rows, False

    def _with_notice(self, body: Rows, width: int) -> Rows:
        if self.loader and self.loader.busy:
            self.redraw_in(0.1)
            progress = self.loader.progress
            lines = [say("Reading ", bar(progress, 30, "accent"), f"{progress:5.0%}   Esc cancels")]
        elif self.notice:
            lines = wrap(say(self.notice), width - 4)[:5]
        else:
            return body
        box = panel("", lines, width, len(lines) + 2, active=True)
        return body[: -len(box)] + box

    def _header(self, width: int, waiting: bool) -> Row:
        deck, workspace = self.deck, self.deck.workspace
        data = workspace.loaded_text if deck.screen in TEXT_SCREENS else workspace.loaded_names
        asides = [data.label, f"seed {workspace.seed}"]
        marks = {"train": "●"} if workspace.trainer.running else {}
        marks |= {deck.screen: "…"} if waiting else {}
        tabs = [(screen.title(), marks.get(screen, " ")) for screen in SCREENS]
        row, self._tab_ends = frame.header(tabs, SCREENS.index(deck.screen), asides, width)
        return row

    def _hint_line(self, hints: Hints, always: Hints, width: int) -> Row:
        for arrows, words in _ARROWS_IN_WORDS.items() if self.theme.abilities.ascii else ():
            hints = [(keys.replace(arrows, words), meaning) for keys, meaning in hints]
        return frame.footer(hints, always, width)

    def _footer(self, width: int) -> Row:
        if self.dialog:
            return self._hint_line(self.dialog.hints(), [], width)
        lesson = self.deck.lesson
        if lesson.editor:
            hints = [("Enter/Esc", "stop typing"), ("Ctrl+U", "clear"), ("Tab", "next screen")]
            return self._hint_line(hints, [("F1", "help")], width)
        always = [("?", "help"), ("Ctrl+P", "commands"), ("Ctrl+O", "data"), ("F2", "code")]
        invitation = [("]", "take the tour")] * (
            self.guide is None and self.deck.screen == "tokens"
        )
        return self._hint_line(invitation + lesson.hints(), always, width)


def _faded(ink: str) -> str:
    return "back" if " on " in ink else "faint"
