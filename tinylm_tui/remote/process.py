"""The interface's side of the pipe."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from tinylm_tui.core.errors import UserError
from tinylm_tui.files import access
from tinylm_tui.pipes import Child, ChildDiedError
from tinylm_tui.processes import blas_threads_beside_the_app

if TYPE_CHECKING:
    from tinylm_tui.remote.worker import Reply, Request

Result = TypeVar("Result")


class ModelProcess:
    """The first call starts the process and loads the model, which must be downloaded by then."""

    tokens_at_once = 2

    def __init__(self, name: str) -> None:
        self.name = name
        self._child: Child[Request, Reply] | None = None
        self._closed = False
        self._calling = threading.Lock()
        self._changing = threading.Lock()  # so that `close` need not wait for a call to end

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        with self._calling:
            child = self._started()
            try:
                result, error = child.exchange((self.name, function, arguments))
            except ChildDiedError:
                self._stop()
                raise UserError(
                    f"{self.name} was closed."
                    if self._closed
                    else f"The process of {self.name} ended, perhaps for lack of memory. Try again."
                ) from None
            except BaseException:  # half a message may be in the pipe
                self._stop()
                raise
        if error:
            raise error
        return result  # type: ignore[no-any-return]

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _started(self) -> Child[Request, Reply]:
        with self._changing:
            if self._closed:
                raise UserError(f"{self.name} was closed.")
            if self._child is None:
                access.require()
                self._child = Child("tinylm_tui.remote.worker", [], blas_threads_beside_the_app())
            return self._child

    def _stop(self) -> None:
        with self._changing:
            child, self._child = self._child, None
        if child:
            child.close()
