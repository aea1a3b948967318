import asyncio
from argparse import Namespace
from contextlib import closing

from tinylm_tui.channel.views import Invitation
from tinylm_tui.cli.start import start_of
from tinylm_tui.room.log import Log
from tinylm_tui.room.room import Room
from tinylm_tui.room.serving import Rules, serve


def rules_of(arguments: Namespace) -> Rules:
    host = arguments.host or "127.0.0.1"
    return Rules(
        host,
        arguments.port,
        arguments.max_guests,
        60 * arguments.idle_minutes,
        arguments.web_port if arguments.web else None,
        arguments.cert,
        arguments.key,
    )


def run(arguments: Namespace) -> None:
    def announce(_: Room, invitation: Invitation) -> None:
        log.say(f"Guests type:  {invitation.ssh}")
        if invitation.web:
            log.say(f"Or browse to: {invitation.web}")
        log.say(f"Join code:    {invitation.code}")
        log.say(f"Host key:     {invitation.fingerprint}")
        for note in invitation.notes:
            log.say(note)
        log.say("The join code is the password, for any user name. Ctrl+C closes the room.")

    start = start_of(arguments, for_guests=True)
    with closing(Log(1)) as log:
        asyncio.run(serve(start, rules_of(arguments), log, announce))
