"""The room's side: it starts the model's process, and starts it again if it ends."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from tinylm_tui.core.errors import UserError
from tinylm_tui.pipes import Child, ChildDiedError
from tinylm_tui.processes import ONE_BLAS_THREAD

_SPARE_LINES = 8  # for presenters, and for guests who are just leaving
_BEFORE_RESTART = 1.0


class SharedModel:
    """Entering it loads the model, which must be downloaded. `log` is called from a thread."""

    def __init__(self, model: str, most_guests: int, log: Callable[[str], None]) -> None:
        self._model, self._most_lines, self._log = model, most_guests + _SPARE_LINES, log
        self.name = Path(model).resolve().name if Path(model).is_dir() else model
        """As guests see it, which is never a path on the server."""
        self._closed = threading.Event()
        self._changing = threading.Lock()
        self._child: Child[Any, Any] | None = None

    def __enter__(self) -> Self:
        self._folder = TemporaryDirectory(prefix="tinylm-")  # only this account can enter it
        self.address = f"{self._folder.name}/model"
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        threading.Thread(target=self._keep_running, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._replace_child()
        self._folder.cleanup()

    def _replace_child(self) -> None:
        with self._changing:
            if self._child:
                self._child.close()
            if not self._closed.is_set():
                self._child = Child("tinylm_tui.remote.shared.service", [], ONE_BLAS_THREAD)

    def _start(self) -> None:
        self._replace_child()
        assert self._child
        try:
            _, error = self._child.exchange(
                (self._model, self.name, self.address, self._most_lines)
            )
        except ChildDiedError:
            error = UserError(f"{self.name} could not be loaded, perhaps for lack of memory.")
        if error:
            raise error

    def _keep_running(self) -> None:
        while self._child:
            with suppress(ChildDiedError):
                self._child.exchange(())
            if self._closed.wait(_BEFORE_RESTART):
                return
            self._log(f"The process of {self.name} ended, so it is being started again.")
            try:
                self._start()
            except (UserError, OSError) as error:
                self._log(f"The room goes on without its model. {error}")
                self.__exit__()
                return
