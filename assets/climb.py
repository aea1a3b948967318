"""The front page's recording: from counts to a GPT, a real model, an assistant and a room."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from PIL import Image

from assets.camera import photograph
from tests.room.harness import F7, Server, take_nickname
from tests.terminal import DOWN, RIGHT, Terminal

SIZE = (100, 28)
GUESTS = {"otter": "100", "wren": "90", "badger": "100", "newt": "50", "heron": "100", "mole": "0"}


def _is_working(text):
    return "…" in "".join(text.splitlines()[:2])


class Film:
    def __init__(self):
        self.frames, self.milliseconds = [], []

    def shot(self, terminal, milliseconds, keys="", ready=""):
        terminal.send(keys)
        terminal.wait_for(lambda text: ready in text and not _is_working(text), 120)
        terminal.listen(0.05)
        terminal.settle(0.02)  # so as not to catch half a frame
        self.frames.append(photograph(terminal, 9))
        self.milliseconds.append(milliseconds)

    def play(self, terminal, shots, seconds_between):
        for _ in range(shots):
            terminal.listen(seconds_between)
            self.shot(terminal, 130)
        self.milliseconds[-1] = 1100

    def save(self, path):
        width, height = self.frames[0].size
        sheet = Image.new("RGB", (width, height * len(self.frames[::4])))
        for place, frame in enumerate(self.frames[::4]):
            sheet.paste(frame, (0, height * place))
        palette = sheet.quantize(128, Image.Quantize.FASTOCTREE)
        first, *rest = (f.quantize(palette=palette, dither=Image.Dither.NONE) for f in self.frames)
        first.save(path, save_all=True, append_images=rest, duration=self.milliseconds, loop=0)


def alone(film):
    with Terminal("--screen", "counts", size=SIZE) as terminal:
        film.shot(terminal, 1500, ready="quinn")
        film.shot(terminal, 200, "4", "paused")
        terminal.send("f")
        film.play(terminal, 12, 0.02)
        film.shot(terminal, 1000, ready="finished")
        film.shot(terminal, 300, "8c", "Next piece")
        terminal.send(" ")
        film.play(terminal, 14, 0.12)
        terminal.send(" mInstruct\r")
        terminal.wait_for("Instruct ─", 120)
        film.shot(terminal, 1800, "9", "Paris")
        terminal.send("0")
        terminal.wait_for(lambda text: text.count("100%") > 10)
        film.shot(terminal, 1500)
        film.shot(terminal, 2000, RIGHT, "invented It")
        film.shot(terminal, 1200, DOWN, "also practised")


def in_a_room(film):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(Server(folder, "--web", "--web-port", "0"))
        presenter = stack.enter_context(server.present("--tour", "assistants", size=SIZE))
        presenter.wait_for("ssh")
        guests = [stack.enter_context(server.join()) for _ in GUESTS]
        for guest, nickname in zip(guests, GUESTS, strict=True):
            take_nickname(guest, nickname)
            film.shot(presenter, 250, ready=nickname)
        film.milliseconds[-1] = 1000
        presenter.send(f"{F7}\x07come to answer\r")
        film.shot(presenter, 1000, ready="What percent")
        for guest, answer in zip(guests, GUESTS.values(), strict=True):
            guest.wait_for("What percent")
            guest.send(f"!{answer}\r")
        presenter.wait_for("6 answers")
        film.shot(presenter, 1200, "]", "The room says")
        film.shot(presenter, 3000, "]", "The answer")


def climb(path):
    film = Film()
    alone(film)
    in_a_room(film)
    film.save(path)
