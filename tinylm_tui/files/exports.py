"""Curves, scores and facts as CSV, for spreadsheets."""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tinylm_tui.core.data.facts import Facts
from tinylm_tui.core.progress import Progress
from tinylm_tui.display import visible

# Where the comma is the decimal mark, a spreadsheet starts a new cell at each semicolon.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-=+@＝＋－＠])""")

Cell = str | float | None


class ScoreRow(NamedTuple):
    label: str
    parameters: int
    seconds: float | None
    train_loss: float
    held_out_loss: float | None
    share_right: float | None = None


def _cell(value: Cell) -> str:
    if isinstance(value, str):
        return _FORMULA.sub(r"\1'", visible(value))
    if value is None or math.isnan(value):
        return ""
    return f"{value:.6f}" if isinstance(value, float) else str(value)


def as_csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return codecs.BOM_UTF8 + text.getvalue().encode()  # without the mark, Excel guesses wrongly


def facts_csv(facts: Facts) -> bytes:
    return as_csv([("name", *facts.attributes), *facts.rows])


def curve_csv(progress: Progress) -> bytes:
    rows = [(at.step, at.seconds, at.training, at.held_out) for at in progress.curve]
    return as_csv([("step", "seconds", "train_loss", "held_out_loss"), *rows])


def scores_csv(rows: Iterable[ScoreRow]) -> bytes:
    """The last column is left out if no row has a share right."""
    table = [ScoreRow(*row) for row in rows]
    columns = None if any(row.share_right is not None for row in table) else -1
    lines: list[Sequence[Cell]] = [("model", *ScoreRow._fields[1:]), *table]
    return as_csv(line[:columns] for line in lines)
