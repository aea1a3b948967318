"""The room: who gets a seat, and for how long."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Coroutine
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from tinylm_tui.channel.nicknames import unlike
from tinylm_tui.core.errors import UserError
from tinylm_tui.room.changes import Changes
from tinylm_tui.room.forks import ForkServer
from tinylm_tui.room.keys import Guesses, join_code, same_code
from tinylm_tui.room.live import Live
from tinylm_tui.room.log import Log
from tinylm_tui.room.seat import Seat
from tinylm_tui.room.visit import Ending
from tinylm_tui.ui.start import Start

if TYPE_CHECKING:
    from tinylm_tui.room.serving import Rules

_NEWS_SECONDS = 0.1
_NEWS_SECONDS_A_SEAT = 0.015  # each app takes about a third of this to redraw


class Ticket(NamedTuple):
    """Proof of a right password."""

    seat: Seat | None
    """None for the join code."""


class Room:
    def __init__(self, start: Start, rules: Rules, log: Log) -> None:
        self.start, self.rules, self.log = start, rules, log
        self.code, self.live = join_code(), Live()
        self.seats: dict[int, Seat] = {}
        self.locked = self.ends_with_presenter = False
        self.closing = asyncio.Event()
        self.changes = Changes()
        self._guesses, self._numbers = Guesses(), count(1)
        self._tasks: set[asyncio.Task[None]] = set()
        self._news: asyncio.TimerHandle | None = None
        self.forks = ForkServer(start)
        self._rounds = asyncio.create_task(self._make_rounds())

    def in_background(self, work: Coroutine[None, None, None]) -> None:
        """The room does not close until it is done."""
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    def changed(self) -> None:
        """Everyone hears of it soon: the more guests, the less often."""
        if self._news is None:
            wait = _NEWS_SECONDS + _NEWS_SECONDS_A_SEAT * len(self.seats)
            self._news = asyncio.get_running_loop().call_later(wait, self.announce)

    def announce(self) -> None:
        if self._news:
            self._news.cancel()
        self._news = None
        self.live.rank()
        for watched in (self.changes, *(seat.changes for seat in self.seats.values())):
            watched.announce()

    async def check(self, password: str, address: str) -> Ticket | None:
        def look_up() -> Ticket | None:
            if same_code(password, self.code):
                return Ticket(None)
            seats = [seat for seat in self.seats.values() if same_code(password, seat.code)]
            return Ticket(seats[0]) if seats else None

        password = password[:1000]
        if (ticket := await self._guesses.take(look_up)) is None:
            self.log(f"A wrong join code came from {address}.")
        return ticket

    def admit(self, ticket: Ticket, name: str, address: str) -> Seat:
        """Attach to it before anything is awaited, since an empty seat can give way."""
        who = f"{name[:32]} ({address})"
        if self.closing.is_set():
            raise UserError("The room has closed.")
        if seat := ticket.seat:
            if seat.gone:
                raise UserError("That seat has been freed. Join again with the join code.")
            seat.end_visit(Ending.MOVED)
            seat.who = f"{who} at seat {seat.number}"
            self.log(f"{seat.who} came back.")
            return seat
        if self.locked:
            self.log(f"Turned away {address}: the room is locked.")
            raise UserError("The room is locked. If you have a seat, its own code still works.")
        if len(self.seats) >= self.rules.most_guests:
            self._make_way(address)
        seat = Seat(self, next(self._numbers), name[:32])
        seat.nickname = unlike(seat.nickname, (other.nickname for other in self.seats.values()))
        self.seats[seat.number], seat.who = seat, f"{who} at seat {seat.number}"
        self.log(f"{seat.who} joined; {len(self.seats)} of {self.rules.most_guests} seats taken.")
        return seat

    def _make_way(self, address: str) -> None:
        """First a seat that was left on purpose, then one with no runs, then the longest empty."""
        if not (empty := [seat for seat in self.seats.values() if seat.visit is None]):
            self.log(f"Turned away {address}: the room is full.")
            raise UserError(
                "Sorry, the room is full. If you have a seat, give its own code as the password. "
                "Otherwise, please try again when someone has left."
            )
        seat = min(empty, key=lambda s: (not s.has_left, bool(s.work.runs), s.empty_since))
        self.free(seat, Ending.GAVE_WAY)

    def free(self, seat: Seat, ending: Ending) -> None:
        if self.seats.pop(seat.number, None):
            seat.gone = True
            self.log(f"{seat.who} {ending.logged}.")
            if ending is Ending.REMOVED:
                self.live.forget(seat)
            self.in_background(seat.free(ending))
            self.changed()

    def _idle_since(self, seat: Seat) -> float:
        """Watching the presenter is not idling."""
        if seat.visit is None:
            return seat.empty_since
        is_watching = seat.whereabouts.following or seat.visit.terminal is None
        return max(seat.active_at, self.live.moved_at if is_watching else 0)

    async def _make_rounds(self) -> None:
        while True:
            await asyncio.sleep(min(2, self.rules.idle_seconds / 4))
            for seat in [*self.seats.values()]:
                if time.monotonic() - self._idle_since(seat) > self.rules.idle_seconds:
                    self.free(seat, Ending.IDLE)
            if self.seats:  # their apps need it for each trainer
                self.forks.revive()
                self.changes.announce()  # for the presenter's idle times

    async def close(self) -> None:
        self.closing.set()
        self._rounds.cancel()
        for seat in [*self.seats.values()]:
            self.free(seat, Ending.CLOSED)
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=10)
            await asyncio.sleep(0.2)  # for the goodbyes to go out
        self.forks.close()
