"""From a source to a list or a text, with an account of what was read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import NamedTuple

from tinylm_tui.core.data import spelling
from tinylm_tui.core.data.text import Text
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.names import LONGEST_ITEM, Names
from tinylm_tui.display import plural, standalone
from tinylm_tui.files.formats import detection, plain
from tinylm_tui.files.formats.document import Document
from tinylm_tui.files.formats.headings import says_name
from tinylm_tui.files.formats.plain import ProseError
from tinylm_tui.files.options import Options
from tinylm_tui.files.source import Progress, Source, comes_bundled, decode, in_blocks

__all__ = [
    "LoadedNames",
    "LoadedText",
    "Options",
    "ProseError",
    "opened",
    "read_names",
    "read_text",
    "text_as_written",
]

_CELLS_AT_ONCE = 2000
_BUNDLED_NOUNS = {"names": "name", "sums": "sum"}


class LoadedNames(NamedTuple):
    label: str
    names: Names
    account: str
    source: Source
    options: Options
    noun: str
    """What to call one of them: "name" or "sum" if they surely are, or else "item"."""


class LoadedText(NamedTuple):
    label: str
    text: Text
    account: str
    source: Source
    options: Options


@contextmanager
def opened(
    source: Source, options: Options, progress: Progress, *, is_text: bool
) -> Iterator[Document]:
    """The source as a document. Any complaint about its content gets the source's name."""
    pieces = partial(decode, source, options.encoding, progress)
    try:
        yield Document(source.label, pieces, options, is_text)
    except UserError as error:
        error.args = (f"Cannot use {source.label}: {error}.",)
        raise


def _alphabet(letters: list[str]) -> str:
    shown = "".join(map(standalone, letters[:36])).replace(" ", "␣") + "…" * (len(letters) > 36)
    return f"{plural(len(letters), 'letter')} ({shown})"


def _account(document: Document, read: str) -> str:
    return f"Read {document.label}: {'; '.join([read, *document.notes])}."


def _batches(cells: Iterator[str]) -> Iterator[list[str]]:
    while batch := list(islice(cells, _CELLS_AT_ONCE)):
        yield batch


def _items(document: Document, normalise: Callable[[str], str]) -> Iterator[list[str]]:
    if (cells := detection.find_cells(document)) is None:
        blocks, split = plain.blocks_of_items(document), str.splitlines
    else:
        blocks = ("\n".join([c.replace("\n", " ") for c in batch]) for batch in _batches(cells))
        split = partial(str.split, sep="\n")
    blanks = 0
    for block in map(normalise, blocks):
        lines = split(block)
        if not block.isascii() or any(space in block for space in " \t\r\v\f\x1c\x1d\x1e\x1f"):
            lines = [" ".join(line.split()) for line in lines]
        items = list(filter(None, lines))
        blanks += len(lines) - len(items)
        if len(longest := max(items, key=len, default="")) > LONGEST_ITEM:
            raise UserError(
                f'the item "{longest[:20]}…" has {len(longest):,} letters, and the limit is '
                f"{LONGEST_ITEM}. Give it as --text, or put one item on each line"
            )
        yield items
    if blanks:
        document.notes.append(f"skipped {plural(blanks, 'blank')}")


def read_names(
    source: Source,
    options: Options,
    progress: Progress,
    *,
    normalise: Callable[[str], str] | None = None,
) -> LoadedNames:
    """`normalise` replaces the usual spelling. It is given many items at once, one to a line."""
    normalise = normalise or partial(spelling.normalise, keep_case=options.keep_case)
    with opened(source, options, progress, is_text=False) as document:
        names = Names(_items(document, normalise))
    noun = "name" if says_name(document.heading) else "item"
    if source.label in _BUNDLED_NOUNS and comes_bundled(source):
        noun = _BUNDLED_NOUNS[source.label]
    read = f"{plural(len(names), 'item')}, {_alphabet(names.tokenizer.symbols[1:])}"
    return LoadedNames(source.label, names, _account(document, read), source, options, noun)


def _passages(document: Document, cells: Iterator[str]) -> Iterator[str]:
    blanks = 0
    for batch in _batches(cells):
        passages = [f"{cell}\n" for cell in batch if cell.strip()]
        blanks += len(batch) - len(passages)
        yield "".join(passages)
    if blanks:
        document.notes.append(f"skipped {plural(blanks, 'blank')}")


def _content(document: Document) -> Iterator[str]:
    cells = detection.find_cells(document)
    return in_blocks(
        document.pieces() if cells is None else _passages(document, cells), "\n 。\u200b"
    )


def text_as_written(source: Source, options: Options, progress: Progress) -> Iterator[str]:
    """What `read_text` reads, before it is normalised, in blocks that are cut between words.

    Every line end is \\n, and one follows each cell of a column or value of a field.
    """
    with opened(source, options, progress, is_text=True) as document:
        yield from _content(document)


def whole_text(source: Source, options: Options, progress: Progress = lambda _: None) -> str:
    return "".join(text_as_written(source, options, progress))


def read_text(source: Source, options: Options, progress: Progress) -> LoadedText:
    with opened(source, options, progress, is_text=True) as document:
        text = Text(map(spelling.normalise_text, _content(document)))
    words, letters = plural(text.tokens, "word"), _alphabet(text.letters.symbols)
    account = _account(document, f"{words}, {len(text.tokenizer):,} different, {letters}")
    return LoadedText(source.label, text, account, source, options)
