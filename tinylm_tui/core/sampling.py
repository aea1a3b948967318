"""Writing: ask the model, roll the die, add the token, and ask again."""

from bisect import bisect_right
from collections.abc import Callable, Container, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from tinylm_tui.core.arrays import Floats, Ints
from tinylm_tui.core.dice import UNKNOWN, Dials, Dice, after_rolls, mulberry32, sample_seeds
from tinylm_tui.core.model import (
    Caching,
    Context,
    LanguageModel,
    Odds,
    Tabled,
    ends_of,
    window_start,
)

Ending = Literal["end", "length", "dead end"]

_MOST_SIDES = 1 << 21  # of remembered dice, so that memory stays bounded
_SIDES_A_ROLL = 100  # can be made at once, in the time that a roll's own die takes
_MOST_ROLLS = 1 << 16  # drawn at a time


@dataclass(slots=True)
class Sample:
    tokens: list[int]
    """Everything written, the start included."""
    ending: Ending = "length"
    rolls: int = 0


class Roll(NamedTuple):
    """One throw of the die, laid open."""

    odds: Odds
    """What the model said."""
    chances: Floats
    """The same options after the dials."""
    number: float
    landed: int
    """The place of the chosen option in `odds`."""


class Sampler:
    """Writes from one model at one setting of the dials. Each thread needs its own."""

    def __init__(self, model: LanguageModel, dials: Dials | None = None) -> None:
        self.model = model
        self.dials = dials or Dials()
        self._boundary = model.tokenizer.boundary
        self._opening = () if self._boundary is None else (self._boundary,)
        self._odds: Callable[[Sequence[Context]], list[Odds]] = model.odds
        self._stride = 1
        if isinstance(model, Caching):
            self._odds, self._stride = model.cached_odds(), model.stride
        self._rolls = 0
        self._fresh_dice()

    def context_after(self, tokens: Sequence[int]) -> Context:
        """What the model reads. A cache's window moves on in strides, so may not be full."""
        start = window_start(len(self._opening) + len(tokens), self.model.context, self._stride)
        return tuple(tokens[start - len(self._opening) :]) if start else (*self._opening, *tokens)

    def odds(self, contexts: Sequence[Context]) -> list[Odds]:
        """The model's odds, except that a sequence may not end before its first token."""
        return self._never_empty(contexts, self._odds(contexts))

    def odds_along(self, tokens: Sequence[int], first: int = 0) -> list[Odds]:
        """The odds that each token from number `first` on was up against."""
        contexts = [self.context_after(tokens[:place]) for place in range(first, len(tokens))]
        return self._never_empty(contexts, self.model.odds(contexts)) if contexts else []

    def _never_empty(self, contexts: Sequence[Context], answers: list[Odds]) -> list[Odds]:
        if self._opening and self._opening in contexts:
            place = contexts.index(self._opening)
            tokens, chances = answers[place]
            if (others := tokens != self._boundary).sum() < len(tokens):
                answers[place] = Odds(tokens[others], chances[others] / chances[others].sum())
        return answers

    def _fresh_dice(self) -> None:
        self._dice = Dice(self.dials)
        self._tabled: Tabled | None = None
        self._die_of: dict[Context, int] = {}

    def _make_dice(self, contexts: list[Context]) -> None:
        if len(self._dice.tokens) + 32 * len(self._die_of) > _MOST_SIDES:
            self._fresh_dice()
        for context, odds in zip(contexts, self.odds(contexts), strict=True):
            self._die_of[context] = self._dice.add(*odds)

    def _make_every_die(self, rolls: int) -> None:
        """For so many rolls, that may be quicker than making each when it is first met."""
        model, self._rolls = self.model, self._rolls + rolls
        if (
            self._tabled is None
            and isinstance(model, Tabled)
            and (rows := model.every_row(self._rolls * _SIDES_A_ROLL))
        ):
            self._fresh_dice()
            self._dice.add_all(*rows[0], *rows[1:])
            self._tabled = model

    def _die_after(self, tokens: Sequence[int]) -> Generator[Context, None, int]:
        """If the die has yet to be made, it pauses to name the context."""
        context = self.context_after(tokens)
        if self._tabled and context not in self._die_of:
            self._die_of[context] = self._tabled.row_of(context)
        if context not in self._die_of:
            yield context
        return self._die_of[context]

    def write_one(
        self, sample: Sample, numbers: Iterable[float], ends: Container[int]
    ) -> Iterator[Context]:
        """Write one sample, with a roll of the die for each number."""
        written, dice, die, side = sample.tokens, self._dice, UNKNOWN, None
        edges, marks, tokens, leads = dice.edges, dice.marks, dice.tokens, dice.leads
        for number in numbers:
            if die == UNKNOWN:
                die = yield from self._die_after(written)
                if dice is not self._dice:  # there were too many, and they have been made afresh
                    dice = self._dice
                    edges, marks, tokens, leads = dice.edges, dice.marks, dice.tokens, dice.leads
                elif side is not None:
                    leads[side] = die
            side, last = edges[die], edges[die + 1] - 1
            if side < last:  # whose stretch of the ruler does the number fall on?
                side = bisect_right(marks, number, side, last)
            elif side > last:
                sample.ending = "dead end"
                return
            if (token := tokens[side]) in ends:
                sample.ending = "end"
                return
            written.append(token)
            die = leads[side]

    def one_by_one(self, start: Sequence[int], seed: int) -> Iterator[int]:
        """The new tokens that `write` gives for this seed, as they come, until the model ends."""
        sample = Sample(list(start))
        while True:
            rolled = np.array([after_rolls(seed, len(sample.tokens) - len(start))])
            for context in self.write_one(sample, mulberry32(rolled, 1)[0].data, self._opening):
                self._make_dice([context])
            if sample.ending != "length":
                return
            yield sample.tokens[-1]

    def write(self, start: Sequence[int], seeds: Ints, length: int) -> list[Sample]:
        """One sample for each seed, of at most `length` tokens including the start."""
        # A sequence gets one roll more, to learn whether it ends at the cap or is cut off.
        numbers = mulberry32(seeds, max(0, length - len(start) + len(self._opening)))
        samples = [Sample(list(start)) for _ in seeds]
        self._side_by_side(samples, numbers, self._opening)
        for sample in samples:
            sample.rolls = len(sample.tokens) - len(start) + (sample.ending == "end")
            del sample.tokens[max(length, len(start)) :]
        return samples

    def complete(self, starts: Sequence[Sequence[int]], seeds: Ints, most: int) -> list[Sample]:
        """Add up to `most` tokens to each start, stopping where the model ends its text."""
        samples = [Sample(list(start)) for start in starts]
        self._side_by_side(samples, mulberry32(seeds, most), {*ends_of(self.model), *self._opening})
        return samples

    def _side_by_side(self, samples: list[Sample], numbers: Floats, ends: Container[int]) -> None:
        """So that a network answers all their questions at once."""
        self._make_every_die(numbers.size)
        writers = [self.write_one(s, r.data, ends) for s, r in zip(samples, numbers, strict=True)]
        while waiting := {w: context for w in writers if (context := next(w, None)) is not None}:
            self._make_dice(list(dict.fromkeys(waiting.values())))
            writers = list(waiting)

    def stream(
        self,
        start: Sequence[int],
        seed: int,
        count: int,
        length: int,
        *,
        first: int = 0,
        shared: bool = False,
    ) -> Iterator[list[Sample]]:
        """`count` samples from number `first` on, in batches.

        If `shared`, they take turns at one generator, so each depends on all before it.
        """
        if shared:
            for number in range(first + count):
                samples = self.write(start, np.array([seed]), length)
                seed = after_rolls(seed, samples[0].rolls)
                if number >= first:
                    yield samples
            return
        sides = len(self.model.tokenizer) if self._opening else 1
        batch = max(1, min(_MOST_ROLLS // length, _MOST_SIDES // sides))
        for done in range(0, count, batch):
            yield self.write(
                start, sample_seeds(seed, first + done, min(batch, count - done)), length
            )

    def replay(self, sample: Sample, start_length: int, seed: int) -> list[Roll]:
        """The throws that wrote a sample."""
        tokens = [*sample.tokens, *self._opening] if sample.ending == "end" else sample.tokens
        answers = self.odds_along(tokens, start_length)
        numbers = mulberry32(np.array([seed]), len(answers))[0].tolist()
        return [
            Roll(odds, self.dials.reshape(odds.chances), number, int((odds.tokens == t).argmax()))
            for odds, number, t in zip(answers, numbers, tokens[start_length:], strict=True)
        ]
