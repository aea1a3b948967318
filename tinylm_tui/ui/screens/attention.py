"""Which earlier tokens does a transformer read?"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar

from textual.binding import Binding

from tinylm_tui import writers
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.networks.attention import attention, causal_mask, multi_head_attention
from tinylm_tui.core.networks.transformer import Transformer
from tinylm_tui.lessons.heads import habits
from tinylm_tui.lessons.prompts import read_at
from tinylm_tui.lessons.scores import COUNTING_MODELS
from tinylm_tui.settings import LONGEST_PROMPT
from tinylm_tui.settings.lists import AttentionSettings
from tinylm_tui.ui.lesson_screen import TypingScreen
from tinylm_tui.ui.view import View
from tinylm_tui.ui.views.attention import AttentionView
from tinylm_tui.ui.views.prompt_line import trouble, with_prompt
from tinylm_tui.ui.views.text_attention import TextAttentionView, ranked_heads
from tinylm_tui.ui.widgets import chrome
from tinylm_tui.ui.widgets.cells import Rows, box_here, clickable, dim, phrase, spread, strong
from tinylm_tui.workspace import Entrant

_LONGEST_NAME = 60
COMPARED = ("counts-1", "counts-3", "kneser-ney-4")


class AttentionScreen(TypingScreen[AttentionSettings]):
    about = (
        "Before each guess, every attention head shares out its reading among the tokens so "
        "far; it can never see ahead. For a list, each letter's surprise shows where one model "
        "knows more than another. Type anything to see it read."
    )
    settings_type = AttentionSettings
    BINDINGS: ClassVar = [
        Binding("/,enter", "edit", "Type something to read"),
        Binding("left", "move(-1, 0)", "Move to the token before"),
        Binding("right", "move(1, 0)", "Move to the token after"),
        Binding("up", "move(0, -1)", "Look at the head above"),
        Binding("down", "move(0, 1)", "Look at the head below"),
        Binding("*", "every_model", "Show the surprise under every model, or under the main ones"),
        Binding("space", "train", "Train a transformer on the list, flat out, or pause it"),
        Binding("@", "model", "Choose a model: any transformer, or a pretrained one"),
        Binding("%", "habit", "Rank a GPT's heads by the next habit, or put them in order again"),
    ]

    _editing_prompt = False

    @property
    def _writer(self) -> writers.Writer | None:
        """None for the list's transformer."""
        workspace, model = self.workspace, self.settings.model
        if model == writers.TRANSFORMER or (model is None and workspace.latest_kind == "list"):
            return None
        return writers.writer(workspace, model)

    def _prompt(self, writer: writers.Writer) -> str:
        typed = self.settings.prompt
        return writers.example(self.workspace, writer, 14) if typed is None else typed

    def _text_view(self, writer: writers.Writer, *, exact: bool = False) -> TextAttentionView:
        settings, jobs = self.settings, self.workspace.jobs
        inputs = self._prompt(writer), settings.position
        work = partial(writer.ask, read_at, *inputs)
        prompt, position, reading, heads = self._asking(exact)(
            ("heads", writer.key), (writer.model, inputs), work
        )
        measured = None
        if settings.habit is not None:
            measured = jobs.latest(
                ("habits", writer.key), writer.model, partial(writer.ask, habits)
            )
        head = min(settings.head, len(reading.shares) - 1)
        return TextAttentionView(
            prompt, reading, heads, position, head, measured, settings.habit, self.plain
        )

    @property
    def _item(self) -> str:
        typed = self.settings.name
        return self.workspace.list.example_name()[:_LONGEST_NAME] if typed is None else typed

    def _transformer(self) -> Entrant:
        if entrant := self.workspace.transformer():
            return entrant
        run = self.workspace.run("transformer")
        return Entrant("untrained", run.network, run.recipe, 0, run)

    def _view(self, *, exact: bool = False) -> AttentionView:
        workspace, entrant, settings = self.workspace, self._transformer(), self.settings
        others = [e for e in workspace.networks().values() if e.network is not entrant.network]
        networks = tuple((e.label, e.network) for e in [*others, entrant])
        counting = tuple(COUNTING_MODELS) if settings.every_model else COMPARED
        inputs = self._item, counting, networks if settings.every_model else networks[-3:]
        reading = self._asking(exact)("reading", inputs, partial(workspace.list.read, *inputs))
        return AttentionView(reading, settings, self.plain)

    def view(self) -> View:
        if (writer := self._writer) is None:
            return self._list_view()
        hints = [
            ("a-z", "type"),
            ("←→", "piece"),
            ("↑↓", "head"),
            ("%", "rank by habit"),
            ("@", "model"),
        ]
        try:
            text = self._text_view(writer)
            view = View(text.sentence(), hints, text.draw)
        except UserError as error:
            view = trouble(str(error), hints)
        typing = self.box is not None
        return with_prompt(view, self._prompt(writer), writer.label, writer.data, typing=typing)

    def _list_view(self) -> View:
        entrant, noun, typing = self._transformer(), self.workspace.list.noun, self.box is not None
        draw: Callable[[int, int], Rows]
        try:
            view = self._view()
            sentence, draw = view.sentence(fixed_liking=entrant.recipe.distance_bias), view.draw
        except UserError as error:
            sentence = phrase("Type something that is made of the list's own letters.")
            draw = partial(chrome.placard, str(error))
        run, training = entrant.run, self.workspace.current("transformer")
        if training and training.trouble:
            sentence = [(training.trouble, "warn")]
        elif run and not run.step:
            sentence = phrase(
                "This transformer has not learned your list yet, so it guesses blindly. "
                "Press {key:strong} to train it.",
                key="Space",
            )
        which = (
            f"{entrant.label} at step {run.step:,}"
            if run and run.step
            else f"{entrant.label} transformer"
        )
        name = self._item

        def draw_all(width: int, height: int) -> Rows:
            left = [dim(f" {noun} "), *clickable([(name, "bold text")], "edit")]
            if typing:
                left = [strong(f" {noun} › "), *box_here(width // 2 - 8)]
            return [
                spread(left, [dim(f"{which[-width // 2 + 2 :]} ")], width),
                *draw(width, height - 1),
            ]

        running = training is not None and self.workspace.trainer.running == training.id
        hints = [("a-z", "type"), ("←→", "letter"), ("↑↓", "head")]
        hints += [("Space", "pause" if running else "train"), ("@", "model"), ("*", "all models")]
        return View(sentence, hints, draw_all)

    def source(self) -> Sequence[Callable[..., Any]]:
        return [
            attention,
            causal_mask,
            multi_head_attention,
            Transformer.block,
            Transformer.forward,
        ]

    def edited(self, text: str) -> None:
        if self._editing_prompt:
            return self.change(prompt=text, position=None)
        return self.change(name=text, position=getattr(self.box, "cursor_position", None))

    async def action_edit(self) -> None:
        self._editing_prompt = self._writer is not None
        if writer := self._writer:
            is_example = self.settings.prompt is None
            return await self.open_box(self._prompt(writer), LONGEST_PROMPT, selected=is_example)
        return await self.open_box(self._item, _LONGEST_NAME, selected=True)

    def action_model(self) -> None:
        from tinylm_tui.ui.flows.models import choose_model

        def chosen(key: str) -> None:
            self.change(model=key, position=None, head=0, habit=None)

        choose_model(self.host, {writers.TRANSFORMER: self.workspace.names.label}, chosen)

    def action_habit(self) -> None:
        if (writer := self._writer) is None:
            raise UserError("Heads are ranked for a model of text. Press @ to choose one.")
        habit = {None: 0, 0: 1, 1: 2}.get(self.settings.habit)
        work = partial(writer.ask, habits)
        measured = self.workspace.jobs.latest(("habits", writer.key), writer.model, work)
        self.change(habit=habit, head=ranked_heads(1, measured, habit)[0])

    def action_look(self, position: int) -> None:
        self.change(position=position)

    def action_train(self) -> None:
        if self._writer:
            raise UserError("A GPT is trained on screen 4. Here, @ picks the list's transformer.")
        run, trainer = self.workspace.run("transformer"), self.workspace.trainer
        if trainer.running == run.id:
            trainer.pause()
        else:
            trainer.carry_on(self.workspace.claim(run), hurried=True)

    def action_every_model(self) -> None:
        self.change(every_model=not self.settings.every_model)

    def action_move(self, along: int, heads: int) -> None:
        if writer := self._writer:
            text = self._text_view(writer, exact=True)
            position, length, head = text.position, len(text.prompt.tokens), text.head
            order = ranked_heads(len(text.reading.shares), text.habits, text.habit)
        else:
            view = self._view(exact=True)
            position, length, head = view.position, len(view.labels), view.head
            order = list(range(view.heads))
        head = order[(order.index(head) + heads) % len(order)]
        self.change(position=(position + along) % length, head=head)

    def _asking(self, exact: bool) -> Callable[..., Any]:
        """A key must act on the latest answer, unless training keeps changing that."""
        jobs = self.workspace.jobs
        return jobs.get if exact and not self.workspace.trainer.running else jobs.latest

    def action_head(self, head: int) -> None:
        self.change(head=head)

    def action_position(self, first: int, cell: int, x: int) -> None:
        self.change(position=first + x // cell)
