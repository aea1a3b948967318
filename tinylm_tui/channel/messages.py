"""Every message between the room and an app. A `SeatView` and a `RoomView` are messages too."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from secrets import token_hex
from typing import TYPE_CHECKING, NamedTuple

from tinylm_tui.channel.views import Words

if TYPE_CHECKING:
    from tinylm_tui.core.tokenizers.letters import Letters
    from tinylm_tui.lessons.game import Game
    from tinylm_tui.tour.questions import Question


class Asking(NamedTuple):
    """The Predict step that the presenter is on."""

    key: str
    title: str
    ask: str
    question: Question
    revealed: bool
    truth: str | None


@dataclass(frozen=True)
class Stage:
    """What one app is showing, for others to show. The room passes it on without opening it."""

    screen: str
    words: Words
    asking: Asking | None
    packed: bytes
    parts: Mapping[bytes, bytes]
    """The large values that `packed` refers to, by their hash. One sent last time is empty."""

    def without(self, known: Collection[bytes]) -> Stage:
        return replace(self, parts={k: b"" if k in known else v for k, v in self.parts.items()})

    def completed(self, earlier: Mapping[bytes, bytes]) -> Stage:
        return replace(self, parts={k: v or earlier[k] for k, v in self.parts.items()})


@dataclass(frozen=True)
class HiddenItems:
    """A game of Beat the model for the whole room."""

    games: tuple[Game, ...] = field(compare=False)
    letters: Letters = field(compare=False)
    rival: str
    noun: str
    id: str = field(default_factory=token_hex)


@dataclass(frozen=True)
class Budget:
    """A contest for the lowest held-out loss."""

    kind: str
    data: str
    fingerprint: str
    steps: int
    parameters: int
    id: str = field(default_factory=token_hex)
    """Another contest may have the same terms."""


@dataclass(frozen=True)
class Contests:
    """Those that are open."""

    game: HiddenItems | None = None
    budget: Budget | None = None


@dataclass(frozen=True)
class Notice:
    text: str


@dataclass(frozen=True)
class Fault:
    """One that an app has survived, for the log."""

    report: str


# From the room to a guest's app.


@dataclass(frozen=True)
class Attached:
    """With what the terminal says of itself, or None when there is no longer one."""

    environment: Mapping[str, str] | None


@dataclass(frozen=True)
class CallBack:
    """Also from the presenter."""


@dataclass(frozen=True)
class Request:
    number: int
    what: str
    """A checkpoint, the stage, or the work."""
    run_id: str = ""


@dataclass(frozen=True)
class Card:
    """An empty one asks for it."""

    text: str = ""


# From a guest's app. `Work` is a message too.


@dataclass(frozen=True)
class Reply:
    number: int
    value: object


@dataclass(frozen=True)
class Whereabouts:
    screen: str = ""
    following: bool = True
    training: bool = False


@dataclass(frozen=True)
class Nickname:
    typed: str


@dataclass(frozen=True)
class Hand:
    up: bool


@dataclass(frozen=True)
class Vote:
    key: str
    typed: str


@dataclass(frozen=True)
class Guess:
    character: str | None
    """None gives up on the letter."""


@dataclass(frozen=True)
class NextItem:
    pass


@dataclass(frozen=True)
class Entry:
    """A run, measured for the contest."""

    fingerprint: str
    loss: float
    steps: int
    parameters: int
    model: str


@dataclass(frozen=True)
class Leave:
    pass


# From the presenter. `Stage`, `HiddenItems` and `Budget` are messages too.


@dataclass(frozen=True)
class Rename:
    seat: int
    typed: str


@dataclass(frozen=True)
class Remove:
    seat: int


@dataclass(frozen=True)
class LowerHand:
    seat: int


@dataclass(frozen=True)
class Project:
    """Asks for a guest's screen, which comes back as `Projected`."""

    seat: int


@dataclass(frozen=True)
class Projected:
    nickname: str
    stage: Stage


@dataclass(frozen=True)
class Lock:
    locked: bool


@dataclass(frozen=True)
class ShowAnswers:
    shown: bool


@dataclass(frozen=True)
class AskAgain:
    """Forgets the answers to the question at hand."""


@dataclass(frozen=True)
class EndContest:
    title: str


@dataclass(frozen=True)
class Results:
    """As CSV. An empty one asks for them."""

    data: bytes = b""


@dataclass(frozen=True)
class Dismissed:
    """To the presenter, who no longer has the room."""

    why: str
