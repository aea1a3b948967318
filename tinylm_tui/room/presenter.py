"""The room's side of the presenter's socket."""

import asyncio

from tinylm_tui import __version__
from tinylm_tui.channel import messages
from tinylm_tui.channel.line import Line
from tinylm_tui.channel.messages import Notice, Stage
from tinylm_tui.channel.views import GAME, Invitation, RoomView
from tinylm_tui.core.errors import UserError
from tinylm_tui.room.room import Room
from tinylm_tui.room.seat import Seat
from tinylm_tui.room.visit import Ending


class Presenters:
    """There is one at a time. A new one takes over, since the old one's link may be dead."""

    def __init__(self, room: Room, invitation: Invitation) -> None:
        self._room, self._invitation = room, invitation
        self._line: Line | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    def receive(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Given a coroutine instead, asyncio logs an error if the room closes during it."""
        self._tasks.add(task := asyncio.create_task(self._serve(reader, writer)))
        task.add_done_callback(self._tasks.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Each side first gives its version. A connection that says nothing is only looking."""
        line, room = Line(reader, writer), self._room
        heard = line.messages()
        if (version := await anext(heard, None)) is not None:
            line.send(__version__)
        if version != __version__:
            return writer.close()
        self.dismiss("Another presenter has taken over the room.")
        self._line, room.live.presenting = line, True
        line.send((room.start, self._invitation))
        room.log("A presenter has joined.")
        room.announce()
        feeding = asyncio.create_task(self._feed(line))
        try:
            async for message in heard:
                if self._line is line:
                    self._heard(line, message)
        finally:
            feeding.cancel()
            line.close()
            if self._line is line:
                self.dismiss("")
                room.log("The presenter has left.")
        return None

    def dismiss(self, why: str) -> None:
        if self._line:
            self._line.send(messages.Dismissed(why))
            self._line, self._room.live.presenting = None, False
            self._room.live.show(None)
            self._room.announce()

    async def _feed(self, line: Line) -> None:
        room, last = self._room, None
        async for _ in room.changes.each():
            view = RoomView(
                tuple(seat.row() for seat in room.seats.values()),
                room.rules.most_guests,
                room.locked,
                room.live.poll.view(None) if room.live.poll else None,
                room.live.boards,
                sum(contest.title == GAME for contest in room.live.held),
                room.ends_with_presenter,
            )
            if view != last:
                line.send(last := view)
                await line.drain()

    def _seat(self, number: int) -> Seat:
        if number not in self._room.seats:
            raise UserError("That guest has gone.")
        return self._room.seats[number]

    def _heard(self, line: Line, message: object) -> None:
        try:
            self._obey(line, message)
        except UserError as error:
            line.send(Notice(str(error)))
        self._room.announce()

    def _obey(self, line: Line, message: object) -> None:
        room, live = self._room, self._room.live
        match message:
            case Stage():
                live.show(message.completed(live.stage.parts if live.stage else {}))
            case messages.CallBack():
                for seat in room.seats.values():
                    seat.tell(message)
            case messages.Rename(number, typed):
                self._seat(number).rename(typed, by_presenter=True)
            case messages.Remove(number):
                room.free(self._seat(number), Ending.REMOVED)
            case messages.LowerHand(number):
                self._seat(number).hand_since = None
            case messages.Project(number):
                room.in_background(self._project(line, self._seat(number)))
            case messages.Lock(locked):
                room.locked = locked
                room.log("The room is locked." if locked else "The room is unlocked.")
            case messages.ShowAnswers(shown) if live.poll:
                live.poll.shown = shown
            case messages.AskAgain():
                live.ask_again()
            case messages.HiddenItems() | messages.Budget():
                live.begin(message)
            case messages.EndContest(title):
                live.end(title)
            case messages.Fault(report):
                room.log("The presenter could not draw a guest's screen.")
                room.log.write(report)
            case messages.Results():
                line.send(messages.Results(live.results()))

    async def _project(self, line: Line, seat: Seat) -> None:
        try:
            line.send(messages.Projected(seat.nickname, await seat.stage()))
            seat.tell(Notice("The presenter is showing the room your screen, as it was just now."))
        except UserError as error:
            line.send(Notice(str(error)))
