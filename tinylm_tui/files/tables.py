"""Finding the items in a CSV or TSV table."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

from tinylm_tui.core.errors import UserError
from tinylm_tui.core.spelling import normalise
from tinylm_tui.display import plural

Row = list[str]

NAME_HEADINGS = (
    *("name", "names", "first name", "full name", "vorname", "nachname", "nom", "prénom"),
    *("nombre", "apellido", "cognome", "naam", "voornaam", "navn", "namn", "imię", "имя"),
    *("фамилия", "όνομα", "नाम", "姓名", "名字", "名前", "氏名", "이름"),
)

_NUMBER = re.compile(r"[\d\W]*\d[\d\W]*")
_SAMPLE = 60


class ColumnError(UserError):
    """It takes a person to say which column holds the items."""

    def __init__(self, message: str, columns: list[str]) -> None:
        super().__init__(message)
        self.columns = columns
        """The cells of the first row."""


def _rows(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for row in reader:
            # A TSV may have bare quotes, so long as none runs on into the rows below.
            if delimiter == "\t" and any("\n" in c and ("\t" in c or c[-1] == "\n") for c in row):
                raise csv.Error(f'one that opens in the row of "{row[0][:24]}" never closes')
            if any(cells := [cell.strip() for cell in row]):
                yield cells
    except csv.Error as error:
        raise UserError(f"line {reader.line_num:,} has broken quotes ({error})") from None


def best_delimiter(lines: list[str]) -> tuple[str, float]:
    """The delimiter that cuts the most lines into columns, and the share of lines that it cuts."""
    scores = {}
    for delimiter in "\t;,|":
        widths = [len(row) for row in _rows(lines[:_SAMPLE], delimiter)]
        cut = [width for width in widths if width > 1]
        agreeing = max(Counter(cut).values(), default=0)
        scores[delimiter] = agreeing, len(cut) / max(1, len(widths))
    best = max(scores, key=scores.__getitem__)
    return (best, scores[best][1]) if scores[best][0] else (",", 0.0)


def says_name(row: Row) -> bool:
    """Whether the row is plainly one of headings."""
    return any(
        cell in NAME_HEADINGS or re.search(r"(\b|_|first|last|sur|full)names?\b", cell)
        for cell in row
    )


def _tops_numbers(first: Row, rest: list[Row]) -> bool:
    """Words above a column of numbers are probably headings."""
    for place, cell in enumerate(first):
        below = [row[place] for row in rest if place < len(row) and row[place]]
        if cell and below and not _NUMBER.fullmatch(cell) and all(map(_NUMBER.fullmatch, below)):
            return True
    return False


def _first_row(sample: list[Row], heading: str) -> int:
    """Where the table starts, below any title."""
    filled = [sum(map(bool, row)) for row in sample]
    wide = 2 * sum(count > 1 for count in filled) >= len(filled)
    for place, row in enumerate(sample[: 10 if wide else 4]):
        if heading in row and (filled[place] > 1) == wide:
            return place
    return next(place for place, count in enumerate(filled) if count > 1 or not wide)


def _choose(first: Row, used: list[int], column: str | None) -> int:
    if column is None and len(used) == 1:
        return used[0]
    heading = "name" if column is None else column
    if column and column.isdecimal() and len(column) < 9 and int(column) - 1 in used:
        return int(column) - 1
    if first.count(heading) == 1:
        return first.index(heading)
    listed = ", ".join(f'{place + 1} "{cell[:24]}"' for place, cell in enumerate(first[:12]))
    if column is None:
        trouble = "it looks like a table, and no one column is headed name"
    else:
        trouble = f'it has no one column "{column}"'
    raise ColumnError(
        f"{trouble}. Choose with --column ({listed}), or take each whole line with --lines", first
    )


def _without_total(rows: Iterable[Row], notes: list[str]) -> Iterator[Row]:
    """A spreadsheet often ends in a row of sums."""
    for row, following in pairwise(chain(rows, [[]])):
        if not following:
            label, *sums = filter(None, row)
            if label.rstrip("s:") in ("total", "grand total", "sum") and sums:
                notes.append(f'skipped the last row, "{label}"')
                return
        yield row


def read_column(
    lines: Iterable[str], delimiter: str, column: str | None, no_heading: bool, notes: list[str]
) -> Iterator[str]:
    """The cells of the column that holds the items, from normalised lines."""
    column = column and normalise(column).strip()
    rows = (row for row in _rows(lines, delimiter, strict=delimiter != "\t") if row[0] != "sep=")
    if not (sample := list(islice(rows, _SAMPLE))):
        return
    top = _first_row(sample, "name" if not column or column.isdecimal() else column)
    first, rest = sample[top], sample[top + 1 :]
    used = sorted({place for row in sample[top:] for place, cell in enumerate(row) if cell})
    first = first + [""] * (used[-1] + 1 - len(first))
    place = _choose(first, used, column)
    if top:
        notes.append(f"skipped {plural(top, 'title row')}")
    certain = (first[place] == column and column != str(place + 1)) or says_name(first)
    if not no_heading and (certain or _tops_numbers(first, rest)):
        doubt = " (if that is an item, give --no-heading)" * (not certain)
        notes.append(f'column "{first[place]}"{doubt}')
        heading = sample[top]
        body: Iterable[Row] = (row for row in chain(rest, rows) if row != heading)
    else:
        notes.append(f'column {place + 1}, with no heading: "{first[place]}" is the first item')
        body = chain([first], rest, rows)
    for row in _without_total(body, notes):
        if len(used) == 1 and any(row[place + 1 :]):
            raise UserError(
                f'"{row[place]}" has more cells after it than the rows above; see --lines'
            )
        yield row[place] if place < len(row) else ""
