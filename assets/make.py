"""Remake every picture here by running the real app on a pseudo-terminal: `make assets`."""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from PIL import Image

from assets.camera import photograph
from assets.climb import climb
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
    "chat": ([], "0" + RIGHT, "invents"),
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
        terminal.settle(2)
        photograph(terminal).quantize(dither=Image.Dither.NONE).save(FOLDER / f"{name}.png")


if __name__ == "__main__":
    pictures = {name: partial(still, name, *how) for name, how in STILLS.items()}
    pictures["climb"] = partial(climb, FOLDER / "climb.gif")
    for picture in map(pictures.__getitem__, sys.argv[1:] or pictures):
        with tempfile.TemporaryDirectory() as os.environ["XDG_DATA_HOME"]:  # no earlier work
            picture()
