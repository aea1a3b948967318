"""What a guest can take home: the card, and a checkpoint of each run."""

import json
import re
from typing import Any

from aiohttp import web

from tinylm_tui.channel.views import RunSummary
from tinylm_tui.core.errors import UserError
from tinylm_tui.room.room import Room
from tinylm_tui.room.seat import Seat


def _file_name(run: RunSummary) -> str:
    stem = re.sub(r"\W+", "-", run.label).strip("-")
    return f"{stem}.safetensors"


def card_with_runs(seat: Seat) -> dict[str, Any]:
    """A seat that has been freed has no app, and so no checkpoints."""
    runs = () if seat.gone else seat.work.runs
    return {"text": seat.card(), "runs": [{"id": r.id, "file": _file_name(r)} for r in runs]}


class Checkpoints:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._sending: set[Seat] = set()

    async def _asked_for(self, request: web.Request) -> tuple[Seat, str]:
        try:
            asked = json.loads(await request.read())
        except (ValueError, RecursionError):
            asked = None
        match asked:
            case {"code": str(code), "run": str(run_id)}:
                ticket = await self._room.check(code, str(request.remote))
                if ticket and ticket.seat:
                    return ticket.seat, run_id
                refusal = web.HTTPForbidden(text="That seat is no longer here.")
                refusal.force_close()  # one guess for each connection
                raise refusal
        raise web.HTTPBadRequest(text="Give a seat's code and a run.")

    async def send(self, request: web.Request) -> web.StreamResponse:
        """One at a time for each seat, since each is held in memory until it has gone."""
        seat, run_id = await self._asked_for(request)
        if seat in self._sending:
            raise web.HTTPTooManyRequests(text="Wait for your last download to finish.")
        self._sending.add(seat)
        try:
            response = web.Response(body=await seat.checkpoint(run_id))
            await response.prepare(request)
            await response.write_eof()
        except UserError as error:
            raise web.HTTPNotFound(text=str(error)) from None
        finally:
            self._sending.discard(seat)
        return response
