"""Many guests at once, on one event loop: by the real SSH client, and by websocket."""

import asyncio
import json
import os
import re
import time
from contextlib import suppress

import aiohttp
import pyte

from tests.room.harness import CODE

SIZE = (120, 36)


class Guest:
    """Bytes are only searched while anything is timed. Emulating a screen takes too long."""

    def __init__(self):
        self.received, self.dropped, self._wanted = bytearray(), False, None
        self.heard_at = 0.0

    def _heard(self, data):
        self.received += data
        self.heard_at = time.perf_counter()
        if self._wanted:
            text, start, seen = self._wanted
            if self.received.find(text, start) >= 0 and not seen.done():
                seen.set_result(time.perf_counter())

    def expect(self, text):
        """A future for the moment when it next arrives."""
        self._wanted = text.encode(), len(self.received), asyncio.Future()
        return self._wanted[2]

    async def press(self, keys, text):
        seen = self.expect(text)
        await self.send(keys)
        await asyncio.wait([seen], timeout=20)
        assert seen.done(), f"never saw {text!r} in:\n{self.screen()}"

    async def answer(self, keys, text, patience):
        """The milliseconds from the keys to that text."""
        seen, began = self.expect(text), time.perf_counter()
        await self.send(keys)
        return await milliseconds(began, seen, patience)

    def screen(self, end=None):
        screen = pyte.Screen(*SIZE)
        pyte.ByteStream(screen).feed(bytes(self.received[:end]))
        return "\n".join(screen.display)

    def find(self, pattern, end=None):
        found = re.search(pattern, self.screen(end))
        return found and found[1]


async def milliseconds(began, seen, patience):
    """What never comes counts as all of the patience."""
    await asyncio.wait([seen], timeout=patience)
    return 1000 * (seen.result() - began if seen.done() else patience)


class InTerminal(Guest):
    def attach(self, terminal):
        self._terminal = terminal
        asyncio.get_running_loop().add_reader(terminal.fd, self._read)

    def _read(self):
        try:
            self._heard(os.read(self._terminal.fd, 1 << 16))
        except BlockingIOError:
            pass
        except OSError:
            self.dropped = True
            asyncio.get_running_loop().remove_reader(self._terminal.fd)

    async def send(self, keys):
        self._terminal.send(keys)

    async def connect(self, server, code=CODE):
        self.attach(await asyncio.to_thread(server.join, code, SIZE))

    def cut(self):
        """Killed, the client says no goodbye."""
        asyncio.get_running_loop().remove_reader(self._terminal.fd)
        self._terminal.process.kill()

    async def close(self):
        self._terminal.process.wait()
        self._terminal.hang_up()


class InBrowser(Guest):
    async def connect(self, server, code=CODE):
        self._client = aiohttp.ClientSession()
        self._socket = await self._client.ws_connect(f"{server.url}/socket", origin=server.url)
        await self._socket.send_json(["join", code, SIZE])
        self._reading = asyncio.create_task(self._read())

    async def _read(self):
        async for message in self._socket:
            if isinstance(message.data, bytes):
                self._heard(message.data)
        self.dropped = True

    async def send(self, keys):
        with suppress(ConnectionError):
            await self._socket.send_str(json.dumps(["keys", keys]))

    def cut(self):
        self._reading.cancel()
        self._socket.get_extra_info("socket").shutdown(2)

    async def close(self):
        await self._client.close()


def crowd(count):
    return [(InTerminal, InBrowser)[number % 2]() for number in range(count)]


async def join(server, guests, text, codes=None):
    """All at once. Returns the seconds until the last has seen the text."""
    for guest in guests:
        guest.received.clear()
    began, seen = time.perf_counter(), [guest.expect(text) for guest in guests]
    codes = codes or [CODE] * len(guests)
    await asyncio.gather(*(g.connect(server, code) for g, code in zip(guests, codes, strict=True)))
    await asyncio.wait(seen, timeout=60)
    return time.perf_counter() - began


async def cut(guests):
    for guest in guests:
        guest.cut()
    for guest in guests:
        await guest.close()
