"""Dialogs that ask for something: a yes, a line, a path, some numbers or a paste."""

import os
from collections.abc import Callable

from tinylm_tui.core.errors import UserError
from tinylm_tui.display import plural
from tinylm_tui.files.access import completions
from tinylm_tui.ui.dialogs.base import Dialog, Hints
from tinylm_tui.ui.editor import LineEditor
from tinylm_tui.ui.widgets.cells import Rows, dim, say, strong, wrap


def whole_number(typed: str, what: str, low: int, high: int) -> int:
    typed = typed.strip().replace(",", "")
    if not typed.isdecimal() or not low <= int(typed) <= high:
        raise UserError(f"The {what} must be a whole number from {low:,} to {high:,}.")
    return int(typed)


class Confirm(Dialog):
    widest = 60

    def __init__(self, title: str, question: str, agreed: Callable[[], None]) -> None:
        self.title, self._question, self._agreed = title, question, agreed

    def body(self, width: int, height: int) -> Rows:
        return [
            *wrap(say(self._question), width),
            [],
            say(strong("y"), " yes    ", strong("n"), " no"),
        ]

    def hints(self) -> Hints:
        return [("y/Enter", "yes"), ("n/Esc", "no")]

    def press(self, pressed: str) -> None:
        if pressed in ("y", "Y", "enter"):
            self._agreed()
        self.closed = pressed in ("y", "Y", "enter", "n", "N")


class Prompt(Dialog):
    def __init__(self, title: str, about: str, text: str, given: Callable[[str], None]) -> None:
        self.title, self._about, self._given = title, about, given
        self.editor = LineEditor(text, 1000, selected=True)

    def body(self, width: int, height: int) -> Rows:
        return [*wrap([dim(self._about)], width), [], [strong("› "), *self.editor.row(width - 2)]]

    def hints(self) -> Hints:
        return [("Enter", "accept"), ("Esc", "cancel")]

    def press(self, pressed: str) -> None:
        if pressed == "enter":
            self._given(self.editor.text)
            self.closed = True
        else:
            self.editor.press(pressed)

    def paste(self, text: str) -> None:
        self.editor.insert(text.strip())


class PathPrompt(Prompt):
    _matches: tuple[str, ...] = ()

    def body(self, width: int, height: int) -> Rows:
        rows = super().body(width, height)
        room = min(8, height - len(rows) - 1)
        rows += [[dim(f"  {match}")] for match in self._matches[:room]]
        return rows + [[dim(f"  and {len(self._matches) - room:,} more")]] * (
            len(self._matches) > room
        )

    def hints(self) -> Hints:
        return [("Tab", "complete"), *super().hints()]

    def press(self, pressed: str) -> None:
        self._matches = ()
        if pressed != "tab":
            return super().press(pressed)
        if not (matches := completions(self.editor.text)):
            raise UserError("No file starts like that.")
        self.editor = LineEditor(os.path.commonprefix(matches), 1000)  # noqa: RUF071
        self._matches = tuple(matches) if len(matches) > 1 else ()
        return None

    def paste(self, text: str) -> None:
        """A file dragged into a terminal arrives in quotes, or with its spaces escaped."""
        super().paste(text.strip().strip("'\"").replace("\\ ", " "))


class Form(Dialog):
    """Whole numbers by name, each with a few words about it."""

    def __init__(
        self,
        title: str,
        fields: dict[str, tuple[int, str]],
        given: Callable[[dict[str, str]], None],
    ) -> None:
        self.title, self._fields, self._given = title, fields, given
        self._editors = {n: LineEditor(str(v), 6, selected=True) for n, (v, _) in fields.items()}
        self._place = 0

    def body(self, width: int, height: int) -> Rows:
        rows = []
        for place, (name, editor) in enumerate(self._editors.items()):
            here = place == self._place
            value = editor.row(8) if here else say(editor.text, " ")
            room = " " * (7 - len(editor.text) + (here and editor.cursor < len(editor.text)))
            label = strong(f"› {name:<10}") if here else f"  {name:<10}"
            rows.append(say(label, *value, room, dim(self._fields[name][1])))
        return rows

    def hints(self) -> Hints:
        return [("Tab/↑↓", "move"), ("Enter", "start afresh with these"), ("Esc", "cancel")]

    def press(self, pressed: str) -> None:
        if pressed == "enter":
            self._given({name: editor.text for name, editor in self._editors.items()})
            self.closed = True
        elif move := {"tab": 1, "down": 1, "shift+tab": -1, "up": -1}.get(pressed):
            self._place = (self._place + move) % len(self._editors)
        elif len(pressed) > 1 or pressed in "0123456789":
            list(self._editors.values())[self._place].press(pressed)


class PasteBox(Dialog):
    """Many lines, pasted or typed. Only the end can be edited."""

    def __init__(self, title: str, about: str, limit: int, given: Callable[[str], None]) -> None:
        self.title, self._about, self._limit, self._given = title, about, limit, given
        self._text = ""

    def body(self, width: int, height: int) -> Rows:
        room = max(1, min(10, height - 3))
        lines = self._text[-4000:].split("\n")[-room:]
        rows = [row for line in lines for row in wrap(say(line.replace("\t", " ")), width - 2)][
            -room:
        ]
        rows[-1] = [*rows[-1], (" " * self._text.endswith(" "), "text"), (" ", "reverse accent")]
        return [*wrap([dim(self._about)], width), [], *rows, *[[]] * (room - len(rows))]

    def hints(self) -> Hints:
        return [("Ctrl+D", "use this"), ("Ctrl+U", "clear"), ("Esc", "cancel")]

    def press(self, pressed: str) -> None:
        if pressed in ("ctrl+d", "ctrl+s"):
            self._given(self._text)
            self.closed = True
        elif pressed in ("backspace", "ctrl+u"):
            self._change(self._text[:-1] if pressed == "backspace" else "")
        elif len(typed := {"enter": "\n", "space": " ", "tab": "\t"}.get(pressed, pressed)) == 1:
            self.paste(typed)

    def paste(self, text: str) -> None:
        if len(self._text) + len(text) > self._limit:
            raise UserError(f"That is too much to paste: the limit is {self._limit:,} characters.")
        self._change(self._text + text.replace("\r\n", "\n").replace("\r", "\n"))

    def _change(self, text: str) -> None:
        self._text = text
        self.note = plural(text.count("\n") + (text[-1:] not in "\n"), "line")
