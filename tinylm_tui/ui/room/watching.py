"""Painting a follower's screens without Textual, which halves what a step costs the host."""

from typing import Any

from rich.console import RenderableType
from textual import events
from textual.screen import Screen

from tinylm_tui.ui.input_queue import settle
from tinylm_tui.ui.room.room_app import RoomApp


class WatchingApp(RoomApp):
    """Someone who only watches needs no widgets. A key or a dialog has their screen put up."""

    _is_watching = False
    _is_painted_over = False
    """Whether the terminal shows something other than the screen that Textual has up."""

    def start_watching(self) -> None:
        self._is_watching = not self.is_headless

    @property
    def _needs_painting(self) -> bool:
        return self._is_watching and not self.in_dialog and self.screen is not self.lesson

    def catch_up(self) -> None:
        if self._dialogs or not self.mirror:
            self._is_watching = False
        super().catch_up()

    def put_up_lesson(self) -> None:
        if not self._is_watching:
            super().put_up_lesson()

    def redraw(self) -> None:
        super().redraw()
        if self._needs_painting or (self._is_painted_over and not self.in_dialog):
            self.show_lesson()
        self._is_painted_over = self._needs_painting

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        if self._needs_painting:
            self.redraw_in(0)
        else:
            super()._display(screen, renderable)

    async def _deliver(self, event: events.Event) -> None:
        is_down, self._is_watching = self._needs_painting, False
        if is_down:
            self.put_up_lesson()
            await settle(self)
        await super()._deliver(event)
