"""Running the app as the whole of this process."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

from tinylm_tui.core.memory import share_one_heap
from tinylm_tui.ui.start import Start
from tinylm_tui.ui.terminal.abilities import Abilities, guess

if TYPE_CHECKING:
    from tinylm_tui.ui.app import TinyLM


def prepare_process() -> None:
    """Call this before anything imports Textual, which reads its environment only then."""
    gc.disable()  # importing makes a great many objects and no garbage
    os.environ["TEXTUAL_FPS"] = "500"  # or a key could wait for a sixtieth of a second


def launch(
    start: Start, encoding: str, make: Callable[[Start, Abilities], TinyLM] | None = None
) -> NoReturn:
    abilities = guess(os.environ, encoding, start.color, start.ascii)
    os.environ.pop("NO_COLOR", None)  # it is in the guess, which --color can overrule

    from tinylm_tui.ui.app import TinyLM

    share_one_heap()
    app = (make or TinyLM)(start, abilities)
    sys.setswitchinterval(0.0005)  # a job hands the interpreter back to the keys this quickly
    gc.freeze()  # what exists by now is never garbage, so no key should wait for it to be checked
    gc.enable()
    try:
        app.run()
    finally:
        app.keep_everything()
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(app.return_code or 0)  # without waiting for a job or a stalled write
