"""How does text become numbers?"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar

from textual.binding import Binding

from tinylm_tui.core.errors import UserError
from tinylm_tui.core.tokenizers.byte_pairs import BytePairs, apply_merges, learn_merges
from tinylm_tui.core.tokenizers.protocol import Cut
from tinylm_tui.jobs import PendingError
from tinylm_tui.lessons.examples import example_sentence
from tinylm_tui.lessons.tokens import USUAL_MERGES, cut_as_written, cut_three_ways
from tinylm_tui.settings import LONGEST_TYPED
from tinylm_tui.settings.tokens import TokensSettings
from tinylm_tui.ui.lesson_screen import TypingScreen
from tinylm_tui.ui.view import View
from tinylm_tui.ui.views.tokens import TokensView

_PLAY_SECONDS, _TICK = 20, 0.08


class TokensScreen(TypingScreen[TokensSettings]):
    about = (
        "A model works on numbers, so text is first cut into tokens, each with an id from a "
        "menu. The first three menus are learned from the words of the loaded text, so spaces "
        "only separate, and a ? marks what a menu lacks. A GPT's menu starts from the 256 "
        "bytes, so it lacks nothing. Type any letter to try your own sentence."
    )
    settings_type = TokensSettings
    BINDINGS: ClassVar = [
        Binding("/,enter", "edit", "Edit the sentence"),
        Binding("space", "play", "Watch the pieces grow from letters, or stop"),
        Binding("down", "merges(-1)", "One merge fewer"),
        Binding("up", "merges(1)", "One merge more"),
        Binding("left", "merges(-10)", "Ten merges fewer"),
        Binding("right", "merges(10)", "Ten merges more"),
        Binding("home", f"merges(-{USUAL_MERGES})", "No merges"),
        Binding("end", f"merges({USUAL_MERGES})", "All the merges"),
    ]
    _ticking = False

    @property
    def _text(self) -> str:
        typed = self.settings.sentence
        return example_sentence(self.workspace.text.text) if typed is None else typed

    def _gpt_cut(self) -> Cut | str:
        try:
            return cut_as_written(self._text, self.workspace.text.pieces)
        except PendingError:
            return "Learning its pieces…"

    def _pretrained_cut(self, name: str) -> tuple[str, Cut | str]:
        try:
            model, text = self.workspace.pretrained.model(name), self._text
            cut = partial(model.tokenizer.cut, text)
            return model.label, self.workspace.jobs.latest(("cut", name), (model, text), cut)
        except PendingError:
            return name, "Loading…"
        except UserError as error:
            return name, str(error)

    def _real_cut(self) -> list[tuple[str, Cut | str]]:
        if self.workspace.tokenizer is None:
            return [*map(self._pretrained_cut, [*self.workspace.pretrained.processes][-1:])]
        try:
            real = self.workspace.real_tokenizer()
            return [(real.label, real.cut(self._text)) if real else ("Real tokenizer", "Loading…")]
        except UserError as error:
            return [("Real tokenizer", str(error))]

    def view(self) -> View:
        text, every_merge = self.workspace.text.text, self.workspace.text.merges()
        merges = every_merge[: self.settings.merges]
        cuts = cut_three_ways(self._text, text, merges)
        view = TokensView(
            self._text,
            [
                *((name.title(), cut) for name, cut in cuts.items()),
                ("A GPT's pieces", self._gpt_cut()),
                *self._real_cut(),
            ],
            BytePairs(text.letters.symbols, merges),
            no_pair_left=len(merges) == len(every_merge) < USUAL_MERGES,
            typing=self.box is not None,
        )
        playing = self.settings.played is not None
        hints = [
            ("↑↓", "merges"),
            ("Space", "stop" if playing else "watch them grow"),
            ("a-z", "type"),
        ]
        invitation = [] if self.host.tour or self.host.role == "led" else [("]", "take the tour")]
        return View(view.sentence(), invitation + hints, view.draw)

    def source(self) -> Sequence[Callable[..., Any]]:
        return [learn_merges, apply_merges]

    def edited(self, text: str) -> None:
        self.change(sentence=text)

    async def action_edit(self) -> None:
        await self.open_box(self._text, LONGEST_TYPED, selected=self.settings.sentence is None)

    def action_merges(self, by: int) -> None:
        most = len(self.workspace.text.merges())
        self.change(merges=max(0, min(most, min(most, self.settings.merges) + by)), played=None)

    def action_play(self) -> None:
        self.change(played=0.0 if self.settings.played is None else None)
        if not self._ticking:
            self._tick()

    def _tick(self) -> None:
        self._ticking = False
        if (played := self.settings.played) is not None:
            share = played / _PLAY_SECONDS  # slowly at first, where each merge matters most
            merges, most = int(30 * share + 170 * share**3), len(self.workspace.text.merges())
            self.change(merges=min(merges, most), played=played + _TICK if merges < most else None)
            self._ticking = True
            self.set_timer(_TICK, lambda: self.host.do(self._tick))
