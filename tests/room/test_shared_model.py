"""`serve --pretrained`, as guests and a presenter meet it."""

import subprocess

import psutil

from tests.room.harness import Server
from tests.terminal import PROGRAM, all_gone
from tinylm_tui import load


def test_everyone_uses_the_rooms_one_model_and_can_fetch_no_other(tmp_path):
    load("moby-dick").export(folder := tmp_path / "private" / "whale")
    with (
        Server(tmp_path, "--pretrained", folder) as server,
        server.join(size=(120, 36)) as one,
        server.join(size=(120, 36)) as other,
    ):
        for guest, key, prompt in ((one, "8", "Queequeg said"), (other, "9", "The harpoon")):
            guest.wait_for("Once upon a")
            guest.send(f"{key}/{prompt}\r")
            guest.wait_for(lambda text, prompt=prompt: "whale" in text and prompt in text)
        other.send("m")
        choices = other.wait_for("shared by the room")
        assert "SmolLM2" not in choices
        assert "Another" not in choices
        with server.present(size=(120, 36)) as presenter:
            presenter.wait_for("Once upon a")
            assert len(presenter.family()) == 1
        family = psutil.Process(server.process.pid).children(recursive=True)
        assert sum("remote" in " ".join(process.cmdline()) for process in family) == 1
        assert b"private" not in one.received + other.received
    assert all_gone(family)


def test_a_model_that_cannot_load_opens_no_room(tmp_path):
    load("moby-dick").export(tmp_path / "model")
    (tmp_path / "model" / "model.safetensors").write_bytes(b"")
    command = [PROGRAM, "serve", "--port", "0", "--pretrained", tmp_path / "model"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
