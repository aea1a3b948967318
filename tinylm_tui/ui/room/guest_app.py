"""A guest's app: their seat, their hand, the contests, and what the room asks of it."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from textual.binding import Binding

from tinylm_tui.channel import messages
from tinylm_tui.channel.messages import Contests, Stage, Whereabouts
from tinylm_tui.channel.nicknames import read_nickname
from tinylm_tui.channel.views import GAME, TRAINING, SeatView, Words, Work
from tinylm_tui.core.errors import UserError
from tinylm_tui.display import plural
from tinylm_tui.files import checkpoints
from tinylm_tui.ui.dialogs.menu import Menu
from tinylm_tui.ui.dialogs.pager import Pager
from tinylm_tui.ui.dialogs.picker import Choice
from tinylm_tui.ui.dialogs.prompt import Prompt
from tinylm_tui.ui.room import work
from tinylm_tui.ui.room.following import FollowingApp
from tinylm_tui.ui.room.game import GuestLeaderboards, RoomGame
from tinylm_tui.ui.start import Start
from tinylm_tui.ui.terminal.abilities import Abilities, guess
from tinylm_tui.ui.terminal.driver import SteadyDriver
from tinylm_tui.ui.views.room import Key, room_bar
from tinylm_tui.ui.widgets.cells import Rows, say
from tinylm_tui.workspace import Workspace

_WORK_SECONDS = 1.0


def _awaits_answer(seat: SeatView) -> bool:
    return seat.poll is not None and seat.poll.open and seat.poll.yours is None


class GuestApp(FollowingApp):
    BINDINGS: ClassVar = [
        *(
            binding
            for binding in FollowingApp.BINDINGS
            if isinstance(binding, Binding) and binding.action not in ("quit", "suspend")
        ),
        Binding("f4,|", "follow", "Room: rejoin the presenter, or go to your own screens"),
        Binding("f7,&", "join", "Room: your seat, nickname and card"),
        Binding("f8,^", "hands", "Room: raise your hand, or lower it"),
        Binding("f9,$", "leaderboards", "Room: the contests and their leaderboards"),
        Binding("ctrl+c,ctrl+q", "quit", "Leave, with your card. Your seat is kept", priority=True),
    ]

    def __init__(
        self,
        start: Start,
        abilities: Abilities,
        ready: Workspace,
        room: socket.socket,
        seat: SeatView,
        name: str,
    ) -> None:
        """`name` is offered as a nickname."""
        self._trainer = work.ContestTrainer(start.limits)
        self._trainer.new_process, ready.trainer = ready.trainer.new_process, self._trainer
        super().__init__(start, abilities, ready, room)
        self.seat, self._offered_name = seat, name
        self._contests, self._entries = Contests(), work.Entries(self._trainer, self._enter)
        self._attached = True
        self._whereabouts, self._work = Whereabouts(), Work()
        self._work_timer: asyncio.TimerHandle | None = None

    def room_bar(self, width: int) -> Rows:
        seat, facts = self.seat, [f"seat {self.seat.code}"]
        keys: list[Key] = [("F8", "lower" if seat.hand_up else "hand", "hands")]
        keys += [("F9", "contests", "leaderboards"), ("F7", "seat", "join")]
        if seat.boards:
            keys.insert(0, keys.pop(1))
        if not seat.presenting:
            keys = [("F7", "nickname and card", "join")]
        elif self.following and not (self.mirror and self.mirror.is_changed):
            facts.append("following")
            keys.insert(0, ("F4", "wander", "follow"))
        else:
            facts.append("trying it" if self.following else "on your own")
            keys.insert(0, ("F4", "rejoin", "follow"))
        alert = "hand up" if seat.hand_up else ""
        if not self.following and _awaits_answer(seat):
            facts, alert = facts[:1], "a question is open"
        return [room_bar(seat.nickname, facts, alert, keys, width)]

    def heard(self, message: object) -> bool | None:
        match message:
            case SeatView():
                return self._seat_is(message)
            case Stage():
                self.offered(self._unpacker.unpack(message.packed, message.parts))
            case Contests():
                self.keys.put(partial(self._contests_are, message))
            case messages.CallBack():
                self.keys.put(self._called_back)
            case messages.Attached(environment):
                self._terminal_is(environment)
            case messages.Request(number, what, run_id):
                self.send(messages.Reply(number, self._answer(what, run_id)))
            case messages.Card(text):
                pages = {"Your card": lambda _: [say(line) for line in text.splitlines()]}
                self.open(Pager(self, "To take home", dict(pages), widest=82))
        return None

    def lost_room(self) -> None:
        self.exit()

    def _seat_is(self, seat: SeatView) -> bool:
        def drawn(view: SeatView) -> object:
            poll = view.poll if self.mirror else _awaits_answer(view)
            own = view.nickname, view.hand_up, view.presenting
            return own, poll, bool(view.boards)

        before, self.seat = self.seat, seat
        if not seat.presenting:
            self.offered(None)
        elif not (seat.named or self._naming):
            self._asked_at = 0.0  # which waits for a pause in typing
            self._ask_nickname()
        if changed := drawn(before) != drawn(seat):
            self.redraw_backdrop()
        return changed or self.overlay is not None

    def _called_back(self) -> None:
        was_away = not self.following
        if self.screen is not self._naming:
            self.close_dialogs()
        self.rejoin()
        if was_away:
            self.announce("The presenter has called everyone back. F4 returns to your own work.")

    def _contests_are(self, contests: Contests) -> None:
        before, self._contests = self._contests, contests
        if (budget := contests.budget) != before.budget:
            self._trainer.set_budget(budget)
            if budget:
                steps, size = plural(budget.steps, "step"), plural(budget.parameters, "parameter")
                self.announce(f"A contest: the best loss within {steps} and {size}. F9 says more.")
        if contests.game == before.game:
            return
        if contests.game and self.following and (self.overlay or not self.in_dialog):
            self.play()
        elif isinstance(self.overlay, RoomGame):
            self.show_leaderboard(GAME)
        elif contests.game:
            self.announce("The room is playing Beat the model. F9 joins in.")

    def _terminal_is(self, environment: Mapping[str, str] | None) -> None:
        self._attached = environment is not None
        if environment is not None:
            abilities = guess(environment, "utf-8", self._start.color, self._start.ascii)
            self.inks = self.inks._replace(abilities=abilities)
            self.redraw_backdrop()
            self.screen.refresh()
            if isinstance(self._driver, SteadyDriver):
                self._driver.change_terminal()

    def _answer(self, what: str, run_id: str) -> object:
        if what == "stage":
            showing = self.showing()._replace(caption=None, preparing=False, standings=None)
            return Stage(showing.screen, Words("", ""), None, *self._packer.pack(showing))
        if what == "work":
            self._send_work()
            return None
        for run in self.own.workspace.runs():
            if run.id == run_id:
                return checkpoints.to_bytes(run.snapshot)
        return UserError("That run has gone.")

    def _enter(self, entry: messages.Entry) -> None:
        self.send(entry)
        if (budget := self._trainer.budget) and entry.steps == budget.steps:
            self.tell(
                f"That run is at the contest's last step, and is entered with a held-out loss of "
                f"{entry.loss:.4f}. F9 shows the leaderboard."
            )
            self.redraw_in(0)

    def _trained(self) -> None:
        self._report()
        if self.mirror is None or self.mirror.is_practice:  # or nothing on screen has changed
            super()._trained()

    def redraw(self) -> None:
        if self._attached:
            super().redraw()
        elif tour := self.touring:
            tour.refresh()
        self._report()

    def _report(self) -> None:
        self._entries.look_at(self.own.workspace.runs())
        now = Whereabouts(self.session.screen, self.following, bool(self._trainer.running))
        if now != self._whereabouts:
            self._whereabouts = now
            self.send(now)
        if self._work_timer is None:
            self._work_timer = self._events.call_later(_WORK_SECONDS, self._send_work)

    def _send_work(self) -> None:
        if self._work_timer:
            self._work_timer.cancel()
        workspace, self._work_timer = self.own.workspace, None
        answers = work.predictions(self.tours.values(), workspace)
        now = Work(work.summaries(workspace), answers, tuple(self.games_played))
        if now != self._work:
            self._work = now
            self.send(now)

    def _ask_nickname(self) -> None:
        def given(typed: str) -> None:
            self.send(messages.Nickname(read_nickname(typed)))

        about = "The presenter sees it, and so may the room, on a leaderboard."
        offered = self.seat.nickname if self.seat.named else self._offered_name
        self._naming = Prompt(self, "Your nickname", about, offered, given)
        self.open(self._naming)

    def _ask_card(self) -> None:
        self._send_work()
        self.send(messages.Card())

    def action_join(self) -> None:
        self.close_dialogs()
        about = (
            f"If your connection drops, join again with {self.seat.code} as the password, and "
            "everything will be as you left it. Keep that code to yourself."
        )
        choices = [
            Choice("Choose a nickname", self._ask_nickname),
            Choice("See your card", self._ask_card),
            Choice("Leave, with your card", self.action_quit),
        ]
        self.open(Menu(self, "Your seat", about, choices))

    def action_hands(self) -> None:
        self.send(messages.Hand(not self.seat.hand_up))

    def show_leaderboard(self, title: str) -> None:
        self.close_dialogs()
        self.push_screen(GuestLeaderboards(self, title))

    def action_leaderboards(self) -> None:
        turn, boards = self.seat.game, self.seat.boards
        if isinstance(self.overlay, RoomGame):
            return self.show_leaderboard(GAME)
        if self._contests.game and not (turn and turn.finished):
            return self.play()
        is_training = self._contests.budget or [board.title for board in boards] == [TRAINING]
        return self.show_leaderboard(TRAINING if is_training else GAME)

    def play(self) -> None:
        if self._contests.game:
            self.close_dialogs()
            self.push_screen(RoomGame(self, self._contests.game))

    def go_and_train(self) -> None:
        self.close_dialogs()
        self.leave_tour()
        is_text = self._contests.budget and self._contests.budget.kind == "text"
        self.go_to("train", **({"model": "gpt"} if is_text else {}))

    async def action_quit(self) -> None:
        """The process stays, so that the seat's code brings everything back."""
        self._trainer.pause()
        self._send_work()
        self.send(messages.Leave())
        self.redraw()
