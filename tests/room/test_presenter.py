"""A presenter and guests, each in a real terminal."""

import csv
import shutil
from contextlib import ExitStack, contextmanager

import pytest

from tests.room.harness import (
    CODE,
    F4,
    F7,
    F8,
    F9,
    Server,
    seat_code,
    take_nickname,
    wait_until_alike,
)
from tests.terminal import DOWN, ESCAPE, Terminal, all_gone
from tinylm_tui.screen_names import SCREENS

pytestmark = pytest.mark.skipif(not shutil.which("ssh"), reason="needs the OpenSSH client")

TOUR = """
[[step]]
title = "Pairs"
screen = "counts"
predict = { ask = "What follows q?", truth = "$column", set = { row = "" } }
set = { row = "q" }
say = "It is $column."

[[step]]
title = "Symbols"
screen = "counts"
predict = { ask = "How many symbols?", answer = "number", truth = "$symbols" }
say = "There are $symbols."
"""


@contextmanager
def room(folder, *nicknames, serving=(), presenting=()):
    with Server(folder, *serving) as server, ExitStack() as stack:
        presenter = stack.enter_context(server.present(*presenting))
        assert f"ssh -p {server.port} 127.0.0.1" in presenter.wait_for(CODE)
        guests = []
        for nickname in nicknames:
            guests.append(stack.enter_context(server.join()))
            take_nickname(guests[-1], nickname)
            presenter.wait_for(f" {nickname} ")
        presenter.send("\r")
        presenter.wait_for("1 Tokens" if not presenting else "Tour 1/")
        yield server, presenter, *guests
        assert "  | " not in server.close()  # no fault was logged


def press(terminal, keys, wanted):
    terminal.send(keys)
    return terminal.wait_for(wanted)


def close(terminal, showing):
    return press(terminal, ESCAPE, lambda text: showing not in text)


def test_a_guest_sees_what_the_presenter_sees_on_every_screen(tmp_path):
    with room(tmp_path, "Ada") as (_, presenter, ada):
        press(presenter, "#9\r4sss", "step 3/")
        press(presenter, "mmmss", "step 2/")  # a GPT, which travels without its optimizer
        for number, name in enumerate(SCREENS, 1):
            press(presenter, str(number % 10), f"{number % 10} {name.title()}")
            assert "seed 9" in wait_until_alike(ada, presenter), name
        press(presenter, "3+>", "context 2")
        wait_until_alike(ada, presenter)
        press(presenter, "\x0f", "paste")
        press(presenter, f"{DOWN}\r\x1b[200~xy\ryx\x1b[201~\x04", "2 items")
        press(presenter, "2", "In 2 items")
        wait_until_alike(ada, presenter)
        ada.resize(120, 36)
        assert "In 2 items" in ada.wait_for("F2 code")
        assert "seed 1" in press(ada, "2", "In 32,178 names")


def test_a_guest_who_only_watches_keeps_up_and_can_join_in_at_any_moment(tmp_path):
    with room(tmp_path, "Ada") as (_, presenter, ada):
        for keys, title in ("2", "2 Counts"), ("1", "1 Tokens"), ("3", "3 Sample"):
            press(presenter, keys, title)  # the second is the one that Textual still has up
            wait_until_alike(ada, presenter)
        ada.resize(120, 36)
        assert "3 Sample" in ada.wait_for("Ctrl+O data")
        press(ada, ">", "context 2")
        press(presenter, "5", "5 Words")
        ada.wait_for("Next word")
        press(ada, "?", "Glossary")
        close(ada, "Glossary")
        assert "following" in ada.wait_for("Next word")


def test_wandering_and_being_called_back_cost_a_guest_nothing(tmp_path):
    with room(tmp_path, "Ada", "Bo") as (_, presenter, ada, bo):
        press(ada, "4ss", "step 2/")
        press(presenter, "4sssss", "step 5/")
        press(presenter, "", "1 of 2 following")
        press(bo, "", "step 5/")
        press(bo, "s", "step 6/")  # a copy, which is now Bo's own
        press(presenter, "1", "Pieces")
        press(bo, "", "Pieces")  # who was only trying it, and so comes along
        press(bo, "\x1b[200~my own words\x1b[201~", "on your own")
        press(presenter, "2", "0 of 2 following")
        assert "step 2/" in ada.wait_for("on your own")

        presenter.send(F4)
        for guest in (ada, bo):
            guest.wait_for(lambda text: "After q" in text and "following" in text)
        press(ada, F4, "step 2/")
        press(ada, "|", "After q")
        press(bo, F4, "my own words")
        press(bo, "7", "three-letter")
        press(presenter, "4", "step 5/")

        presenter.send("\x03")
        assert presenter.exit_status() == 0
        assert "step 2/" in ada.wait_for("The presenter has left")


def test_the_presenter_sees_each_guest_and_can_rename_project_remove_and_lock(tmp_path):
    with room(tmp_path, "Ada", "[red]Bo") as (server, presenter, ada, bo):
        codes = seat_code(ada), seat_code(bo)
        press(bo, "1\x1b[200~secret words\x1b[201~", "secret words")
        press(bo, F8, "hand up")
        listed = press(presenter, F8, lambda text: "hand [red]Bo" in text and "Tokens" in text)
        assert listed.index("[red]Bo") < listed.index("Ada")
        assert b"secret" not in presenter.received + ada.received
        press(presenter, "\x1b[A" + "h", lambda text: "hand [red]Bo" not in text)
        press(presenter, "n", "Rename the guest")
        press(presenter, "Ada\r", "Ada 2")
        press(bo, f"{F7}1", "Your nickname")
        press(bo, "x\r", "The presenter has chosen your nickname")
        assert "secret words" in press(presenter, "p", "showing the screen of Ada 2")
        ada.wait_for("secret words")
        close(presenter, "secret words")
        press(presenter, f"{F8}l", "locked")
        press(presenter, f"{DOWN}dy", "1 of 40 seats")
        assert bo.exit_status() == 1
        assert "removed you" in bo.text
        with server.join() as late, server.join(codes[0]) as back:
            assert late.exit_status() == 1
            assert "locked" in late.text
            back.wait_for("Ada · seat")
        assert not any(code.encode() in presenter.received for code in codes)


def test_the_room_predicts_and_sees_the_tally_and_then_the_truth(tmp_path):
    (tour := tmp_path / "tour.toml").write_text(TOUR)
    with room(tmp_path, "Ada", "=Bo", presenting=("--tour", tour)) as (_, presenter, ada, bo):
        for guest, answer in ((ada, "U"), (bo, "zzyzx")):
            guest.wait_for("What follows q?")
            press(guest, f"!{answer}\r", f"You say {answer.lower()}")
        presenter.wait_for("2 answers in the room")
        assert "and 1 other" in press(presenter, "]", "✓ u")
        ada.wait_for("✓ You said u")
        press(bo, "!", "this question is closed")
        assert b"zzyzx" not in presenter.received + ada.received
        press(presenter, "!", "zzyzx")

        press(bo, "1", "on your own")
        press(presenter, "]", "How many symbols?")
        bo.wait_for("a question is open")
        bo.send(F4)
        for guest, answer in ((ada, "26"), (bo, "27")):
            guest.wait_for("How many symbols?")
            press(guest, f"!{answer}\r", f"You say {answer}")
        assert "The room says" not in presenter.wait_for("2 answers in the room")
        assert "✓" not in press(presenter, "]", "The room says") + ada.wait_for("The room says")
        press(presenter, "]", "✓ 27")
        ada.wait_for("✗ You said 26. The answer: 27")

        press(presenter, f"{F9}x", "Save the results")
        press(presenter, f"\x1b[200~{tmp_path}/results.csv\x1b[201~\r", "Saved")
        with (tmp_path / "results.csv").open(encoding="utf-8-sig") as file:
            rows = [(row["nickname"], row["answer"], row["right"]) for row in csv.DictReader(file)]
        assert rows == [
            ("Ada", "u", "1"),
            ("'=Bo", "zzyzx", "0"),
            ("Ada", "26", "0"),
            ("'=Bo", "27", "1"),
        ]


def test_both_contests_reach_the_leaderboards(tmp_path, cli):
    with room(tmp_path, "Ada", "Bo") as (_, presenter, ada, bo):
        press(presenter, f"{F9} ", "Which model")
        press(presenter, "\r1\r", "the same hidden name")
        items = set()
        for guest in (ada, bo):
            guest.wait_for("1 of 1")
            lines = press(guest, "\r" * 20, "That was the last").splitlines()
            items.add(lines[lines.index(next(s for s in lines if "model  name" in s)) + 1][48:])
        assert len(items) == 1
        board = presenter.wait_for(lambda text: "2  Ada" in text and "2  Bo" in text)
        assert "1  ready-made" in board

        close(presenter, "vs model")
        press(presenter, "2", "After q")
        for guest in (ada, bo):
            guest.wait_for("After q")
            press(guest, F9, "you")
        press(presenter, f"{F9}e\t 1", "how many steps")
        press(presenter, "40\r", "how many parameters")
        press(presenter, "2000\r", "No run is within the budget")
        for guest, keys in ((ada, "f"), (bo, "s")):
            guest.wait_for("ended")
            press(guest, "\t", "at most 40 steps")
            press(guest, " ", "step 0/")
            guest.send(keys)
        assert "step 40/" in ada.wait_for("is entered")
        board = presenter.wait_for(lambda text: "1  Ada" in text and "2  Bo" in text)
        cli("train", "--steps", 40, "--out", "a.safetensors")
        scored = cli("scores", "--checkpoint", "a.safetensors", "--json").json[-1]
        assert f"{scored['held_out_loss']:.4f}     40" in board


def test_present_joins_this_accounts_room_and_refuses_options_for_another(tmp_path):
    with Server(tmp_path) as server, server.present() as first:
        first.wait_for("Join the room")
        (socket,) = tmp_path.rglob("*.socket")
        assert [path.stat().st_mode & 0o077 for path in (socket, socket.parent)] == [0, 0]
        with server.present("--seed", 3) as refused:
            assert refused.exit_status() == 1
            assert "--seed has no effect on the room" in refused.text
        with server.present("--port", server.port) as second:
            first.wait_for("Another presenter has taken over")
            second.wait_for("Join the room")
            server.close()
            second.wait_for("The room has closed")
        assert not socket.exists()


def test_present_starts_a_room_that_closes_with_it(tmp_path):
    with Server(tmp_path) as clients:
        clients.process.kill()  # which leaves its socket behind
        clients.log = clients.process.communicate()[0]
    secrets = {"XDG_DATA_HOME": str(tmp_path), "TINYLM_JOIN_CODE": CODE}
    with Terminal("present", "--port", 0, "--seed", 8, env=secrets) as presenter:
        clients.port = presenter.wait_for(CODE).partition("-p ")[2].split()[0]
        with clients.join() as guest:
            assert "seed 8" in guest.wait_for("Your nickname")
            presenter.wait_for("1 of 1 following")
            family = presenter.family()
            press(presenter, "\x03", "Close the room?")
            presenter.send("y")
            assert (presenter.exit_status(), guest.exit_status()) == (0, 0)
            assert "The room has closed" in guest.text
        assert all_gone(family)
    assert "joined" in (tmp_path / "tinylm-tui" / "room.log").read_text()
