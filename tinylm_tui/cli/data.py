"""The data that the options ask for."""

from argparse import Namespace
from collections.abc import Callable
from typing import TypeVar

from tinylm_tui.cli.output import ProgressBar, note
from tinylm_tui.core.errors import UserError
from tinylm_tui.files.reading import LoadedNames, LoadedText, Options, read_names, read_text
from tinylm_tui.files.source import BUNDLED_LISTS, BUNDLED_TEXTS, Progress, Source, bundled, locate

Loaded = TypeVar("Loaded", LoadedNames, LoadedText)


def _source(
    arguments: Namespace, typed: str | None, choices: dict[str, str]
) -> tuple[Source, Options]:
    if typed is None:
        return bundled(next(iter(choices))), Options()
    if typed == "-" and arguments.command == "explore":
        raise UserError("The app reads keys from standard input, so give it a file instead of -.")
    source = locate(typed, choices)
    if typed in choices and source == bundled(typed):
        return source, Options()
    encoding = (choices is BUNDLED_TEXTS and arguments.text_encoding) or arguments.encoding
    return source, Options(encoding, arguments.column, arguments.lines, arguments.no_heading)


def _load(
    arguments: Namespace,
    typed: str | None,
    choices: dict[str, str],
    read: Callable[[Source, Options, Progress], Loaded],
) -> Loaded:
    source, options = _source(arguments, typed, choices)
    with ProgressBar(f"Reading {source.label}") as progress:
        loaded = read(source, options, progress)
    if typed and arguments.command != "explore":
        note(loaded.account)
    return loaded


def load_names(arguments: Namespace) -> LoadedNames:
    if arguments.command in ("train", "scores") and arguments.text and not arguments.names:
        raise UserError("Networks learn from a list, not from prose. Give one with --names.")
    return _load(arguments, arguments.names, BUNDLED_LISTS, read_names)


def load_text(arguments: Namespace) -> LoadedText:
    return _load(arguments, arguments.text, BUNDLED_TEXTS, read_text)


def wants_words(arguments: Namespace) -> bool:
    return bool(arguments.words or arguments.text is not None)
