"""A guest's app as the room holds it: a process, its pseudo-terminal and its line."""

import asyncio
import os
import signal
import socket
import termios
from collections.abc import Callable
from contextlib import ExitStack, suppress
from itertools import count

from tinylm_tui.channel.line import Line
from tinylm_tui.channel.messages import Reply, Request
from tinylm_tui.core.errors import UserError
from tinylm_tui.room.forks import order

_ASKED_TO_END = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)
_MOST_ERROR_BYTES = 8000
_TO_END_IN = 1.2  # seconds


async def _last_errors(errors: asyncio.StreamReader) -> str:
    """The end of what the app wrote to standard error. Reading it all keeps the app moving."""
    kept = b""
    while data := await errors.read(1 << 16):
        kept = (kept + data)[-_MOST_ERROR_BYTES:]
    return kept.decode(errors="replace")


def _why(status: int | None, errors: str) -> str:
    """Empty unless it crashed."""
    if status is None:
        return f"{errors}\nIt could not be started, or the fork server has stopped."
    if status == 0 or -status in _ASKED_TO_END or status - 128 in _ASKED_TO_END:
        return ""
    if status < 0:
        return f"{errors}\nIt was ended by signal {-status} ({signal.strsignal(-status)})."
    return f"{errors}\nIt ended with status {status}."


class AppProcess:
    def __init__(self, show: Callable[[bytes], bool], heard: Callable[[object], None]) -> None:
        """`show` takes what it draws, and returns whether to read on. Raises OSError."""
        self._show, self._heard = show, heard
        self._terminal, far_end = os.openpty()
        self._far_end = os.fdopen(far_end, "rb", buffering=0)
        os.set_blocking(self._terminal, False)
        self._loop = asyncio.get_running_loop()
        self.line: asyncio.Future[Line] = self._loop.create_future()
        self._stopping, self._reading = asyncio.Event(), False
        self._numbers, self._unsent = count(), list[object]()
        self._replies: dict[int, asyncio.Future[object]] = {}

    async def run(self, orders: socket.socket, details: object) -> str:
        """Until it has ended. Returns why it crashed, if it did, which is for the host alone."""
        with ExitStack() as ours:
            ours.callback(self._close)
            try:
                with ExitStack() as theirs:
                    lines = {"standard": theirs.enter_context(self._far_end).fileno()}
                    streams = {}
                    for name in ("room", "errors", "report"):
                        near, far = socket.socketpair()
                        lines[name] = theirs.enter_context(far).fileno()
                        streams[name] = await asyncio.open_unix_connection(sock=near)
                        ours.callback(streams[name][1].transport.abort)
                    await asyncio.to_thread(order, orders, "app", lines, details)
            except OSError as error:  # the host is out of descriptors or memory
                return f"It could not be started: {error}."
            self.line.set_result(Line(*streams["room"]))
            while self._unsent:
                self.send(self._unsent.pop(0))
            self.resume_output()
            return await self._watch(streams["errors"][0], streams["report"][0])

    async def _watch(self, errors: asyncio.StreamReader, report: asyncio.StreamReader) -> str:
        async def kill_if_slow() -> None:
            pid = await report.readline()
            known.set()
            await self._stopping.wait()
            with suppress(ProcessLookupError, ValueError):
                os.kill(int(pid), signal.SIGTERM)
                await asyncio.sleep(_TO_END_IN)
                os.kill(int(pid), signal.SIGKILL)

        known = asyncio.Event()
        tasks = [asyncio.create_task(each) for each in (self._listen(), kill_if_slow())]
        try:
            last_errors = await _last_errors(errors)  # the stream closes as the process ends
            await known.wait()
        finally:
            for task in tasks:
                task.cancel()
        status = await report.readline()
        return _why(int(status) if status else None, last_errors)

    async def _listen(self) -> None:
        async for message in self.line.result().messages():
            if not isinstance(message, Reply):
                self._heard(message)
            elif (waiting := self._replies.get(message.number)) and not waiting.done():
                waiting.set_result(message.value)

    def _close(self) -> None:
        self._pause_output()
        os.close(self._terminal)
        self._terminal = -1
        self.line.cancel()

    def stop(self) -> None:
        self._stopping.set()

    def send(self, message: object) -> None:
        if not self.line.done():
            self._unsent.append(message)
        elif not self.line.cancelled():
            self.line.result().send(message)

    async def ask(self, what: str, seconds: float, run_id: str = "") -> object:
        number = next(self._numbers)
        self._replies[number] = self._loop.create_future()
        self.send(Request(number, what, run_id))
        try:
            value = await asyncio.wait_for(self._replies[number], seconds)
        except TimeoutError:
            raise UserError("The app at that seat is not answering. Try again.") from None
        finally:
            del self._replies[number]
        if isinstance(value, UserError):
            raise value
        return value

    def resume_output(self) -> None:
        if not self._reading and self._terminal >= 0:
            self._reading = True
            self._loop.add_reader(self._terminal, self._read)

    def _pause_output(self) -> None:
        if self._reading:
            self._reading = False
            self._loop.remove_reader(self._terminal)

    def _read(self) -> None:
        """While the guest is not reading, neither do we, and their app drops frames."""
        try:
            data = os.read(self._terminal, 1 << 16)
        except BlockingIOError:
            return
        except OSError:  # the process has ended
            data = b""
        if not (data and self._show(data)):
            self._pause_output()

    def type(self, keys: bytes) -> bytes:
        """Returns what there was no room for."""
        try:
            return keys[os.write(self._terminal, keys) :]
        except BlockingIOError:
            return keys
        except OSError:
            return b""

    def resize(self, columns: int, lines: int) -> None:
        if self._terminal >= 0:
            size = max(0, min(lines, 200)), max(0, min(columns, 500))
            termios.tcsetwinsize(self._terminal, size)
