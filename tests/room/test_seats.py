"""Seats, through the real client."""

import os
import shutil
import signal
import threading

import psutil
import pytest

from tests.room.harness import CODE, F7, Server, seat_code
from tests.terminal import ESCAPE, Terminal, all_gone
from tinylm_tui.room.log import Log

pytestmark = pytest.mark.skipif(not shutil.which("ssh"), reason="needs the OpenSSH client")


def test_its_code_brings_a_guest_back_to_their_seat_and_their_name_does_not(tmp_path):
    with Server(tmp_path) as server:
        with server.join() as guest:
            code = seat_code(guest)
            guest.send("4sss")
            guest.wait_for("step 3/")
            guest.send("#77")
            assert code in guest.wait_for("77")  # over a dialog too
        with server.join() as namesake, server.join(code.upper(), size=(120, 36)) as back:
            assert seat_code(namesake) != code
            assert "step 3/" in back.wait_for(lambda text: "77" in text and "parameters" in text)
            assert back.received.index(b"\x1b[?1049h") < back.received.index(code.encode())
            back.send("\r7")
            assert "three-letter: seed 1" in back.wait_for("seed 77") + back.wait_for("seed 1")
        assert code not in server.close()


def test_a_dead_connection_keeps_nobody_out_and_an_empty_seat_gives_way(tmp_path):
    with Server(tmp_path, "--max-guests", 1) as server, server.join() as dead:
        code = seat_code(dead)
        dead.send("2")
        dead.wait_for("After q")
        dead.process.send_signal(signal.SIGSTOP)
        with server.join(code) as back:
            back.wait_for("After q")
            dead.process.send_signal(signal.SIGCONT)
            assert dead.exit_status() == 0
            assert "opened somewhere else" in dead.text
            app = server.forked()
            back.send("\x03")
            back.exit_status()
        with server.join() as newcomer:
            assert seat_code(newcomer) != code
            assert all_gone(app)
        assert "Permission denied" in server.attempt("ssh", "a@127.0.0.1", guess=code).stderr


def test_a_guest_leaves_with_a_card_and_can_still_come_back(tmp_path):
    with Server(tmp_path, "--tour", "--seed", 5) as server, server.join(size=(80, 50)) as guest:
        code = seat_code(guest)
        guest.send(f"{F7}1")
        guest.wait_for("Your nickname")
        guest.send("\x1b[200~[b]Zoë\x1b[201~\r]")
        guest.wait_for("Predict:")
        guest.send("!he\r]")
        guest.wait_for("✓ You said he")
        guest.send("\x144ss")
        guest.wait_for("step 2/")
        guest.send("7 ")
        guest.wait_for("Beat the model")
        guest.send("\r" * 20)
        guest.wait_for("The model wins")
        guest.send("\x03")
        assert guest.exit_status() == 0
        card = " ".join(guest.received.rpartition(b"\x1b[?25h")[2].decode().split())
        for line in (
            "the card of [b]Zoë",
            "three-letter, on names: 1,292 parameters, 2 steps, held-out loss 3.",
            "What your models wrote three-letter: ",
            "you beat the model in 0 of 1 game.",
            "Growing pieces: you said he, and you were right.",
            "$ tinylm-tui --seed 5",
            f"Your seat's code is {code}.",
        ):
            assert line in card
        with server.join(code) as back:
            back.wait_for("The model wins")
            server.close()
            assert back.exit_status() == 0
            assert b"1,292 parameters, 2 steps" in back.received


def test_a_keyboard_interactive_client_gets_in_with_the_code_alone(tmp_path):
    with Server(tmp_path) as server:
        only = "-oPreferredAuthentications=keyboard-interactive", "guest@127.0.0.1"
        assert "Permission denied" in server.attempt("ssh", *only, guess="wrong").stderr
        with Terminal(*server.options(), *only, program=["ssh"], env=server.environment()) as guest:
            guest.wait_for("Pieces")


def test_a_stopped_terminal_on_the_server_stalls_nobody(tmp_path):
    with Server(tmp_path) as clients:
        clients.close()
    with Terminal("serve", "--port", 0, env={"TINYLM_JOIN_CODE": CODE}) as host:
        clients.port = host.wait_for("Ctrl+C closes").partition("-p ")[2].split()[0]
        host.send("\x13")
        with clients.join() as guest:
            guest.wait_for("Pieces")
            guest.send("2")
            guest.wait_for("After q")
            host.read(0)
            assert "joined" not in host.text
            host.send("\x11")
            host.wait_for("joined")


def test_a_log_that_is_not_read_drops_lines_and_says_so():
    reading, writing = os.pipe()
    log, heard = Log(writing), []
    for number in range(20_000):
        log.say(f"{number:0100}")
    with os.fdopen(reading) as lines:
        heard += [next(lines) for _ in range(2000)]
        reader = threading.Thread(target=lambda: heard.extend(lines))
        reader.start()
        log.say(f"last{ESCAPE}")
        log.close(60)
        os.close(writing)
        reader.join()
    lost = [int(line.split()[-2].replace(",", "")) for line in heard if "has lost" in line]
    assert (len(heard) - len(lost) + sum(lost), heard[-1]) == (20_001, "last␛\n")


def test_guests_outlive_the_fork_server_and_can_still_train(tmp_path):
    with Server(tmp_path) as server, server.join() as guest:
        guest.wait_for("Pieces")
        (app,) = server.forked()
        app.parent().kill()
        guest.send("4s")
        guest.wait_for("step 1/")
        with server.join() as later:
            later.wait_for("Pieces")
            family = [app, *psutil.Process(server.process.pid).children(recursive=True)]
            server.close()
        assert all_gone(family)
