"""What the tour is saying just now."""

from collections.abc import Mapping, Sequence
from string import Template
from typing import Literal, NamedTuple

from tinylm_tui.tour.questions import Question

Part = tuple[str, Literal["words", "fact", "waiting", "trouble"]]

_PLAIN_WORDS = ("item", "items", "subjects")  # facts that are not worth highlighting


class Poll(NamedTuple):
    """The answers to a step's question."""

    question: Question
    own: str
    truth: str
    """Empty until it is revealed."""
    is_closed: bool
    answered: int
    """How many in the room have."""
    room: Sequence[str] | None
    """What they said, once that is to be shown."""


class Caption(NamedTuple):
    number: int
    steps: int
    title: str
    asking: bool
    parts: list[Part]
    poll: Poll | None


def filled_in(template: str, facts: Mapping[str, str]) -> list[Part]:
    marked = {name: f"\0{value.replace(chr(0), '')}\0" for name, value in facts.items()}
    marked |= {name: facts[name] for name in _PLAIN_WORDS if name in facts}
    parts = Template(template.replace("\0", "")).substitute(marked).split("\0")
    return [(part, "fact" if place % 2 else "words") for place, part in enumerate(parts)]
