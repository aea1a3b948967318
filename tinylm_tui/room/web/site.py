"""The web server: its files, its routes, and the address that guests are given."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import partial
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlencode

from aiohttp import web

from tinylm_tui.channel.views import Invitation
from tinylm_tui.room.room import Room
from tinylm_tui.room.web import door, guest, names
from tinylm_tui.room.web.downloads import Checkpoints

_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".ttf": "font/ttf",
}
_FROM_TEXTUAL_SERVE = {
    "/terminal/textual.js": "js/textual.js",
    "/terminal/xterm.css": "css/xterm.css",
    "/terminal/mono.ttf": "fonts/RobotoMono-VariableFont_wght.ttf",
}
_UNENCRYPTED = (
    "Browser traffic is unencrypted, codes included, so others on the network can read it. "
    "--cert and --key give HTTPS."
)


def _files() -> dict[str, Path]:
    """All that is served, by its address. No part of a request ever becomes a path."""
    ours, theirs = Path(__file__).with_name("pages"), Path(str(files("textual_serve"))) / "static"
    found = {f"/{path.name}": path for path in ours.iterdir() if path.suffix in _TYPES}
    found["/"] = found.pop("/index.html")
    return found | {address: theirs / path for address, path in _FROM_TEXTUAL_SERVE.items()}


async def _send_file(path: Path, _: web.Request) -> web.FileResponse:
    return web.FileResponse(path, headers={"Content-Type": _TYPES[path.suffix]})


def _application(room: Room, certified: tuple[str, ...]) -> web.Application:
    checks = door.checks(partial(names.is_ours, host=room.rules.host, certified=certified))
    application = web.Application(middlewares=[checks], client_max_size=guest.MOST_BYTES)
    application.on_response_prepare.append(door.add_headers)
    application.add_routes(
        [
            *(web.get(address, partial(_send_file, path)) for address, path in _files().items()),
            web.get("/socket", partial(guest.receive, room), allow_head=False),
            web.post("/checkpoint", Checkpoints(room).send),
        ]
    )
    return application


@asynccontextmanager
async def listening(room: Room, invitation: Invitation) -> AsyncIterator[Invitation]:
    """Gives the invitation with the web's part added. Raises OSError if it cannot listen."""
    rules = room.rules
    tls, certified = (
        (None, ()) if rules.cert is None else names.read_certificate(rules.cert, rules.key)
    )
    # A guess that is waiting in line must leave it when its connection goes.
    runner = web.AppRunner(
        _application(room, certified), handler_cancellation=True, shutdown_timeout=1
    )
    await runner.setup()
    try:
        assert runner.server
        assert rules.web_port is not None
        connect = partial(door.Connection, runner.server, [])
        server = await asyncio.get_running_loop().create_server(
            connect,
            rules.host,
            rules.web_port,
            ssl=tls,
            ssl_handshake_timeout=10 if tls else None,
            backlog=1000,
        )
        with closing(server):
            scheme, port = "https" if tls else "http", server.sockets[0].getsockname()[1]
            address = f"{scheme}://{names.name_for_guests(rules.host, certified)}:{port}"
            yield invitation._replace(
                web=address,
                link=f"{address}/#{urlencode({'code': room.code})}",
                notes=invitation.notes if tls else (*invitation.notes, _UNENCRYPTED),
            )
    finally:
        await runner.cleanup()
