"""A guest's processes: all that they share is loaded once, and each is confined as it starts."""

import faulthandler
import fcntl
import gc
import mmap
import os
import pickle
import pkgutil
import socket
import sys
import termios
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module

from tinylm_tui.channel.views import SeatView
from tinylm_tui.chat_jobs import Chat
from tinylm_tui.confinement import confine
from tinylm_tui.core.memory import return_freed_memory, share_one_heap
from tinylm_tui.limits import Limits
from tinylm_tui.pipes import SocketExchange, answer_requests, yield_processor
from tinylm_tui.room.forks import Order, order
from tinylm_tui.settings.chat import ChatSettings
from tinylm_tui.stages import tally_of
from tinylm_tui.standings import standings
from tinylm_tui.trainer.process import TrainerProcess
from tinylm_tui.trainer.worker import Worker
from tinylm_tui.ui.app import TinyLM
from tinylm_tui.ui.launch import launch
from tinylm_tui.ui.room.guest_app import GuestApp
from tinylm_tui.ui.start import Start
from tinylm_tui.ui.terminal.abilities import Abilities
from tinylm_tui.ui.warm_up import warm_up
from tinylm_tui.workspace import Workspace

_PRELOADED = "ui.screens", "ui.dialogs", "ui.flows", "ui.views", "tour"


def _slow_work(workspace: Workspace) -> None:
    """What Scores and Chat open with."""
    standings(workspace, "list")
    chat = Chat(workspace, ChatSettings())
    for stage in chat.stages:
        tally_of(workspace, chat.world, stage, wait=True)


_NICENESS = 6  # or the room, which carries every screen, would wait behind all that draw them


class Preloaded:
    def __init__(self, handout: int, orders: socket.socket) -> None:
        with mmap.mmap(handout, 0, prot=mmap.PROT_READ) as data:
            self._start: Start = pickle.loads(data)
            self._size = len(data)
        self._orders, self._workspace = orders, self._start.workspace()
        self._workspace.trainer.new_process = self._fork_trainer
        share_one_heap()
        for package in (import_module(f"tinylm_tui.{name}") for name in _PRELOADED):
            for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
                import_module(module.name)
        self._work_ahead(warm_up)

    def _work_ahead(self, work: Callable[[Workspace], object]) -> None:
        """On as much data as an app of one's own would. No thread is left, since we fork."""
        workspace, limits = self._workspace, Limits(parameters=self._start.limits.parameters)
        tokens = workspace.names.names.tokens + workspace.text.text.tokens
        # On macOS, a process that has used Accelerate must not fork.
        if sys.platform == "linux" and tokens <= limits.tokens_ahead:
            workspace.limits = limits
            work(workspace)
            while others := set(threading.enumerate()) - {threading.current_thread()}:
                others.pop().join()
            workspace.limits = self._start.limits
        gc.collect()
        gc.freeze()  # or each process's collector would write to every page, and so copy it
        return_freed_memory()

    def while_quiet(self) -> None:
        """Each of these takes about a second, which every follower would spend at once."""
        self._work_ahead(
            lambda workspace: workspace.jobs.start("while quiet", partial(_slow_work, workspace))
        )

    def _fork_trainer(self, niceness: int) -> TrainerProcess:
        ours, theirs = socket.socketpair()
        with theirs:
            with suppress(OSError):  # through a small buffer, a report holds the trainer up
                theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 20)
            order(self._orders, "trainer", {"standard": theirs.fileno()}, niceness)
        return SocketExchange(ours)

    def run(self, wanted: Order, lines: dict[str, int]) -> None:
        """In the new process."""
        match wanted.details:
            case int(niceness):
                yield_processor(niceness)
                confine(self._size)
                gc.enable()
                answer_requests(Worker().answer)
            case (SeatView() as view, str(name), dict(environment)):
                os.environ.update(environment)
                self.run_guest(view, name, lines)

    def run_guest(self, view: SeatView, name: str, lines: dict[str, int]) -> None:
        def make(start: Start, abilities: Abilities) -> TinyLM:
            room = socket.socket(fileno=lines["room"])
            return GuestApp(start, abilities, self._workspace, room, view, name)

        yield_processor(_NICENESS)
        faulthandler.enable()  # standard error leads to the host's log, not to the guest
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)  # so that resizes and hang-ups arrive as signals
        confine(self._size)
        launch(self._start, "utf-8", make)
