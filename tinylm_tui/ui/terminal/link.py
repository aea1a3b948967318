"""Writing to a terminal that may be slow, or may have stopped reading."""

import os
import select
import threading
from collections.abc import Callable
from queue import SimpleQueue

# The spare screen, no cursor, no wrapping, marked pastes, and mouse clicks in their modern form.
ENTER = b"\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h\x1b[?1000h\x1b[?1006h"
LEAVE = b"\x1b[?1006l\x1b[?1000l\x1b[?2004l\x1b[?7h\x1b[0m\x1b[2J\x1b[H\x1b[?1049l\x1b[?25h"


class Link:
    """Writes from its own thread, so that a full pipe never holds up the keys."""

    def __init__(self, descriptor: int, drained: Callable[[], None]) -> None:
        self._descriptor, self._drained = descriptor, drained
        self._queue: SimpleQueue[bytes] = SimpleQueue()
        self._unsent = 0
        self._change = threading.Condition()
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def busy(self) -> bool:
        return self._unsent > 0

    def send(self, data: bytes) -> None:
        with self._change:
            self._unsent += 1
        self._queue.put(data)

    def wait(self, seconds: float) -> None:
        with self._change:
            self._change.wait_for(lambda: not self._unsent, seconds)

    def _run(self) -> None:
        while True:
            data = memoryview(self._queue.get())
            while data:
                try:
                    data = data[os.write(self._descriptor, data) :]
                except BlockingIOError:
                    select.select([], [self._descriptor], [])
                except OSError:  # the terminal has gone, which the reading side will act on
                    break
            with self._change:
                self._unsent -= 1
                self._change.notify_all()
            self._drained()
