from tinylm_tui.ui.widgets.cells import Row, Rows, panel, say, wrap

Hints = list[tuple[str, str]]
"""For the footer: each key, and a word or two on what it does."""


class Dialog:
    """Esc closes every dialog. A `UserError` from `press` is shown in it, and it stays open."""

    title = ""
    note = ""
    widest = 72
    closed = False
    trouble = ""

    def body(self, width: int, height: int) -> Rows:
        raise NotImplementedError

    def hints(self) -> Hints:
        raise NotImplementedError

    def press(self, pressed: str) -> None:
        raise NotImplementedError

    def paste(self, text: str) -> None:
        """Most dialogs have nowhere to put it."""

    def draw(self, width: int, height: int) -> Rows:
        width = min(width, self.widest)
        trouble: list[Row] = [[], *wrap(say((self.trouble, "warn")), width - 4)[:4]]
        trouble = trouble if self.trouble else []
        rows = self.body(width - 4, height - 2 - len(trouble)) + trouble
        height = min(height, len(rows) + 2)
        return panel(self.title, rows, width, height, note=self.note, active=True)
