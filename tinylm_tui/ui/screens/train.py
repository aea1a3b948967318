"""How does a network learn the same guess, and then a better one?"""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any, ClassVar

from textual.binding import Binding

from tinylm_tui.core.errors import UserError
from tinylm_tui.core.names import Names
from tinylm_tui.core.networks import NETWORKS, layers
from tinylm_tui.core.networks.transformer import Transformer
from tinylm_tui.core.networks.window import WindowNetwork
from tinylm_tui.core.optimizers import adam
from tinylm_tui.core.training import Run
from tinylm_tui.lessons import sweeps
from tinylm_tui.lessons.inside import look_inside
from tinylm_tui.lessons.train import shown_tokens, symbol_of
from tinylm_tui.settings import INSIDE_ROWS
from tinylm_tui.settings.lists import TrainSettings
from tinylm_tui.trainer.pace import PACES
from tinylm_tui.trainer.tracked import TrackedRun
from tinylm_tui.ui import dials
from tinylm_tui.ui.lesson_screen import LessonScreen
from tinylm_tui.ui.view import View
from tinylm_tui.ui.views.inside import InsideView
from tinylm_tui.ui.views.sweep import SweepPoint, SweepView
from tinylm_tui.ui.views.train import TrainView
from tinylm_tui.ui.views.train_status import TrainStatus
from tinylm_tui.ui.widgets.cells import shown

_RATES = (0.0001, 0.0003, 0.001, 0.003, 0.005, 0.01, 0.02, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
_TEXT_CONTEXTS = (1, 2, 4, 8, 16, 32, 64, 128, 256)
_SHARES = (0.01, 0.03, 0.1, 0.3, 0.5, 1.0)


class TrainScreen(LessonScreen[TrainSettings]):
    about = (
        "Each step, the network guesses a batch of tokens and moves its weights to be a little "
        "less surprised. The held-out loss, on data that it never trains on, is the honest one. "
        "The chart stretches early steps and low losses, so that all progress can be seen. "
        "On the map, vowels are capitals, near letters are bright, and an arrow marks a letter "
        "too far out to fit. Starting afresh loses nothing: every run stays on Scores."
    )
    settings_type = TrainSettings
    BINDINGS: ClassVar = [
        Binding("space", "start_or_pause", "Start or pause. After the last step, train further"),
        Binding("f", "flat_out", "Go flat out, or back to the steady pace"),
        Binding("p", "pace", "Next pace: slow, steady or flat out"),
        Binding("s", "step", "Take a single step"),
        Binding("m,@", "model", "Next network, up to a GPT on the text. Each has its own run"),
        Binding("r", "reset", "Start afresh from step 0"),
        Binding("l", "rate(-1)", "Lower the learning rate"),
        Binding("L", "rate(1)", "Raise the learning rate"),
        Binding("u", "undo", "Go back to the last good weights of a wrecked run"),
        Binding("o", "sizes", "Start afresh with other sizes"),
        Binding("x", "preset", "Start afresh with the long preset, or with the default again"),
        *dials.context_keys("Start afresh with less context", "Start afresh with more context"),
        Binding("d", "data(-1)", "Start afresh with less of the training data"),
        Binding("D", "data(1)", "Start afresh with more of the training data"),
        Binding("w", "sweep", "Sweep a dial: train at several values, and compare"),
        Binding("b", "rewind(-1)", "Rewind: back through the run"),
        Binding("n", "rewind(1)", "Rewind: forward again"),
        Binding("home", "rewind(-1000)", "Rewind to the beginning"),
        Binding("end", "latest", "Return to the latest step"),
        Binding("i", "inside", "Look inside: one example's way through the network"),
        Binding("enter", "reveal(1)", "Inside: reveal the next row"),
        Binding("backspace", "reveal(-1)", "Inside: hide the last row"),
        Binding("/", "edit", "Follow a letter: press it next, or Backspace to follow none"),
        Binding("c", "compare", "Swap the one-letter grid with the counts', where only one fits"),
        Binding("left", "look(-1, 0)", "Turn the map left"),
        Binding("right", "look(1, 0)", "Turn the map right"),
        Binding("up", "look(0, -1)", "Tilt the map up, or pick the grid's row above"),
        Binding("down", "look(0, 1)", "Tilt the map down, or pick the grid's row below"),
    ]

    @property
    def _run(self) -> TrackedRun:
        return self.workspace.run(self.settings.model)

    @property
    def _is_training(self) -> bool:
        return self.workspace.trainer.running == self._run.id

    def _frame_number(self) -> int:
        last, rewound = len(self._run.frames) - 1, self.settings.rewound
        return last if rewound is None or self._is_training else min(rewound, last)

    def _sweep_runs(self) -> list[tuple[float, TrackedRun]]:
        runs = self.workspace.trainer.runs
        return [(value, runs[key]) for value, key in self.settings.sweep_runs if key in runs]

    def view(self) -> View:
        workspace, settings, trainer = self.workspace, self.settings, self.workspace.trainer
        if settings.sweep:
            points = [
                SweepPoint(v, run, trainer.running == run.id) for v, run in self._sweep_runs()
            ]
            sweep = SweepView(settings.model, settings.sweep, points, self.plain)
            return View(sweep.sentence(), sweep.hints(), sweep.draw, self._run.loaded.label)
        run, models, running = self._run, workspace.models_for(settings.model), self._is_training
        status = TrainStatus(run, settings, trainer.pace, running, workspace.seed, bool(self.box))
        if settings.inside and not running:
            inputs = run.snapshot, run.data, settings.example
            if inside := workspace.jobs.latest("inside", inputs, partial(look_inside, *inputs)):
                look = InsideView(inside, run.data.tokenizer, settings.rows)
                return View(look.sentence(), status.hints(), status.above(look.draw))
        view = TrainView(
            run,
            self._frame_number(),
            models.rivals(run.recipe),
            models.splits(run),
            workspace.list.counting_model("counts-1"),
            settings,
            self.plain,
        )
        return View(view.sentence(), status.hints(), status.above(view.draw), run.loaded.label)

    def source(self) -> Sequence[Callable[..., Any]]:
        kind: Any = NETWORKS[self.settings.model]
        forward = getattr(kind, "activations", kind.forward)
        parts = (
            [kind.block, layers.residual, layers.linear] if issubclass(kind, Transformer) else []
        )
        return [forward, *parts, kind.backward, layers.cross_entropy_backward, adam, Run.learn]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        on_a_sweep = ("start_or_pause", "sweep", "model", "close_box")
        allowed = self.settings.sweep is None or action.startswith(on_a_sweep)
        return allowed and super().check_action(action, parameters)

    async def action_edit(self) -> None:
        from tinylm_tui.ui.dialogs.picker import Choice, Picker

        if (data := self._run.data).kind == "list":
            return await self.open_box(" ", 1, selected=True)
        choices = [
            Choice(shown(data.tokenizer, token), partial(self.action_follow, place))
            for place, token in enumerate(shown_tokens(data).tolist())
        ]
        return self.host.open(Picker(self.host, "Follow which piece of those on the map?", choices))

    def edited(self, text: str) -> None:
        def follow() -> None:
            self.change(follow=None, follow_commonest=False)
            self.change(follow=self.workspace.list.letter(text, on_map=True) if text else None)

        self.close_box()
        self.host.do(follow)

    def action_follow(self, place: int) -> None:
        data = self._run.data
        self.change(follow=symbol_of(data, int(shown_tokens(data)[place])))

    def action_start_or_pause(self) -> None:
        trainer = self.workspace.trainer
        if self.settings.sweep:
            runs = [run for _, run in self._sweep_runs()]
            going = trainer.running in [run.id for run in runs]
            trainer.pause() if going else trainer.finish_all(runs)
        elif self._is_training:
            trainer.pause()
        else:
            self.change(rewound=None, inside=False)
            trainer.carry_on(self.workspace.claim(self._run))

    def action_flat_out(self) -> None:
        trainer, running = self.workspace.trainer, self._is_training
        trainer.pace = "steady" if trainer.pace == "flat out" and running else "flat out"
        if not running:
            self.action_start_or_pause()

    def action_pace(self) -> None:
        self.workspace.trainer.pace = dials.next_option(PACES, self.workspace.trainer.pace)

    def action_step(self) -> None:
        self.workspace.trainer.step(self.workspace.claim(self._run))
        self.change(rewound=None)

    def action_model(self) -> None:
        model = dials.next_option(list(NETWORKS), self.settings.model)
        self.change(model=model, inside=False, rewound=None, sweep=None)

    def _begin(self, **changes: Any) -> None:
        run, running = self._run, self._is_training
        self.workspace.begin(replace(run.recipe, **changes))
        self.change(rewound=None)
        if running:
            self.workspace.trainer.pause()
        if run.step:
            self.host.tell(f"The run before this one, at step {run.step:,}, is kept on screen 7.")

    def action_reset(self) -> None:
        self._begin()

    def action_sizes(self) -> None:
        from tinylm_tui.ui.dialogs.sizes import SizesForm

        self.host.open(SizesForm(self.host, self._run.recipe, self._begin))

    def action_context(self, by: int) -> None:
        recipe, data = self._run.recipe, self._run.data
        if "context" not in NETWORKS[recipe.model].sizes:
            raise UserError(f"{recipe.model} has no context to set. Press m for another network.")
        if isinstance(data, Names):
            longest = int(data.lengths.max())
            self._begin(context=max(1, min(min(recipe.context, longest) + by, longest)))
        else:
            self._begin(context=dials.next_value(_TEXT_CONTEXTS, recipe.context, by))

    def action_preset(self) -> None:
        model, models = self.settings.model, self.workspace.models_for(self.settings.model)
        if "long" not in NETWORKS[model].presets:
            raise UserError(f"{model} has no long preset. Press m for a transformer or a GPT.")
        long = models.usual_recipe(model, "long")
        self._begin(**asdict(self._run.usual if self._run.recipe == long else long))

    def action_data(self, by: int) -> None:
        if (share := dials.next_value(_SHARES, self._run.recipe.data, by)) != self._run.recipe.data:
            self._begin(data=share)

    def action_rate(self, by: int) -> None:
        run = self._run
        snapshot = run.snapshot.at_rate(dials.next_value(_RATES, run.recipe.rate, by))
        self.workspace.trainer.put(replace(run, snapshot=snapshot))

    def action_undo(self) -> None:
        run, trainer = self._run, self.workspace.trainer
        if not (run.wrecked or run.trouble):
            raise UserError("This run is about as good as it has been. To look back, press b.")
        if self._is_training:
            trainer.pause()
        trainer.put(run := run.restored())
        self.change(rewound=None)
        self.host.tell(f"Back at step {run.step:,}, with a learning rate of {run.recipe.rate:g}.")

    def action_sweep(self) -> None:
        from tinylm_tui.ui.dialogs.picker import Choice, Picker

        if self.settings.sweep:
            return self.change(sweep=None)
        choices = [Choice(d, partial(self._sweep, d)) for d in sweeps.dials_of(self._run.recipe)]
        return self.host.open(
            Picker(self.host, f"Sweep which dial of {self.settings.model}?", choices)
        )

    def _sweep(self, dial: str) -> None:
        workspace, run, limit = self.workspace, self._run, self.workspace.limits.parameters
        inputs = run.recipe, dial, run.data, limit
        plan = workspace.jobs.get("sweep", inputs, partial(sweeps.sweep, *inputs))
        recipes = tuple(recipe for _, recipe in plan)
        runs = workspace.models_for(run.recipe.model).untrained(recipes, workspace.seed, limit)
        for each in runs:
            workspace.add(workspace.claim(each))
        workspace.trainer.finish_all(runs)
        ids = tuple((value, each.id) for (value, _), each in zip(plan, runs, strict=True))
        self.change(sweep=dial, sweep_runs=ids)

    def action_rewind(self, by: int) -> None:
        last = len(self._run.frames) - 1
        place = max(0, self._frame_number() + by * max(1, last // 80))
        if self._is_training:
            self.workspace.trainer.pause()
        self.change(rewound=place if place < last else None, inside=False)

    def action_latest(self) -> None:
        self.change(rewound=None)

    def action_inside(self) -> None:
        if not isinstance(self._run.network, WindowNetwork):
            raise UserError(
                "Screen 6 looks inside the transformer. Here, m picks a smaller network."
            )
        self.change(inside=not self.settings.inside or self._is_training, rewound=None, rows=1)
        if self._is_training:
            self.workspace.trainer.pause()

    def action_reveal(self, by: int) -> None:
        rows = self.settings.rows + by
        if self.settings.model == "one-letter" and rows in (2, 3):  # it has no such layers
            rows = 4 if by > 0 else 1
        self.change(rows=max(1, min(rows, INSIDE_ROWS)))

    def action_compare(self) -> None:
        self.change(compare=not self.settings.compare)

    def action_look(self, across: int, down: int) -> None:
        settings, data = self.settings, self._run.data
        if settings.inside and not self._is_training:
            self.change(example=settings.example + across + down)
        elif self._run.frames[-1].grid is not None and down:
            rows = [symbol_of(data, token) for token in shown_tokens(data).tolist()]
            self.change(follow=dials.next_option(rows, settings.follow, down))
        else:
            tilt = max(-1.5, min(1.5, settings.tilt + 0.15 * down))
            self.change(turn=settings.turn + 0.15 * across, tilt=tilt)
