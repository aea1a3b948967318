"""What a guest's app and the presenter's have in common: a line to the room, and a mirror."""

from __future__ import annotations

import asyncio
import socket
import traceback
from contextlib import suppress
from typing import Any

from tinylm_tui.channel.line import Line
from tinylm_tui.channel.messages import Fault, Notice
from tinylm_tui.channel.packing import Packer, Unpacker
from tinylm_tui.channel.showing import Showing
from tinylm_tui.core.errors import UserError
from tinylm_tui.files.reading import LoadedNames, LoadedText
from tinylm_tui.jobs import PendingError
from tinylm_tui.lessons.scoreboard import Standing
from tinylm_tui.screen_names import SCREENS
from tinylm_tui.session import Session
from tinylm_tui.tour.player import Tour
from tinylm_tui.ui.app import TinyLM
from tinylm_tui.ui.dialogs.dialog import Dialog, OverFadedScreen
from tinylm_tui.ui.dials import next_option
from tinylm_tui.ui.room.mirror import Mirror
from tinylm_tui.ui.room.overlay import Overlay
from tinylm_tui.ui.screens.scores import ScoresScreen
from tinylm_tui.ui.start import Start
from tinylm_tui.ui.terminal.abilities import Abilities
from tinylm_tui.ui.widgets import chrome
from tinylm_tui.ui.widgets.cells import Rows
from tinylm_tui.workspace import Workspace

_NOTICE_SECONDS = 8


def poll_key(tour: Tour, step: int, workspace: Workspace) -> str:
    """The same question on other data, or with another seed, has another truth."""
    data = workspace.names.label, workspace.text.loaded.label
    return repr((tour.name, step, workspace.seed, *data))


class RoomApp(TinyLM):
    CSS_PATH = "../app.tcss"

    def __init__(
        self, start: Start, abilities: Abilities, ready: Workspace | None, room: socket.socket
    ) -> None:
        self.mirror: Mirror | None = None
        """While there is one, it is shown in place of one's own screens."""
        super().__init__(start, abilities, ready)
        self.own.workspace.pretrained.is_in_room = True
        self._socket, self._unsent = room, list[object]()
        self._line: Line | None = None
        self._packer, self._unpacker = Packer(self.own.workspace), Unpacker(self.own.workspace)

    def on_mount(self) -> None:  # type: ignore[override]
        """Textual calls the handler of each base class too."""
        self._listening = asyncio.create_task(self._listen())
        self.keys.put(lambda: None)

    async def _listen(self) -> None:
        try:
            self._line = await Line.over(self._socket)
            while self._unsent:
                self._line.send(self._unsent.pop(0))
            async for message in self._line.messages():
                if isinstance(message, Notice):
                    self.announce(message.text)
                if self.heard(message) is not False:
                    self.keys.put(lambda: None)  # the screens catch up, as after a key
            self.lost_room()
        except Exception as error:  # this runs outside Textual's own tasks
            self._handle_exception(error)

    def announce(self, message: str) -> None:
        """A notice that goes by itself, since someone who is only watching presses no key."""

        def expire() -> None:
            if self._message is message:
                self.tell("")
                self.redraw()

        self.tell(message)
        self.set_timer(_NOTICE_SECONDS, expire)

    def heard(self, message: object) -> bool | None:
        """Note what the room has said. Returns False if nothing on screen depends on it."""
        raise NotImplementedError

    def lost_room(self) -> None:
        raise NotImplementedError

    def send(self, message: object) -> None:
        self._line.send(message) if self._line else self._unsent.append(message)

    @property
    def session(self) -> Session:
        return self.mirror.session if self.mirror else super().session

    @property
    def touring(self) -> Tour | None:
        return None if self.mirror else super().touring

    @property
    def placard(self) -> str:
        return self.mirror.showing.trouble if self.mirror else ""

    def drop_mirrored(self) -> bool:
        """A fault that showed on the presenter's screen would otherwise end every guest's app."""
        if self.mirror is None or self.placard:
            return False
        self.send(Fault(traceback.format_exc()))
        trouble = "Sorry, this screen cannot be shown here. Your own work is safe."
        self.mirror.showing = self.mirror.showing._replace(trouble=trouble)
        return True

    def mirrored_standings(self, kind: str) -> dict[str, Standing] | None:
        given = self.mirror and self.mirror.showing.standings
        return given[1] if given and given[0] == kind else None

    def showing(self) -> Showing:
        tour, lesson = self.touring, self.lesson
        caption, preparing = (tour.caption, tour.preparing) if tour else (None, False)
        showing = Showing.of(self.session, caption, preparing)
        if isinstance(lesson, ScoresScreen) and not (lesson.settings.game or preparing):
            with suppress(PendingError, UserError):
                return showing._replace(standings=(lesson.kind, lesson.standings))
        return showing

    @property
    def overlay(self) -> Overlay | None:
        return next((s for s in self.screen_stack if isinstance(s, Overlay)), None)

    def backdrop(self, hints: chrome.Hints) -> Rows:
        bar, *middle, footer = super().backdrop(hints)
        if overlay := self.overlay:
            middle = chrome.faded(overlay.rows[1:-1])
        return [bar, *middle, footer]

    def redraw(self) -> None:
        super().redraw()
        if overlay := self.overlay:
            overlay.redraw()

    def redraw_backdrop(self) -> None:
        if self.in_dialog and isinstance(self.screen, OverFadedScreen):
            self.screen.forget_backdrop()

    def close_dialogs(self) -> None:
        """As Esc would, so what was typed in one is kept."""
        for screen in self.screen_stack[::-1]:
            if screen.is_modal and screen is self.screen:
                screen.action_close() if isinstance(screen, Dialog) else screen.dismiss()

    def leave_mirror(self) -> None:
        if self.mirror:
            self.mirror.close()
            self.mirror = None

    def leave_tour(self) -> None:
        """Whatever does this is about to work on one's own screens."""
        self.leave_mirror()
        super().leave_tour()

    def _go_home(self) -> None:
        if self.mirror:
            self.leave_tour()

    def go_to(self, screen: str, /, **settings: Any) -> None:
        if self.mirror and screen != self.session.screen:
            self._go_home()
            own = self.own.workspace
            if (run := own.trainer.runs.get(own.trainer.running or "")) and own.is_here(run):
                own.select(run)  # which they have just set going, from the other's screen
        super().go_to(screen, **settings)

    def use(self, loaded: LoadedNames | LoadedText) -> None:
        self._go_home()
        super().use(loaded)

    def _insist_on_own(self, run_id: str) -> None:
        if self.mirror and all(run.id != run_id for run in self.own.workspace.runs()):
            raise UserError("That run is someone else's. Your own are on your own screen 7.")

    def rename(self, run_id: str, label: str) -> None:
        self._insist_on_own(run_id)
        super().rename(run_id, label)

    def delete(self, run_id: str) -> None:
        self._insist_on_own(run_id)
        super().delete(run_id)

    def action_screen(self, place: int) -> None:
        self._go_home()
        super().action_screen(place)

    def action_next_screen(self, by: int) -> None:
        names = list(SCREENS)
        self.action_screen(names.index(next_option(names, self.session.screen, by)))

    def action_seed(self) -> None:
        self._go_home()
        super().action_seed()

    def action_tour_jump(self) -> None:
        self._go_home()
        super().action_tour_jump()

    def action_toggle_tour(self) -> None:
        self._go_home() if self.mirror else super().action_toggle_tour()
