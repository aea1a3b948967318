"""The pretrained models that are open."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from tinylm_tui.core.errors import UserError
from tinylm_tui.jobs import Jobs, PendingError

if TYPE_CHECKING:
    from tinylm_tui.remote.model import Process, RemoteModel

MOST_OPEN = 2  # enough to compare, and each takes half a gigabyte or more


def is_named_as_tuned(name: str) -> bool:
    """For choosing among models before they are loaded, which is when we know for sure."""
    return any(word in name.rstrip("/").rpartition("/")[2].lower() for word in ("instruct", "chat"))


class OpenModels:
    def __init__(self) -> None:
        self.jobs = Jobs()
        """Its own, since a model outlives a change of data and is slow to load."""
        self.processes: dict[str, Process] = {}
        """By name, with the one that was chosen last at the end."""
        self.is_in_room = False
        self._shared: dict[str, str] = {}

    def open(self, name: str, shared_at: str | None = None) -> None:
        """It must be downloaded already. It loads when it is first asked for.

        A room's model is `shared_at` a socket, and from then on its name means that one.
        """
        from tinylm_tui.remote.process import ModelProcess
        from tinylm_tui.remote.shared.line import Line

        if shared_at:
            self._shared[name] = shared_at
        if name in self.processes and not self._has_failed(name):
            self.processes[name] = self.processes.pop(name)
            return
        for other in (name, *[n for n in self.processes if n != name][: 1 - MOST_OPEN]):
            self.close(other)
        address = self._shared.get(name)
        self.processes[name] = Line(name, address) if address else ModelProcess(name)

    def close(self, name: str) -> None:
        if process := self.processes.pop(name, None):
            process.close()
            self.jobs.forget(name)

    def _has_failed(self, name: str) -> bool:
        try:
            self.model(name)
        except PendingError:
            return False
        except UserError:
            return True
        return False

    def model(self, name: str) -> RemoteModel:
        from tinylm_tui.remote.model import load

        try:
            return self.jobs.get(name, process := self.processes[name], partial(load, process))
        except PendingError:
            raise PendingError(f"Loading {name}…") from None
