"""What the app opens on, for oneself or for each guest of a room."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from tinylm_tui.limits import Limits
from tinylm_tui.workspace import Workspace

if TYPE_CHECKING:
    from tinylm_tui.core.data.facts import Facts
    from tinylm_tui.files.reading import LoadedNames, LoadedText
    from tinylm_tui.files.real_tokenizer import Definition
    from tinylm_tui.tour.script import Step


class Start(NamedTuple):
    names: LoadedNames
    text: LoadedText
    seed: int = 1
    tokenizer: str | Definition | None = None
    screen: str = "tokens"
    theme: str = "dark"
    tour: list[Step] | None = None
    """If given, the app opens on this tour."""
    color: str = "auto"
    ascii: bool = False
    greeting: str = ""
    limits: Limits = Limits()
    facts: Facts | None = None
    pretrained: str | None = None
    """A model that has been downloaded."""
    shared_model: str | None = None
    """The socket of the room that holds it, if one does."""

    def workspace(self) -> Workspace:
        workspace = Workspace(self.names, self.text, self.seed, self.tokenizer, self.limits)
        workspace.facts = self.facts
        return workspace
