"""The room's answers to one Predict step."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tinylm_tui.channel.messages import Asking
from tinylm_tui.channel.views import PollView, Prediction
from tinylm_tui.core.errors import UserError

if TYPE_CHECKING:
    from tinylm_tui.room.seat import Seat


class Poll:
    def __init__(self, asking: Asking) -> None:
        self.asking = asking
        self.answers: dict[Seat, str] = {}
        self.shown = False
        self._truth: str | None = None
        self._final: set[Seat] = set()

    def update(self, asking: Asking) -> None:
        """An answer can be changed until its truth has been shown."""
        self.asking = asking._replace(ask=asking.ask or self.asking.ask)
        if asking.revealed:
            self._final |= set(self.answers)
            self._truth = asking.truth or self._truth

    def vote(self, seat: Seat, typed: str) -> None:
        if self.asking.revealed or seat in self._final:
            raise UserError("The answer has been revealed, so it is too late to predict it.")
        self.answers[seat] = self.asking.question.read(typed[:1000])

    def forget(self, seat: Seat) -> None:
        self.answers.pop(seat, None)

    def _is_right(self, answer: str | None, truth: str | None) -> bool | None:
        if answer is None or truth is None:
            return None
        return self.asking.question.is_right(answer, truth)

    def view(self, seat: Seat | None) -> PollView:
        """For a guest or the presenter. Letters can spell anything, so only the right ones are
        tallied until the presenter shows them all.
        """
        key, _, ask, question, revealed, truth = self.asking
        yours, answers = self.answers.get(seat) if seat else None, [*self.answers.values()]
        shown = answers if revealed or self.shown else []
        if question.kind == "letters" and not self.shown:
            shown = [answer for answer in shown if self._is_right(answer, truth)]
        return PollView(
            *(key, ask, question.kind, question.choices),
            open=not revealed and seat not in self._final,
            answered=len(answers),
            yours=yours,
            tally=tuple(question.tally(shown)) if shown else (),
            truth=truth,
            right=self._is_right(yours, truth),
            shown=self.shown,
        )

    def prediction(self, seat: Seat) -> Prediction:
        answer, truth = self.answers[seat], self._truth if seat in self._final else None
        key, title = self.asking.key, self.asking.title
        return Prediction(key, title, answer, truth, self._is_right(answer, truth))

    def results(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = []
        for seat in self.answers:
            _, title, answer, truth, right = self.prediction(seat)
            rows.append(
                {
                    "activity": f"Predict: {title}",
                    "nickname": seat.nickname,
                    "answer": answer,
                    "truth": truth,
                    "right": None if right is None else int(right),
                }
            )
        return rows
