"""A Textual driver made for SSH.

Textual's own spins at the end of input, leaves the terminal raw after SIGTERM, believes an
inherited COLUMNS, and freezes when the other end stops reading. This one runs on the event
loop and asks the terminal for as little as it can: no kitty keys and no mouse movements.
"""

import asyncio
import os
import signal
import termios
import time
import tty
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from rich.segment import Segment
from textual.driver import Driver
from textual.events import Resize
from textual.geometry import Size
from textual.message import Message

from tinylm_tui.ui.terminal.keyboard import Keyboard
from tinylm_tui.ui.terminal.link import ENTER, LEAVE, Link
from tinylm_tui.ui.terminal.painter import Painter


class Composited(NamedTuple):
    lines: Sequence[Sequence[Segment]]
    caret: tuple[int, int] | None


_INPUT, _OUTPUT = 0, 1
_LARGEST = Size(500, 200)
_ANIMATION_BYTES_A_SECOND = 24_000  # under 256 kbit/s, so that such a link never backs up


class SteadyDriver(Driver):
    encoding = "utf-8"
    longest_paste = 1 << 20

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._keyboard = Keyboard(self.encoding, self.longest_paste)
        self._link = Link(_OUTPUT, self._on_drained)
        self._painter = Painter()
        self._frame: Composited | None = None
        self._owed = False
        self._quiet_until = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._modes: list[Any] | None = None

    @property
    def animation_delay(self) -> float:
        """How long an animation should wait, for what was last sent to cross a slow link."""
        return self._quiet_until - time.monotonic()

    def show(self, frame: Composited) -> None:
        """While the link is busy, frames are dropped, and the newest is sent when it clears."""
        self._frame, self._owed = frame, True
        self._paint()

    def _paint(self) -> None:
        if self._owed and self._frame and self._modes and not self._link.busy:
            self._owed = False
            if data := self._painter.paint(*self._frame).encode(self.encoding, "replace"):
                self._link.send(data)
                now = time.monotonic()
                busy_until = max(now, self._quiet_until) + len(data) / _ANIMATION_BYTES_A_SECOND
                self._quiet_until = min(busy_until, now + 0.4)

    def _on_drained(self) -> None:
        if self._owed:
            with suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(self._paint)

    def write(self, data: str) -> None:
        """Textual's own codes, such as for the mouse pointer's shape, are not sent."""

    def start_application_mode(self) -> None:
        for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
            self._loop.add_signal_handler(number, self._end, 128 + number)
        self._loop.add_signal_handler(signal.SIGWINCH, self._start_afresh)
        self._loop.add_signal_handler(signal.SIGTSTP, self.pause)
        self._loop.add_signal_handler(signal.SIGCONT, self._start_afresh)
        try:
            self._modes = termios.tcgetattr(_INPUT)
            tty.setraw(_INPUT, termios.TCSANOW)
        except termios.error:
            return self._end(128 + signal.SIGHUP)
        self._link.send(ENTER)
        self._loop.add_reader(_INPUT, self._read)
        return self._start_afresh()

    def _start_afresh(self) -> None:
        """After a resize or a stop, what the terminal shows is no longer known."""
        with suppress(OSError):
            columns, lines = os.get_terminal_size(_OUTPUT)
            size = Size(min(columns or 80, _LARGEST.width), min(lines or 24, _LARGEST.height))
            self._painter, self._owed = Painter(), True
            self._app.post_message(Resize(size, size))
            if size == self._app.size:
                self._paint()

    def change_terminal(self) -> None:
        """Another has taken this one's place, and has no part in a key or paste that was begun."""
        self._keyboard = Keyboard(self.encoding, self.longest_paste)
        self._start_afresh()

    def disable_input(self) -> None:
        self._loop.remove_reader(_INPUT)
        if self._timer:
            self._timer.cancel()

    def stop_application_mode(self) -> None:
        self.disable_input()
        modes, self._modes = self._modes, None
        if modes:
            self._link.send(LEAVE)
            self._link.wait(0.7)
            with suppress(termios.error):
                termios.tcsetattr(_INPUT, termios.TCSANOW, modes)
                termios.tcflush(_INPUT, termios.TCIFLUSH)

    def pause(self) -> None:
        """Ctrl+Z. If no shell could resume us, the system ignores it and we carry on."""
        self.stop_application_mode()
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.killpg(0, signal.SIGTSTP)
        self.start_application_mode()

    def _end(self, status: int) -> None:
        self.disable_input()
        self._app.exit(return_code=status)

    def _read(self) -> None:
        try:
            data = os.read(_INPUT, 1 << 16)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if data:
            self._deliver(self._keyboard.feed(data))
        else:
            self._end(128 + signal.SIGHUP)

    def _deliver(self, messages: Iterable[Message]) -> None:
        for message in messages:
            self._app.post_message(message)
        if self._timer:
            self._timer.cancel()
        if (patience := self._keyboard.patience) is not None:
            self._timer = self._loop.call_later(patience, self._time_out)

    def _time_out(self) -> None:
        self._deliver(self._keyboard.time_out())
