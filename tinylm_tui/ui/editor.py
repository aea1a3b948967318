"""One line of text being typed."""

import re

from tinylm_tui.ui.widgets.cells import Row, row_width, skip, width_of


class LineEditor:
    def __init__(self, text: str = "", limit: int = 200, *, selected: bool = False) -> None:
        self.text, self.limit = text, limit
        self.cursor = len(text)
        self.selected = selected
        """Whether the next thing typed replaces the text."""

    def insert(self, typed: str) -> bool:
        """Returns whether all of it fitted."""
        if self.selected:
            self.text, self.cursor, self.selected = "", 0, False
        room = max(0, self.limit - len(self.text))
        kept = re.sub("[\t\r\n]", " ", typed[:room])
        self.text = self.text[: self.cursor] + kept + self.text[self.cursor :]
        self.cursor += len(kept)
        return len(typed) <= room

    def press(self, key: str) -> bool:
        """Returns whether the key was one for editing."""
        text, at = self.text, self.cursor
        moves = {"left": at - 1, "right": at + 1, "home": 0, "end": len(text)}
        moves |= {"ctrl+a": 0, "ctrl+e": len(text)}
        cuts = {
            "backspace": (max(0, at - 1), at),
            "delete": (at, at + 1),
            "ctrl+u": (0, at),
            "ctrl+k": (at, len(text)),
            "ctrl+w": (text[:at].rstrip().rfind(" ") + 1, at),
        }
        if len(key) == 1 or key == "space":
            self.insert(" " if key == "space" else key)
        elif key in moves:
            self.cursor = max(0, min(moves[key], len(text)))
        elif key in cuts:
            self.cursor, end = cuts[key]
            self.text = text[: self.cursor] + text[end:]
        else:
            return False
        self.selected = False
        return True

    def row(self, width: int) -> Row:
        """The text and its cursor, scrolled to keep the cursor in view."""
        text, at = self.text, self.cursor
        under = text[at : at + 1] if width_of(text[at : at + 1]) else ""
        ink = "underline text" if self.selected else "bold text"
        row = [(text[:at], ink), (under or " ", "reverse accent")]
        return [*skip(row, max(0, row_width(row) - width + 1)), (text[at + len(under) :], ink)]
