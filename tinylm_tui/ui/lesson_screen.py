"""What every screen has in common: settings that keys replace, and a view drawn from them."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.geometry import Size
from textual.message import Message
from textual.screen import Screen

from tinylm_tui.core.errors import UserError
from tinylm_tui.jobs import PendingError
from tinylm_tui.ui import page
from tinylm_tui.ui.host import Host
from tinylm_tui.ui.picture import Picture
from tinylm_tui.ui.view import View
from tinylm_tui.ui.widgets import chrome
from tinylm_tui.ui.widgets.cells import BOX, Row, Rows, marks
from tinylm_tui.workspace import Workspace

if TYPE_CHECKING:
    from textual.widgets import Input, TextArea

    from tinylm_tui.ui.text_box import TextBox
    from tinylm_tui.ui.text_editor import TextEditor

Settings = TypeVar("Settings")

APP_KEYS = frozenset("1234567890?#[]\\ ")
"""Characters that are commands, even where the data has them as letters."""


def _placard(message: str) -> View:
    return View([], [], lambda width, height: chrome.placard(message, width, height))


class LessonScreen(Screen[None], Generic[Settings], inherit_bindings=False):
    """An action may raise `PendingError` before it changes anything, and is then tried again."""

    about: ClassVar[str]
    """How to read the screen, for the help."""
    settings_type: ClassVar[type[Any]]

    AUTO_FOCUS = ""
    BINDINGS: ClassVar = [Binding("escape", "close_box")]

    def __init__(self, name: str, host: Host) -> None:
        super().__init__(name=name)
        self.lesson, self.host = name, host
        self.box: TextBox | TextEditor | None = None
        self._in_box = ""
        self._first_settings = self.settings_type()  # one object, since Write compares by identity
        self._pictures = [Picture() for _ in page.Page._fields]
        self._drawn_at: Size | None = None
        """None while it is out of sight, and so may be out of date."""
        self._shown: tuple[object, View] = (None, _placard(""))

    def view(self) -> View:
        """Gather what is to be shown. If a job is not done, the last view stays up."""
        raise NotImplementedError

    def source(self) -> Sequence[Callable[..., Any]]:
        """The functions that compute what is on the screen."""
        raise NotImplementedError

    def edited(self, text: str) -> None:
        """The text in the open box has changed."""

    def takes(self, character: str) -> bool:
        """Whether `action_type` wants this character, before any binding has it."""
        return False

    @property
    def workspace(self) -> Workspace:
        return self.host.session.workspace

    @property
    def plain(self) -> bool:
        return self.host.inks.abilities.plain

    @property
    def settings(self) -> Settings:
        settings: Settings = self.host.session.settings.get(self.lesson) or self._first_settings
        return settings

    def change(self, **changes: Any) -> None:
        settings: Any = self.settings
        self.host.session.settings[self.lesson] = replace(settings, **changes)

    def compose(self) -> ComposeResult:
        self._draw_unless_drawn()
        yield from self._pictures

    def _latest_view(self) -> tuple[View, bool]:
        """Also whether it is an old one, left up while a job is awaited."""
        showing = self.host.session, self.workspace.jobs
        if placard := self.host.placard:
            return _placard(placard), False
        if (tour := self.host.touring) and tour.preparing and self.lesson != "train":
            return _placard("This screen opens when its networks are ready."), True
        try:
            self.workspace.jobs.begin_frame()
            self._shown = showing, self.view()
        except PendingError as pending:
            if self._shown[0] == showing and not pending.args:
                return self._shown[1], True
            self._shown = showing, _placard(str(pending) or "Working it out…")
            return self._shown[1], True
        except UserError as error:
            return _placard(str(error)), False
        return self._shown[1], self.workspace.jobs.gave_stale and not self.workspace.trainer.running

    def _laid_out(self) -> page.Page:
        view, waiting = self._latest_view()
        return page.lay_out(self.host, view, *self.app.size, waiting=waiting, typing=bool(self.box))

    def redraw(self) -> None:
        try:
            parts = self._laid_out()
        except Exception:
            if not self.host.drop_mirrored():
                raise
            parts = self._laid_out()
        self._drawn_at = self.app.size if self.is_active else None
        for picture, rows in zip(self._pictures, parts, strict=True):
            picture.show(rows, self.host.inks)
        room = [
            (start, y, end)
            for y, row in enumerate(self.rows if self.box else ())
            for mark, start, end in marks(row)
            if mark == BOX
        ]
        if self.box and room:
            (start, y, end), styles = room[0], self.box.styles
            styles.offset, styles.width, styles.height = (start, y), end - start, len(room)

    @property
    def sentence(self) -> Row:
        return self._shown[1].sentence

    @property
    def rows(self) -> Rows:
        return [row for picture in self._pictures for row in picture.rows]

    async def open_box(self, text: str, longest: int, *, selected: bool) -> None:
        from tinylm_tui.ui.text_box import TextBox  # not needed for the first screen

        if self.box is None:
            box = TextBox(text, max_length=longest, select_on_focus=selected)
            box.passes_on = "[]" if self.host.touring else ""
            await self._show_box(box, text)

    async def open_editor(self, text: str, longest: int, *, selected: bool) -> None:
        from tinylm_tui.ui.text_editor import TextEditor

        if self.box is None:
            await self._show_box(TextEditor(text, longest, selected=selected), text)

    async def _show_box(self, box: TextBox | TextEditor, text: str) -> None:
        self.box, self._in_box, box.styles.width = box, text, 0
        self.redraw()
        await self.mount(box)
        self.set_focus(box)

    def close_box(self) -> None:
        if self.box:
            self.set_focus(None)
            self.box.remove()
            self.box = None

    def action_close_box(self) -> None:
        self.close_box()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "close_box":
            return self.box is not None
        return not ((tour := self.host.touring) and tour.preparing)

    def _changed(self, box: object, text: str) -> None:
        if box is self.box and text != self._in_box:  # opening it is no edit
            self._in_box = text
            self.edited(text)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._changed(event.input, event.value)

    def on_text_area_changed(self, event: TextArea.Changed) -> None:
        self._changed(event.text_area, event.text_area.text)

    def on_text_editor_submitted(self) -> None:
        self.close_box()

    def on_input_submitted(self) -> None:
        self.close_box()

    def on_text_box_overflowed(self, event: Message) -> None:
        if self.box:
            self.host.tell(
                f"The box holds {self.box.max_length:,} characters, so the rest was left out."
            )

    def on_screen_suspend(self) -> None:
        self._drawn_at = None

    @on(events.ScreenResume)
    @on(events.Resize)
    def _draw_unless_drawn(self) -> None:
        """A screen that opens gets both of these just after it is first drawn."""
        if self._drawn_at != self.app.size:
            self.redraw()

    async def on_key(self, event: events.Key) -> None:
        if event.character == "!" and (tour := self.host.touring) and tour.asking:
            return  # it answers the question, even where the data has it as a letter
        if self.box is None and event.is_printable and self.takes(event.character or ""):
            event.stop()
            await self.run_action(f"type({ord(event.character or ' ')})")

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        self.host.do(lambda: self.paste(event.text))

    async def paste_into_box(self, open_box: Callable[[], Awaitable[None]], text: str) -> None:
        await open_box()
        if self.box:
            self.box.select_all()
            self.box.post_message(events.Paste(text))

    async def paste(self, text: str) -> None:
        self.host.tell("To use pasted text as the data, press Ctrl+O and choose paste.")


class TypingScreen(LessonScreen[Settings]):
    """A screen with one box, which any letter or a paste opens."""

    async def action_edit(self) -> None:
        raise NotImplementedError

    def takes(self, character: str) -> bool:
        return character.isalpha()

    async def action_type(self, code: int) -> None:
        await self.action_edit()
        if self.box:
            self.box.post_message(events.Paste(chr(code)))

    async def paste(self, text: str) -> None:
        await self.paste_into_box(self.action_edit, text)
