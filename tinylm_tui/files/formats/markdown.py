"""The tables or code fences of a Markdown page, without the writing around them."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tinylm_tui.core.names import LONGEST_ITEM
from tinylm_tui.files.formats.bullets import marked_lines
from tinylm_tui.files.formats.document import Document
from tinylm_tui.files.formats.table_edges import Row
from tinylm_tui.files.formats.tables import read_column

MOST_CHARACTERS = 1_000_000
"""The parser holds a whole page, at some hundreds of bytes a cell."""

_MOST_LINES_AROUND = 10
_MARKUP = re.compile(r"[*_`\[<&\\]")


@cache
def _parser(*, inline: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("table")
    return parser if inline else parser.disable("inline")


def without_markup(cell: str) -> str:
    """What a reader sees: "**[Otter](otter.html)**" gives "Otter"."""
    if len(cell) > 8 * LONGEST_ITEM or not _MARKUP.search(cell):
        return cell
    parts = _parser(inline=True).parseInline(cell)[0].children or []
    return "".join(
        " " if part.content.startswith("<br") else part.content
        for part in parts
        if part.type in ("text", "code_inline") or part.content.startswith("<br")
    )


def _tables(tokens: list[Token]) -> list[list[Row]]:
    tables: list[list[Row]] = []
    for before, token in pairwise(tokens):
        if before.type == "table_open":
            tables.append([])
        if token.type == "tr_open":
            tables[-1].append([])
        elif before.type in ("th_open", "td_open"):
            tables[-1][-1].append(without_markup(token.content).strip())
    return tables


def _joined(tables: list[list[Row]]) -> Iterator[Row]:
    """Several tables as one, with a column for each different heading."""
    places: dict[tuple[str, int], int] = {}
    layouts = []
    for table in tables:
        seen: Counter[str] = Counter()  # one table may have the same heading twice
        layout = []
        for heading in table[0]:
            seen[heading] += 1
            layout.append(places.setdefault((heading, seen[heading]), len(places)))
        layouts.append(layout)
    yield [heading for heading, _ in places]
    for table, layout in zip(tables, layouts, strict=True):
        for cells in table[1:]:
            by_place = dict(zip(layout, cells, strict=True))
            yield (
                [by_place.get(place, "") for place in range(max(layout) + 1)] if any(cells) else []
            )


def _page(document: Document) -> str | None:
    """The whole text, or None if it is too long to parse."""
    page = ""
    for piece in document.pieces():
        if len(page := page + piece) > MOST_CHARACTERS:
            return None
    return page


def table_rows(document: Document) -> Iterator[Row] | None:
    """If the page has tables. If it has code fences, it is narrowed to them."""
    tokens = _parser(inline=False).parse(_page(document) or "")
    if fenced := "".join(token.content for token in tokens if token.type == "fence"):
        document.narrow(lambda: [fenced])
        tokens = _parser(inline=False).parse(fenced)
    return _joined(tables) if (tables := _tables(tokens)) else None


def read(document: Document) -> Iterator[str] | None:
    """A table's cells. For code fences, the document is narrowed to them and None returned."""
    is_named = document.is_named(".md", ".markdown")
    if (page := _page(document)) is None:
        if is_named or document.head.startswith(("```", "~~~", "|")):
            raise document.ask(
                f"it is Markdown of over {MOST_CHARACTERS:,} characters, which is the limit. Save "
                "it as CSV",
                "This is too long to read as Markdown",
            )
        return None
    tokens, lines = _parser(inline=False).parse(page), page.split("\n")
    spans = {
        kind: {n for token in tokens if token.type == kind and token.map for n in range(*token.map)}
        for kind in ("table_open", "fence")
    }
    kind = max(spans, key=lambda kind: len(spans[kind]))
    inside = spans[kind]
    around = [line for number, line in enumerate(lines) if number not in inside and line.strip()]
    if not inside or marked_lines(around) > len(inside):
        return None
    fences = [token for token in tokens if token.type == "fence"]
    if not is_named:
        # A list may have a line of tildes in it, and a cell of a table may have a page in it.
        ends = [lines[fence.map[0] + 1 : fence.map[1]][-1:] for fence in fences if fence.map]
        is_closed = all("".join(end).lstrip().startswith(("```", "~~~")) for end in ends)
        is_in_cell = (
            bool(around) and document.is_named(".csv", ".tsv") and '"' in around[0] + around[-1]
        )
        is_unclosed = kind == "fence" and around and not is_closed
        if len(around) > _MOST_LINES_AROUND or is_unclosed or is_in_cell:
            return None
    if kind == "fence":
        document.notes.append("took what is inside the code fence")
        document.note_skipped(len(around), "other line", "".join(around[:1]))
        content = "".join(fence.content for fence in fences)
        document.narrow(lambda: [content])
        return None
    document.note_skipped(len(around), "other line", "".join(around[:1]))
    tables = _tables(tokens)
    return read_column(document, _joined(tables), headed=any(tables[0][0]))
