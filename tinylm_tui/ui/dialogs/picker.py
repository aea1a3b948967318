"""Choose from a list, which typing narrows."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tinylm_tui.ui.dialogs.base import Dialog, Hints
from tinylm_tui.ui.editor import LineEditor
from tinylm_tui.ui.widgets.cells import CHOSEN, Rows, dim, sized, strong, width_of, window


class Choice(NamedTuple):
    text: str
    run: Callable[[], None]
    aside: str = ""


class Picker(Dialog):
    def __init__(self, title: str, choices: Sequence[Choice]) -> None:
        self.title, self._choices = title, choices
        self._editor = LineEditor(limit=60)
        self._place = 0

    def _matches(self) -> list[Choice]:
        words = self._editor.text.lower().split()
        matches = [c for c in self._choices if all(word in c.text.lower() for word in words)]
        whole = f" {' '.join(words)}"
        return sorted(matches, key=lambda choice: whole not in f" {choice.text.lower()}")

    def body(self, width: int, height: int) -> Rows:
        matches, room = self._matches(), min(len(self._choices), height - 2, 16)
        self.note = f"{self._place + 1} of {len(matches)}" if len(matches) > room else ""
        rows: Rows = [] if matches else [[dim(" Nothing matches that.")]]
        for place in window(len(matches), room, self._place):
            text, _, aside = matches[place]
            here = place == self._place
            text = sized(f" {text}", width - width_of(aside) - 1)
            rows.append(
                [(text, CHOSEN if here else "text"), (f"{aside} ", CHOSEN if here else "dim")]
            )
        hint = [] if self._editor.text else [dim(" type to narrow the list")]
        search = [strong("› "), *self._editor.row(width - 2), *hint]
        return [search, [], *rows, *[[]] * (room - len(rows))]

    def hints(self) -> Hints:
        return [("↑↓", "choose"), ("Enter", "do it"), ("Esc", "close")]

    def press(self, pressed: str) -> None:
        matches = self._matches()
        moves = {"up": -1, "shift+tab": -1, "down": 1, "tab": 1, "pageup": -10, "pagedown": 10}
        if pressed == "enter" and matches:
            matches[self._place].run()
            self.closed = True
        elif pressed in moves and matches:
            self._place = (self._place + moves[pressed]) % len(matches)
        elif self._editor.press(pressed):
            self._place = 0

    def paste(self, text: str) -> None:
        self._editor.insert(text)
        self._place = 0
