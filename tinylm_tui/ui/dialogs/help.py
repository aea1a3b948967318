"""The help, the glossary, and the code behind a screen."""

import tomllib
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from textual.binding import Binding
from textual.keys import key_to_character

from tinylm_tui.files.source import bundled_path
from tinylm_tui.screen_names import SCREENS
from tinylm_tui.ui.dialogs.pager import Pager
from tinylm_tui.ui.host import Host
from tinylm_tui.ui.lesson_screen import LessonScreen
from tinylm_tui.ui.widgets.cells import Rows, say, strong, wrap

_KEY_NAMES = {"escape": "Esc", "pageup": "PageUp", "pagedown": "PageDown"}


def key_names(binding: Binding) -> str:
    def name(key: str) -> str:
        character = key_to_character(key) or ""
        return character if character.strip() and character.isprintable() else key.title()

    return " ".join(_KEY_NAMES.get(key) or name(key) for key in binding.key.split(","))


def described(bindings: Iterable[object]) -> list[Binding]:
    return [binding for binding in bindings if isinstance(binding, Binding) and binding.description]


def _entries(entries: Iterable[tuple[str, str]], margin: int, width: int) -> Rows:
    return [
        [strong(("" if place else term).ljust(margin)), *line]
        for term, meaning in entries
        for place, line in enumerate(wrap(say(meaning), width - margin))
    ]


def help_dialog(host: Host, lesson: LessonScreen[Any], everywhere: Sequence[object]) -> Pager:
    def keys(bindings: Iterable[object], width: int) -> Rows:
        return _entries(((key_names(b), b.description) for b in described(bindings)), 15, width)

    glossary = tomllib.loads(bundled_path("glossary.toml").read_text("utf-8"))
    digits = [("1 to 9, 0", "Go to a screen")]
    pages = {
        lesson.lesson.title(): lambda width: [
            *wrap(say(lesson.about), width),
            [],
            *keys(lesson.BINDINGS, width),
        ],
        "Everywhere": lambda width: (
            _entries(digits, 15, width) + keys(everywhere[len(SCREENS) :], width)
        ),
        "Glossary": lambda width: _entries(glossary.items(), 18, width),
    }
    return Pager(host, "Help", pages, widest=96)


def source_dialog(host: Host, functions: Sequence[Callable[..., Any]]) -> Pager:
    from tinylm_tui.ui.views.source_listing import listing  # Pygments is slow to load

    pages = {function.__name__: partial(listing, function) for function in functions}
    return Pager(host, "The code behind this screen", dict(pages), widest=106)
