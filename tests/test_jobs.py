import threading
import time
from contextlib import suppress

import pytest

from tinylm_tui.core.errors import UserError
from tinylm_tui.jobs import Jobs, PendingError


def settle(jobs):
    while jobs.busy:
        time.sleep(0.001)


def test_only_the_latest_question_is_worked_on_and_an_old_answer_will_do_meanwhile():
    jobs, gate, started, done = Jobs(), threading.Event(), threading.Event(), []

    def work(key):
        return lambda: (started.set(), gate.wait(), done.append(key), key)[-1]

    assert jobs.peek("slot", 1, work(1)) is None
    started.wait()
    for key in (2, 3):
        with pytest.raises(PendingError):
            jobs.get("slot", key, work(key))
    gate.set()
    settle(jobs)
    assert (done, jobs.get("slot", 3, work(3))) == ([1, 3], 3)
    gate.clear()
    assert jobs.latest("slot", 4, work(4)) == 3
    gate.set()


def test_an_error_reaches_whoever_asked():
    def greedy():
        raise MemoryError

    jobs = Jobs()
    with pytest.raises(UserError, match="memory"):
        while True:
            jobs.peek("slot", None, greedy)
            settle(jobs)


def test_a_screen_does_not_wait_behind_background_work():
    jobs, release, finished = Jobs(), threading.Event(), threading.Event()
    begun = threading.Semaphore(0)
    for slot in range(4):
        jobs.peek(slot, None, lambda: begun.release() or release.wait())
    assert begun.acquire(timeout=10) and begun.acquire(timeout=10)
    with suppress(PendingError):
        jobs.get("screen", None, finished.set)
    assert finished.wait(10)
    release.set()
