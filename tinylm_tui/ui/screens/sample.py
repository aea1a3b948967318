"""How do chances become new names?"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from textual.binding import Binding

from tinylm_tui.core.dice import Dials, mulberry32
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.model import LanguageModel
from tinylm_tui.core.sampling import Sampler
from tinylm_tui.lessons.sample import SAMPLES_A_PAGE, SamplePage
from tinylm_tui.lessons.scores import LETTER_CONTEXTS
from tinylm_tui.settings.lists import SampleSettings
from tinylm_tui.ui import dials
from tinylm_tui.ui.lesson_screen import LessonScreen
from tinylm_tui.ui.view import View
from tinylm_tui.ui.views.sample import SampleView, dial_line
from tinylm_tui.ui.widgets import chrome
from tinylm_tui.ui.widgets.cells import Rows, phrase


class SampleScreen(LessonScreen[SampleSettings]):
    about = (
        "To write, the model gives every letter a chance and rolls a die loaded by those "
        "chances, again and again until the end comes up. Each sample keeps its own random "
        "numbers, so changing a dial shows what the very same rolls would have written."
    )
    settings_type = SampleSettings
    BINDINGS: ClassVar = [
        Binding("space", "more", "Write ten more, or in step mode, roll the next letter"),
        Binding("s", "stepping", "Step mode: roll one letter at a time"),
        Binding("m,@", "model", "Next model: the counts, or any run so far"),
        Binding("/", "edit", "Type a start for every sample"),
        Binding("a", "add_one", "Switch add-one: whether every count starts at one"),
        *dials.TEMPERATURE_KEYS,
        *dials.TOP_KEYS,
        *dials.context_keys("Count with one letter less of context", "Count with one letter more"),
        Binding("up", "name(-1)", "Look at the sample above"),
        Binding("down", "name(1)", "Look at the sample below"),
        Binding("left", "roll(-1)", "Look at the roll before"),
        Binding("right", "roll(1)", "Look at the roll after"),
        Binding("r", "reset", "Back to the first ten, with the dials as they began"),
    ]

    @property
    def _key(self) -> str:
        key = self.workspace.key_of(self.settings.model)
        return key if key == "counts" or key in self.workspace.networks() else "counts"

    def _page(self, *, exact: bool = False) -> SamplePage:
        workspace, settings = self.workspace, replace(self.settings, roll=0, stepping=False)
        model: LanguageModel
        if self._key == "counts":
            model = workspace.list.counts(settings.context, add_one=settings.add_one)
        else:
            model = workspace.networks()[self._key].network
        jobs, inputs = workspace.jobs, (model, workspace.list.names, workspace.seed)
        ask = jobs.get if exact and not workspace.trainer.running else jobs.latest
        return ask("sample", (settings, inputs), partial(settings.write, *inputs))

    def view(self) -> View:
        settings, key, typing = self.settings, self._key, self.box is not None
        network = None if key == "counts" else self.workspace.networks()[key].label
        draw: Callable[[int, int], Rows]
        try:
            view = SampleView(self._page(), settings, self.workspace.list.noun, self.plain)
            sentence, draw = view.sentence(), view.draw
        except UserError as error:
            sentence = phrase(
                "A start is the first few letters of every sample. Press / to change it."
            )
            draw = partial(chrome.placard, str(error))
        hints = [
            ("Space", "roll" if settings.stepping else "more"),
            ("- +", "temperature"),
            ("s", "all at once" if settings.stepping else "step"),
            ("m", "model"),
            *([] if network else [("< >", "context"), ("a", "add-one")]),
            *(("/", "start"), ("k", "top-k"), ("p", "top-p"), ("#", "seed")),
        ]
        return View(
            sentence,
            hints,
            lambda width, height: [
                dial_line(settings, network, typing, width),
                *draw(width, height - 1),
            ],
        )

    def source(self) -> Sequence[Callable[..., Any]]:
        return [Dials.reshape, Sampler.write_one, mulberry32]

    def edited(self, text: str) -> None:
        self.change(start=text, roll=0)

    async def action_edit(self) -> None:
        await self.open_box(self.settings.start, 40, selected=True)

    def action_more(self) -> None:
        settings = self.settings
        if settings.stepping and settings.roll + 1 < len(self._page(exact=True).rolls):
            self.change(roll=settings.roll + 1)
        elif settings.stepping and settings.name + 1 < SAMPLES_A_PAGE:
            self.action_name(1)
        else:
            self.change(page=settings.page + 1, name=0, roll=0)

    def action_stepping(self) -> None:
        self.change(stepping=not self.settings.stepping, roll=0)

    def action_model(self) -> None:
        if not (networks := self.workspace.networks()):
            raise UserError("There are only the counts so far. Train a network on screen 4.")
        self.change(model=dials.next_option(["counts", *networks], self._key))

    def action_add_one(self) -> None:
        if self._key != "counts":
            raise UserError("A network has no counts to add one to. Press m for the counts.")
        self.change(add_one=not self.settings.add_one)

    def action_context(self, by: int) -> None:
        if self._key != "counts":
            raise UserError("A network's context is set before it trains. Press m for the counts.")
        self.change(context=dials.next_value(LETTER_CONTEXTS, self.settings.context, by))

    def action_temperature(self, by: int) -> None:
        self.change(temperature=dials.next_value(dials.TEMPERATURES, self.settings.temperature, by))

    def action_top_k(self, by: int) -> None:
        size = len(self.workspace.list.names.tokenizer)
        self.change(top_k=dials.next_top_k(self.settings.top_k, size, by))

    def action_top_p(self, by: int) -> None:
        self.change(top_p=dials.next_top_p(self.settings.top_p, by))

    def action_name(self, by: int) -> None:
        self.change(name=(self.settings.name + by) % SAMPLES_A_PAGE, roll=0)

    def action_pick(self, name: int, roll: int) -> None:
        self.change(name=name, roll=roll)

    def action_roll(self, by: int) -> None:
        last = len(self._page(exact=True).rolls) - 1
        self.change(roll=max(0, min(min(self.settings.roll, last) + by, last)))

    def action_reset(self) -> None:
        self.change(**vars(SampleSettings(self.settings.model, self.settings.context)))
