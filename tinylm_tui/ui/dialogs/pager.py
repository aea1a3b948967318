"""Pages of text to scroll through."""

from collections.abc import Callable

from tinylm_tui.ui.dialogs.base import Dialog, Hints
from tinylm_tui.ui.widgets.cells import CHOSEN, Rows


class Pager(Dialog):
    def __init__(self, title: str, pages: dict[str, Callable[[int], Rows]], widest: int) -> None:
        """Each page is drawn for a given width."""
        self.title, self._pages, self.widest = title, pages, widest
        self._page = self._top = 0
        self._room = 10

    def body(self, width: int, height: int) -> Rows:
        rows = list(self._pages.values())[self._page](width)
        self._room = min(height - 2, max(len(rows), 16))
        self._top = max(0, min(self._top, len(rows) - self._room))
        below = len(rows) - self._room - self._top
        self.note = f"↓ {below} more" if below > 0 else ""
        tabs = [
            (f" {name} ", CHOSEN if i == self._page else "dim")
            for i, name in enumerate(self._pages)
        ]
        shown = rows[self._top : self._top + self._room]
        return [tabs, [], *shown, *[[]] * (self._room - len(shown))]

    def hints(self) -> Hints:
        return [("↑↓", "scroll"), *[("Tab/←→", "page")] * (len(self._pages) > 1), ("Esc", "close")]

    def press(self, pressed: str) -> None:
        room = self._room
        scrolls = {"up": -1, "down": 1, "pageup": -room, "pagedown": room, "space": room}
        if move := (scrolls | {"home": -9999, "end": 9999}).get(pressed):
            self._top = max(0, self._top + move)
        elif turn := {"tab": 1, "right": 1, "shift+tab": -1, "left": -1}.get(pressed):
            self._page, self._top = (self._page + turn) % len(self._pages), 0
        else:
            self.closed = pressed in ("f1", "f2", "?", "enter", "q")
