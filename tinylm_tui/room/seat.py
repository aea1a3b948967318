"""A guest's place in the room. It outlives any one connection."""

from __future__ import annotations

import asyncio
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from tinylm_tui.channel import messages
from tinylm_tui.channel.messages import Attached, Card, Notice, Stage, Whereabouts
from tinylm_tui.channel.nicknames import read_nickname, unlike
from tinylm_tui.channel.views import GuestRow, SeatView, Work
from tinylm_tui.core.errors import UserError
from tinylm_tui.room.app_process import AppProcess
from tinylm_tui.room.card import card_of
from tinylm_tui.room.changes import Changes
from tinylm_tui.room.keys import seat_code
from tinylm_tui.room.visit import Ending, Terminal, Visit
from tinylm_tui.ui.terminal.link import ENTER

if TYPE_CHECKING:
    from tinylm_tui.room.room import Room

_PATIENCE = 20  # seconds, for an app to answer


class Seat:
    def __init__(self, room: Room, number: int, name: str) -> None:
        """`name` is what their client calls them. It is only offered to them, as a nickname."""
        self.room, self.number, self._name = room, number, name
        self.code, self.who = seat_code(), ""
        self.nickname, self.named, self._name_is_fixed = f"guest {number}", False, False
        self.hand_since: float | None = None
        self.work, self.whereabouts = Work(), Whereabouts()
        self.visit: Visit | None = None
        self.app: AppProcess | None = None
        self.changes = Changes()
        self.active_at = self.empty_since = time.monotonic()
        self.has_left = self.gone = False

    def attach(self, terminal: Terminal | None) -> Visit:
        """With no terminal, as on a phone, the seat needs no app."""
        self.end_visit(Ending.MOVED)
        self.visit, self.has_left = (visit := Visit(self, terminal)), False
        self.note_activity()
        if terminal and self.app:
            visit.show(ENTER)
            self.app.resize(terminal.columns, terminal.lines)
            self.app.send(Attached(terminal.variables))
        elif terminal:
            self._start_app(terminal)
        self._changed()
        return visit

    def end_visit(self, ending: Ending) -> None:
        visit, self.visit = self.visit, None
        if visit is None:
            return
        self.empty_since, self.has_left = time.monotonic(), ending is Ending.LEFT
        if self.has_left:
            self.hand_since = None
        visit.end(ending)
        if self.app and visit.terminal:
            self.app.send(Attached(None))
            self.app.resume_output()
        if not self.gone:
            self.room.log(f"{self.who} {ending.logged}.")
        self._changed()

    def _changed(self) -> None:
        self.changes.announce()
        self.room.changed()

    def note_activity(self) -> None:
        self.active_at = time.monotonic()

    def _start_app(self, terminal: Terminal) -> None:
        try:
            self.app = AppProcess(self._show, self._heard)
        except OSError as error:  # the host is out of terminals
            return self._app_ended(f"It could not be started: {error}.")
        self.app.resize(terminal.columns, terminal.lines)
        return self.room.in_background(self._run(self.app, terminal))

    async def _run(self, app: AppProcess, terminal: Terminal) -> None:
        first = SeatView(self.code, self.nickname, self.named, number=self.number)
        feeding = asyncio.create_task(self._feed(app))
        try:
            details = first, self._name, terminal.variables
            cause = await app.run(self.room.forks.orders, details)
        finally:
            feeding.cancel()
        self._app_ended(cause)

    def _app_ended(self, cause: str) -> None:
        """The seat keeps its name and its scores, and the next terminal gets a new app."""
        self.app, self.whereabouts = None, Whereabouts()
        if self.visit and self.visit.terminal:
            self.end_visit(Ending.CRASHED if cause else Ending.LEFT)
        elif cause and not self.gone:
            self.room.log(f"{self.who} {Ending.CRASHED.logged}.")
        if not self.gone:
            self.room.log.write(cause)

    def _show(self, data: bytes) -> bool:
        return self.visit.show(data) if self.visit and self.visit.terminal else True

    async def _feed(self, app: AppProcess) -> None:
        """Only the newest of everything is sent, so that a stalled app costs the room nothing."""
        line, live = await asyncio.shield(app.line), self.room.live
        view, contests, stage = None, messages.Contests(), None
        async for _ in self.changes.each():
            if not (self.visit and self.visit.terminal):
                continue
            if live.stage and live.stage is not stage and self.whereabouts.following:
                line.send(live.stage.without(stage.parts if stage else ()))
                stage = live.stage
            if (now := self.view()) != view:
                line.send(view := now)
            if live.contests != contests:
                line.send(contests := live.contests)
            await line.drain()

    def _heard(self, message: object) -> None:
        try:
            match message:
                case Whereabouts():
                    self.whereabouts = message
                    self._changed()
                case Work():
                    self.work = message
                case messages.Nickname(typed):
                    self.rename(typed)
                case messages.Hand(up):
                    self.raise_hand(up)
                case messages.Vote(key, typed):
                    self.vote(key, typed)
                case messages.Guess(character):
                    self.give_up() if character is None else self.guess(character)
                case messages.NextItem():
                    self.next_item()
                case messages.Entry() if self.room.live.training:
                    self.room.live.training.enter(self, message)
                    self._changed()
                case messages.Fault(report):
                    self.room.log(f"{self.who} could not draw the presenter's screen.")
                    self.room.log.write(report)
                case Card():
                    self.tell(Card(self.card()))
                case messages.Leave() if self.visit and self.visit.terminal:
                    self.leave()
        except UserError as error:
            self.tell(Notice(str(error)))

    def tell(self, message: object) -> None:
        if self.app:
            self.app.send(message)

    def view(self) -> SeatView:
        live, stage = self.room.live, self.room.live.stage
        return SeatView(
            *(self.code, self.nickname, self.named, self.hand_since is not None, live.presenting),
            screen=stage.screen if stage else "",
            caption=stage.words if stage else None,
            poll=live.poll.view(self) if live.poll else None,
            game=live.game.turn(self) if live.game else None,
            boards=live.boards,
            number=self.number,
        )

    def row(self) -> GuestRow:
        on_phone = self.visit is not None and self.visit.terminal is None
        where, poll = Whereabouts() if on_phone else self.whereabouts, self.room.live.poll
        return GuestRow(
            self.number,
            self.nickname,
            present=self.visit is not None,
            screen=where.screen,
            following=where.following,
            training=where.training,
            active_at=self.active_at,
            hand_since=self.hand_since,
            answered=poll is not None and self in poll.answers,
        )

    def _acted(self) -> None:
        self.note_activity()
        self._changed()

    def rename(self, typed: str, *, by_presenter: bool = False) -> None:
        if self._name_is_fixed and not by_presenter:
            raise UserError("The presenter has chosen your nickname.")
        others = (seat.nickname for seat in self.room.seats.values() if seat is not self)
        self.nickname = unlike(read_nickname(typed), others)
        self.named, self._name_is_fixed = True, by_presenter
        self._changed() if by_presenter else self._acted()

    def raise_hand(self, up: bool) -> None:
        self.hand_since = (self.hand_since or time.monotonic()) if up else None
        self._acted()

    def vote(self, key: str, typed: str) -> None:
        self.room.live.vote(self, key, typed)
        self._acted()

    def guess(self, character: str) -> None:
        self.room.live.open_game().guess(self, character)
        self._acted()

    def give_up(self) -> None:
        self.room.live.open_game().guess(self, None)
        self._acted()

    def next_item(self) -> None:
        self.room.live.open_game().next_item(self)
        self._acted()

    def leave(self) -> None:
        self.end_visit(Ending.LEFT)

    def card(self) -> str:
        return card_of(self)

    async def _ask(self, what: str, run_id: str = "") -> object:
        if self.app is None:
            raise UserError("No app is open at that seat.")
        return await self.app.ask(what, _PATIENCE, run_id)

    async def checkpoint(self, run_id: str) -> bytes:
        data = await self._ask("checkpoint", run_id)
        assert isinstance(data, bytes)
        return data

    async def stage(self) -> Stage:
        stage = await self._ask("stage")
        assert isinstance(stage, Stage)
        return stage

    async def free(self, ending: Ending) -> None:
        """Ends its app. The room has already taken it off the list."""
        if self.app and self.visit and ending.has_card:  # a run may be under way
            with suppress(UserError):
                await self.app.ask("work", 2)
        self.end_visit(ending)
        if self.app:
            self.app.stop()
