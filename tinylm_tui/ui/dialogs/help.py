"""The help: this screen, the keys that work everywhere, and a glossary."""

import tomllib
from collections.abc import Iterable, Sequence

from tinylm_tui.files.source import bundled_path
from tinylm_tui.ui.dialogs.pager import Pager
from tinylm_tui.ui.lesson import Command
from tinylm_tui.ui.widgets.cells import Rows, say, strong, wrap

_KEY_NAMES = {"escape": "Esc", "pageup": "PageUp", "pagedown": "PageDown"}


def key_names(command: Command) -> str:
    return " ".join(
        _KEY_NAMES.get(key, key.title() if len(key) > 1 else key) for key in command.keys
    )


def _entries(entries: Iterable[tuple[str, str]], margin: int, width: int) -> Rows:
    return [
        [strong(("" if place else term).ljust(margin)), *line]
        for term, meaning in entries
        for place, line in enumerate(wrap(say(meaning), width - margin))
    ]


def help_dialog(
    title: str, about: str, here: Sequence[Command], everywhere: Sequence[Command]
) -> Pager:
    def keys(commands: Sequence[Command], width: int) -> Rows:
        return _entries(((key_names(c), c.help) for c in commands if c.keys), 15, width)

    glossary = tomllib.loads(bundled_path("glossary.toml").read_text("utf-8"))
    pages = {
        title: lambda width: [*wrap(say(about), width), [], *keys(here, width)],
        "Everywhere": lambda width: (
            _entries([("1 to 7", "Go to a screen")], 15, width) + keys(everywhere, width)
        ),
        "Glossary": lambda width: _entries(glossary.items(), 16, width),
    }
    return Pager("Help", pages, widest=96)
