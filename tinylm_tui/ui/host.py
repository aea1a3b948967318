"""What screens and dialogs may ask of the app around them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, Protocol, TypeVar

from tinylm_tui.session import Session
from tinylm_tui.ui.theme import Theme
from tinylm_tui.ui.widgets.cells import Row, Rows
from tinylm_tui.ui.widgets.chrome import Hints

if TYPE_CHECKING:
    from tinylm_tui.autosave import Autosave
    from tinylm_tui.core.errors import UserError
    from tinylm_tui.files.reading import LoadedNames, LoadedText
    from tinylm_tui.files.source import Progress
    from tinylm_tui.lessons.scoreboard import Standing
    from tinylm_tui.tour.player import Tour
    from tinylm_tui.ui.dialogs.dialog import Dialog

T = TypeVar("T")
Role = Literal["alone", "led", "leading"]
"""In a room: following the presenter, or presenting to guests."""


class Host(Protocol):
    inks: Theme
    own: Session
    tour: Tour | None
    drafts: dict[str, str]
    """What was typed into each box that was closed without being used."""
    games_played: list[tuple[str, int, int]]
    """Each item of Beat the model, with the player's guesses and the model's."""

    @property
    def session(self) -> Session:
        """The tour's while there is one, and otherwise the user's own."""

    @property
    def touring(self) -> Tour | None: ...

    @property
    def autosave(self) -> Autosave | None: ...

    @property
    def notice(self) -> Row:
        """What there is to tell the user just now, if anything."""

    @property
    def role(self) -> Role: ...

    @property
    def placard(self) -> str:
        """A sentence to show in place of the screen, if there is one."""

    def mirrored_standings(self, kind: str) -> dict[str, Standing] | None:
        """The scoreboard's rows, if they are someone else's and have come with their screen."""

    def drop_mirrored(self) -> bool:
        """After a fault in drawing: if the screen is someone else's, put a placard in its place."""

    def room_bar(self, width: int) -> Rows:
        """The top row, in a room. Otherwise there is none."""

    def tell(self, message: str) -> None: ...

    def open(self, dialog: Dialog) -> None:
        """Show a dialog, once it can take no key that was meant for something else."""

    def do(self, action: Callable[[], object]) -> None:
        """Run something as the next key would be: it may fail, or wait for a job."""

    def go_to(self, screen: str, /, **settings: object) -> None: ...

    def use(self, loaded: LoadedNames | LoadedText) -> None: ...

    def rename(self, run_id: str, label: str) -> None: ...

    def delete(self, run_id: str) -> None: ...

    def cancel_reading(self) -> bool: ...

    def leave_tour(self) -> None: ...

    def backdrop(self, hints: Hints) -> Rows:
        """The screen under a dialog, faded, with the dialog's keys as its footer."""

    def in_background(
        self,
        doing: str,
        work: Callable[[Progress], T],
        done: Callable[[T], None],
        failed: Callable[[UserError], None] | None = None,
    ) -> None: ...
