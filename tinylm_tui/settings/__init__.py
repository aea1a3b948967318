"""What each screen is set to, as one immutable value. Keys replace it, and so can a tour step."""

from dataclasses import field
from typing import Any

WORD_CONTEXTS = range(1, 6)
LONGEST_TYPED = 200
LONGEST_PROMPT = 10_000
MOST_WRITTEN = 2000
INSIDE_ROWS = 8
PRETRAINED = "pretrained"
"""As a model: whichever pretrained one is at hand."""


def number(default: Any, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": (low, high)})


def choice(default: str | None, *choices: str) -> Any:
    return field(default=default, metadata={"choices": choices})


def pattern(default: str, expression: str, described: str) -> Any:
    return field(default=default, metadata={"pattern": (expression, described)})


def letter(where: str = "anywhere") -> Any:
    """One letter of the list, or the empty string for the boundary."""
    return field(default=None, metadata={"letter": where})


def keys_only(default: Any) -> Any:
    """A tour file cannot set it."""
    return field(default=default, metadata={"keys only": True})
