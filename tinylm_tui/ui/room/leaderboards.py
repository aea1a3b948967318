"""The two leaderboards, one at a time."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.binding import Binding

from tinylm_tui.channel.views import GAME, TRAINING, Leaderboard
from tinylm_tui.ui.host import Host
from tinylm_tui.ui.room.overlay import Overlay
from tinylm_tui.ui.view import View
from tinylm_tui.ui.views.room import board_tabs, leaderboard
from tinylm_tui.ui.widgets import chrome
from tinylm_tui.ui.widgets.cells import Rows, panel, say

_ABOUT = {
    GAME: "Everyone guesses the same hidden items, letter by letter, and so does a model.",
    TRAINING: "Everyone trains within the same budget, and the lowest held-out loss wins.",
}


class Leaderboards(Overlay):
    BINDINGS: ClassVar = [Binding("left,right,tab,shift+tab", "other")]
    opened_by: ClassVar = "leaderboards"
    not_begun = "The presenter has not started this contest."

    def __init__(
        self, host: Host, boards: Callable[[], Sequence[Leaderboard]], own: int | None, title: str
    ) -> None:
        super().__init__(host)
        self._boards, self._own, self.contest = boards, own, title

    @property
    def board(self) -> Leaderboard | None:
        return next((board for board in self._boards() if board.title == self.contest), None)

    def keys(self) -> chrome.Hints:
        return []

    def view(self) -> View:
        board, titles = self.board, list(_ABOUT)

        def draw(width: int, height: int) -> Rows:
            tabs = board_tabs(titles, titles.index(self.contest), width)
            if board:
                return [tabs, *leaderboard(board, self._own, width, height - 1)]
            waiting = chrome.placard(self.not_begun, width - 4, height - 3)
            return [tabs, *panel(self.contest, waiting, width, height - 1)]

        about = board.about if board else _ABOUT[self.contest]
        return View(say(about), [*self.keys(), ("←→", "other contest")], draw)

    def action_choose(self, place: int) -> None:
        self.contest = list(_ABOUT)[place]

    def action_other(self) -> None:
        self.contest = TRAINING if self.contest == GAME else GAME
