"""The shared model's process: a thread for each guest's line, and one copy of the weights."""

import pickle
import socket
import threading
from collections import OrderedDict
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from tinylm_tui.core.arrays import Floats
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.memory import keep_freed_memory, return_freed_memory, share_one_heap
from tinylm_tui.core.networks.packing import Batch
from tinylm_tui.core.networks.pretrained import Pretrained
from tinylm_tui.core.networks.side_by_side import Step, quickest_group, read_side_by_side
from tinylm_tui.core.networks.transformer import (
    TOKENS_AT_ONCE,
    Cache,
    Trace,
    Transformer,
    read_now,
    reading,
)
from tinylm_tui.files.pretrained.loading import load
from tinylm_tui.processes import cores
from tinylm_tui.remote import worker
from tinylm_tui.remote.shared import allowed, requests
from tinylm_tui.remote.shared.turns import Share, Turns

MOST_TOKENS = 1024
"""Of a guest's context, which bounds their keys and values."""
_MOST_SECONDS = 120  # of the processor, for one call
_IDLE_SECONDS = 300  # after which a line is hung up, and its keys and values are freed
_MOST_THREADS = 4  # more would only wait for Python's lock
_REMEMBERED_BYTES = 32 << 20


class _HungUpError(BaseException):
    """Not an `Exception`, so that it never becomes an answer."""


class _Guest:
    def __init__(self, connection: Connection, model: Pretrained) -> None:
        self.connection, self.model, self.share = connection, model, Share()
        self.request = b""
        """The one that is being worked out for them, if any."""
        self.last_read = b""
        """The last request that changed their caches."""
        self.followed: tuple[_Guest, bytes] | None = None
        """Who has read what they would have, had they not been given that guest's answer."""


class Service:
    """A room that follows its presenter asks the same things, so each is worked out once."""

    def __init__(self, model: Pretrained, most_lines: int) -> None:
        self._model = model
        together = partial(read_side_by_side, model, group=quickest_group())
        self._turns = Turns(min(cores(), _MOST_THREADS), together)
        self._lines = threading.Semaphore(most_lines)
        self._lock = threading.Lock()
        self._underway: dict[bytes, Future[None]] = {}
        self._answers: OrderedDict[bytes, tuple[bytes, _Guest]] = OrderedDict()
        self._remembered = 0

    def listen(self, listener: socket.socket) -> None:
        while self._lines.acquire():
            line = Connection(listener.accept()[0].detach())
            threading.Thread(target=self._attend, args=[line], daemon=True).start()

    def _attend(self, connection: Connection) -> None:
        guest = _Guest(connection, self._model.for_one_reader(MOST_TOKENS))
        with connection, suppress(OSError, EOFError, _HungUpError):
            while connection.poll(_IDLE_SECONDS):
                request = connection.recv_bytes(requests.MOST_BYTES)
                connection.send_bytes(self._answer(guest, request))
        with self._lock:
            guest.model, guest.last_read, guest.followed = self._model, b"", None
        self._lines.release()
        return_freed_memory()

    def _answer(self, guest: _Guest, request: bytes) -> bytes:
        while True:
            with self._lock:
                if request in self._answers:
                    self._answers.move_to_end(request)
                    answer, reader = self._answers[request]
                    if reader.last_read == request:
                        guest.followed = reader, request
                    return answer
                if (underway := self._underway.get(request)) is None:
                    underway = self._underway[request] = Future()
                    self._begin(guest, request)
                    break
            underway.result()
        try:
            return self._work_out(guest, request)
        finally:
            with self._lock:
                guest.request = b""
                self._underway.pop(request).set_result(None)

    @staticmethod
    def _begin(guest: _Guest, request: bytes) -> None:
        """Whoever is first to ask what comes next takes over the caches that are up to date."""
        if guest.followed:
            other, read = guest.followed
            if other.last_read == read and not other.request and other is not guest:
                guest.model, other.model = other.model, guest.model
                guest.last_read, other.last_read, other.followed = read, b"", (guest, read)
        guest.request, guest.followed = request, None

    def _work_out(self, guest: _Guest, request: bytes) -> bytes:
        def work() -> Any:
            function, arguments = allowed.call_in(request)
            return function(guest.model, *arguments)

        reading.set(partial(self._read, guest, guest.share.spent + _MOST_SECONDS))
        with self._turns.taken(guest.share):
            result, error = worker.attempt(work)
            answer = pickle.dumps((result, error), 5)
        if not error:
            with self._lock:
                self._answers[request] = answer, guest
                self._remembered += len(request) + len(answer)
                while self._remembered > _REMEMBERED_BYTES:
                    asked, (answered, _) = self._answers.popitem(last=False)
                    self._remembered -= len(asked) + len(answered)
        return answer

    def _read(
        self,
        guest: _Guest,
        most_spent: float,
        model: Transformer,
        batch: Batch,
        cache: Cache | None,
        trace: Trace | None,
    ) -> Floats:
        """Every forward pass of a guest's call comes through here."""
        if guest.connection.poll():  # a guest who is waiting for an answer sends nothing
            raise _HungUpError
        tokens = batch.tokens
        if tokens.dtype != int or not 0 <= tokens.min() <= tokens.max() < len(model.tokenizer):
            raise UserError("The room's model has no such token.")  # it would spoil the batch
        too_long = batch.positions.max() >= guest.model.context or tokens.size > 2 * TOKENS_AT_ONCE
        if too_long or guest.share.spent > most_spent:
            raise UserError("That is too much to ask of the room's model at once.")
        guest.last_read = guest.request
        if model is guest.model and cache and not trace and tokens.size == batch.counted.size == 1:
            return self._turns.read(guest.share, Step(batch, cache))
        self._turns.give_way(guest.share)
        return read_now(model, batch, cache, trace)


def _open(name: str, shown_as: str, address: str, most_lines: int) -> None:
    model = load(name)
    model.name = model.tokenizer.name = shown_as
    keep_freed_memory()
    listener, draft = socket.socket(socket.AF_UNIX), Path(f"{address}~")
    draft.unlink(missing_ok=True)
    listener.bind(str(draft))
    listener.listen(most_lines)
    draft.replace(address)  # with no moment at which the room seems to have closed
    service = Service(model, most_lines)
    threading.Thread(target=service.listen, args=[listener], daemon=True).start()


def _obey(order: tuple[Any, ...]) -> worker.Reply:
    """An empty order gets no reply, so that the room learns when this process ends."""
    if not order:
        threading.Event().wait()
    return worker.attempt(partial(_open, *order))


if __name__ == "__main__":
    share_one_heap()
    worker.serve(_obey)
