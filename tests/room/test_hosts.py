"""Hosts that refuse limits, and guests that crash. Faults are put in as Python starts."""

import os
import re
import shutil
import signal

import psutil
import pytest

from tests.room.harness import Server
from tests.terminal import Terminal

pytestmark = pytest.mark.skipif(not shutil.which("ssh"), reason="needs the OpenSSH client")

AS_ON_MACOS = """
import resource
def setrlimit(limit, values, real=resource.setrlimit):
    if limit == resource.RLIMIT_DATA:
        raise ValueError("current limit exceeds maximum limit")
    real(limit, values)
resource.setrlimit = setrlimit
"""
AT_THE_START = "import mmap; mmap.mmap = lambda *_, **__: {}['a\\x1b[31m secret']"
IN_THE_APP = """
from tinylm_tui.ui.app import TinyLM
TinyLM.on_mount = lambda self: exec("raise ValueError('a\\\\x1b[31m secret')")
"""


def server_whose_guests_run(folder, code):
    site = f"import sys\nif 'tinylm_tui.room.fork_server' in sys.orig_argv: exec({code!r})"
    (folder / "sitecustomize.py").write_text(site)
    return Server(folder, env={"PYTHONPATH": f"{folder}:{os.environ.get('PYTHONPATH', '')}"})


def train(terminal):
    terminal.wait_for("Pieces")
    terminal.send("4f")
    terminal.wait_for("finished", 120)


def test_a_guest_starts_without_a_memory_cap_and_their_trainer_yields(tmp_path):
    with server_whose_guests_run(tmp_path, AS_ON_MACOS) as server, server.join() as guest:
        train(guest)
        app, trainer = server.forked()
        assert trainer.nice() == 19
        for process in (trainer, app):
            assert process.environ()["VECLIB_MAXIMUM_THREADS"] == "1"
            assert process.environ()["OPENBLAS_NUM_THREADS"] == "1"
            if psutil.LINUX:
                assert process.rlimit(psutil.RLIMIT_FSIZE) == (0, 0)


def test_a_lone_users_trainer_does_not_yield():
    with Terminal() as terminal:
        train(terminal)
        _, trainer = terminal.family()
        assert trainer.nice() == psutil.Process().nice()


@pytest.mark.parametrize("fault", [AT_THE_START, IN_THE_APP], ids=["start", "app"])
def test_the_cause_of_a_crash_is_for_the_host_alone(tmp_path, fault):
    with server_whose_guests_run(tmp_path, fault) as server, server.join() as guest:
        assert guest.exit_status() == 1
        log = server.close()
    assert "join again" in guest.text
    assert (b"secret" in guest.received, b"Traceback" in guest.received) == (False, False)
    assert ("secret" in log, "Traceback" in log, "\x1b" in log) == (True, True, False)


def test_a_fatal_signal_is_named_in_the_log(tmp_path):
    with Server(tmp_path) as server, server.join() as guest:
        guest.wait_for("Pieces")
        server.forked()[0].send_signal(signal.SIGSEGV)
        assert guest.exit_status() == 1
        assert "ended by signal 11" in server.close()
    assert b"Fatal" not in guest.received


def test_the_app_alone_imports_nothing_of_the_room():
    with Terminal(env={"PYTHONPROFILEIMPORTTIME": "1"}) as terminal:
        terminal.wait_for(lambda _: b"Pieces" in terminal.received)
    assert b"tinylm_tui.ui.app" in terminal.received
    assert not re.search(rb"tinylm_tui\.(room|channel|ui\.room)|segno|asyncssh", terminal.received)
