"""The room's log. It has a thread, since a terminal stopped by Ctrl+S blocks whoever writes."""

import os
import sys
import threading
import time
from contextlib import suppress
from queue import Full, Queue

from tinylm_tui.display import plural, visible

_MOST_WAITING = 5000


class Log:
    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._dropped = descriptor, 0
        self._lines: Queue[str | None] = Queue(_MOST_WAITING)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def say(self, line: str) -> None:
        try:
            if self._dropped:
                missing = plural(self._dropped, "line")
                self._lines.put_nowait(f"The log was not being read, and has lost {missing}.")
                self._dropped = 0
            self._lines.put_nowait(visible(line))
        except Full:
            self._dropped += 1

    def __call__(self, event: str) -> None:
        self.say(f"{time.strftime('%H:%M:%S')} {event}")

    def write(self, text: str) -> None:
        """As a stream, for what libraries log."""
        for line in filter(str.strip, text.splitlines()):
            self(f"  | {line}")

    def close(self, seconds: float = 2) -> None:
        with suppress(Full):
            self._lines.put_nowait(None)
        self._thread.join(seconds)

    def _run(self) -> None:
        # Not through sys.stdout, whose lock a blocked write would hold when the program ends.
        while (line := self._lines.get()) is not None:
            data = f"{line}\n".encode(sys.stdout.encoding, "replace")
            with suppress(OSError):  # a closed log must not close the room
                while data:
                    data = data[os.write(self._descriptor, data) :]
