"""One connection's stay at a seat, whatever carries it."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Mapping
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from tinylm_tui.channel.views import SeatView
from tinylm_tui.ui.terminal.link import LEAVE

if TYPE_CHECKING:
    from tinylm_tui.room.seat import Seat


class Terminal(NamedTuple):
    columns: int
    lines: int
    environment: Mapping[str, str]

    @property
    def variables(self) -> dict[str, str]:
        """All that a guest may set in their app's environment."""
        given = {
            name: self.environment.get(name, "")[:64] for name in ("TERM", "COLORTERM", "NO_COLOR")
        }
        return {name: value if value.isprintable() else "" for name, value in given.items()}


class Ending(Enum):
    """Each with what the log says, and what the guest is told."""

    DROPPED = "lost their connection", ""
    LEFT = "left", "Your seat is kept for a while. Its code brings you back to it."
    MOVED = "moved to another connection", "Your seat has been opened somewhere else."
    IDLE = "was idle for too long", "You were idle, so your seat was freed. Join again any time."
    REMOVED = "was removed by the presenter", "The presenter has removed you from the room."
    CLOSED = "was sent home, as the room has closed", "The room has closed. Thank you for coming."
    CRASHED = "was lost, as their app stopped", "Sorry, your app stopped. Please join again."
    GAVE_WAY = "had gone, so their seat went to someone else", "Your seat went to someone else."

    def __init__(self, logged: str, message: str) -> None:
        self.logged, self.message = logged, message

    @property
    def has_card(self) -> bool:
        return self in (Ending.LEFT, Ending.IDLE, Ending.CLOSED)


class Visit:
    def __init__(self, seat: Seat, terminal: Terminal | None) -> None:
        self.seat, self.terminal = seat, terminal
        self.ending: Ending | None = None
        self._unread = bytearray()
        self._readable, self._over = asyncio.Event(), asyncio.Event()

    def show(self, data: bytes) -> bool:
        """Returns whether the far end is keeping up."""
        was_empty = not self._unread
        self._unread += data
        self._readable.set()
        return was_empty

    def end(self, ending: Ending) -> None:
        self.ending = ending
        self._over.set()
        self.show(LEAVE if self.terminal else b"")

    async def ended(self) -> Ending:
        await self._over.wait()
        assert self.ending
        return self.ending

    async def read(self) -> bytes:
        """What the terminal is to be sent. The last bytes put it right, and then there are none."""
        while not self._unread and not self.ending:
            self._readable.clear()
            await self._readable.wait()
        data, self._unread = bytes(self._unread), bytearray()
        if self.seat.app and not self.ending:
            self.seat.app.resume_output()
        return data

    async def write(self, keys: bytes) -> None:
        """Waits while the app is not reading."""
        pause = 0.001
        while keys and self.terminal and not self.ending and self.seat.app:
            self.seat.note_activity()
            if keys := self.seat.app.type(keys):
                await asyncio.sleep(pause)
                pause = min(0.1, pause * 1.2)

    def resize(self, columns: int, lines: int) -> None:
        if self.terminal and not self.ending and self.seat.app:
            self.seat.app.resize(columns, lines)

    def detach(self) -> None:
        """The link has dropped. The seat stays."""
        if not self.ending:
            self.seat.end_visit(Ending.DROPPED)

    async def views(self) -> AsyncIterator[SeatView]:
        """The seat's view now, and the newest whenever it has changed."""
        last = None
        async for _ in self.seat.changes.each():
            if self.ending:
                return
            if (view := self.seat.view()) != last:
                yield (last := view)
