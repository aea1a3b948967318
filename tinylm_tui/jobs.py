"""Work that may be slow, done off the thread that answers keys."""

import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from tinylm_tui.core.errors import UserError
from tinylm_tui.core.memory import return_freed_memory

T = TypeVar("T")

_THREADS = 2
"""So that a long job does not hold up short ones. One more may start for a screen that waits."""
_PATIENCE = 0.009


class PendingError(Exception):
    """The answer is being worked out. Ask again when `Jobs` says that something finished.

    It may carry a sentence to show meanwhile.
    """


class _Answer(NamedTuple):
    key: object
    value: Any
    error: Exception | None

    def unwrap(self) -> Any:
        if self.error:
            raise self.error.with_traceback(self.error.__traceback__)
        return self.value


def _work_out(key: object, work: Callable[[], Any]) -> _Answer:
    try:
        return _Answer(key, work(), None)
    except MemoryError:
        return _Answer(key, None, UserError("There is not enough memory for this."))
    except Exception as error:  # raised again for whoever asked
        return _Answer(key, None, error)


class Jobs:
    """Named slots, each holding the answer to the latest question asked of it.

    A quick answer is waited for, so that it appears in the same frame as the key that caused
    it. A slow one raises `PendingError`, and `finished` is called from its thread later.
    """

    def __init__(self) -> None:
        self.finished: Callable[[], None] = lambda: None
        self._answers: dict[Hashable, _Answer] = {}
        self._waiting: dict[Hashable, tuple[object, Callable[[], Any]]] = {}
        self._working: dict[Hashable, object] = {}
        self._missed: set[Hashable] = set()
        self._change = threading.Condition()
        self._threads: set[threading.Thread] = set()
        self._deadline = 0.0
        self.gave_stale = False
        """Whether this frame has had to make do with an earlier answer."""

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._working)

    def is_at_work_on(self, slot: Hashable) -> bool:
        return slot in self._waiting or slot in self._working

    def begin_frame(self) -> None:
        """Renew the patience, which all of one frame's questions share."""
        self._deadline = time.perf_counter() + _PATIENCE
        self.gave_stale = False

    def get(self, slot: Hashable, key: object, work: Callable[[], T]) -> T:
        """The answer for exactly this key."""
        return self._ask(slot, key, work, stale=False, wait=True)

    def latest(self, slot: Hashable, key: object, work: Callable[[], T]) -> T:
        """Like `get`, but the slot's previous answer will do until the new one is ready."""
        return self._ask(slot, key, work, stale=True, wait=True)

    def peek(self, slot: Hashable, key: object, work: Callable[[], T]) -> T | None:
        """The answer if it is ready, without waiting at all."""
        try:
            return self._ask(slot, key, work, stale=False, wait=False)
        except PendingError:
            return None

    def previous(self, slot: Hashable) -> Any:
        """The slot's last answer, to whatever question, for work that can build on it."""
        return answer.value if (answer := self._answers.get(slot)) else None

    def start(self, slot: Hashable, work: Callable[[], None]) -> None:
        """Do something once. Any error will be met again by whoever needs its results."""
        with suppress(UserError):
            self.peek(slot, None, work)

    def forget(self, slot: Hashable) -> None:
        self._answers.pop(slot, None)

    def _ask(
        self, slot: Hashable, key: object, work: Callable[[], T], *, stale: bool, wait: bool
    ) -> T:
        def ready() -> bool:
            return slot in self._answers and self._answers[slot].key == key

        answer = self._answers.get(slot)
        if threading.current_thread() in self._threads:  # one job is asking for another
            if answer is None or answer.key != key:
                answer = self._answers[slot] = _work_out(key, work)
        elif answer is None or answer.key != key:
            with self._change:
                fresh = slot not in self._working and slot not in self._waiting
                self._waiting.pop(slot, None)
                if self._working.get(slot, self) != key:
                    self._waiting[slot] = key, work
                    self._hire(_THREADS + wait)
                if wait and fresh:
                    self._change.wait_for(ready, self._deadline - time.perf_counter())
                answer = self._answers.get(slot)
                if not ready():
                    self._missed.add(slot)
                    answer, self.gave_stale = answer if stale else None, self.gave_stale or stale
        if answer is None:
            raise PendingError
        value: T = answer.unwrap()
        return value

    def _hire(self, most: int) -> None:
        if len(self._threads) < most:
            thread = threading.Thread(target=self._work, daemon=True)
            self._threads.add(thread)
            thread.start()

    def _work(self) -> None:
        while True:
            with self._change:
                free = [slot for slot in self._waiting if slot not in self._working]
                if not free:
                    self._threads.discard(threading.current_thread())
                    return
                slot = free[-1]  # the newest question is the one on screen
                key, work = self._waiting.pop(slot)
                self._working[slot] = key
            began = time.thread_time()
            answer = _work_out(key, work)
            if time.thread_time() - began > _PATIENCE:
                return_freed_memory()
            with self._change:
                self._answers[slot] = answer
                if slot in self._missed:
                    self._missed.discard(slot)
                    self.finished()
                del self._working[slot]
                self._change.notify_all()
                if len(self._threads) > _THREADS:
                    self._threads.discard(threading.current_thread())
                    return
