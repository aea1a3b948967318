"""A guest's side of the contests: the room's game of Beat the model, and the leaderboards."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.binding import Binding

from tinylm_tui.channel.messages import Guess, HiddenItems, NextItem
from tinylm_tui.channel.views import GAME
from tinylm_tui.lessons.game import guessable
from tinylm_tui.ui.room.leaderboards import Leaderboards
from tinylm_tui.ui.room.overlay import Overlay
from tinylm_tui.ui.view import View
from tinylm_tui.ui.views.game import GameView
from tinylm_tui.ui.widgets.cells import phrase
from tinylm_tui.ui.widgets.chrome import Hints

if TYPE_CHECKING:
    from tinylm_tui.ui.room.guest_app import GuestApp


class RoomGame(Overlay):
    """The room keeps the score, so a guest can go on from a phone, and cannot start again."""

    BINDINGS: ClassVar = [Binding("enter", "give_up"), Binding("space", "next")]

    def __init__(self, guest: GuestApp, hidden: HiddenItems) -> None:
        super().__init__(guest)
        self._guest, self.hidden = guest, hidden

    def view(self) -> View:
        hidden, turn = self.hidden, self._guest.seat.game
        games = [
            game.after(guesses, len(hidden.letters))
            for game, guesses in zip(hidden.games, turn.guesses if turn else [()], strict=False)
        ]
        results = [(hidden.letters.decode(g.answer), sum(g.player), sum(g.model)) for g in games]
        board = GameView(games[-1], results[:-1], hidden.letters, hidden.rival, hidden.noun)
        hints = [hint for hint in board.hints() if hint[0] != "Esc"]
        if turn and turn.finished:
            _, yours, its = zip(*results, strict=True)
            sentence = phrase(
                "That was the last. In all you took {yours:strong} guesses, and the model took "
                "{its:strong}. Press Space for the leaderboard.",
                yours=sum(yours),
                its=sum(its),
            )
            return View(sentence, [("Space", "leaderboard")], board.draw)
        sentence = phrase(
            "{item:bold} of {items:bold}. {rest}",
            item=len(games),
            items=len(hidden.games),
            rest=board.sentence(),
        )
        return View(sentence, hints, board.draw)

    def _takes(self, character: str) -> bool:
        turn = self._guest.seat.game
        is_letter = character.isalpha() or bool(guessable(self.hidden.letters, character))
        return is_letter and not (character == " " and turn and turn.over)

    def on_key(self, event: events.Key) -> None:
        if event.is_printable and event.character and self._takes(event.character):
            event.stop()
            self._guest.send(Guess(event.character))

    def on_paste(self, event: events.Paste) -> None:
        """On a slow link, quick guesses arrive all at once, as a paste does."""
        for character in event.text[:40]:
            if self._takes(character):
                self._guest.send(Guess(character))
            elif character == " ":
                self._guest.send(NextItem())

    def action_give_up(self) -> None:
        self._guest.send(Guess(None))

    def action_next(self) -> None:
        if (turn := self._guest.seat.game) and turn.finished:
            self._guest.show_leaderboard(GAME)
        else:
            self._guest.send(NextItem())


class GuestLeaderboards(Leaderboards):
    BINDINGS: ClassVar = [Binding("space,enter", "take_part")]

    def __init__(self, guest: GuestApp, title: str) -> None:
        super().__init__(guest, lambda: guest.seat.boards, guest.seat.number, title)
        self._guest = guest

    def keys(self) -> Hints:
        turn = self._guest.seat.game
        if not (self.board and self.board.open):
            return []
        if self.contest == GAME:
            return [] if turn and turn.finished else [("Space", "play")]
        return [("Space", "go and train")]

    def action_take_part(self) -> None:
        if self.keys():
            self._guest.play() if self.contest == GAME else self._guest.go_and_train()
