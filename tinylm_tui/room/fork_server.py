"""The process that every guest's app and trainer is forked from, so that they share its memory.

It has a clean environment and knows no code. `multiprocessing` has such a server, but that one
takes the parent's environment, and can hold only modules, not what is worked out from the data.
"""

import os
import pickle
import select
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NoReturn

from tinylm_tui.room.forks import Order
from tinylm_tui.ui.launch import prepare_process

_MOST_LINES = 16
_QUIET, _QUIET_WITH_GUESTS = 1, 20  # seconds with no order

Run = Callable[[Order, dict[str, int]], object]


def _load(handout: int, orders: socket.socket) -> tuple[Run, list[Callable[[], None]]]:
    """How to run an order, and what can wait for a quiet moment.

    If loading fails, each guest's process says why, and so the cause reaches the log.
    """

    def fail(error: Exception, *_: object) -> NoReturn:
        raise error

    try:
        from tinylm_tui.room.guest import Preloaded

        preloaded = Preloaded(handout, orders)
    except Exception as error:
        return partial(fail, error), []
    return preloaded.run, [preloaded.while_quiet]


def _become(run: Run, wanted: Order, lines: dict[str, int], others: list[int]) -> NoReturn:
    status = 1
    try:
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.setsid()
        for descriptor in others:
            os.close(descriptor)
        both_ways = lines.pop("standard")
        os.dup2(both_ways, 0)
        os.dup2(both_ways, 1)
        os.close(both_ways)
        if (errors := lines.pop("errors", None)) is not None:
            os.dup2(errors, 2)
            os.close(errors)
        run(wanted, lines)
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def _report(descriptor: int, number: int) -> None:
    with suppress(OSError):
        os.write(descriptor, b"%d\n" % number)


def _reap(reports: dict[int, int]) -> None:
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if (report := reports.pop(ended[0], None)) is not None:
                _report(report, os.waitstatus_to_exitcode(ended[1]))
                os.close(report)


def main() -> None:
    """An order's `report` line is told the new process's id, and later how it ended."""
    prepare_process()
    handout, incoming, outgoing = map(int, sys.argv[1:])
    orders = socket.socket(fileno=incoming)
    run, later = _load(handout, socket.socket(fileno=outgoing))
    os.close(handout)
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    reports: dict[int, int] = {}
    while True:
        quiet = _QUIET_WITH_GUESTS if reports else _QUIET
        ready = select.select([0, woken, incoming], [], [], quiet if later else None)[0]
        if 0 in ready:
            return
        if not ready:
            later.pop()()
        if woken in ready:
            os.read(woken, 4096)
            _reap(reports)
        if incoming not in ready:
            continue
        message, received, _, _ = socket.recv_fds(orders, 4096, _MOST_LINES)
        wanted: Order = pickle.loads(message)
        # With no descriptors or processes to spare, the asker finds its lines closed.
        with suppress(OSError, ValueError):
            lines = dict(zip(wanted.lines, received, strict=True))
            report = [lines.pop("report")] if "report" in lines else []
            if not (pid := os.fork()):
                ours = [orders.detach(), woken, wake, *report, *reports.values()]
                _become(run, wanted, lines, ours)
            for descriptor in report:
                _report(descriptor, pid)
                reports[pid] = descriptor
                received.remove(descriptor)
        for descriptor in received:
            os.close(descriptor)


if __name__ == "__main__":
    main()
