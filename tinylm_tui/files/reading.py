"""From a source to a list or a text, with an account of what was read."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import NamedTuple

from tinylm_tui.core.errors import UserError
from tinylm_tui.core.names import LONGEST_ITEM, Names
from tinylm_tui.core.spelling import normalise
from tinylm_tui.core.text import Text
from tinylm_tui.display import plural, standalone
from tinylm_tui.files.source import Progress, Source, blocks
from tinylm_tui.files.tables import NAME_HEADINGS, best_delimiter, read_column

_SENTENCE_MARK = r"[^\W\d]{2}[.,;:!?।،؟][\"'”»)]*(\s|$)|[。，！？]"
_AS_TEXT = "Give it as --text, or put one item on each line"


class ProseError(UserError):
    """What was given as a list reads like a text."""


class Options(NamedTuple):
    encoding: str = "utf-8"
    column: str | None = None
    lines: bool = False
    """Take each line as an item, even if the file looks like a table or like prose."""
    no_heading: bool = False


class LoadedNames(NamedTuple):
    label: str
    names: Names
    account: str


class LoadedText(NamedTuple):
    label: str
    text: Text
    account: str


@contextmanager
def _naming(source: Source) -> Iterator[None]:
    """Put the source's name into any complaint about its content."""
    try:
        yield
    except UserError as error:
        error.args = (f"Cannot use {source.label}: {error}.",)
        raise


def _alphabet(letters: list[str]) -> str:
    shown = "".join(map(standalone, letters[:36])).replace(" ", "␣") + "…" * (len(letters) > 36)
    return f"{plural(len(letters), 'letter')} ({shown})"


def _is_prose(lines: list[str]) -> bool:
    words = sum(len(line.split()) + len(re.findall("[。，]", line)) * 3 for line in lines)
    sentences = sum(bool(re.search(_SENTENCE_MARK, line)) for line in lines)
    capped = sum(len(line) > LONGEST_ITEM for line in lines)
    return (words >= 3.5 * len(lines) and sentences >= 0.5 * len(lines)) or capped * 2 > len(lines)


def _delimiter(source: Source, options: Options, sample: list[str]) -> str | None:
    """What separates the columns, if this is a table."""
    declared = options.column is not None or source.label.lower().endswith((".csv", ".tsv"))
    if not declared and not any(re.search("[\t;,|]", line.strip()) for line in sample):
        return None
    delimiter, share = best_delimiter(sample)
    if declared or (delimiter == "\t" and share >= 0.5 and not _is_prose(sample)):
        return delimiter
    headed = any(cell.strip() in NAME_HEADINGS for cell in sample[0].split(delimiter))
    tight = delimiter == "\t" or f"{delimiter} " not in "".join(sample)
    return delimiter if share >= 0.7 and (headed or tight or not _is_prose(sample)) else None


def _cells(
    source: Source, options: Options, text: Iterator[str], notes: list[str]
) -> Iterator[list[str]]:
    """Batches of would-be items: the lines, or the cells of one column."""
    first = next((block for block in text if block.strip()), "")
    text = chain([first], text)
    sample = [line[:1000] for line in first.split("\n", 400)[:400] if line.strip()][:200]
    if sample and not options.lines:
        if delimiter := _delimiter(source, options, sample):
            lines = (line + "\n" for block in text for line in block.split("\n"))
            cells = read_column(lines, delimiter, options.column, options.no_heading, notes)
            while batch := list(islice(cells, 20_000)):
                yield [" ".join(cell.split()) for cell in batch]
            return
        if _is_prose(sample):
            raise ProseError(
                f"it looks like prose, not a list. {_AS_TEXT}; or insist with --lines or --column"
            )
        if (
            (top := sample[0].strip()) in NAME_HEADINGS
            and len(sample) > 1
            and not options.no_heading
        ):
            notes.append(f'skipped the heading "{top}"')
            text = chain([next(text).lstrip().removeprefix(top).lstrip()], text)
    for block in text:
        batch = block.splitlines()
        spaced = not block.isascii() or any(space in block for space in " \t\x1f")
        yield [" ".join(line.split()) for line in batch] if spaced else batch


def read_names(source: Source, options: Options, progress: Progress) -> LoadedNames:
    notes: list[str] = []
    blanks = 0

    def items() -> Iterator[list[str]]:
        nonlocal blanks
        text = map(normalise, blocks(source, options.encoding, progress, "\n"))
        for cells in _cells(source, options, text, notes):
            batch = list(filter(None, cells))
            blanks += len(cells) - len(batch)
            if len(longest := max(batch, key=len, default="")) > LONGEST_ITEM:
                raise UserError(
                    f'the item "{longest[:20]}…" has {len(longest):,} letters, and the limit is '
                    f"{LONGEST_ITEM}. {_AS_TEXT}"
                )
            yield batch

    with _naming(source):
        names = Names(items())
    if blanks:
        notes.append(f"skipped {plural(blanks, 'blank')}")
    read = f"{plural(len(names), 'item')}, {_alphabet(names.vocabulary.symbols[1:])}"
    return LoadedNames(source.label, names, f"Read {source.label}: {'; '.join([read, *notes])}.")


def read_text(source: Source, options: Options, progress: Progress) -> LoadedText:
    with _naming(source):
        text = Text(map(normalise, blocks(source, options.encoding, progress, "\n 。")))
    read = f"{plural(text.tokens, 'word')}, {len(text.vocabulary):,} different"
    account = f"Read {source.label}: {read}, {_alphabet(text.letters.symbols)}."
    return LoadedText(source.label, text, account)
