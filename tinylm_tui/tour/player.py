"""Running a tour. It has its own settings and runs, so that the user's are never touched."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from string import Template

from tinylm_tui.core.errors import UserError
from tinylm_tui.jobs import PendingError
from tinylm_tui.lessons.scores import READY_MADE
from tinylm_tui.screen_names import SCREENS
from tinylm_tui.session import Session
from tinylm_tui.tour.caption import Caption, Part, Poll, filled_in
from tinylm_tui.tour.facts import facts_of
from tinylm_tui.tour.practice import Practice
from tinylm_tui.tour.questions import Question
from tinylm_tui.tour.real_models import at_hand
from tinylm_tui.tour.script import Scene, Step
from tinylm_tui.tour.sources import Sources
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
        self._step = steps[0]
        self.session = Session(own.for_practice(), self.scene.screen)
        self._entered_with: object = None
        self._practice = Practice(own)
        self._opened: set[str] = set()  # pretrained models, which are closed again on leaving
        self._as_set_up: Sources | None = None
        self._trouble = ""
        self._parts: list[Part] = []

    @property
    def scene(self) -> Scene:
        return self._step.scenes[self._part]

    @property
    def position(self) -> tuple[int, int]:
        """The step, and the scene within it, both from 0."""
        return self._number, self._part

    @property
    def question(self) -> Question | None:
        return self._step.question

    @property
    def asking(self) -> bool:
        return self._part + 1 < len(self._step.scenes)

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
        number, step = self._number, self._step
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
        self._number, self._step = number, self._playable(self.steps[number])
        self._part = min(part, len(self._step.scenes) - 1)
        if self._entered_with != (now := (self._own.jobs, self._own.seed)):
            self._practice.drop_unfinished()
            self._entered_with, self._practice = now, Practice(self._own)
            self.answers, self.truths = {}, {}  # they were about other data
        scene = self.scene
        self.session.workspace.end_practice(but=self._practice.unfinished)
        self.session = Session(
            self._practice.workspace_for(scene), scene.screen, {scene.screen: scene.settings}
        )
        self.active, self._as_set_up, self._trouble, self._parts = True, None, "", [("", "waiting")]

    def _playable(self, step: Step) -> Step:
        if step.otherwise is None:
            return step
        models = self._own.pretrained
        names = at_hand(models, for_chat=any(scene.screen == "chat" for scene in step.scenes))
        for name in names:
            self._opened |= {name} - {*models.processes}
            models.open(name)
        return step if names else step.otherwise

    def resume(self) -> None:
        """Come back to the step as it was left, unless the data or the seed has changed."""
        self.active = True
        if self._as_set_up is None or self._entered_with != (self._own.jobs, self._own.seed):
            self.go(self._number, self._part)

    def leave(self) -> None:
        self._practice.drop_unfinished()
        if self.preparing:
            self.session.workspace.end_practice()
        if self._opened and self.scene.is_on_real_model:
            self._as_set_up = None
        while self._opened:
            self._own.pretrained.close(self._opened.pop())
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
            self.go(self._number - 1, 1)

    def refresh(self) -> None:
        """Take the scene's preparation on, and bring the caption up to date."""
        self.session.workspace.jobs.begin_frame()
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
            slot = "truth", self.name, self._number, question.truth
            work = partial(facts_of, question.truth, as_set_up)
            facts = (
                self.session.workspace.jobs.get(slot, as_set_up.inputs, work)
                if question.truth
                else {}
            )
            self.truths[self._number] = Template(question.truth).substitute(facts)

    def _check(self) -> None:
        settings, models = self.scene.settings, self.session.workspace.list
        is_on_list = SCREENS[self.scene.screen] == "list"
        if (
            is_on_list
            and getattr(settings, "model", None) == READY_MADE
            and not models.ready_made()
        ):
            raise UserError("The ready-made transformer knows only the bundled names.")
        letters = {
            field.name: models.letter(given, on_map=field.metadata["letter"] == "on the map")
            for field in fields(settings)
            if "letter" in field.metadata and (given := getattr(settings, field.name)) is not None
        }
        self.session.settings[self.scene.screen] = replace(settings, **letters)

    def _prepare(self) -> None:
        self._check()
        workspace, screen = self.session.workspace, self.scene.screen
        if self._practice.is_ready(self.scene, workspace):
            self._as_set_up = Sources.of(workspace, self.session.settings[screen])
        else:
            self._parts = [(self._practice.doing, "waiting")]

    def _facts(self, as_set_up: Sources) -> dict[str, str]:
        scene, workspace = self.scene, self.session.workspace

        def ask(which: str, sources: Sources) -> dict[str, str]:
            slot = "facts", which, self.name, self._number, scene.caption
            return workspace.jobs.latest(
                slot, sources.inputs, partial(facts_of, scene.caption, sources)
            )

        if scene.live:
            with suppress(UserError):  # the screen is now in a state that has no such facts
                return ask("live", Sources.of(workspace, self.session.settings[scene.screen]))
        return ask("as set up", as_set_up)
