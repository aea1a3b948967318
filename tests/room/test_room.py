import asyncio
import re
import shutil
import signal
import socket
from contextlib import ExitStack

import psutil
import pytest

from tests.room.harness import Server
from tests.terminal import all_gone
from tinylm_tui.room import keys

pytestmark = pytest.mark.skipif(not shutil.which("ssh"), reason="needs the OpenSSH client")


def test_guests_get_private_apps_with_the_teachers_data(tmp_path):
    (tmp_path / "class.txt").write_text("ab\nba\nabba")
    (tmp_path / "tour.toml").write_text('[[step]]\ntitle="Hi"\nscreen="counts"\nsay="Of $names."')
    data = "--names", tmp_path / "class.txt", "--seed", 31, "--tour", tmp_path / "tour.toml"
    with Server(tmp_path, *data) as server, server.join() as one, server.join("Open Sesame") as two:
        assert "--host 0.0.0.0" in server.banner
        for guest in (one, two):
            assert "seed 31" in guest.wait_for("Of 3 items.")
        one.send("4f")
        one.wait_for("finished")
        two.send("4")
        two.wait_for("step 0/")
        two.resize(120, 36)
        two.wait_for("parameters")
        family = psutil.Process(server.process.pid).children(recursive=True)
        log = server.close()
        for guest in (one, two):
            assert guest.exit_status() == 0
            assert "The room has closed" in guest.text
        assert all_gone(family)
        assert (server.process.returncode, log.count("joined"), "Traceback" in log) == (0, 2, False)


def test_a_crowd_at_the_password_prompt_keeps_nobody_out(tmp_path):
    with Server(tmp_path) as server, ExitStack() as crowd:
        for _ in range(220):
            waiting = crowd.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            assert waiting.recv(8) == b"SSH-2.0-"
        with server.join() as guest:
            guest.wait_for("Tokens")


def test_a_guest_gets_the_app_and_nothing_else(tmp_path):
    host, marker = "guest@127.0.0.1", tmp_path / "marker"
    with Server(tmp_path) as server, socket.create_server(("127.0.0.1", 0)) as bystander:
        target = f"127.0.0.1:{bystander.getsockname()[1]}"
        for attempt, refusal in [
            (server.attempt("ssh", host, guess="wrong"), "Permission denied"),
            (server.attempt("ssh", host, f"touch {marker}"), "nothing else"),
            (server.attempt("ssh", "-tt", host, f"touch {marker}"), "nothing else"),
            (server.attempt("ssh", "-T", host), "ssh -t"),
            (server.attempt("sftp", host), "subsystem request failed"),
            (
                server.attempt("scp", "-O", f"{host}:{tmp_path}/askpass", str(marker)),
                "nothing else",
            ),
            (server.attempt("ssh", "-W", target, host), "forwarding failed"),
            (
                server.attempt(
                    "ssh", "-N", "-oExitOnForwardFailure=yes", "-R", f"0:{target}", host
                ),
                "forwarding failed",
            ),
        ]:
            assert attempt.returncode != 0
            assert refusal in attempt.stderr
        assert not marker.exists()
        assert "wrong join code" in server.close()


def test_a_guest_can_paste_but_cannot_reach_files_or_exhaust_the_host(tmp_path):
    with Server(tmp_path) as server, server.join() as guest:
        guest.wait_for("Pieces")
        assert not {"SECRET", "TINYLM_JOIN_CODE", "HOME"} & set(server.forked()[0].environ())
        for key in "\x13\x0c":  # save, load
            guest.send("2")
            guest.wait_for(lambda text: "Guests cannot" not in text)
            guest.send(key)
            guest.wait_for("Guests cannot use the files")
        guest.send("\x1a\x0f")  # Ctrl+Z must not strand them
        guest.wait_for(lambda text: "Text: story" in text and "open a file" not in text)
        guest.listen(0.3)
        guest.send("\r\x1b[200~" + "ab\n" * 500_000 + "\x1b[201~")
        guest.wait_for("too much to paste")
        guest.send("\x1b[200~xy\ryx\x1b[201~\x04")
        guest.wait_for("In 2 items")
        guest.send("4mo\t512\t4096\r")
        guest.wait_for("the limit is")


def test_a_full_room_is_polite_and_guests_do_not_share_their_troubles(tmp_path):
    with Server(tmp_path, "--max-guests", 3) as server, server.join() as crashing:
        crashing.wait_for("Pieces")
        (doomed,) = server.forked()
        with server.join() as stalled, server.join() as fine:
            stalled.wait_for("Pieces")
            fine.wait_for("Pieces")
            with server.join() as late:
                assert late.exit_status() == 1
                assert "the room is full" in late.text
            stalled.send("4 ")
            stalled.wait_for("steps/s")
            stalled.process.send_signal(signal.SIGSTOP)
            doomed.kill()
            assert crashing.exit_status() == 1
            assert "join again" in crashing.text
            fine.send("2")
            fine.wait_for("After q")
            family = psutil.Process(server.process.pid).children(recursive=True)
            server.close()
        assert all_gone(family)


def test_an_idle_guest_is_let_go(tmp_path):
    with Server(tmp_path, "--idle-minutes", 0.03) as server, server.join() as guest:
        guest.exit_status()
        assert "You were idle" in guest.text


def test_the_host_key_is_kept_and_private_and_the_code_is_not(tmp_path, cli, monkeypatch):
    banners = []
    for _ in range(2):
        with Server(tmp_path, code="") as server:
            banners.append(
                re.search(r"code: +(\w+-\w+-\w+-\d\d)\n.*(SHA256:\S+)", server.banner).groups()
            )
            monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
            assert "--port" in cli("serve", "--port", server.port, status=1).err
    assert (banners[0][0] == banners[1][0], banners[0][1] == banners[1][1]) == (False, True)
    (key,) = (path for path in (tmp_path / "tinylm-tui").iterdir() if path.is_file())
    assert key.stat().st_mode & 0o777 == 0o600


async def test_wrong_guesses_slow_the_line_without_locking_anyone_out(monkeypatch):
    waits, real_sleep = [], asyncio.sleep
    monkeypatch.setattr(keys.time, "monotonic", lambda: 0.0)
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: waits.append(seconds) or real_sleep(0))
    guesses = keys.Guesses()
    assert await guesses.take(lambda: "right")
    assert sum(waits) == 0
    answers = await asyncio.gather(*(guesses.take(lambda f=f: f) for f in [None] * 50 + ["right"]))
    assert answers == [None] * 50 + ["right"]
    assert waits.count(0.25) == 50
