"""A child process that answers pickled requests, one at a time, and ends when its parent does."""

import fcntl
import os
import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Generic, TypeVar

Request = TypeVar("Request")
Reply = TypeVar("Reply")


class ChildDiedError(Exception):
    pass


class Exchange(Generic[Request, Reply]):
    """The asking side of two streams, at whose far end is `answer_requests`."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests, self._replies, self._turn = requests, replies, threading.Lock()

    def exchange(self, request: Request) -> Reply:
        """Blocks until the reply comes, so call it from a thread."""
        try:
            with self._turn:
                pickle.dump(request, self._requests, 5)
                self._requests.flush()
                reply: Reply = pickle.load(self._replies)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            raise ChildDiedError from error
        return reply

    def close(self) -> None:
        for stream in (self._requests, self._replies):
            with suppress(OSError):
                stream.close()


class SocketExchange(Exchange[Request, Reply]):
    """With a process that is not our child. It ends when it finds the socket closed."""

    def __init__(self, connection: socket.socket) -> None:
        super().__init__(connection.makefile("wb"), connection.makefile("rb"))
        self._connection = connection

    def close(self) -> None:
        with self._connection, suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)  # which wakes a thread that is waiting
        super().close()


class Child(Exchange[Request, Reply]):
    """Runs a module whose main calls `answer_requests`."""

    def __init__(self, module: str, arguments: Sequence[str], variables: Mapping[str, str]) -> None:
        # -P keeps the current folder off the import path. A session of its own keeps the
        # terminal's signals away: the child's life follows the pipe, and nothing else.
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **variables},
            start_new_session=True,
        )
        assert self._child.stdin
        assert self._child.stdout
        super().__init__(self._child.stdin, self._child.stdout)
        if sys.platform == "linux":
            with suppress(OSError):  # through the usual 64 kB, a reply holds the child up
                fcntl.fcntl(self._child.stdout, fcntl.F_SETPIPE_SZ, 1 << 20)

    def close(self) -> None:
        self._child.kill()
        super().close()
        self._child.wait()


def yield_processor(niceness: int) -> None:
    """Linux shares the processor between sessions first, so a child lowers its session too."""
    os.nice(niceness)
    if os.getsid(0) == os.getpid():
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(niceness))


def answer_requests(answer: Callable[[Any], object]) -> None:
    """The child's side: until standard input closes."""
    replies, sys.stdout = sys.stdout.buffer, sys.stderr  # a stray print must not reach the pipe
    with suppress(EOFError, BrokenPipeError):
        while True:
            pickle.dump(answer(pickle.load(sys.stdin.buffer)), replies, 5)
            replies.flush()
