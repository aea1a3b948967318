"""The data that the options ask for."""

from argparse import Namespace

from tinylm_tui.cli.output import ProgressBar, note
from tinylm_tui.core.errors import UserError
from tinylm_tui.files.reading import LoadedNames, LoadedText, Options, read_names, read_text
from tinylm_tui.files.source import BUNDLED_LISTS, BUNDLED_TEXTS, Source, bundled, locate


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
    return source, Options(arguments.encoding, arguments.column, arguments.lines)


def load_names(arguments: Namespace) -> LoadedNames:
    source, options = _source(arguments, arguments.names, BUNDLED_LISTS)
    with ProgressBar(f"Reading {source.label}") as progress:
        loaded = read_names(source, options, progress)
    if arguments.names and arguments.command != "explore":
        note(loaded.account)
    return loaded


def load_text(arguments: Namespace) -> LoadedText:
    source, options = _source(arguments, arguments.text, BUNDLED_TEXTS)
    with ProgressBar(f"Reading {source.label}") as progress:
        loaded = read_text(source, options, progress)
    if arguments.text and arguments.command != "explore":
        note(loaded.account)
    return loaded


def wants_words(arguments: Namespace) -> bool:
    return bool(arguments.words or arguments.text is not None)
