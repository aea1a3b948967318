"""One run of the app, from what it opens on to the end of its process."""

from __future__ import annotations

import gc
import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from tinylm_tui.core.memory import share_one_heap
from tinylm_tui.workspace import Limits, Workspace

if TYPE_CHECKING:
    from tinylm_tui.files.reading import LoadedNames, LoadedText
    from tinylm_tui.files.real_tokenizer import Definition
    from tinylm_tui.tour.script import Step


class Opening(NamedTuple):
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

    def workspace(self) -> Workspace:
        return Workspace(self.names, self.text, self.seed, self.tokenizer, self.limits)


def run_session(opening: Opening, encoding: str) -> NoReturn:
    from tinylm_tui.ui.app import TinyLM
    from tinylm_tui.ui.terminal.abilities import guess

    share_one_heap()
    app = TinyLM(opening, guess(os.environ, encoding, opening.color, opening.ascii))
    sys.setswitchinterval(0.0005)  # a job hands the interpreter back to the keys this quickly
    gc.freeze()  # what exists by now is never garbage, so no key should wait for it to be checked
    gc.enable()
    app.run()
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(app.return_code or 0)  # without waiting for a job or a stalled write
