import socket
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from tinylm_tui import __version__
from tinylm_tui.cli.commands.explore import check_terminal, take_keys_from_terminal
from tinylm_tui.core.errors import UserError
from tinylm_tui.pipes import Child, ChildDiedError
from tinylm_tui.room import sockets

if TYPE_CHECKING:
    from tinylm_tui.channel.views import Invitation
    from tinylm_tui.ui.start import Start

_ONES_OWN = ("theme", "color", "ascii", "screen", "tour")
"""The options that are about the presenter's app, and not about the room."""


def _open_room(arguments: Namespace) -> Path | None:
    """The one that this account is serving, on the port if one was given."""
    rooms, given = sockets.open_rooms(), arguments.given
    rooms = [room for room in rooms if "port" not in given or room[0] == arguments.port]
    if len(rooms) > 1:
        ports = ", ".join(str(port) for port, _ in rooms)
        raise UserError(f"You are serving several rooms, on ports {ports}. Choose one with --port.")
    if rooms and (others := sorted(given - {"command", "port", *_ONES_OWN})):
        option = "--" + others[0].replace("opening_model", "pretrained").replace("_", "-")
        raise UserError(
            f"{option} has no effect on the room that is already open, on port {rooms[0][0]}. "
            "Leave it out to join that room, or give another --port to start a new one."
        )
    return rooms[0][1] if rooms else None


def _start_room(arguments: Namespace) -> tuple[Path, object]:
    """Its socket, and its process."""
    from tinylm_tui.cli.commands.serve import rules_of
    from tinylm_tui.cli.start import start_of

    terms = start_of(arguments, for_guests=True), rules_of(arguments)
    process: Child[object, Path | UserError] = Child("tinylm_tui.room.hosted", [], {})
    try:
        reply = process.exchange(terms)
    except ChildDiedError:
        raise UserError(f"The room could not be started. See {sockets.log_path()}.") from None
    if isinstance(reply, UserError):
        raise reply
    return reply, process


def _join(path: Path) -> tuple[socket.socket, "Start", "Invitation"]:
    from tinylm_tui.channel.line import framed, receive_one

    try:
        room = sockets.connect(path)
        room.settimeout(20)
        room.sendall(framed(__version__))
        if (version := receive_one(room)) != __version__:
            raise UserError(f"The room runs tinylm-tui {version}, and this is {__version__}.")
        start, invitation = receive_one(room)
    except (OSError, EOFError):
        raise UserError("The room is not answering. If it was suspended, resume it.") from None
    return room, start, invitation


def run(arguments: Namespace) -> NoReturn:
    check_terminal(arguments)

    from tinylm_tui.ui.launch import launch, prepare_process

    prepare_process()

    from tinylm_tui.cli.start import tour_of
    from tinylm_tui.limits import Limits
    from tinylm_tui.ui.room.presenter_app import PresenterApp

    own = {name: getattr(arguments, name) for name in _ONES_OWN if name in arguments.given}
    if (path := _open_room(arguments)) is None:
        path, _process = _start_room(arguments)  # held, since the room watches the pipe to it
        own = {}  # the room has them all
    elif "tour" in own:
        own["tour"] = tour_of(arguments)
    room, start, invitation = _join(path)
    take_keys_from_terminal()
    make = partial(PresenterApp, room=room, invitation=invitation)
    launch(start._replace(limits=Limits(), **own), sys.stdout.encoding, make)
