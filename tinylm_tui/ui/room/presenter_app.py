"""The presenter's app: the usual one, which the room follows, with the room's controls."""

from __future__ import annotations

import socket
from collections.abc import Callable, Mapping
from functools import partial
from typing import ClassVar

from textual.binding import Binding

from tinylm_tui.channel import messages
from tinylm_tui.channel.messages import Asking, Stage
from tinylm_tui.channel.showing import Showing, mapped
from tinylm_tui.channel.views import GAME, Invitation, PollView, RoomView, Words
from tinylm_tui.core.errors import UserError
from tinylm_tui.display import plural
from tinylm_tui.ui.dialogs.confirm import Confirm
from tinylm_tui.ui.flows.saving import save_as
from tinylm_tui.ui.host import Role
from tinylm_tui.ui.room.controls import GuestList, JoinScreen, PresenterLeaderboards
from tinylm_tui.ui.room.led_tour import answers_of
from tinylm_tui.ui.room.mirror import Mirror
from tinylm_tui.ui.room.overlay import Overlay
from tinylm_tui.ui.room.publisher import Offer, Publisher
from tinylm_tui.ui.room.room_app import RoomApp, poll_key
from tinylm_tui.ui.start import Start
from tinylm_tui.ui.terminal.abilities import Abilities
from tinylm_tui.ui.views.room import Key, room_bar
from tinylm_tui.ui.widgets.cells import Rows


class PresenterApp(RoomApp):
    BINDINGS: ClassVar = [
        *RoomApp.BINDINGS,
        Binding("f4,|", "follow", "Room: call everyone back to your screen"),
        Binding("f7,&", "join", "Room: show how to join"),
        Binding("f8,^", "hands", "Room: the guests, and whose hand is up"),
        Binding("f9,$", "leaderboards", "Room: the contests and their leaderboards"),
    ]

    def __init__(
        self,
        start: Start,
        abilities: Abilities,
        room: socket.socket,
        invitation: Invitation,
    ) -> None:
        super().__init__(start, abilities, None, room)
        self.invitation = invitation
        self.room, self.room_data = RoomView(), self.own.workspace.for_practice()
        self.hides_nicknames, self._is_connected = False, True
        self._projected = ""
        self._publisher = Publisher(self._packer, self.send)
        self._asking_to_close: Confirm | None = None
        self._greeted = False

    @property
    def role(self) -> Role:
        return "leading" if self.room.guests else "alone"

    def room_bar(self, width: int) -> Rows:
        if not self._is_connected:
            return [room_bar("No room", ["you are on your own"], "", [], width)]
        here = [guest for guest in self.room.guests if guest.present]
        facts = [f"{sum(guest.following for guest in here):,} of {len(here):,} following"]
        facts = facts if here else ["nobody here"]
        facts += ["locked"] if self.room.locked else []
        hands = sum(guest.hand_since is not None for guest in self.room.guests)
        keys: list[Key] = [("F4", "call back", "follow"), ("F8", "guests", "hands")]
        keys += [("F9", "contests", "leaderboards"), ("F7", "join", "join")]
        if self.mirror:
            facts = [f"showing the screen of {self._projected}"]
            keys.insert(0, ("Esc", "back to yours", "escape"))
        return [room_bar("Room", facts, plural(hands, "hand") if hands else "", keys, width)]

    def heard(self, message: object) -> bool | None:
        match message:
            case RoomView():
                self.room = message
                if not self._greeted and not message.guests:
                    self.keys.put(self.action_join)
                self._greeted = True
            case messages.Projected(nickname, stage):
                self.keys.put(partial(self._project, nickname, stage))
            case messages.Results(data):
                self.keys.put(partial(self._save_results, data))
            case messages.Dismissed(why):
                self.tell(why)
                self.keys.put(self._close_overlay)
                self._is_connected, self.room = False, RoomView()
        return None

    def _close_overlay(self) -> None:
        if self.overlay:
            self.close_dialogs()

    def lost_room(self) -> None:
        if self._is_connected:
            self.heard(messages.Dismissed("The room has stopped."))
        self.keys.put(lambda: None)

    def _project(self, nickname: str, stage: Stage) -> None:
        self.close_dialogs()
        self.leave_mirror()
        showing = self._unpacker.unpack(stage.packed, stage.parts)._replace(running=None)
        self.mirror, self._projected = Mirror(self.own.workspace, showing), nickname

    def _save_results(self, data: bytes) -> None:
        self.close_dialogs()
        save_as(
            self, "Save the results", "the room's answers and scores", "results.csv", lambda: data
        )

    @property
    def _poll(self) -> PollView | None:
        """The room's answers to the question on screen."""
        asking, poll = self._asking(), self.room.poll
        return poll if asking and poll and poll.key == asking.key else None

    def _asking(self) -> Asking | None:
        if not (tour := self.touring) or not tour.question:
            return None
        caption, key = tour.caption, poll_key(tour, tour.position[0], self.own.workspace)
        is_asked = tour.asking and caption.parts[0][1] in ("words", "fact")
        ask = "".join(text for text, _ in caption.parts) if is_asked else ""
        return Asking(key, caption.title, ask, tour.question, not tour.asking, tour.truth or None)

    def redraw(self) -> None:
        if tour := self.touring:
            poll = self._poll
            tour.room_answered = poll.answered if poll else 0
            tour.room_answers = answers_of(poll) if poll else None
        super().redraw()
        if self._is_connected:
            self._publish()

    def _shows_own_model(self, showing: Showing) -> bool:
        """One that is not a run, and not the room's, so that followers would show another."""
        workspace, named = self.session.workspace, list[object]()
        pretrained = set(workspace.pretrained.processes) - {self._start.pretrained}

        def note(value: object) -> object:
            named.append(value)
            return value

        mapped(showing.settings, note)
        if showing.screen in ("write", "layers") and not getattr(showing.settings, "model", None):
            named += [*workspace.pretrained.processes][-1:]
        return any(name in named for name in (*pretrained, *workspace.opened))

    def _publish(self) -> None:
        if self._publisher.is_new and self.in_dialog:
            self.lesson.redraw()  # for its sentence
        showing, asking = self.showing(), self._asking()
        title, parts = showing.screen.title(), self.lesson.sentence
        words = Words(title, "".join(text for text, _ in parts))
        if caption := showing.caption:
            words = Words(caption.title, "".join(text for text, _ in caption.parts))
        followers = sum(g.present and g.following and bool(g.screen) for g in self.room.guests)
        showing = showing._replace(poll_key=asking.key if asking else "")
        if self._shows_own_model(showing):
            trouble = "Only the presenter has this model. Watch it on the projector."
            showing = showing._replace(trouble=trouble)
        self._publisher.offer(Offer(showing, words, asking), followers)

    def _insist_on_room(self) -> None:
        if not self._is_connected:
            raise UserError("You no longer have the room. To get it back, run tinylm-tui present.")

    def _show(self, overlay: Overlay) -> None:
        self._insist_on_room()
        self.close_dialogs()
        self.lesson.close_box()
        self.push_screen(overlay)

    def action_join(self) -> None:
        self._show(JoinScreen(self))

    def action_hands(self) -> None:
        self._show(GuestList(self))

    def action_leaderboards(self) -> None:
        boards = sorted(self.room.boards, key=lambda board: board.open)
        self._show(PresenterLeaderboards(self, boards[-1].title if boards else GAME))

    def action_follow(self) -> None:
        self._insist_on_room()
        self.send(messages.CallBack())
        self.announce("Everyone has been called back. Their own work is as they left it.")

    def action_lock(self) -> None:
        self._insist_on_room()
        self.send(messages.Lock(not self.room.locked))

    def action_export_results(self) -> None:
        self._insist_on_room()
        self.send(messages.Results())

    def _ask_again(self) -> None:
        if self._poll is None:
            raise UserError("There is no question just now.")
        self.send(messages.AskAgain())
        if (tour := self.touring) and not tour.asking:
            tour.back()

    def more_commands(self) -> Mapping[str, Callable[..., None]]:
        return {
            **super().more_commands(),
            "Room: lock it, or unlock it": lambda *_: self.action_lock(),
            "Room: forget the answers, and ask again": lambda *_: self._ask_again(),
            "Room: export the answers and scores as CSV": lambda *_: self.action_export_results(),
        }

    def action_predict(self) -> None:
        """With a room, the presenter's part is to show its answers."""
        if self.role == "alone" or self._poll is None:
            return super().action_predict()
        if not self._poll.answered:
            raise UserError("Nobody has answered yet.")
        return self.send(messages.ShowAnswers(not self._poll.shown))

    def action_tour_forward(self) -> None:
        """The tally comes before the truth, but letters that guests typed never come unasked."""
        if self.mirror:
            return self.leave_mirror()
        poll = self._poll
        if poll and poll.open and poll.answered and not poll.shown and poll.kind != "letters":
            self.room = self.room._replace(poll=poll._replace(shown=True))
            return self.send(messages.ShowAnswers(True))
        return super().action_tour_forward()

    def action_escape(self) -> None:
        self.leave_mirror() if self.mirror else super().action_escape()

    async def action_quit(self) -> None:
        if (
            not (self.room.ends_with_presenter and self.room.guests)
            or self.screen is self._asking_to_close
        ):
            return self.exit()
        question = (
            f"This closes the room, where you have {plural(len(self.room.guests), 'guest')}. "
            "Each gets their card. The results go too, unless you have exported them."
        )
        self._asking_to_close = Confirm(self, "Close the room?", question, self.exit)
        self.push_screen(self._asking_to_close)
        return None
