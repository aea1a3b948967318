"""The presenter's overlays: the join screen, the list of guests, and the leaderboards."""

from __future__ import annotations

import time
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.binding import Binding

from tinylm_tui.channel import messages
from tinylm_tui.channel.nicknames import read_nickname
from tinylm_tui.channel.views import GAME, GuestRow
from tinylm_tui.core.errors import UserError
from tinylm_tui.display import plural
from tinylm_tui.ui.dialogs.confirm import Confirm
from tinylm_tui.ui.dialogs.prompt import Prompt
from tinylm_tui.ui.room import contests
from tinylm_tui.ui.room.leaderboards import Leaderboards
from tinylm_tui.ui.room.overlay import Overlay
from tinylm_tui.ui.view import View
from tinylm_tui.ui.views.room import guest_list, join_screen
from tinylm_tui.ui.widgets.cells import Rows, phrase
from tinylm_tui.ui.widgets.chrome import Hints
from tinylm_tui.ui.widgets.qr_code import qr_code

if TYPE_CHECKING:
    from tinylm_tui.ui.room.presenter_app import PresenterApp

_BESIDE_THE_CODE = 38


class JoinScreen(Overlay):
    BINDINGS: ClassVar = [
        Binding("enter,space,],pagedown", "close"),
        Binding("n", "names"),
        Binding("l", "app.lock"),
    ]
    opened_by: ClassVar = "join"
    draws_notices: ClassVar = True  # since one in the usual place would cover the QR code

    def __init__(self, presenter: PresenterApp) -> None:
        super().__init__(presenter)
        self._presenter = presenter

    def view(self) -> View:
        presenter, abilities = self._presenter, self.host.inks.abilities
        invitation, hidden = presenter.invitation, presenter.hides_nicknames
        if notice := "".join(text for text, _ in presenter.notice):
            invitation = invitation._replace(notes=(*invitation.notes, notice))
        names = [guest.nickname for guest in presenter.room.guests if guest.present]
        host = f"[{invitation.host}]" if ":" in invitation.host else invitation.host
        link = invitation.link or f"ssh://guest@{host}:{invitation.port}"

        def draw(width: int, height: int) -> Rows:
            colour, room = abilities.color != "none", width - _BESIDE_THE_CODE
            code = qr_code(link, room, height, ascii=abilities.ascii, colour=colour)
            return join_screen(invitation, code, None if hidden else names, width, height)

        hints = [
            ("Enter", "begin"),
            ("n", "show nicknames" if hidden else "hide nicknames"),
            ("l", "unlock" if presenter.room.locked else "lock the room"),
        ]
        return View([], hints, draw)

    def action_names(self) -> None:
        self._presenter.hides_nicknames = not self._presenter.hides_nicknames


class GuestList(Overlay):
    BINDINGS: ClassVar = [
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("pageup,left", "move(-15)"),
        Binding("pagedown,right", "move(15)"),
        Binding("n", "rename"),
        Binding("d,delete", "remove"),
        Binding("h", "lower"),
        Binding("p", "project"),
        Binding("l", "app.lock"),
    ]
    opened_by: ClassVar = "hands"

    def __init__(self, presenter: PresenterApp) -> None:
        super().__init__(presenter)
        self._presenter, self._chosen = presenter, 0

    def on_mount(self) -> None:
        self.set_interval(1, self.redraw)  # for the idle times

    def _guests(self) -> tuple[list[GuestRow], int]:
        """Hands first, as they went up. The choice stays with its guest as the order changes."""
        guests = sorted(
            self._presenter.room.guests,
            key=lambda guest: (guest.hand_since is None, guest.hand_since, not guest.present),
        )
        numbers = [guest.number for guest in guests]
        if self._chosen not in numbers and numbers:
            self._chosen = numbers[0]
        return guests, numbers.index(self._chosen) if numbers else 0

    def _guest(self) -> GuestRow:
        guests, place = self._guests()
        if not guests:
            raise UserError("Nobody has joined yet.")
        return guests[place]

    def view(self) -> View:
        (guests, place), room = self._guests(), self._presenter.room
        sentence = phrase(
            "{taken:strong} of {seats} taken, and {here:strong} connected. Nothing that a guest "
            "types is shown here, unless you project their screen.",
            taken=len(guests),
            seats=plural(room.most_guests, "seat"),
            here=sum(guest.present for guest in guests),
        )
        hints = [("p", "project"), ("n", "rename"), ("d", "remove")] if guests else []
        hints += [("l", "unlock" if room.locked else "lock")]
        hints += [("h", "lower hand")] if guests and guests[place].hand_since else []
        draw = partial(guest_list, guests, place, time.monotonic())
        return View(sentence, [("↑↓", "choose"), *hints], draw)

    def action_choose(self, number: int) -> None:
        self._chosen = number

    def action_move(self, by: int) -> None:
        guests, place = self._guests()
        if guests:
            self._chosen = guests[max(0, min(place + by, len(guests) - 1))].number

    def action_rename(self) -> None:
        guest = self._guest()

        def given(typed: str) -> None:
            self._presenter.send(messages.Rename(guest.number, read_nickname(typed)))

        about = "They cannot change it back."
        title = f"Rename the guest at seat {guest.number}"
        self.ask(Prompt(self.host, title, about, guest.nickname, given))

    def action_remove(self) -> None:
        guest = self._guest()
        question = (
            f"{guest.nickname} will lose their seat, their runs and their scores. The join code "
            "lets them in again, unless you lock the room."
        )
        remove = partial(self._presenter.send, messages.Remove(guest.number))
        self.ask(Confirm(self.host, "Remove this guest?", question, remove))

    def action_lower(self) -> None:
        self._presenter.send(messages.LowerHand(self._guest().number))

    def action_project(self) -> None:
        self._presenter.send(messages.Project(self._guest().number))


class PresenterLeaderboards(Leaderboards):
    BINDINGS: ClassVar = [
        Binding("space,enter", "begin"),
        Binding("e", "end"),
        Binding("x", "app.export_results"),
    ]
    not_begun = "Space starts this contest."

    def __init__(self, presenter: PresenterApp, title: str) -> None:
        super().__init__(presenter, lambda: presenter.room.boards, None, title)
        self._presenter = presenter

    def keys(self) -> Hints:
        if self.board and self.board.open:
            return [("e", "end it"), ("x", "export CSV")]
        return [("Space", "start another" if self.board else "start"), ("x", "export CSV")]

    def action_begin(self) -> None:
        if self.board and self.board.open:
            raise UserError("This contest is under way. Press e to end it first.")
        begin = contests.begin_game if self.contest == GAME else contests.begin_training
        begin(self._presenter, self.ask)

    def action_end(self) -> None:
        self._presenter.send(messages.EndContest(self.contest))
