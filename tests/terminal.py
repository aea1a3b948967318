"""The real program on a real pseudo-terminal, with pyte as the screen."""

import fcntl
import os
import select
import subprocess
import sys
import termios
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pyte

PROGRAM = str(Path(sys.executable).with_name("tinylm-tui"))
UP, DOWN, RIGHT, LEFT, ESCAPE = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b"
F2, F3, PAGE_DOWN = "\x1bOQ", "\x1bOR", "\x1b[6~"
TRUECOLOR = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}


class Terminal:
    def __init__(self, *arguments, size=(80, 24), env=None, program=(PROGRAM,), controlling=True):
        self.fd, far_end = os.openpty()
        termios.tcsetwinsize(self.fd, size[::-1])
        self.modes = termios.tcgetattr(self.fd)
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self.received, self._fed = bytearray(), 0
        inherited = {k: v for k, v in os.environ.items() if k not in ("NO_COLOR", "LC_ALL")}
        self.process = subprocess.Popen(
            [*program, *map(str, arguments)],
            stdin=far_end,
            stdout=far_end,
            stderr=far_end,
            env=inherited | TRUECOLOR | (env or {}),
            start_new_session=True,
            preexec_fn=(lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) if controlling else None,
        )
        os.close(far_end)
        os.set_blocking(self.fd, False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.family():
            with suppress(psutil.Error):
                process.kill()
        self.process.wait()
        self.hang_up()

    def family(self):
        with suppress(psutil.Error):
            parent = psutil.Process(self.process.pid)
            return [parent, *parent.children(recursive=True)]
        return []

    def hang_up(self):
        if self.fd >= 0:
            os.close(self.fd)
            self.fd = -1

    def read(self, seconds, most=1 << 16):
        """Take what arrives first, within so many seconds. Returns the number of bytes."""
        data = b""
        if select.select([self.fd], [], [], max(0, seconds))[0]:
            try:
                data = os.read(self.fd, most)
            except OSError:  # the program has ended
                time.sleep(min(seconds, 0.01))
        if data:
            self.received += data
            self.last_heard = time.perf_counter()
        return len(data)

    def listen(self, seconds):
        deadline, total = time.monotonic() + seconds, 0
        while (left := deadline - time.monotonic()) > 0:
            total += self.read(left)
        return total

    def settle(self, quiet=0.3):
        while self.read(quiet):
            pass

    def send(self, keys):
        data = keys.encode() if isinstance(keys, str) else keys
        while data:
            try:
                data = data[os.write(self.fd, data[:4096]) :]
            except BlockingIOError:
                self.read(0.002)

    @property
    def text(self):
        self._stream.feed(bytes(self.received[self._fed :]))
        self._fed = len(self.received)
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return "\n".join("".join(row[x].data for x in range(self.screen.columns)) for row in rows)

    def wait_for(self, wanted, seconds=30):
        """Wait until the screen holds some text, or until a function of its text is true."""
        deadline = time.monotonic() + seconds
        while not (wanted(self.text) if callable(wanted) else wanted in self.text):
            assert time.monotonic() < deadline, f"never saw {wanted!r} in:\n{self.text}"
            self.read(0.05)
        return self.text

    def resize(self, columns, lines):
        self.screen.resize(lines, columns)
        termios.tcsetwinsize(self.fd, (lines, columns))

    def exit_status(self, seconds=15):
        deadline = time.monotonic() + seconds
        while self.process.poll() is None:
            assert time.monotonic() < deadline, "the program is still running"
            self.read(0.02) if self.fd >= 0 else time.sleep(0.02)
        while self.fd >= 0 and self.read(0.02):
            pass
        return self.process.returncode


def all_gone(processes, seconds=15):
    def alive(process):
        with suppress(psutil.Error):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + seconds
    while any(map(alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return not any(map(alive, processes))
