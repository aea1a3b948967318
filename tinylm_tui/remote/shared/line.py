"""A guest's line to the room's model."""

import pickle
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Client, Connection
from typing import Any, TypeVar

from tinylm_tui.core.errors import UserError
from tinylm_tui.remote.shared import requests

Result = TypeVar("Result")

_PATIENCE = 30  # seconds, for a model that has to load again
_BETWEEN_TRIES = 0.2


class Line:
    """It connects when it is first used, and again whenever the other end has hung up."""

    tokens_at_once = 9  # a frame costs the host as much as a few tokens do

    def __init__(self, name: str, address: str) -> None:
        self.name, self._address = name, address
        self._connection: Connection | None = None
        self._calling = threading.Lock()
        self._closed = threading.Event()

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        request = requests.written(function, arguments)
        if len(request) > requests.MOST_BYTES:
            raise UserError("This text is too long for the room's model, which reads up to 1 MB.")
        with self._calling:
            result, error = pickle.loads(self._exchange(request))
        if error:
            raise error
        return result  # type: ignore[no-any-return]

    def close(self) -> None:
        self._closed.set()
        with suppress(OSError):
            if connection := self._connection:  # only a shutdown wakes a thread that is reading
                with socket.fromfd(connection.fileno(), socket.AF_UNIX, socket.SOCK_STREAM) as end:
                    end.shutdown(socket.SHUT_RDWR)

    def _exchange(self, request: bytes) -> bytes:
        """Twice at most, in case it is this request that ends the model's process."""
        for _ in range(2):
            connection = self._connection = self._connection or self._connect()
            with suppress(OSError, EOFError):
                connection.send_bytes(request)
                return connection.recv_bytes()
            self._connection = None
            connection.close()
        raise self._gone()

    def _connect(self) -> Connection:
        deadline = time.monotonic() + _PATIENCE
        while not self._closed.is_set() and time.monotonic() < deadline:
            try:
                return Client(self._address, "AF_UNIX")
            except ConnectionRefusedError:
                self._closed.wait(_BETWEEN_TRIES)
            except OSError:  # the room has closed
                break
        raise self._gone()

    def _gone(self) -> UserError:
        if self._closed.is_set():
            return UserError(f"{self.name} was closed.")
        return UserError(f"The room's model, {self.name}, has stopped. Try again.")
