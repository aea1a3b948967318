"""What every dialog has: a box over the faded screen, a line for trouble, and Esc."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalGroup
from textual.content import Content
from textual.geometry import Region, Size
from textual.screen import ModalScreen
from textual.strip import Strip
from textual.widgets import Static

from tinylm_tui.core.errors import UserError
from tinylm_tui.display import visible
from tinylm_tui.ui.host import Host
from tinylm_tui.ui.picture import as_strip, cropped
from tinylm_tui.ui.widgets.chrome import Hints


def as_text(text: str) -> Content:
    """Textual takes a plain string for markup, so every string of a dialog comes through here."""
    return Content(visible(text))


class OverFadedScreen(ModalScreen[None]):
    """Textual's own see-through background blends colours, which 16 colours cannot show."""

    host: Host
    hints: Hints
    _backdrop: tuple[Size, list[Strip]] | None = None

    def forget_backdrop(self) -> None:
        """What is underneath has changed."""
        self._backdrop = None
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._backdrop is None or self._backdrop[0] != self.app.size:
            rows = self.host.backdrop(self.hints)
            self._backdrop = self.app.size, [as_strip(row, self.host.inks) for row in rows]
        return cropped(self._backdrop[1], crop)


class Dialog(OverFadedScreen, inherit_bindings=False):
    DEFAULT_CSS = """
    Dialog {
        align: center middle;
        background: $ink-back;
        padding: 1 0;
        #box {
            width: 72;
            max-width: 100%;
            max-height: 100%;
            padding: 0 1;
            background: $ink-back;
            border: round $ink-accent;
            border-title-color: $ink-text;
            border-title-style: bold;
            border-subtitle-color: $ink-dim;
        }
        .about { color: $ink-dim; margin-bottom: 1; }
        #trouble { color: $ink-warn; display: none; margin-top: 1; }
    }
    """
    BINDINGS: ClassVar = [Binding("escape", "close")]

    def __init__(self, host: Host, title: str) -> None:
        super().__init__()
        self.host = host
        self.frame, self._trouble = VerticalGroup(id="box"), Static(id="trouble")
        self.frame.border_title = as_text(title)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with self.frame:
            yield from self.body()
            yield self._trouble

    def complain(self, trouble: str) -> None:
        if trouble or self._trouble.display:
            self._trouble.update(as_text(trouble))
            self._trouble.display = bool(trouble)

    def accept(self, action: Callable[[], object]) -> bool:
        """Close, unless the action raises a `UserError`, which is then shown."""
        try:
            action()
        except UserError as error:
            self.complain(str(error))
            return False
        self.dismiss()
        return True

    def action_close(self) -> None:
        self.dismiss()
