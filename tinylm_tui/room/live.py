"""What the room is doing together: the presenter's screen, the question, and the contests."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

from tinylm_tui.channel.messages import Budget, Contests, HiddenItems, Stage
from tinylm_tui.channel.views import Leaderboard, Prediction
from tinylm_tui.core.errors import UserError
from tinylm_tui.files.exports import as_csv
from tinylm_tui.room.contests import GameContest, TrainingContest
from tinylm_tui.room.polls import Poll

if TYPE_CHECKING:
    from tinylm_tui.room.seat import Seat

_COLUMNS = (
    *("activity", "round", "nickname", "rank", "answer", "truth", "right"),
    *("items", "guesses", "model_guesses", "held_out_loss", "steps", "parameters", "model"),
)


class Live:
    def __init__(self) -> None:
        self.presenting, self.moved_at = False, 0.0
        self.stage: Stage | None = None
        self.poll: Poll | None = None
        self.game: GameContest | None = None
        self.training: TrainingContest | None = None
        self.boards: tuple[Leaderboard, ...] = ()
        self.held: list[GameContest | TrainingContest] = []
        """Every contest so far."""
        self._polls: dict[str, Poll] = {}

    @property
    def contests(self) -> Contests:
        return Contests(
            self.game.hidden if self.game and self.game.open else None,
            self.training.budget if self.training and self.training.open else None,
        )

    def show(self, stage: Stage | None) -> None:
        self.stage, self.poll, self.moved_at = stage, None, time.monotonic()
        if stage and (asking := stage.asking):
            poll = self._polls.get(asking.key)
            if poll is None or poll.asking.question != asking.question:
                poll = self._polls[asking.key] = Poll(asking)
            poll.update(asking)
            self.poll = poll

    def ask_again(self) -> None:
        if self.poll:
            self.poll = self._polls[self.poll.asking.key] = Poll(self.poll.asking)

    def vote(self, seat: Seat, key: str, typed: str) -> None:
        if self.poll is None or self.poll.asking.key != key:
            raise UserError("The room has moved on from that question.")
        self.poll.vote(seat, typed)

    def begin(self, terms: HiddenItems | Budget) -> None:
        """It takes the place of the last of its kind."""
        contest: GameContest | TrainingContest
        if isinstance(terms, HiddenItems):
            contest = self.game = GameContest(terms)
        else:
            contest = self.training = TrainingContest(terms)
        self.end(contest.title)
        self.held.append(contest)

    def end(self, title: str) -> None:
        for contest in self.held:
            contest.open &= contest.title != title

    def open_game(self) -> GameContest:
        if self.game is None or not self.game.open:
            raise UserError("The room's game is not open.")
        return self.game

    def rank(self) -> None:
        self.boards = tuple(contest.board() for contest in (self.game, self.training) if contest)

    def forget(self, seat: Seat) -> None:
        for activity in (*self._polls.values(), *self.held):
            activity.forget(seat)

    def predictions(self, seat: Seat) -> list[Prediction]:
        return [poll.prediction(seat) for poll in self._polls.values() if seat in poll.answers]

    def results(self) -> bytes:
        """A row for each answer, and for each place in each contest."""
        rows: list[dict[str, Any]] = []
        for poll in self._polls.values():
            rows += poll.results()
        for place, contest in enumerate(self.held):
            number = sum(other.title == contest.title for other in self.held[: place + 1])
            rows += [{"activity": contest.title, "round": number} | r for r in contest.results()]
        return as_csv([_COLUMNS, *([row.get(column) for column in _COLUMNS] for row in rows)])
