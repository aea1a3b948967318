"""A room that `present` has started. It has a process of its own, so that nothing that stops the
presenter's terminal can stall it, and it closes when its last presenter has gone.
"""

import asyncio
import os
import pickle
import sys
from contextlib import closing, suppress
from functools import partial

from tinylm_tui.channel.views import Invitation
from tinylm_tui.core.errors import UserError
from tinylm_tui.room.log import Log
from tinylm_tui.room.room import Room
from tinylm_tui.room.serving import serve
from tinylm_tui.room.sockets import log_path, socket_of


def _reply(value: object) -> None:
    pickle.dump(value, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _announce(room: Room, invitation: Invitation) -> None:
    async def close_unless_taken_over() -> None:
        async for _ in room.changes.each():
            if not room.live.presenting:
                room.closing.set()
                return

    def starter_gone() -> None:
        loop.remove_reader(0)
        room.in_background(close_unless_taken_over())

    if not (path := socket_of(invitation.port, os.getpid())).exists():
        raise UserError(f"The presenter's socket could not be made. See {log_path()}.")
    loop, room.ends_with_presenter = asyncio.get_running_loop(), True
    loop.add_reader(0, starter_gone)
    room.log(f"The room is open, on port {invitation.port}.")
    _reply(path)


def main() -> None:
    """It is asked once, and replies with the path of its socket, or with a `UserError`."""
    start, rules = pickle.load(sys.stdin.buffer)
    try:
        with suppress(OSError), open(log_path(), "ab", opener=partial(os.open, mode=0o600)) as file:
            os.dup2(file.fileno(), 2)
        with closing(Log(2)) as log:
            asyncio.run(serve(start, rules, log, _announce))
    except UserError as error:
        _reply(error)


if __name__ == "__main__":
    main()
