"""What is measured on: the reference data if it is there, and odd shapes made from it."""

import random
import re
from pathlib import Path

from tinylm_tui.files.source import bundled_path

_THINGS = "owl", "fox", "hare", "newt", "wren", "toad", "mole", "pike"


class Inputs:
    SHAPES = "tiny", "usual", "x10", "wide"

    def __init__(self, folder, reference):
        self.folder = folder
        self.names = (
            Path(reference, "makemore-names.txt") if reference else bundled_path("names.txt")
        )
        self.text = (
            Path(reference, "shakespeare.txt") if reference else bundled_path("moby-dick.txt")
        )
        names, text = self.names.read_text().split(), self.text.read_text()
        chance, han = random.Random(1), [chr(0x4E00 + n) for n in range(3000)]

        # Each copy has a letter doubled in some words, so that it brings new words and contexts.
        def varied(source):
            copies = (
                re.sub(rf"\b{letter}(?=\w{{4}})", letter * 2, source) for letter in "abcdhlmst"
            )
            return "\n".join([source, *copies])

        weights = [1 / (rank + 10) for rank in range(3000)]
        wide = [
            "".join(chance.choices(han, weights, k=chance.choice([2, 3]))) for _ in range(30_000)
        ]
        self.big_text = self._write("big-text", varied(text))
        self.big_names = self._write("big-names", varied("\n".join(names)))
        self.wide_names = self._write("wide-names", "\n".join(han + wide))
        self.tiny_names = self._write("tiny-names", "\n".join(names[:8]))
        self.short_names = self._write("short-names", "\n".join(names[:1000]))
        self.tiny_text = self._write("tiny-text", text[:500])
        self.lists = self.tiny_names, self.names, self.big_names, self.wide_names
        self.texts = self.tiny_text, self.text, self.big_text, self.wide_names
        titles = sorted({name.title() for name in names})[::70]
        parts = titles[:4], titles[:33], titles[:330], wide[:100]
        self.tables = [self._table(*pair) for pair in zip(self.SHAPES, parts, strict=True)]

    def _table(self, shape, names):
        chance = random.Random(1)
        rows = (",".join([name, *chance.choices(_THINGS, k=3)]) for name in sorted({*names}))
        return self._write(f"{shape}.csv", "\n".join(["name,pet,badge,toy", *rows]))

    def _write(self, name, content):
        (self.folder / name).write_text(content, "utf-8")
        return self.folder / name
