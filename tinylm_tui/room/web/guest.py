"""One browser's websocket. Each text is a JSON list, led by its kind. Bytes are the screen."""

import asyncio
import json
from contextlib import suppress
from typing import Any

from aiohttp import WSMsgType, web

from tinylm_tui.channel.views import Leaderboard, SeatView
from tinylm_tui.core.errors import UserError
from tinylm_tui.room.room import Room
from tinylm_tui.room.visit import Terminal, Visit
from tinylm_tui.room.web.door import Connection
from tinylm_tui.room.web.downloads import card_with_runs

MOST_BYTES = 16 << 10
"""Of one message, or one request's body. The page sends a paste in parts."""

_XTERM_JS = {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
_HEARTBEAT = 30  # seconds; half as many again with no answer, and the link is taken for dead
_LAST_WORDS = 5  # seconds, which a dead link never takes
_BETWEEN_ACTIONS = 0.02  # so that no guest can keep the room busy with them
_LEADERS = 10


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {name: _plain(part) for name, part in value._asdict().items()}
    return [*map(_plain, value)] if isinstance(value, tuple) else value


def _for_a_phone(view: SeatView) -> Any:
    """Of each leaderboard, only the leaders, the model and this guest."""

    def short(board: Leaderboard) -> Leaderboard:
        others = (row for row in board.rows[_LEADERS:] if row.seat in (None, view.number))
        return board._replace(rows=(*board.rows[:_LEADERS], *others))

    return _plain(view._replace(boards=tuple(map(short, view.boards))))


class _Browser:
    def __init__(self, socket: web.WebSocketResponse) -> None:
        self._socket = socket

    async def say(self, *message: object) -> None:
        await self._socket.send_str(json.dumps(message))

    async def hear(self) -> object:
        """None once it has gone, or has sent what the page never would."""
        message = await self._socket.receive()
        with suppress(ValueError, RecursionError):
            if message.type is WSMsgType.TEXT:
                return json.loads(message.data)
        return None

    async def seat(self, room: Room, address: str) -> Visit | None:
        """A connection has one guess, which is its first message."""
        terminal = None
        match await self.hear():
            case ["join", str(code), [int(columns), int(lines)]]:
                terminal = Terminal(columns, lines, _XTERM_JS)
            case ["join", str(code), None]:
                pass
            case _:
                return None
        if (ticket := await room.check(code, address)) is None:
            await self.say("refused", "That is not the code. Check it, and try again.", True)
            return None
        try:
            return room.admit(ticket, "guest", address).attach(terminal)
        except UserError as error:
            await self.say("refused", str(error), False)
            return None

    async def _obey(self, message: object, visit: Visit) -> None:
        seat = visit.seat
        match message:
            case ["keys", str(keys)]:
                await visit.write(keys.encode(errors="replace"))
                return await asyncio.sleep(0)
            case ["resize", int(columns), int(lines)]:
                visit.resize(columns, lines)
            case ["ping"]:
                await self.say("pong")
            case ["card"]:
                await self.say("card", card_with_runs(seat))
            case ["rename", str(typed)]:
                seat.rename(typed)
            case ["hand", bool(up)]:
                seat.raise_hand(up)
            case ["vote", str(key), str(typed)]:
                seat.vote(key, typed)
            case ["guess", str(character)]:
                seat.guess(character)
            case ["give up"]:
                seat.give_up()
            case ["next item"]:
                seat.next_item()
            case ["leave"]:
                seat.leave()
            case _:
                visit.detach()
        return await asyncio.sleep(_BETWEEN_ACTIONS)

    async def _listen(self, visit: Visit) -> None:
        with suppress(ConnectionError):
            while (message := await self.hear()) and not visit.ending:
                try:
                    await self._obey(message, visit)
                except UserError as error:
                    await self.say("trouble", str(error))
                    await asyncio.sleep(_BETWEEN_ACTIONS)

    async def _show(self, visit: Visit) -> None:
        with suppress(ConnectionError):
            if visit.terminal:
                while data := await visit.read():
                    await self._socket.send_bytes(data)
            else:
                async for view in visit.views():
                    await self.say("view", _for_a_phone(view))

    async def stay(self, visit: Visit) -> None:
        await self.say("seated", visit.seat.code)
        tasks = [asyncio.create_task(carry(visit)) for carry in (self._listen, self._show)]
        for task in tasks:
            task.add_done_callback(lambda _: visit.detach())
        try:
            ending, seat = await visit.ended(), visit.seat
        finally:
            for task in tasks:
                task.cancel()
        if ending.message:  # otherwise the link was lost, and the page comes back by itself
            card = card_with_runs(seat) if ending.has_card else None
            async with asyncio.timeout(_LAST_WORDS):
                await self.say("ended", ending.message, card, not seat.gone)


async def receive(room: Room, request: web.Request) -> web.WebSocketResponse:
    socket = web.WebSocketResponse(max_msg_size=MOST_BYTES, heartbeat=_HEARTBEAT, compress=False)
    await socket.prepare(request)
    browser, connection = _Browser(socket), request.protocol
    assert isinstance(connection, Connection)
    with suppress(ConnectionError, TimeoutError):
        if visit := await browser.seat(room, f"a browser at {request.remote}"):
            connection.leave_the_door()
            try:
                await browser.stay(visit)
            finally:
                visit.detach()
                connection.wait_at_the_door(_LAST_WORDS)
    return socket
