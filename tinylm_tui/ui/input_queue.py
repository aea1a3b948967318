"""Keys, pastes and clicks, handled strictly one after another.

Textual passes each from widget to widget through their own queues. Left alone, fast typing
overtakes itself: what follows a key that opens a dialog would go to the screen underneath.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any

from textual.app import App
from textual.events import Event
from textual.message_pump import MessagePump
from textual.widget import Widget

Item = Event | Callable[[], object]

_LONGEST_WAIT = 0.3  # for a job, before a key that leaves the screen calls off those before it
_MOST_WAITING = 256
_BETWEEN_TRIES = 0.005, 0.2
"""Seconds, which grow with the wait: a room's tries must not crowd out the model they wait for."""
_BETWEEN_PICTURES = 0.05  # while keys keep coming


async def _caught_up(node: MessagePump) -> None:
    """Wait until it has handled all that it has been sent so far, or has closed."""
    done: asyncio.Future[Any] = asyncio.Future()
    if node.is_attached and node.call_later(done.set_result, None):
        closing = [] if isinstance(node, App) else [node.task]
        await asyncio.wait([done, *closing], return_when=asyncio.FIRST_COMPLETED)


async def settle(app: App[None], target: Widget | None = None) -> None:
    """Wait until whatever an event set going has been handled."""

    for _ in range(8):
        screen, focused = app.screen, target or app.focused
        on_the_way = (focused or screen).ancestors_with_self
        for node in on_the_way:
            await _caught_up(node)
        waiting = [
            n for n in (*app.screen.walk_children(with_self=True), app) if n.message_queue_size
        ]
        for node in waiting:
            await _caught_up(node)
        if not waiting and (screen, focused) == (app.screen, target or app.focused):
            return


class InputQueue:
    def __init__(
        self, handle: Callable[[Item], Awaitable[None]], handled: Callable[[], None]
    ) -> None:
        """`handled` is called when the picture should catch up."""
        self._handle, self._handled = handle, handled
        self._items: deque[Item] = deque()
        self._task: asyncio.Task[None] | None = None
        self._retrying: Item | None = None
        self._waiting_since = 0.0

    @property
    def busy(self) -> bool:
        return self._task is not None and not self._task.done()

    def put(self, item: Item, *, leaves: bool = False) -> None:
        if self._retrying and leaves and time.monotonic() - self._waiting_since > _LONGEST_WAIT:
            self._items.clear()
            self._retrying = None
        if not self._retrying or len(self._items) < _MOST_WAITING:
            self._items.append(item)
            self._start()

    def put_first(self, item: Item) -> None:
        self._items.appendleft(item)
        self._start()

    def retry(self, item: Item) -> None:
        """It needs a job's answer, and holds back all that came after it."""
        self._waiting_since = self._waiting_since or time.monotonic()
        self._retrying = item
        self._start()

    def _start(self) -> None:
        if not self.busy:
            self._task = asyncio.create_task(self._work())

    async def _work(self) -> None:
        due = time.monotonic() + _BETWEEN_PICTURES
        while self._items or self._retrying:
            if self._retrying:
                least, most = _BETWEEN_TRIES
                waited = time.monotonic() - self._waiting_since
                await asyncio.sleep(min(max(least, waited / 4), most))
            if not self._retrying:
                self._waiting_since = 0.0
            item, self._retrying = self._retrying or self._items.popleft(), None
            await self._handle(item)
            if not self._items or time.monotonic() > due:
                self._handled()
                due = time.monotonic() + _BETWEEN_PICTURES
        self._waiting_since = 0.0
