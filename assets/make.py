"""Remake every picture here by running the real app on a pseudo-terminal: `make assets`."""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from PIL import Image

from assets.camera import photograph
from tests.terminal import F3, RIGHT, Terminal

FOLDER = Path(__file__).parent
SIZE = (120, 36)
SMOL = "HuggingFaceTB/SmolLM2-135M"
# Each is: the options, the keys to press, and some text that shows once it is ready.
STILLS = {
    "tokens": ([], "", "merge 200"),
    "counts": ([], "2", "quinn"),
    "sample": ([], "3", "lands on"),
    "train": ([], "4f", "finished"),
    "words": ([], "5", "100%"),
    "attention": ([], "6", "kneser-ney-4"),
    "scores": ([], "7", "The best is"),
    "write": ([], "8", "lands on"),
    "layers": (["--pretrained", SMOL, "--screen", "tokens"], "9", "Paris"),
    "chat": ([], "0" + RIGHT, "450 questions"),
    "chat-real": (
        ["--pretrained", f"{SMOL}-Instruct", "--screen", "tokens"],
        "0" + RIGHT * 3 + "mbase b\r",
        "this conversation alone",
    ),
    "tour": (["--tour"], F3 + "]]]]", "Counting pairs"),
}


def still(name, options, keys, ready):
    with Terminal(*options, size=SIZE) as terminal:
        terminal.wait_for("Pieces")
        terminal.send(keys)
        terminal.wait_for(ready, 60)
        terminal.settle(1)
        photograph(terminal).quantize(dither=Image.Dither.NONE).save(FOLDER / f"{name}.png")


def map_forming():
    """A whole run at the steady pace, played back about three times as fast."""
    with Terminal("--screen", "train", size=SIZE) as terminal:
        terminal.wait_for("paused")
        terminal.settle()
        frames = [photograph(terminal, 8)]
        terminal.send(" ")
        while "finished" not in terminal.text:
            terminal.listen(0.25)
            terminal.settle(0.02)  # so as not to catch half a frame
            frames.append(photograph(terminal, 8))
        for _ in range(6):
            terminal.send(RIGHT)
            terminal.settle(0.1)
            frames.append(photograph(terminal, 8))
    palette = frames[-1].quantize(96)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [700, *[110] * (len(rest) - 1), 2500]
    first.save(FOLDER / "map.gif", save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    pictures = {name: partial(still, name, *how) for name, how in STILLS.items()}
    pictures["map"] = map_forming
    for picture in map(pictures.__getitem__, sys.argv[1:] or pictures):
        with tempfile.TemporaryDirectory() as os.environ["XDG_DATA_HOME"]:  # no earlier work
            picture()
