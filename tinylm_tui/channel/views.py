"""The room as a guest and as the presenter may see it, in plain values."""

from typing import NamedTuple

GAME, TRAINING = "Beat the model", "Best loss"
"""The titles of the two leaderboards."""


class Invitation(NamedTuple):
    """All that someone needs in order to join."""

    host: str
    port: int
    code: str
    fingerprint: str
    web: str = ""
    """The address for a browser, if there is one."""
    link: str = ""
    """What the QR code holds, if not the SSH address."""
    notes: tuple[str, ...] = ()

    @property
    def ssh(self) -> str:
        return f"ssh -p {self.port} {self.host}"


class Words(NamedTuple):
    """The tour's caption, or else the screen's sentence."""

    title: str
    text: str


class PollView(NamedTuple):
    key: str
    ask: str
    kind: str
    choices: tuple[str, ...]
    open: bool
    answered: int
    yours: str | None
    tally: tuple[tuple[str, int], ...]
    """As much of it as may be shown."""
    truth: str | None
    right: bool | None
    shown: bool = False
    """Whether the presenter has shown the answers."""


class GameTurn(NamedTuple):
    """One player's place in the room's game. Nothing that is still hidden is in it."""

    item: int
    """From 1."""
    items: int
    noun: str
    rival: str
    alphabet: tuple[str, ...]
    found: tuple[str, ...]
    missed: tuple[str, ...]
    yours: tuple[int, ...]
    its: tuple[int, ...]
    """How many guesses each side took for each letter found."""
    over: bool
    finished: bool
    open: bool
    guesses: tuple[tuple[int | None, ...], ...]
    """For each item so far."""


class Place(NamedTuple):
    rank: int
    name: str
    cells: tuple[str, ...]
    seat: int | None
    """None for a model."""


class Leaderboard(NamedTuple):
    title: str
    about: str
    columns: tuple[str, ...]
    rows: tuple[Place, ...]
    open: bool


class SeatView(NamedTuple):
    code: str
    nickname: str
    named: bool = False
    hand_up: bool = False
    presenting: bool = False
    screen: str = ""
    caption: Words | None = None
    poll: PollView | None = None
    game: GameTurn | None = None
    boards: tuple[Leaderboard, ...] = ()
    number: int = 0


class RunSummary(NamedTuple):
    id: str
    label: str
    model: str
    data: str
    step: int
    parameters: int
    held_out: float | None
    samples: tuple[str, ...]


class Prediction(NamedTuple):
    key: str
    title: str
    answer: str
    truth: str | None
    right: bool | None


class Work(NamedTuple):
    """What a guest has done in their own app."""

    runs: tuple[RunSummary, ...] = ()
    predictions: tuple[Prediction, ...] = ()
    games: tuple[tuple[str, int, int], ...] = ()
    """Each item of Beat the model, with their guesses and the model's."""


class GuestRow(NamedTuple):
    number: int
    nickname: str
    present: bool
    screen: str
    """Empty for a guest with no app, as on a phone."""
    following: bool
    training: bool
    active_at: float
    """On `time.monotonic`, which all the processes of a computer share."""
    hand_since: float | None
    answered: bool


class RoomView(NamedTuple):
    """For the presenter. It may be projected, so it holds no seat's code."""

    guests: tuple[GuestRow, ...] = ()
    most_guests: int = 0
    locked: bool = False
    poll: PollView | None = None
    boards: tuple[Leaderboard, ...] = ()
    games_held: int = 0
    ends_with_presenter: bool = False
