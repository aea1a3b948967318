"""Whose work comes next: that of whoever has had least of the processor.

Each guest's call runs in a thread of its own, but only a few threads run at once. A thread gives
up its turn before each forward pass. Passes of one token wait together, and go as one.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from tinylm_tui.core.arrays import Floats
from tinylm_tui.core.networks.side_by_side import Step

_MOST_TOGETHER = 16  # past this, a token gets little cheaper, and another core could have them
_FEWEST_BESIDE = 4  # another batch: fewer had better wait for it, than read the weights again
_HEAD_START = 0.25
"""Seconds, for the short work between passes. Doing it first is what fills the next batch."""


@dataclass
class Share:
    """One guest's use of the processor."""

    seconds: float = 0.0
    """Raised to everyone else's after a rest, so that nobody can save up."""
    spent: float = 0.0
    since: float = 0.0

    def charge(self, seconds: float) -> None:
        self.seconds += seconds
        self.spent += seconds


@dataclass(eq=False)
class _Ticket:
    share: Share
    head_start: float = 0.0
    step: Step | None = None
    called: threading.Event = field(default_factory=threading.Event)
    companions: list["_Ticket"] = field(default_factory=list)
    outcome: Floats | Exception | None = None

    def place(self) -> float:
        return self.share.seconds - self.head_start


class Turns:
    def __init__(
        self,
        at_once: int,
        read_together: Callable[[Sequence[Step]], Sequence[Floats]],
        clock: Callable[[], float] = time.thread_time,
    ) -> None:
        self._free, self._read_together, self._clock = at_once, read_together, clock
        self._lock = threading.Lock()
        self._least, self._batches = 0.0, 0
        self.waiting: list[_Ticket] = []

    @contextmanager
    def taken(self, share: Share) -> Iterator[None]:
        """Around a whole call. The other methods are for use inside."""
        share.seconds = max(share.seconds, self._least)
        self._wait(_Ticket(share, _HEAD_START), giving_up=0)
        try:
            yield
        finally:
            share.charge(self._clock() - share.since)
            self._queue([], giving_up=1)

    def give_way(self, share: Share) -> None:
        share.charge(self._clock() - share.since)
        self._wait(_Ticket(share), giving_up=1)

    def read(self, share: Share, step: Step) -> Floats:
        """The logits after one more token, worked out with those of whoever else is waiting."""
        share.charge(self._clock() - share.since)
        self._wait(ticket := _Ticket(share, step=step), giving_up=1)
        if ticket.outcome is None:
            self._read_for([ticket, *ticket.companions])
            share.since = self._clock()
            with self._lock:
                self._batches -= 1
            self._queue(ticket.companions, giving_up=0)
        if isinstance(ticket.outcome, Exception):
            raise ticket.outcome
        assert ticket.outcome is not None
        return ticket.outcome

    def _read_for(self, tickets: list[_Ticket]) -> None:
        began = self._clock()
        outcomes: Sequence[Floats | Exception]
        try:
            outcomes = self._read_together([ticket.step for ticket in tickets if ticket.step])
        except Exception as error:  # raised again in each of their threads
            outcomes = [error] * len(tickets)
        each = (self._clock() - began) / len(tickets)
        for place, ticket in enumerate(tickets):
            ticket.outcome, ticket.step, ticket.head_start = outcomes[place], None, _HEAD_START
            ticket.share.charge(each)

    def _wait(self, ticket: _Ticket, giving_up: int) -> None:
        self._queue([ticket], giving_up)
        ticket.called.wait()
        ticket.share.since = self._clock()

    def _ready(self) -> list[_Ticket]:
        others = [ticket for ticket in self.waiting if not ticket.step]
        too_few = self._batches and len(self.waiting) - len(others) < _FEWEST_BESIDE
        return others if too_few else self.waiting

    def _queue(self, tickets: list[_Ticket], giving_up: int) -> None:
        with self._lock:
            self._free += giving_up
            self.waiting += tickets
            while self._free and (ready := self._ready()):
                self._least = max(self._least, min(t.share.seconds for t in self.waiting))
                first, *others = sorted(ready, key=_Ticket.place)
                if first.step:
                    first.companions = [t for t in others if t.step][: _MOST_TOGETHER - 1]
                    self._batches += 1
                self.waiting = [t for t in self.waiting if t not in (first, *first.companions)]
                self._free -= 1
                first.called.set()
