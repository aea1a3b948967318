"""What a browser must get past: limits on connections, and checks on who is asking."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler, Middleware

_MOST_AT_THE_DOOR = 400  # a browser opens up to six connections to fetch the page
_SECONDS_AT_THE_DOOR = 180
_SECONDS_KEPT_ALIVE = 5
_STYLES_OF_TEXTUAL_JS = (
    "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='",
    "'sha256-03EiY9OLVCaCQVNKUgCYxdI11BJ8pKsqSKUlTlszVsE='",
)
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    " ".join(("style-src 'self'", *_STYLES_OF_TEXTUAL_JS)),
    "font-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with none at all, a POST's Origin would be "null"
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
    "Server": "tinylm-tui",
}


def _is_our_fault(record: logging.LogRecord) -> bool:
    """A malformed request is no news to the host, and its report would quote what was sent."""
    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, HttpProcessingError | web.RequestPayloadError | ConnectionError)


_logger = logging.getLogger(__name__)
_logger.addFilter(_is_our_fault)


class Connection(web.RequestHandler):
    """Until it has a seat, it has little time, and gives way to newer ones."""

    def __init__(self, server: web.Server, waiting: list["Connection"]) -> None:
        super().__init__(
            server,
            loop=asyncio.get_running_loop(),
            logger=_logger,
            access_log=None,  # type: ignore[arg-type]
            keepalive_timeout=_SECONDS_KEPT_ALIVE,
            auto_decompress=False,
        )
        self._waiting = waiting

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.wait_at_the_door(_SECONDS_AT_THE_DOOR)

    def connection_lost(self, exc: BaseException | None) -> None:
        self.leave_the_door()
        super().connection_lost(exc)

    def wait_at_the_door(self, seconds: float) -> None:
        self._deadline = asyncio.get_running_loop().call_later(seconds, self._hang_up)
        self._waiting.append(self)
        if len(self._waiting) > _MOST_AT_THE_DOOR:
            self._waiting[0]._hang_up()

    def leave_the_door(self) -> None:
        with suppress(ValueError):
            self._waiting.remove(self)
            self._deadline.cancel()

    def _hang_up(self) -> None:
        self.leave_the_door()
        if self.transport:
            self.transport.abort()


def checks(is_ours: Callable[[str], bool]) -> Middleware:
    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if not is_ours(name):
            raise web.HTTPMisdirectedRequest(
                text="This room does not go by that name. Use the address that its host gave you."
            )
        must_say = request.method not in ("GET", "HEAD") or "Upgrade" in request.headers
        if (must_say or origin) and origin != f"{request.scheme}://{host}":
            raise web.HTTPForbidden(text="Only the room's own page may ask this.")
        return await handler(request)

    return check


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
