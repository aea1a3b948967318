"""Opening other data. Nothing changes until it has been read whole."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tinylm_tui.core.errors import UserError
from tinylm_tui.files import access, source
from tinylm_tui.files.ambiguity import AmbiguityError
from tinylm_tui.files.reading import (
    LoadedNames,
    LoadedText,
    Options,
    ProseError,
    read_names,
    read_text,
)
from tinylm_tui.ui.dialogs.picker import Choice, Picker
from tinylm_tui.ui.dialogs.prompt import PathPrompt, Prompt
from tinylm_tui.ui.host import Host


class _Wanted(NamedTuple):
    is_text: bool
    fetch: Callable[[], source.Source]
    options: Options = Options()
    draft: str = ""
    """The box that it was typed into, which keeps it until it has been used."""

    def read(self, progress: source.Progress) -> LoadedNames | LoadedText:
        progress(0)
        loaded = (read_text if self.is_text else read_names)(self.fetch(), self.options, progress)
        if isinstance(loaded, LoadedNames):
            assert loaded.names.fingerprint  # worked out here, where no key waits for it
        return loaded


def choose_data(host: Host) -> None:
    choices = []
    for is_text, kind, sets, aside in (
        (False, "List", source.BUNDLED_LISTS, "one item a line"),
        (True, "Text", source.BUNDLED_TEXTS, "a book, or any prose"),
    ):
        if not access.is_locked():
            choices.append(Choice(f"{kind}: open a file", partial(_ask_path, host, is_text), aside))
        choices.append(Choice(f"{kind}: paste or type", partial(_ask_paste, host, is_text), aside))
        for name, about in sets.items():
            wanted = _Wanted(is_text, partial(source.bundled, name))
            choices.append(Choice(f"{kind}: {name}", partial(_load, host, wanted), about))
    aside = "a table, for Chat"
    if not access.is_locked():
        choices.append(Choice("Facts: open a file", partial(_ask_facts, host, pasted=False), aside))
    choices.append(Choice("Facts: paste or type", partial(_ask_facts, host, pasted=True), aside))
    host.open(Picker(host, "Choose the data", choices))


def _ask_facts(host: Host, *, pasted: bool) -> None:
    from tinylm_tui.ui.flows.world import ask_for_pasted_table, ask_for_table

    (ask_for_pasted_table if pasted else ask_for_table)(host)


def _ask_path(host: Host, is_text: bool) -> None:
    def given(path: str) -> None:
        with access.user_path(path, "read") as file:
            if not file.is_file():  # a pipe or the terminal itself would never finish
                raise UserError(f"There is no file at {path}.")
        _load(host, _Wanted(is_text, partial(source.from_file, path)))

    about = "Plain text, CSV or JSON." if is_text else "One item a line, a table or JSON."
    host.open(PathPrompt(host, "Open a text" if is_text else "Open a list", about, "", given))


def _ask_paste(host: Host, is_text: bool) -> None:
    from tinylm_tui.ui.dialogs.paste import PasteBox  # TextArea is slow to load

    def given(text: str) -> None:
        pasted = source.Source("pasted text", text.encode(errors="surrogateescape"))
        _load(host, _Wanted(is_text, lambda: pasted, draft=title))

    title = "Your text" if is_text else "Your list, one item a line"
    host.open(PasteBox(host, title, host.own.workspace.limits.pasted_characters, given))


def _load(host: Host, wanted: _Wanted) -> None:
    def done(loaded: LoadedNames | LoadedText) -> None:
        host.drafts.pop(wanted.draft, None)
        host.use(loaded)

    host.cancel_reading()
    host.in_background("Reading", wanted.read, done, partial(_ask_about, host, wanted))


def _ask_about(host: Host, wanted: _Wanted, error: UserError) -> None:
    def again(options: Options) -> None:
        _load(host, wanted._replace(options=options))

    options = wanted.options
    if isinstance(error, AmbiguityError):
        answers = [Choice(label, partial(again, answer)) for label, answer in error.answers]
        host.open(Picker(host, error.question, answers))
    elif isinstance(error, source.EncodingError):
        about = f"The file cannot be read as {options.encoding}. Older Windows files are cp1252."
        host.open(
            Prompt(
                host,
                "Which encoding?",
                about,
                "cp1252",
                lambda e: again(options._replace(encoding=e)),
            )
        )
    elif isinstance(error, ProseError):
        answers = [
            Choice("Use it as the text", partial(_load, host, wanted._replace(is_text=True))),
            Choice("Take each whole line as an item", partial(again, options._replace(lines=True))),
        ]
        host.open(Picker(host, "This looks like prose, not a list", answers))
    else:
        host.tell(f"{error} Nothing has changed.")
