"""Continuing a text with any model of text, a piece at a time.

Each function takes its model first and returns small values, so it can run wherever the model is.
"""

import math
import re
from collections.abc import Sequence
from itertools import islice, takewhile
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tinylm_tui.core.arrays import Floats
from tinylm_tui.core.data.spelling import find_words, normalise_text
from tinylm_tui.core.dice import Dials, after_rolls, mulberry32
from tinylm_tui.core.model import Context, LanguageModel, Odds
from tinylm_tui.core.sampling import Sampler
from tinylm_tui.core.tokenizers.protocol import Spelling, Tokenizer

WORD_COUNTS = "word counts"

_AT_ONCE = 64  # contexts, each of which is answered with a whole vocabulary
_REMEMBERED = 12

_recent: WeakKeyDictionary[LanguageModel, dict[Context, Odds]] = WeakKeyDictionary()


class _Sampler(Sampler):
    """A piece's roll, its chances and its surprise all ask the same question. Once will do."""

    def odds(self, contexts: Sequence[Context]) -> list[Odds]:
        known = _recent.get(self.model, {})
        ask = super().odds
        answers = [known.get(context) or ask([context])[0] for context in contexts]
        latest = [*known.items(), *zip(contexts, answers, strict=True)]
        _recent[self.model] = dict([*dict(latest).items()][-_REMEMBERED:])
        return answers

    def odds_along(self, tokens: Sequence[int], first: int = 0) -> list[Odds]:
        if len(tokens) - first >= _REMEMBERED:
            return super().odds_along(tokens, first)
        return self.odds([self.context_after(tokens[:end]) for end in range(first, len(tokens))])


class Wanted(NamedTuple):
    """All that decides a text. Piece number n after the prompt always gets roll number n."""

    prompt: str
    chosen: tuple[int, ...]
    """Pieces after the prompt that no longer depend on the dials."""
    rolled: int
    """How many more the die adds."""
    seed: int
    dials: Dials

    def continues(self, other: "Wanted") -> bool:
        """Whether the two differ in length alone."""
        return self._replace(rolled=other.rolled) == other


class Writing(NamedTuple):
    wanted: Wanted
    tokens: tuple[int, ...]
    texts: tuple[str, ...]
    """What each token adds to the text."""
    typed: int
    """How many of the tokens are the prompt's."""

    @property
    def first_rolled(self) -> int:
        return self.typed + len(self.wanted.chosen)

    @property
    def has_stopped(self) -> bool:
        """Whether the model had nothing more to give."""
        return len(self.tokens) < self.first_rolled + self.wanted.rolled

    @property
    def text(self) -> str:
        """With the prompt as it was typed, however the model reads it."""
        return self.wanted.prompt + "".join(self.texts[self.typed :])


class Guess(NamedTuple):
    """The chances for one place in a text."""

    place: int
    odds: Odds
    reshaped: Floats
    """The same options after the dials."""
    taken: int | None
    """Which of them the text has there, if any."""
    roll: float | None
    """The number that picked it, if the die did."""
    first_read: int
    """The first token in the model's context."""


def spell(tokenizer: Tokenizer, prompt: str, tokens: Sequence[int]) -> tuple[str, ...]:
    if isinstance(tokenizer, Spelling):
        return tuple(tokenizer.decode_each(tokens))
    words = find_words(normalise_text(prompt))[0]  # some of which may have no id
    return tuple(f" {word}" for word in (*words, *map(tokenizer.label, tokens[len(words) :])))


def write(model: LanguageModel, wanted: Wanted, earlier: Writing | None = None) -> Writing:
    """An `earlier` text from this model saves work, and does not change the result."""
    if earlier and earlier.wanted.continues(wanted):
        typed, tokens = earlier.typed, earlier.tokens[: earlier.first_rolled + wanted.rolled]
    else:
        prompt = model.tokenizer.encode(wanted.prompt)
        typed, tokens = len(prompt), (*prompt, *wanted.chosen)
    done = len(tokens) - typed
    if missing := len(wanted.chosen) + wanted.rolled - done:
        rolls = _Sampler(model, wanted.dials).one_by_one(tokens, after_rolls(wanted.seed, done))
        ends = getattr(model, "ends", ())
        tokens += tuple(takewhile(lambda token: token not in ends, islice(rolls, missing)))
    return Writing(wanted, tokens, spell(model.tokenizer, wanted.prompt, tokens), typed)


def _place_of(token: int, odds: Odds) -> int | None:
    return next(iter(np.flatnonzero(odds.tokens == token).tolist()), None)


def guess_at(model: LanguageModel, writing: Writing, place: int) -> Guess:
    sampler, tokens, wanted = _Sampler(model), writing.tokens, writing.wanted
    context = sampler.context_after(tokens[:place])
    (odds,) = sampler.odds([context])
    taken = _place_of(tokens[place], odds) if place < len(tokens) else None
    roll = None
    if writing.first_rolled <= place < len(tokens):
        seed = after_rolls(wanted.seed, place - writing.typed)
        roll = float(mulberry32(np.array([seed]), 1)[0, 0])
    return Guess(place, odds, wanted.dials.reshape(odds.chances), taken, roll, place - len(context))


def surprises(model: LanguageModel, tokens: tuple[int, ...], first: int = 0) -> tuple[float, ...]:
    """At each token from number `first` on, before any dial. NaN where the model had no guess."""
    sampler, found = _Sampler(model), []
    for start in range(first, len(tokens), _AT_ONCE):
        answers = sampler.odds_along(tokens[: start + _AT_ONCE], start)
        for token, odds in zip(tokens[start:], answers, strict=False):
            if (place := _place_of(token, odds)) is not None:
                found.append(-math.log(odds.chances[place]))
            else:
                found.append(math.inf if len(odds.tokens) else math.nan)
    return tuple(found)


def shared_start(one: Sequence[int], other: Sequence[int]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(one), len(other)))


def opening(text: str, words: int) -> str:
    """The first words of one of a text's first sentences."""
    found = re.search(r"[.!?]\s+((?:[^\W\d_]+ ){3})", text[:5000])
    start = found.start(1) if found else 0
    return " ".join(text[start : start + 10 * words].split()[:words])
