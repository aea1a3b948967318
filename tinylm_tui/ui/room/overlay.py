"""A dialog that fills the window with a live picture, under the room's bar."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding

from tinylm_tui.ui import page
from tinylm_tui.ui.dialogs.dialog import Dialog
from tinylm_tui.ui.host import Host
from tinylm_tui.ui.picture import Picture
from tinylm_tui.ui.view import View
from tinylm_tui.ui.widgets import chrome
from tinylm_tui.ui.widgets.cells import Rows, block


class Overlay(Dialog):
    DEFAULT_CSS = "Overlay { align: left top; padding: 0; }"
    BINDINGS: ClassVar = [
        Binding("f4,|", "pass_on('follow')"),
        Binding("f7,&", "pass_on('join')"),
        Binding("f8,^", "pass_on('hands')"),
        Binding("f9,$", "pass_on('leaderboards')"),
        Binding("f3", "app.switch_theme"),
    ]
    opened_by: ClassVar = ""
    """The app's action, whose key also closes it."""
    draws_notices: ClassVar = False
    """Whether its own picture has a place for them."""
    hints = ()

    def __init__(self, host: Host) -> None:
        super().__init__(host, "")
        self._picture = Picture()

    def view(self) -> View:
        raise NotImplementedError

    @property
    def rows(self) -> Rows:
        return self._picture.rows

    def compose(self) -> ComposeResult:
        self.redraw()
        yield self._picture

    def forget_backdrop(self) -> None:
        """It has none."""

    def redraw(self) -> None:
        (width, height), view, host = self.app.size, self.view(), self.host
        rows = page.too_small(host, width, height)
        if rows is None:
            words = chrome.paragraph(view.sentence, width, 2) if view.sentence else []
            room = height - 2 - len(words)
            picture = block(view.draw(width, room), width, room)
            picture = picture if self.draws_notices else page.with_notice(host, picture, width)
            footer = page.footer(host, view.hints, [("Esc", "close")], width)
            rows = [*host.room_bar(width), *words, *picture, footer]
        self._picture.show(rows, host.inks)

    def on_resize(self) -> None:
        self.redraw()

    def ask(self, dialog: Dialog) -> None:
        self.app.push_screen(dialog)

    async def action_pass_on(self, action: str) -> None:
        if action == self.opened_by:
            self.dismiss()
        else:
            await self.app.run_action(action)
