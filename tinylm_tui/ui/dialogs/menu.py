"""Choose one of a few, by its number or with the arrows."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import OptionList, Static

from tinylm_tui.ui.dialogs.dialog import Dialog, as_text
from tinylm_tui.ui.dialogs.picker import Choice
from tinylm_tui.ui.host import Host


class Menu(Dialog):
    DEFAULT_CSS = "Menu OptionList { text-wrap: nowrap; }"
    BINDINGS: ClassVar = [
        Binding("up,shift+tab", "move('cursor_up')"),
        Binding("down,tab", "move('cursor_down')"),
        Binding("enter,space", "accept"),
        *(Binding(str(place + 1), f"choose({place})") for place in range(9)),
    ]
    hints = (("↑↓", "choose"), ("Enter", "or its number takes it"), ("Esc", "close"))

    def __init__(
        self, host: Host, title: str, about: str, choices: Sequence[Choice], first: int = 0
    ) -> None:
        super().__init__(host, title)
        self._about, self._choices = about, choices
        numbered = (c._replace(text=f"{n}  {c.text}").prompt for n, c in enumerate(choices, 1))
        self._list = OptionList(*numbered, compact=True)
        self._list.can_focus, self._list.highlighted = False, first
        self._list.styles.height = len(choices)

    def body(self) -> ComposeResult:
        yield Static(as_text(self._about), classes="about")
        yield self._list

    async def action_move(self, action: str) -> None:
        await self._list.run_action(action)

    def action_accept(self) -> None:
        self.action_choose(self._list.highlighted or 0)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_choose(event.option_index)

    def action_choose(self, place: int) -> None:
        if place < len(self._choices):
            self.dismiss()
            self.host.do(self._choices[place].run)


class TourMenu(Menu):
    """The key that opened it also takes the choice, so a presenter's clicker gets through."""

    BINDINGS: ClassVar = [Binding("],pagedown,ctrl+t", "accept"), Binding("[,pageup", "close")]
