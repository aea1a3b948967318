"""The data that the options ask for."""

from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from tinylm_tui.api.data import find_source
from tinylm_tui.cli.output import ProgressBar, note
from tinylm_tui.core.errors import UserError
from tinylm_tui.files.ambiguity import AmbiguityError
from tinylm_tui.files.reading import LoadedNames, LoadedText, Options, read_names, read_text
from tinylm_tui.files.source import (
    BUNDLED_LISTS,
    BUNDLED_TEXTS,
    Progress,
    Source,
    is_bundled,
    locate,
)

if TYPE_CHECKING:
    from tinylm_tui.core.data.facts import Facts
    from tinylm_tui.core.snapshot import Snapshot

Loaded = TypeVar("Loaded", LoadedNames, LoadedText)


def _beside_a_list(arguments: Namespace) -> bool:
    """Whether a list of the user's own is given, and so has first claim on --column and its kin."""
    return arguments.names is not None and not is_bundled(arguments.names, BUNDLED_LISTS)


def _load(
    arguments: Namespace,
    typed: str | None,
    choices: dict[str, str],
    options: Options,
    read: Callable[[Source, Options, Progress], Loaded],
) -> Loaded:
    source, options = find_source(typed, choices, options)
    with ProgressBar(f"Reading {source.label}") as progress:
        loaded = read(source, options, progress)
    if typed and arguments.command not in ("explore", "present"):
        note(loaded.account)
    return loaded


def _options(arguments: Namespace) -> Options:
    return Options(arguments.encoding, arguments.column, arguments.lines, arguments.no_heading)


def load_names(arguments: Namespace) -> LoadedNames:
    options = _options(arguments)._replace(keep_case=arguments.keep_case)
    return _load(arguments, arguments.names, BUNDLED_LISTS, options, read_names)


def data_of_run(
    arguments: Namespace, snapshot: "Snapshot", typed: str, at_hand: LoadedNames
) -> LoadedNames:
    """The list that a checkpoint learned from. It is looked for only if --names was not given."""
    from tinylm_tui.files import checkpoints, run_data

    if arguments.names is not None:
        return checkpoints.data_for(snapshot, typed, at_hand)
    with ProgressBar("Finding its list") as progress:
        found = run_data.find_run_data(snapshot, typed, at_hand, progress)
    if found is not at_hand:
        note(found.account)
    return found


def load_facts(arguments: Namespace) -> "Facts | None":
    if arguments.facts is None:
        return None
    from tinylm_tui.files.facts import read_facts

    facts, account = read_facts(locate(arguments.facts, {}), arguments.encoding)
    if arguments.command != "explore":
        note(account)
    return facts


def text_options(arguments: Namespace) -> Options:
    options = Options() if _beside_a_list(arguments) else _options(arguments)
    return options._replace(encoding=arguments.text_encoding or arguments.encoding)


def load_text(arguments: Namespace) -> LoadedText:
    options = text_options(arguments)
    try:
        return _load(arguments, arguments.text, BUNDLED_TEXTS, options, read_text)
    except AmbiguityError as error:
        if _beside_a_list(arguments):
            raise UserError(
                f"{error} Beside --names, though, those options are for the list: leave out "
                "--text and open the text with Ctrl+O, or save it as plain text."
            ) from None
        raise


def text_of_run(
    arguments: Namespace, snapshot: "Snapshot", typed: str, at_hand: LoadedText
) -> LoadedText:
    """The text that a checkpoint learned from. It is looked for only if --text was not given."""
    from tinylm_tui.files import run_data, texts

    if arguments.text is not None:
        return texts.text_for(snapshot, typed, at_hand)
    with ProgressBar("Finding its text") as progress:
        found = run_data.find_run_text(snapshot, typed, at_hand, progress)
    if found is not at_hand:
        note(found.account)
    return found


def wants_text(arguments: Namespace, *snapshots: "Snapshot") -> bool:
    """For train and scores. If no data is named, the model or the checkpoints decide."""
    if arguments.text is not None or arguments.names is not None:
        return arguments.text is not None
    if snapshots:
        return snapshots[0].network.reads == "text"
    return bool(arguments.model == "gpt")


def wants_words(arguments: Namespace) -> bool:
    return bool(arguments.words or arguments.text is not None)
