"""What happens between the last token and the guess?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from textual.binding import Binding

from tinylm_tui import writers
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.networks.attention import attention
from tinylm_tui.core.networks.transformer import Transformer
from tinylm_tui.lessons.heads import open_head
from tinylm_tui.lessons.layers import Lens, Sizes, logit_lens, neighbours, sizes
from tinylm_tui.lessons.probe import Part
from tinylm_tui.lessons.prompts import Prompt, read_prompt, top_logits
from tinylm_tui.settings import LONGEST_PROMPT
from tinylm_tui.settings.texts import LayersSettings
from tinylm_tui.ui.lesson_screen import LessonScreen
from tinylm_tui.ui.view import View
from tinylm_tui.ui.views.layer_parts import PartsView
from tinylm_tui.ui.views.layers import EMBEDDING, FIRST_LAYER, Diagram, Place
from tinylm_tui.ui.views.prompt_line import trouble, with_prompt
from tinylm_tui.ui.widgets.embedding_map import Camera

_GUESSES = 20


@dataclass(frozen=True, eq=False)
class _Pass:
    writer: writers.Writer
    sizes: Sizes
    prompt: Prompt
    off: frozenset[Part]
    lens: Lens
    opens_at: int


def _run(writer: writers.Writer, text: str, off: frozenset[Part]) -> _Pass:
    prompt, size = writer.ask(read_prompt, text), writer.ask(sizes)
    off = frozenset(part for part in off if part.layer < size.layers and part.head < size.heads)
    lens = writer.ask(logit_lens, prompt.tokens, off, _GUESSES)
    whole = writer.ask(logit_lens, prompt.tokens, frozenset(), _GUESSES) if off else lens
    return _Pass(writer, size, prompt, off, lens, whole.settled)


def _look(run: _Pass, place: Place, token: int) -> tuple[_Pass, Place, int, Any]:
    ask, tokens, part = run.writer.ask, run.prompt.tokens, place.part(run.sizes)
    detail: Any = None
    if place.row == EMBEDDING:
        detail = ask(neighbours, tokens[token], _GUESSES)
    elif part and part.kind == "head":
        detail = ask(open_head, tokens, part.layer, part.head, -1, run.off)
    elif place.row >= FIRST_LAYER + run.sizes.layers:
        detail = ask(top_logits, tokens, run.off, _GUESSES)
    return run, place, token, detail


class LayersScreen(LessonScreen[LayersSettings]):
    about = (
        "One guess, from top to bottom. The last token's numbers, its residual stream, pass "
        "through every layer, where attention and an MLP each add to them. A dot is a head. "
        "Beside each layer is what the model would guess if it stopped there, and the chance of "
        "its final answer. Early layers were never trained to guess, so take their guesses as a "
        "hint only."
    )
    settings_type = LayersSettings
    BINDINGS: ClassVar = [
        Binding("up", "move(-1, 0)", "Move up the diagram. In an opened part, scroll or tilt"),
        Binding("down", "move(1, 0)", "Move down the diagram"),
        Binding("left", "move(0, -1)", "Choose the part or the token before, or turn the map"),
        Binding("right", "move(0, 1)", "Choose the part or the token after"),
        Binding("home", "go(0, 0)", "Go to the tokens"),
        Binding("end", "go(1000, 0)", "Go to the chances"),
        Binding("enter", "open", "Open a head or the embedding, or close it"),
        Binding("escape", "close_box"),
        Binding("escape", "shut"),
        Binding("space", "switch", "Switch the chosen head, attention, MLP or layer off or on"),
        Binding("r", "reset", "Switch everything on again"),
        Binding("/", "edit", "Type a prompt"),
        Binding("m,@", "model", "Choose a model: any transformer, or a pretrained one"),
    ]

    @property
    def _writer(self) -> writers.Writer:
        return writers.writer(self.workspace, self.settings.model)

    @property
    def _text(self) -> str:
        typed = self.settings.prompt
        words = LayersSettings.EXAMPLE_WORDS
        return writers.example(self.workspace, self._writer, words) if typed is None else typed

    def _pass(self) -> _Pass:
        writer, text, off = self._writer, self._text, self.settings.off
        work = partial(_run, writer, text, off)
        return self.workspace.jobs.latest(("pass", writer.key), (writer.model, text, off), work)

    def _place(self, run: _Pass) -> Place:
        last, row = FIRST_LAYER + run.sizes.layers, self.settings.row
        row = FIRST_LAYER + max(0, run.opens_at - 1) if row is None else min(row, last + 1)
        return Place(row, min(self.settings.part, run.sizes.heads + 2))

    def _token(self, run: _Pass) -> int:
        last, token = len(run.prompt.tokens) - 1, self.settings.token
        return last if token is None else min(token, last)

    def view(self) -> View:
        settings, writer, text = self.settings, self._writer, self._text
        hints = [("↑↓", "layer"), ("←→", "part"), ("Space", "switch off"), ("Enter", "open")]
        hints += [("/", "type"), ("m", "model")]
        try:
            run = self._pass()
        except UserError as error:
            view = trouble(str(error), hints)
        else:
            inputs = run, self._place(run), self._token(run)
            run, place, token, detail = self.workspace.jobs.latest(
                ("part", writer.key), inputs, partial(_look, *inputs)
            )
            diagram = Diagram(run.writer.title, run.sizes, run.prompt, run.lens, run.off, place)
            camera = Camera(settings.turn, settings.tilt)
            parts = PartsView(diagram, detail, settings.opened, token, camera, self.plain)
            if settings.opened:
                hints = [("Enter/Esc", "close"), ("←↑↓→", "move"), *hints[-2:]]
            view = View(parts.sentence(), hints, parts.draw)
        return with_prompt(view, text, writer.label, writer.data, typing=self.box is not None)

    def source(self) -> Sequence[Callable[..., Any]]:
        return [Transformer.forward, Transformer.block, attention, logit_lens, neighbours]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        applies = action != "shut" or self.settings.opened
        return applies and super().check_action(action, parameters)

    async def action_edit(self) -> None:
        await self.open_box(self._text, LONGEST_PROMPT, selected=self.settings.prompt is None)

    def edited(self, text: str) -> None:
        self.change(prompt=text, token=None)

    async def paste(self, text: str) -> None:
        await self.paste_into_box(self.action_edit, text)

    def action_go(self, row: int, part: int) -> None:
        self.change(row=row, part=part, opened=False)

    def action_move(self, down: int, across: int) -> None:
        settings, run = self.settings, self._pass()
        place, token, last = self._place(run), self._token(run), len(run.prompt.tokens) - 1
        if place.row == EMBEDDING and settings.opened:
            tilt = max(-1.5, min(1.5, settings.tilt + 0.15 * down))
            self.change(turn=settings.turn + 0.15 * across, tilt=tilt)
        elif place.row == EMBEDDING and across:
            self.change(token=max(0, min(token + across, last)))
        elif settings.opened and down:
            self.change(token=max(0, min(token + 4 * down, last)))
        elif settings.opened:
            self.change(part=2 + (place.column - 2 + across) % run.sizes.heads)
        else:
            column = (place.column + across) % (run.sizes.heads + 3)
            self.change(row=max(0, place.row + down), part=column)

    def action_open(self) -> None:
        run = self._pass()
        place, part = self._place(run), self._place(run).part(run.sizes)
        if part is None and place.row != EMBEDDING:
            raise UserError("The embedding and the heads can be opened. Each dot is a head.")
        column = place.column if part is None or part.kind == "head" else 2
        self.change(row=place.row, part=column, opened=not self.settings.opened)

    def action_shut(self) -> None:
        self.change(opened=False)

    def action_switch(self) -> None:
        run = self._pass()
        if (part := self._place(run).part(run.sizes)) is None:
            raise UserError("Only a layer, or a part of one, can be switched off.")
        self.change(off=self.settings.off ^ {part}, opened=False)

    def action_reset(self) -> None:
        self.change(off=frozenset())

    def action_model(self) -> None:
        from tinylm_tui.ui.flows.models import choose_model

        def chosen(key: str) -> None:
            is_same_kind = (key == writers.TRANSFORMER) == (
                self.settings.model == writers.TRANSFORMER
            )
            prompt = self.settings.prompt if is_same_kind else None
            self.change(**vars(LayersSettings(key, prompt)))

        choose_model(self.host, {writers.TRANSFORMER: self.workspace.names.label}, chosen)
