"""Opening a room, with each of its ways in, and closing it."""

import asyncio
import errno
import logging
import os
import resource
import socket
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from typing import NamedTuple

from tinylm_tui.channel.views import Invitation
from tinylm_tui.core.errors import UserError
from tinylm_tui.processes import ending_signals
from tinylm_tui.remote.shared.keeper import SharedModel
from tinylm_tui.room import sockets, ssh
from tinylm_tui.room.keys import host_key
from tinylm_tui.room.log import Log
from tinylm_tui.room.presenter import Presenters
from tinylm_tui.room.room import Room
from tinylm_tui.ui.start import Start

_DESCRIPTORS_A_GUEST, _DESCRIPTORS_BESIDES = 12, 1000


class Rules(NamedTuple):
    host: str
    port: int
    most_guests: int
    idle_seconds: float
    web_port: int | None = None
    """None keeps browsers out."""
    cert: str | None = None
    key: str | None = None


@contextmanager
def listening_on(host: str, port: int, option: str) -> Iterator[None]:
    """Turns a failure to listen into a sentence. `option` is the one that chooses the port."""
    try:
        yield
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        why = os.strerror(number) if number > 0 else "that is not an address of this computer"
        if number == errno.EADDRINUSE:
            raise UserError(
                f"Port {port} of {host} is in use. Choose another with {option}."
            ) from error
        raise UserError(f"Cannot listen on {host} port {port}: {why}.") from error


def _invitation(room: Room, port: int, fingerprint: str) -> Invitation:
    host, notes = room.rules.host, []
    address = socket.gethostname() if host in ("0.0.0.0", "::") else host
    if host.startswith("127.") or host in ("localhost", "::1"):
        notes.append("Only this computer can join. To open it to the room, add --host 0.0.0.0")
    elif address != host:
        notes.append(
            "If guests cannot find that name, give them this computer's IP address instead."
        )
    return Invitation(address, port, room.code, fingerprint, notes=tuple(notes))


def _allow_descriptors(guests: int) -> None:
    """The usual limit of 256 on macOS, or 1,024 on Linux, is too few for a large room."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _DESCRIPTORS_BESIDES + _DESCRIPTORS_A_GUEST * guests
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (min(wanted, hard) if hard > 0 else wanted, hard)
            )


async def serve(
    start: Start, rules: Rules, log: Log, announce: Callable[[Room, Invitation], None]
) -> None:
    """Until Ctrl+C or another signal to end."""
    if start.pretrained is None:
        return await _hold(start, rules, log, announce)
    with SharedModel(start.pretrained, rules.most_guests, log) as model:
        start = start._replace(pretrained=model.name, shared_model=model.address)
        return await _hold(start, rules, log, announce)


async def _hold(
    start: Start, rules: Rules, log: Log, announce: Callable[[Room, Invitation], None]
) -> None:
    logging.basicConfig(handlers=[logging.StreamHandler(log)])  # not to a terminal that can block
    logging.captureWarnings(True)
    _allow_descriptors(rules.most_guests)
    key, room = host_key(), Room(start, rules, log)
    for number in ending_signals():
        asyncio.get_running_loop().add_signal_handler(number, room.closing.set)
    async with AsyncExitStack() as listeners:
        try:
            with listening_on(rules.host, rules.port, "--port"):
                by_ssh = await ssh.listen(room, key)
            listeners.callback(by_ssh.close)
            invitation = _invitation(room, by_ssh.get_port(), key.get_fingerprint())
            if rules.web_port is not None:
                from tinylm_tui.room.web import site

                with listening_on(rules.host, rules.web_port, "--web-port"):
                    by_web = site.listening(room, invitation)
                    invitation = await listeners.enter_async_context(by_web)

            presenters = Presenters(room, invitation)
            try:
                private = listeners.enter_context(sockets.listening(invitation.port))
                for_presenter = await asyncio.start_unix_server(presenters.receive, sock=private)
                listeners.callback(for_presenter.close)
            except UserError as error:  # as on a drive with no sockets, where guests can still come
                log(f"Nobody can present to this room. {error}")
            announce(room, invitation)
            await room.closing.wait()
            presenters.dismiss("The room has closed.")
        finally:
            await room.close()  # while the listeners can still carry the goodbyes
    log("The room has closed.")
