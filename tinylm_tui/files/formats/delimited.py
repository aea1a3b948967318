"""Tables whose cells are separated by commas, semicolons, tabs or bars."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from tinylm_tui.core.errors import UserError
from tinylm_tui.files.formats.document import Document, excerpt
from tinylm_tui.files.formats.headings import NAME_HEADINGS, fold
from tinylm_tui.files.formats.plain import is_prose
from tinylm_tui.files.formats.table_edges import Row
from tinylm_tui.files.formats.tables import read_column
from tinylm_tui.files.source import MOST_BYTES

csv.field_size_limit(MOST_BYTES)  # one cell may be a whole book


def _best_delimiter(head: str) -> tuple[str, float]:
    """The delimiter that cuts the rows most evenly, and the share of rows that it cuts."""
    lines = [f"{line.strip(' ')}\n" for line in head.split("\n", 2000)[:2000] if line.strip()]
    scores = {}
    for delimiter in "\t;,|":
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        widths = [len(row) for row in islice(rows, 60) if "".join(row).strip()]
        cut = [width for width in widths if width > 1]
        if len(cut) >= 3 and len(widths) < 2 * len(cut) and min(widths[-len(cut) :]) > 1:
            widths = cut  # the others are all above the table, as a title is
        if cut:
            scores[delimiter] = max(Counter(cut).values()) / len(widths), len(cut) / len(widths)
    best = max(scores, key=scores.__getitem__, default=",")
    return best, scores.get(best, (0, 0))[1]


def _is_table(sample: list[str], delimiter: str, share: float) -> bool:
    if delimiter == "\t" and share >= 0.5 and not is_prose(sample):
        return True
    headed = any(fold(cell) in NAME_HEADINGS for cell in sample[0].split(delimiter))
    tight = delimiter == "\t" or f"{delimiter} " not in "".join(sample)
    return share >= 0.7 and (headed or tight or not is_prose(sample))


def _swallowed_rows(row: Row, delimiter: str, *, is_text: bool) -> bool:
    """Whether a cell of several lines is really several rows, run together by stray quotes.

    Two ditto marks are valid CSV. What gives them away is that each line is as wide as a row.
    """
    for place, cell in enumerate(row):
        if "\n" not in cell:
            continue
        if delimiter == "\t" and ("\t" in cell or (cell.endswith("\n") and not is_text)):
            return True
        edges, bare = ("\n", delimiter), cell.strip(" ")
        is_ditto = bare.startswith(edges) and bare.endswith(edges)
        if len(row) == 1:
            return is_ditto and not is_text
        counts = [line.count(delimiter) for line in cell.split("\n")]
        counts[0] += place
        counts[-1] += len(row) - 1 - place
        widths = {count + 1 for count in counts}
        if is_ditto and delimiter in (bare[0], bare[-1]) and min(widths) > 1:
            return True
        # In writing, a comma comes before a space or inside a number.
        if widths == {len(row)} and re.search(rf"[{delimiter}](?!\s|$|\d{{3}})", cell):
            return True
    return False


def _rows(document: Document, delimiter: str) -> Iterator[Row]:
    # Joined files leave byte-order marks in the middle, where they would hide an opening quote.
    lines = (line.lstrip("\ufeff") + "\n" for line in document.lines())
    # A TSV may have bare quotes, so long as none runs on into the rows below.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=delimiter != "\t")
    done = 0
    try:
        for row in reader:
            runs_on = reader.line_num > done + 1
            if runs_on and _swallowed_rows(row, delimiter, is_text=document.is_text):
                raise csv.Error(f'one in the row of "{excerpt(row[0])}" runs on into the next')
            cells = [cell.strip() for cell in row]
            if not any(cells):
                yield []
            elif done or cells[0].lower() != "sep=":  # Excel's hint is not a row
                yield cells
            done = reader.line_num
    except csv.Error as error:
        raise UserError(
            f"line {done + 1:,} has broken quotes ({error}). Take out the stray quote, "
            "or see --lines"
        ) from None


def _hinted(document: Document) -> str | None:
    hint = re.match("sep=([\t;,|])\n", document.head, re.IGNORECASE)
    return hint[1] if hint else None


def table_rows(document: Document) -> Iterator[Row]:
    """Of a file that is known to be a table."""
    return _rows(document, _hinted(document) or _best_delimiter(document.head)[0])


def read(document: Document, declared: bool) -> Iterator[str] | None:
    """With `declared`, it is a table even if it has only one column."""
    if declared or _hinted(document) or _is_table(document.sample, *_best_delimiter(document.head)):
        return read_column(document, table_rows(document))
    return None
