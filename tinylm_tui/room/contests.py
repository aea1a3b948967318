"""The two leaderboards: Beat the model on the same items, and the best loss within a budget."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from tinylm_tui.channel.messages import Budget, Entry, HiddenItems
from tinylm_tui.channel.views import GAME, TRAINING, GameTurn, Leaderboard, Place
from tinylm_tui.core.errors import UserError
from tinylm_tui.display import nats, plural
from tinylm_tui.lessons.game import Game, guessable

if TYPE_CHECKING:
    from tinylm_tui.room.seat import Seat

T = TypeVar("T")


def _ranked(scores: Mapping[T, Any]) -> list[tuple[int, T]]:
    """Lowest first. Equal scores share a rank."""
    order = sorted(scores, key=scores.__getitem__)
    first_at = {scores[who]: place for place, who in reversed(list(enumerate(order, 1)))}
    return [(first_at[scores[who]], who) for who in order]


class _Total(NamedTuple):
    """Over the items that have been finished."""

    items: int
    guesses: int
    model_guesses: int


class GameContest:
    title = GAME

    def __init__(self, hidden: HiddenItems) -> None:
        self.hidden, self.open = hidden, True
        self._guesses: dict[Seat, list[tuple[int | None, ...]]] = {}
        self._totals: dict[Seat, _Total] = {}
        known = [game.after(game.answer, len(hidden.letters)) for game in hidden.games]
        its = sum(sum(game.model) for game in known)
        self._model = _Total(len(known), its, its)

    def _game(self, seat: Seat) -> Game:
        played = self._guesses.get(seat, [()])
        return self.hidden.games[len(played) - 1].after(played[-1], len(self.hidden.letters))

    def guess(self, seat: Seat, character: str | None) -> None:
        """None gives up on the letter."""
        if (game := self._game(seat)).over:
            return
        token = None
        if character is not None:
            letters, character = self.hidden.letters, character[:8]
            labelled = [token for token in range(len(letters)) if letters.label(token) == character]
            if not (tokens := guessable(letters, character) or labelled):
                raise UserError(f'No {self.hidden.noun} has "{character}", so that guess is free.')
            if (token := game.meant(tokens)) in game.wrong:
                return
        self._guesses.setdefault(seat, [()])[-1] += (token,)
        if (game := self._game(seat)).over:
            items, yours, its = self._totals.get(seat, (0, 0, 0))
            self._totals[seat] = _Total(items + 1, yours + sum(game.player), its + sum(game.model))

    def next_item(self, seat: Seat) -> None:
        if self._game(seat).over and len(self._guesses[seat]) < len(self.hidden.games):
            self._guesses[seat].append(())

    def forget(self, seat: Seat) -> None:
        self._guesses.pop(seat, None)
        self._totals.pop(seat, None)

    def turn(self, seat: Seat) -> GameTurn:
        hidden, game, played = self.hidden, self._game(seat), self._guesses.get(seat, [()])

        def shown(tokens: list[int] | range) -> tuple[str, ...]:
            return tuple(hidden.letters.label(token) for token in tokens)

        return GameTurn(
            *(len(played), len(hidden.games), hidden.noun, hidden.rival),
            alphabet=shown(range(len(hidden.letters))),
            found=shown(game.answer[: len(game.player)]),
            missed=shown(game.wrong),
            yours=tuple(game.player),
            its=tuple(game.model),
            over=game.over,
            finished=game.over and len(played) == len(hidden.games),
            open=self.open,
            guesses=tuple(played),
        )

    def _standings(self) -> list[tuple[int, Seat | None, str, _Total]]:
        totals: dict[Seat | None, _Total] = {None: self._model}
        totals.update(self._totals.items())
        ranked = _ranked({who: (-total.items, total.guesses) for who, total in totals.items()})
        return [
            (rank, who, who.nickname if who else self.hidden.rival, totals[who])
            for rank, who in ranked
        ]

    def board(self) -> Leaderboard:
        count, noun = len(self.hidden.games), self.hidden.noun
        rows = tuple(
            Place(
                rank,
                name,
                (
                    f"{items}/{count}",
                    f"{guesses:,}",
                    f"{guesses - its:+,}" if seat else "the model",
                ),
                seat.number if seat else None,
            )
            for rank, seat, name, (items, guesses, its) in self._standings()
        )
        about = (
            f"Everyone guesses the same {plural(count, f'hidden {noun}')}. The most {noun}s "
            "finished comes first, and then the fewest guesses."
        )
        if count == 1:
            about = f"Everyone guesses the same hidden {noun}, and the fewest guesses wins."
        return Leaderboard(GAME, about, (f"{noun}s", "guesses", "vs model"), rows, self.open)

    def results(self) -> list[dict[str, Any]]:
        return [
            {"rank": rank, "nickname": name, "model": self.hidden.rival} | total._asdict()
            for rank, seat, name, total in self._standings()
            if seat
        ]

    def summary(self, seat: Seat) -> str | None:
        for rank, who, _, (items, guesses, its) in (standings := self._standings()):
            if who is seat:
                return (
                    f"{GAME}: place {rank} of {len(standings)}, counting the model. You took "
                    f"{plural(guesses, 'guess')} for {plural(items, self.hidden.noun)}, and "
                    f"{self.hidden.rival} took {its:,}."
                )
        return None


class TrainingContest:
    title = TRAINING

    def __init__(self, budget: Budget) -> None:
        self.budget, self.open = budget, True
        self._best: dict[Seat, Entry] = {}

    def enter(self, seat: Seat, entry: Entry) -> None:
        budget, best = self.budget, self._best.get(seat)
        if (
            self.open
            and entry.fingerprint == budget.fingerprint
            and entry.steps <= budget.steps
            and entry.parameters <= budget.parameters
            and entry.loss < (best.loss if best else math.inf)
        ):
            self._best[seat] = entry

    def forget(self, seat: Seat) -> None:
        self._best.pop(seat, None)

    def _standings(self) -> list[tuple[int, Seat, Entry]]:
        """By the loss as it is shown."""
        ranked = _ranked({seat: round(entry.loss, 4) for seat, entry in self._best.items()})
        return [(rank, seat, self._best[seat]) for rank, seat in ranked]

    def board(self) -> Leaderboard:
        budget = self.budget
        rows = tuple(
            Place(
                rank,
                seat.nickname,
                (nats(entry.loss, 4), f"{entry.steps:,}", f"{entry.parameters:,}", entry.model),
                seat.number,
            )
            for rank, seat, entry in self._standings()
        )
        about = (
            f"Train on {budget.data}, on screen 4, with at most {plural(budget.steps, 'step')} and "
            f"{plural(budget.parameters, 'parameter')}. Each guest's lowest held-out loss counts."
        )
        columns = "held-out", "steps", "parameters", "model"
        return Leaderboard(TRAINING, about, columns, rows, self.open)

    def results(self) -> list[dict[str, Any]]:
        return [
            {"rank": rank, "nickname": seat.nickname, "held_out_loss": entry.loss}
            | {"steps": entry.steps, "parameters": entry.parameters, "model": entry.model}
            for rank, seat, entry in self._standings()
        ]

    def summary(self, seat: Seat) -> str | None:
        for rank, who, entry in (standings := self._standings()):
            if who is seat:
                return (
                    f"{TRAINING}: place {rank} of {len(standings)}, with a held-out loss of "
                    f"{nats(entry.loss, 4)} from {entry.model}."
                )
        return None
