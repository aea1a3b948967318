"""Messages over a socket. They are pickled, so both ends must be processes of this account."""

import asyncio
import pickle
import socket
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, Self

_LENGTH_BYTES = 4


def framed(message: object) -> bytes:
    data = pickle.dumps(message, 5)
    return len(data).to_bytes(_LENGTH_BYTES) + data


def receive_one(connection: socket.socket) -> Any:
    """Blocks, and leaves whatever follows unread. Raises EOFError if the far end closes first."""

    def read(count: int) -> bytearray:
        data = bytearray()
        while len(data) < count:
            if not (more := connection.recv(count - len(data))):
                raise EOFError
            data += more
        return data

    return pickle.loads(read(int.from_bytes(read(_LENGTH_BYTES))))


class Line:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    @classmethod
    async def over(cls, connection: socket.socket) -> Self:
        return cls(*await asyncio.open_unix_connection(sock=connection))

    def send(self, message: object) -> None:
        """Never waits. What is sent often should wait for `drain`, and then send the newest."""
        if not self._writer.is_closing():
            self._writer.write(framed(message))

    async def drain(self) -> None:
        with suppress(OSError):
            await self._writer.drain()

    async def messages(self) -> AsyncIterator[Any]:
        """Until the far end has gone."""
        while True:
            try:
                length = int.from_bytes(await self._reader.readexactly(_LENGTH_BYTES))
                data = await self._reader.readexactly(length)
            except (OSError, EOFError):
                return
            yield pickle.loads(data)

    def close(self) -> None:
        self._writer.transport.abort()
