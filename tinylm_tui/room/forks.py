"""Asking the fork server for a process."""

import os
import pickle
import socket
import subprocess
import sys
from collections.abc import Mapping
from tempfile import TemporaryFile
from typing import NamedTuple

from tinylm_tui.processes import ONE_BLAS_THREAD
from tinylm_tui.ui.start import Start


class Order(NamedTuple):
    role: str
    """An app, or a trainer."""
    lines: tuple[str, ...]
    """A name for each descriptor that comes with it."""
    details: object


def order(orders: socket.socket, role: str, lines: Mapping[str, int], details: object) -> None:
    """This blocks while hundreds of orders are waiting."""
    message = pickle.dumps(Order(role, tuple(lines), details))
    socket.send_fds(orders, [message], list(lines.values()))


def _environment() -> dict[str, str]:
    """Only what Python needs from the server's."""
    ours = {k: v for k, v in os.environ.items() if k.startswith(("PYTHONPATH", "LD_LIB"))}
    return ours | ONE_BLAS_THREAD | {"LANG": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1"}


class ForkServer:
    """The socket is ours, so a server that has to be started again takes up the same orders."""

    def __init__(self, start: Start) -> None:
        self._orders, self._far_end = socket.socketpair(type=socket.SOCK_DGRAM)
        # It has no name, so only our own children can read it.
        self._handout = TemporaryFile()  # noqa: SIM115
        pickle.dump(start, self._handout)
        self._handout.flush()
        self._process = self._start()

    def _start(self) -> subprocess.Popen[bytes]:
        passed = self._handout.fileno(), self._far_end.fileno(), self._orders.fileno()
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "tinylm_tui.room.fork_server", *map(str, passed)],
            stdin=subprocess.PIPE,  # it ends when this closes
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=passed,
            env=_environment(),
            cwd="/",
            start_new_session=True,
        )

    @property
    def orders(self) -> socket.socket:
        self.revive()
        return self._orders

    def revive(self) -> None:
        if self._process.poll() is not None:
            with self._process:
                self._process = self._start()

    def close(self) -> None:
        with self._process, self._orders, self._far_end, self._handout:
            self._process.kill()
