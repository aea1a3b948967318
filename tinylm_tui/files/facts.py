"""A world's facts as a table. docs/assistant.md describes it."""

import unicodedata
from typing import NamedTuple

from tinylm_tui.core.data.facts import Facts
from tinylm_tui.core.errors import UserError
from tinylm_tui.display import plural
from tinylm_tui.files.formats import delimited, markdown
from tinylm_tui.files.formats.document import Document, excerpt
from tinylm_tui.files.formats.table_edges import Row, filled
from tinylm_tui.files.options import Options
from tinylm_tui.files.reading import opened
from tinylm_tui.files.source import Source

_MOST_BYTES = 500_000


class LoadedFacts(NamedTuple):
    facts: Facts
    account: str


def _cell(written: str) -> str:
    return " ".join(
        unicodedata.normalize("NFC", written).replace("\u200b", "").replace("’", "'").split()
    )


def _attribute(heading: str) -> str:
    """It will stand in the middle of a sentence."""
    return heading.lower() if heading.istitle() or len(heading) > 4 else heading


def _table(document: Document) -> tuple[Row, list[Row]]:
    found = markdown.table_rows(document) or delimited.table_rows(document)
    rows = [[*map(_cell, row)] for row in found if row]
    for top, row in enumerate(rows):
        if "name" in map(str.lower, row) and filled(row) > 1:
            document.note_skipped(top, "title row", " ".join(rows[0]))
            return row, [other for other in rows[top + 1 :] if other != row]
    raise UserError(
        'it needs a row of headings: "name", and then each kind of fact, as in name,home,food'
    )


def _facts(document: Document) -> Facts:
    headings, rows = _table(document)
    first = [*map(str.lower, headings)].index("name")
    # Before the names, a column with no heading only numbers the rows.
    columns = [first, *(p for p, heading in enumerate(headings) if heading and p != first)]
    table = []
    for row in rows:
        cells = tuple(row[place] if place < len(row) else "" for place in columns)
        if any(cell and place > first and place not in columns for place, cell in enumerate(row)):
            raise UserError(
                f'the row of "{excerpt(cells[0])}" has a cell with no heading above it. Put '
                "quotes around a value that has a comma"
            )
        if not cells[0] and any(cells):
            raise UserError(f'the row "{excerpt(" ".join(row))}" has no name')
        table += [cells] if cells[0] else []
    try:
        return Facts(tuple(_attribute(headings[p]) for p in columns[1:]), (*dict.fromkeys(table),))
    except UserError as error:
        raise UserError(f"{str(error)[0].lower()}{str(error)[1:-1]}") from None


def read_facts(source: Source, encoding: str = "utf-8") -> LoadedFacts:
    if len(source.data) > _MOST_BYTES:
        raise UserError(f"Cannot use {source.label}: a table of facts is at most 500 kB.")
    with opened(source, Options(encoding), lambda _: None, is_text=False) as document:
        facts = _facts(document)
    read = f"{plural(len(facts.values), 'fact')} about {plural(len(facts.creatures), 'name')}"
    notes = [f"{read} ({', '.join(facts.attributes)})", *document.notes]
    return LoadedFacts(facts, f"Read {source.label}: {'; '.join(notes)}.")
