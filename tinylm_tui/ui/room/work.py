"""What a guest's app tells the room of their work: for their card, and for the contest."""

import asyncio
import math
from collections.abc import Callable, Iterable
from weakref import WeakSet

from tinylm_tui.channel.messages import Budget, Entry
from tinylm_tui.channel.views import Prediction, RunSummary
from tinylm_tui.core.networks.base import Network
from tinylm_tui.core.training import split_for
from tinylm_tui.lessons.run_labels import differences
from tinylm_tui.lessons.scores import score
from tinylm_tui.limits import Limits
from tinylm_tui.tour.player import Tour
from tinylm_tui.trainer.control import Trainer
from tinylm_tui.trainer.tracked import TrackedRun
from tinylm_tui.ui.room.room_app import poll_key
from tinylm_tui.workspace import Workspace, entrants_of

_SAMPLES = 8


def summaries(workspace: Workspace) -> tuple[RunSummary, ...]:
    labels = workspace.labels()
    return tuple(
        RunSummary(
            *(run.id, labels[run.id], run.recipe.model, run.loaded.label, run.step),
            *(run.network.parameters, run.frames[-1].losses.held_out),
            samples=tuple(text for text, _ in run.frames[-1].samples[:_SAMPLES]),
        )
        for run in workspace.runs()
    )


def predictions(tours: Iterable[Tour], workspace: Workspace) -> tuple[Prediction, ...]:
    found = []
    for tour in tours:
        for number, answer in tour.answers.items():
            step, truth = tour.steps[number], tour.truths.get(number) or None
            right = step.question.is_right(answer, truth) if step.question and truth else None
            key = poll_key(tour, number, workspace)
            found.append(Prediction(key, step.title, answer, truth, right))
    return tuple(found)


class ContestTrainer(Trainer):
    """While there is a contest, a run that could enter it pauses at the budget's last step."""

    def __init__(self, limits: Limits) -> None:
        super().__init__(limits.frame_seconds, limits.trainer_niceness)
        self.budget: Budget | None = None

    def qualifies(self, run: TrackedRun) -> bool:
        budget = self.budget
        return (
            budget is not None
            and run.snapshot.fingerprint == budget.fingerprint
            and run.network.parameters <= budget.parameters
            and run.step <= budget.steps
        )

    def start(self, run: TrackedRun, stop: int, *, hurried: bool = False) -> None:
        if self.budget and self.qualifies(run) and run.step < self.budget.steps:
            stop = min(stop, self.budget.steps)
        super().start(run, stop, hurried=hurried)

    def set_budget(self, budget: Budget | None) -> None:
        self.budget = budget
        if run := self.runs.get(self.running or ""):
            self.start(run, self._stop, hurried=self._hurried)


class Entries:
    """Measures each run that rests within the budget, as Scores does: on all the held-out data."""

    def __init__(self, trainer: ContestTrainer, enter: Callable[[Entry], None]) -> None:
        self._trainer, self._enter = trainer, enter
        self._budget: Budget | None = None
        self._seen: WeakSet[Network] = WeakSet()
        self._turn, self._tasks = asyncio.Lock(), set[asyncio.Task[None]]()

    def look_at(self, runs: Iterable[TrackedRun]) -> None:
        trainer = self._trainer
        if self._budget is not trainer.budget:
            self._budget, self._seen = trainer.budget, WeakSet()
        for run in runs:
            rests = run.is_whole and run.id != trainer.running
            if rests and trainer.qualifies(run) and run.network not in self._seen:
                self._seen.add(run.network)
                self._tasks.add(task := asyncio.create_task(self._measure(run)))
                task.add_done_callback(self._tasks.discard)

    async def _measure(self, run: TrackedRun) -> None:
        def lowest() -> float:
            split, entrants = split_for(run.recipe, run.data), entrants_of(run, "").values()
            return min(score(each.network, split).held_out_loss or math.inf for each in entrants)

        async with self._turn:
            loss = await asyncio.to_thread(lowest)
        # Described by its recipe, never by a label, which is something that its owner typed.
        model = ": ".join(filter(None, (run.recipe.model, differences(run.recipe, run.usual))))
        self._enter(Entry(run.snapshot.fingerprint, loss, run.step, run.network.parameters, model))
