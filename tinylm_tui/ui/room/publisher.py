"""Sending the presenter's screen to the room, no oftener than its guests' apps can draw it."""

import asyncio
from collections.abc import Callable, Collection
from typing import NamedTuple

from tinylm_tui.channel.messages import Asking, Stage
from tinylm_tui.channel.packing import Packer
from tinylm_tui.channel.showing import Showing
from tinylm_tui.channel.views import Words

# All in seconds. Between two sendings there is a pause, which grows with each follower.
_LEAST_PAUSE = 0.08
_FOR_A_KEY, _FOR_TRAINING, _FOR_A_BYTE = 0.006, 0.025, 2e-8
_TO_SETTLE = 0.15  # most steps have their figures by then, and so need drawing only once


class Offer(NamedTuple):
    showing: Showing
    words: Words
    asking: Asking | None

    @property
    def is_settled(self) -> bool:
        caption = self.showing.caption
        return not self.showing.preparing and not (caption and caption.parts[0][1] == "waiting")


class Publisher:
    def __init__(self, packer: Packer, send: Callable[[Stage], None]) -> None:
        self._packer, self._send = packer, send
        self._sent: Offer | None = None
        self._sent_parts: Collection[bytes] = ()
        self._sent_at = self._arrived_at = 0.0
        self._sent_bytes = 0
        self._place: object = None
        self._timer: asyncio.TimerHandle | None = None

    @property
    def is_new(self) -> bool:
        return self._sent is None

    def _due(self, offer: Offer, followers: int) -> float:
        """A move to another screen or step never waits for the pause."""
        if (sent := self._sent) is None:
            return 0
        if offer.showing.place != sent.showing.place:
            return 0 if offer.is_settled else self._arrived_at + _TO_SETTLE
        if offer.is_settled and (not sent.is_settled or offer.asking != sent.asking):
            return 0
        is_key = offer.showing.settings != sent.showing.settings or not (
            offer.showing.running or offer.showing.preparing
        )
        each = _FOR_A_KEY if is_key else _FOR_TRAINING + _FOR_A_BYTE * self._sent_bytes
        return self._sent_at + _LEAST_PAUSE + each * followers

    def offer(self, offer: Offer, followers: int) -> None:
        loop = asyncio.get_running_loop()
        if self._timer:
            self._timer.cancel()
        if offer.showing.place != self._place:
            self._place, self._arrived_at = offer.showing.place, loop.time()
        if offer == self._sent:
            return
        if (due := self._due(offer, followers)) > loop.time():
            self._timer = loop.call_at(due, self.offer, offer, followers)
            return
        packed, parts = self._packer.pack(offer.showing)
        stage = Stage(offer.showing.screen, offer.words, offer.asking, packed, parts)
        self._send(stage := stage.without(self._sent_parts))
        self._sent, self._sent_parts, self._sent_at = offer, set(parts), loop.time()
        self._sent_bytes = sum(map(len, stage.parts.values()))
