"""What a Predict step asks: reading an answer, marking it, and tallying a room's."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from tinylm_tui.core.errors import UserError

LONGEST_ANSWER = 16
MOST_CHOICES = 6
LONGEST_CHOICE = 40

_NUMBER = re.compile(r"[-+]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?", re.ASCII)


def _value(number: str) -> float:
    return float(number.replace(",", ""))


def _folded(text: str) -> str:
    words = " ".join(unicodedata.normalize("NFC", text).lower().split())
    words = words.replace("•", ".")  # how the end is shown in a list with dots; no key types it
    return words.strip("\"'") or words


class Question(NamedTuple):
    kind: Literal["choice", "number", "letters"] = "letters"
    choices: tuple[str, ...] = ()
    truth: str = ""
    """A template of facts, as a caption is. Without one, answers are not marked."""
    within: float = 0.0
    """How far off a number may be, and still count as right."""

    def read(self, typed: str) -> str:
        """An answer in the one form that equal answers share."""
        typed = _folded(typed)
        if self.kind == "choice":
            for choice in self.choices:
                if _folded(choice) == typed:
                    return choice
            raise UserError(f"Choose one of: {', '.join(self.choices)}.")
        if not 0 < len(typed) <= LONGEST_ANSWER or not typed.isprintable():
            raise UserError(f"An answer has from 1 to {LONGEST_ANSWER} characters.")
        if self.kind == "letters":
            return typed
        if not _NUMBER.fullmatch(number := typed.removesuffix("%").rstrip()):
            raise UserError("Answer with a number, such as 7 or 2.5.")
        return f"{_value(number) + 0:,.16g}"

    def is_right(self, answer: str, truth: str) -> bool:
        if self.kind != "number":
            return _folded(answer) == _folded(truth)
        figure = _NUMBER.search(truth)  # a fact may come with its noun
        return bool(figure and round(abs(_value(answer) - _value(figure[0])), 9) <= self.within)

    def tally(self, answers: Iterable[str]) -> list[tuple[str, int]]:
        """Every choice in its place, numbers in their order, and letters commonest first."""
        counts = Counter(answers)
        if self.kind == "choice":
            return [(choice, counts[choice]) for choice in self.choices]
        if self.kind == "number":
            return sorted(counts.items(), key=lambda entry: _value(entry[0]))
        return sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))
