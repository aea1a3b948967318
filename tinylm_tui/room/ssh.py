"""The way in by SSH: who gets in, and what they may ask for."""

import asyncio
from contextlib import suppress

import asyncssh

from tinylm_tui.core.errors import UserError
from tinylm_tui.room.room import Room, Ticket
from tinylm_tui.room.visit import Ending, Terminal, Visit

Session = asyncssh.SSHServerProcess[bytes]

_MOST_AT_THE_DOOR = 200
_GUESSES = 5
_WELCOME = (
    "Welcome to tinylm-tui. The password is the join code, or your seat's code to come back.\n"
)


def _address(connection: asyncssh.SSHServerConnection) -> str:
    return str((connection.get_extra_info("peername") or ["somewhere"])[0])


class _Door(asyncssh.SSHServer):
    """One connection. Whatever is not allowed here, such as forwarding, asyncssh refuses.

    It also puts the question to keyboard-interactive clients, and hands us their password.
    """

    def __init__(self, room: Room, waiting: list[asyncssh.SSHServerConnection]) -> None:
        self._room, self._waiting, self._guesses = room, waiting, 0
        self.ticket: Ticket | None = None
        self.seated = False

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._connection = conn
        self._waiting.append(conn)
        if len(self._waiting) > _MOST_AT_THE_DOOR:  # whoever has dawdled longest makes room
            self._waiting.pop(0).abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self.auth_completed()

    def auth_completed(self) -> None:
        with suppress(ValueError):
            self._waiting.remove(self._connection)

    def begin_auth(self, username: str) -> bool:
        self._connection.send_auth_banner(_WELCOME)
        return True

    def password_auth_supported(self) -> bool:
        return True

    async def validate_password(self, username: str, password: str) -> bool:
        self._guesses += 1
        if self._guesses > _GUESSES:
            self._connection.close()
            return False
        self.ticket = await self._room.check(password, _address(self._connection))
        return self.ticket is not None

    def seat(self, session: Session) -> Visit:
        if session.command is not None or session.subsystem is not None:
            raise UserError(
                "This server runs tinylm-tui and nothing else. Connect without a command."
            )
        if not session.term_type:
            raise UserError("tinylm-tui needs a terminal. Connect with ssh -t.")
        if self.ticket is None:
            raise UserError("This connection already has a seat.")
        ticket, self.ticket = self.ticket, None
        name = session.get_extra_info("username")
        seat = self._room.admit(ticket, name, _address(self._connection))
        environment = {**session.env, "TERM": session.term_type}
        return seat.attach(Terminal(*session.term_size[:2], environment))

    def hang_up(self) -> None:
        if not self.seated:
            self._connection.abort()


async def _carry_keys(session: Session, visit: Visit) -> None:
    with suppress(OSError, asyncssh.Error):
        while True:
            try:
                if not (data := await session.stdin.read(4096)):
                    break
                await visit.write(data)
            except asyncssh.TerminalSizeChanged as size:
                visit.resize(size.width, size.height)
            except (asyncssh.BreakReceived, asyncssh.SignalReceived):
                continue
    visit.detach()


async def _carry_screen(session: Session, visit: Visit) -> None:
    with suppress(OSError, asyncssh.Error):
        while data := await visit.read():
            session.stdout.write(data)
            await session.stdout.drain()
    visit.detach()


async def _stay(session: Session, visit: Visit) -> tuple[str, int]:
    """Returns the goodbye, and the status to exit with."""
    keys = asyncio.create_task(_carry_keys(session, visit))
    screen = asyncio.create_task(_carry_screen(session, visit))
    try:
        ending = await visit.ended()
        await asyncio.wait([screen], timeout=5)  # a dead link never takes the last bytes
    finally:
        keys.cancel()
        screen.cancel()
        visit.detach()
    card = f"{visit.seat.card()}\n" if ending.has_card else ""
    code = f"\nYour seat's code is {visit.seat.code}." if ending is Ending.LEFT else ""
    return card + ending.message + code, int(ending in (Ending.CRASHED, Ending.REMOVED))


async def _receive(session: Session) -> None:
    door: _Door = session.get_extra_info("connection").get_owner()
    try:
        visit = door.seat(session)
    except UserError as error:
        goodbye, status = str(error), 1
    else:
        door.seated = True
        goodbye, status = await _stay(session, visit)
        door.seated = False
    with suppress(OSError):
        session.stderr.write(f"{goodbye}\n".replace("\n", "\r\n").encode() if goodbye else b"")
        session.exit(status)
    asyncio.get_running_loop().call_later(5, door.hang_up)


async def listen(room: Room, key: asyncssh.SSHKey) -> asyncssh.SSHAcceptor:
    waiting: list[asyncssh.SSHServerConnection] = []
    return await asyncssh.listen(
        room.rules.host,
        room.rules.port,
        server_factory=lambda: _Door(room, waiting),
        server_host_keys=[key],
        process_factory=_receive,
        config=None,
        encoding=None,
        line_editor=False,
        agent_forwarding=False,
        gss_host=None,
        login_timeout=180,
        backlog=1000,
        max_startups=None,  # a whole room types the code at once; _Door sets the limit
        keepalive_interval=10,
        keepalive_count_max=3,
    )
