"""Running a tour. It has its own settings and runs, so that the user's are never touched."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from string import Template

from tinylm_tui.core.errors import UserError
from tinylm_tui.core.recipe import Recipe
from tinylm_tui.jobs import PendingError
from tinylm_tui.lessons.scores import READY_MADE
from tinylm_tui.session import Session
from tinylm_tui.tour.caption import Caption, Part, Poll, filled_in
from tinylm_tui.tour.facts import facts_of
from tinylm_tui.tour.questions import Question
from tinylm_tui.tour.script import Scene, Step
from tinylm_tui.tour.sources import Sources
from tinylm_tui.trainer.tracked import TrackedRun
from tinylm_tui.workspace import Workspace


class Tour:
    def __init__(self, name: str, steps: list[Step], own: Workspace) -> None:
        self.name, self.steps, self._own = name, steps, own
        self.answers: dict[int, str] = {}
        """One's own predictions, by step."""
        self.truths: dict[int, str] = {}
        """Of each question that has been revealed. It then takes no more answers."""
        self.room_answered = 0
        self.room_answers: Sequence[str] | None = None
        """A room sets these two for the step that is showing."""
        self.active = False
        self._number = self._part = 0
        self.session = Session(own.for_practice(), self.scene.screen)
        self._entered_with: object = None
        self._reached: dict[tuple[Recipe, int], TrackedRun] = {}  # by recipe and step
        self._ready_at: dict[Recipe, int] = {}
        self._as_set_up: Sources | None = None
        self._trouble = ""
        self._parts: list[Part] = []

    @property
    def scene(self) -> Scene:
        return self.steps[self._number].scenes[self._part]

    @property
    def position(self) -> tuple[int, int]:
        """The step, and the scene within it, both from 0."""
        return self._number, self._part

    @property
    def question(self) -> Question | None:
        return self.steps[self._number].question

    @property
    def asking(self) -> bool:
        return self._part + 1 < len(self.steps[self._number].scenes)

    @property
    def truth(self) -> str | None:
        return None if self.asking else self.truths.get(self._number)

    @property
    def preparing(self) -> bool:
        return self.active and self._as_set_up is None and not self._trouble

    @property
    def in_game(self) -> bool:
        return bool(getattr(self.session.settings.get(self.session.screen), "game", False))

    @property
    def caption(self) -> Caption:
        number, step = self._number, self.steps[self._number]
        poll = step.question and Poll(
            *(step.question, self.answers.get(number, ""), self.truth or ""),
            *(number in self.truths, self.room_answered, self.room_answers),
        )
        return Caption(number + 1, len(self.steps), step.title, self.asking, self._parts, poll)

    def insist_on_open(self) -> None:
        if not self.asking or self._number in self.truths:
            raise UserError("The answer has been shown, so this question is closed.")

    def answer(self, typed: str) -> None:
        self.insist_on_open()
        if self.question:
            self.answers[self._number] = self.question.read(typed)

    def go(self, number: int, part: int = 0) -> None:
        """Put everything as the scene has it, whatever came before."""
        if number != self._number:
            self.room_answered, self.room_answers = 0, None
        self._number, self._part = number, part
        if self._entered_with != (now := (self._own.jobs, self._own.seed)):
            self._entered_with, self._reached, self._ready_at = now, {}, {}
            self.answers, self.truths = {}, {}  # they were about other data
        scene = self.scene
        self.session.workspace.end_practice()
        self.session = Session(
            self._own.for_practice(), scene.screen, {scene.screen: scene.settings}
        )
        self.active, self._as_set_up, self._trouble, self._parts = True, None, "", [("", "waiting")]

    def resume(self) -> None:
        """Come back to the step as it was left, unless the data or the seed has changed."""
        self.active = True
        if self._as_set_up is None or self._entered_with != (self._own.jobs, self._own.seed):
            self.go(self._number, self._part)

    def leave(self) -> None:
        if self.preparing:
            self.session.workspace.end_practice()
        self.active = False

    def forward(self) -> bool:
        """Returns whether there was anything further."""
        if self.asking:
            self.go(self._number, self._part + 1)
        elif self._number + 1 < len(self.steps):
            self.go(self._number + 1)
        else:
            return False
        return True

    def back(self) -> None:
        if self._part or not self._number:
            self.go(self._number)
        else:
            self.go(self._number - 1, len(self.steps[self._number - 1].scenes) - 1)

    def refresh(self) -> None:
        """Take the scene's preparation on, and bring the caption up to date."""
        self._own.jobs.begin_frame()
        try:
            if self.preparing:
                self._prepare()
            if self._as_set_up:
                self._parts = filled_in(self.scene.caption, self._facts(self._as_set_up))
                self._reveal(self._as_set_up)
        except PendingError:
            if self._parts[0][1] == "waiting":
                self._parts = [("Working out this step's figures from the data.", "waiting")]
        except UserError as error:
            self._trouble = str(error)
            self._parts = [(f"This step does not work on this data. {error}", "trouble")]

    def _reveal(self, as_set_up: Sources) -> None:
        if (question := self.question) and not self.asking:
            slot, work = (
                ("truth", self.name, self._number),
                partial(facts_of, question.truth, as_set_up),
            )
            facts = self._own.jobs.get(slot, as_set_up.inputs, work) if question.truth else {}
            self.truths[self._number] = Template(question.truth).substitute(facts)

    def _check(self) -> None:
        settings, models = self.scene.settings, self._own.list
        if getattr(settings, "model", None) == READY_MADE and not models.ready_made():
            raise UserError("The ready-made transformer knows only the bundled names.")
        letters = {
            field.name: models.letter(given, on_map=field.metadata["letter"] == "on the map")
            for field in fields(settings)
            if "letter" in field.metadata and (given := getattr(settings, field.name)) is not None
        }
        self.session.settings[self.scene.screen] = replace(settings, **letters)

    def _prepare(self) -> None:
        self._check()
        wanted = self.scene.trained
        if self.scene.screen == "train":
            wanted = {self.scene.settings.model: 0} | wanted
        if all(self._arrive(model, step) for model, step in wanted.items()):
            self._as_set_up = Sources.of(
                self.session.workspace, self.session.settings[self.scene.screen]
            )

    def _recipe(self, model: str) -> Recipe:
        return replace(self._own.list.usual_recipe(model), **self.scene.changes.get(model, {}))

    def _arrive_ready(self, model: str) -> bool:
        """Bring a network to its best. If it ends up memorising, that is earlier in the run."""
        workspace, recipe = self.session.workspace, self._recipe(model)
        if (ready := workspace.list.ready_made()) and ready.recipe == recipe:
            shown = workspace.current(model)
            if getattr(self.scene.settings, "model", None) == model and not (shown and shown.step):
                start = partial(
                    TrackedRun.starting_at, ready, workspace.list.loaded, workspace.list.names
                )
                workspace.select(workspace.jobs.get("ready run", ready, start).copy())
            return True
        if recipe not in self._ready_at:
            if not self._arrive(model, "end"):
                return False
            end = workspace.run(model)
            best = min(end.progress.curve[1:], key=lambda losses: losses.fairest)  # after step 0
            self._ready_at[recipe] = best.step if end.progress.memorising else end.step
            workspace.delete(end.id)
        return self._arrive(model, self._ready_at[recipe])

    def _arrive(self, model: str, step: int | str) -> bool:
        if step == "ready":
            return self._arrive_ready(model)
        workspace, recipe = self.session.workspace, self._recipe(model)
        goal, trainer = step if isinstance(step, int) else recipe.steps, workspace.trainer
        shown = workspace.current(model)  # Train may have made the usual one while it waited
        at = shown.step if shown and shown.recipe == recipe else -1
        nearest = max((n for made, n in self._reached if made == recipe and n <= goal), default=-1)
        if nearest > at:
            workspace.select(self._reached[recipe, nearest].copy())
        elif at < 0:
            workspace.begin(recipe)
        if (run := workspace.run(model)).trouble:
            raise UserError(run.trouble)
        if run.step >= goal and run.is_whole:
            # Frames depend on timing, so only the last is kept: the picture is the same each time.
            trainer.put(run := replace(run, frames=run.frames[-1:], speed=0.0, reports=0))
            self._reached.setdefault((recipe, run.step), run)
            return True
        if trainer.running != run.id:
            trainer.start(run, goal, hurried=True)
        self._parts = [
            (f"Training {model} for this step: {run.step:,} of {goal:,} steps.", "waiting")
        ]
        return False

    def _facts(self, as_set_up: Sources) -> dict[str, str]:
        scene, workspace = self.scene, self.session.workspace

        def ask(which: str, sources: Sources) -> dict[str, str]:
            slot = "facts", which, self.name, self._number, self._part
            return workspace.jobs.latest(
                slot, sources.inputs, partial(facts_of, scene.caption, sources)
            )

        if scene.live:
            with suppress(UserError):  # the screen is now in a state that has no such facts
                return ask("live", Sources.of(workspace, self.session.settings[scene.screen]))
        return ask("as set up", as_set_up)
