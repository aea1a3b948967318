"""The widget that shows rows of cells."""

from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tinylm_tui.ui.theme import Theme
from tinylm_tui.ui.widgets.cells import BOX, Row, Rows, marks, row_width


def as_strip(row: Row, theme: Theme) -> Strip:
    return Strip(theme.segments(row), row_width(row))


def cropped(strips: list[Strip], crop: Region) -> list[Strip]:
    """Until the next drawing, the rows may be for another size."""
    shown = [strip.crop_extend(crop.x, crop.right, None) for strip in strips[crop.y : crop.bottom]]
    return shown + [Strip.blank(crop.width)] * (crop.height - len(shown))


class Picture(Widget):
    """It is as high as its rows. A click runs the action that is marked there."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: Rows = []
        self._strips: list[Strip | None] = []
        """Each is made when Textual first asks for it."""
        self._drawn_in: Theme | None = None
        self.styles.height = 0

    def show(self, rows: Rows, theme: Theme) -> None:
        before = self.rows if theme == self._drawn_in else []
        if rows != self.rows or theme != self._drawn_in:
            self._strips = [
                self._strips[y] if before[y : y + 1] == [row] else None
                for y, row in enumerate(rows)
            ]
            self.refresh()
        if len(rows) != len(self.rows):
            self.styles.height = len(rows)
        self.rows, self._drawn_in = rows, theme

    def render_lines(self, crop: Region) -> list[Strip]:
        if (theme := self._drawn_in) is None:
            return cropped([], crop)
        strips = [
            as_strip(row, theme) if strip is None else strip
            for strip, row in zip(self._strips, self.rows, strict=True)
        ]
        self._strips = [*strips]
        return cropped(strips, crop)

    async def on_mouse_down(self, event: events.MouseDown) -> None:
        for mark, start, end in marks(self.rows[event.y] if event.y < len(self.rows) else []):
            if start <= event.x < end and mark != BOX:
                await self.screen.run_action(mark[1:].replace("#", str(event.x - start)))
                return
