"""Telling whoever is watching that something has changed, without anything piling up."""

import asyncio
from collections.abc import AsyncIterator


class Changes:
    def __init__(self) -> None:
        self._next = asyncio.Event()

    def announce(self) -> None:
        self._next.set()
        self._next = asyncio.Event()

    async def each(self) -> AsyncIterator[None]:
        """At once, and after each change. Those that come while the watcher is busy are one."""
        while True:
            change = self._next
            yield
            await change.wait()
