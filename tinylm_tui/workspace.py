"""What all screens share: the data, the seed and the runs so far.

The first screen needs no network, so whatever imports one is itself imported on use.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from tinylm_tui.core.recipe import Recipe
from tinylm_tui.derived.pretrained import OpenModels
from tinylm_tui.derived.texts import TextModels
from tinylm_tui.files.reading import LoadedNames, LoadedText
from tinylm_tui.files.real_tokenizer import Definition, RealTokenizer, fetch
from tinylm_tui.jobs import Jobs
from tinylm_tui.limits import Limits
from tinylm_tui.trainer.control import Trainer

if TYPE_CHECKING:
    from tinylm_tui.core.data.facts import Facts
    from tinylm_tui.core.networks.base import Network
    from tinylm_tui.core.snapshot import Snapshot
    from tinylm_tui.derived.lists import ListModels
    from tinylm_tui.derived.models import Models
    from tinylm_tui.derived.prose import ProseModels
    from tinylm_tui.trainer.tracked import TrackedRun


class Entrant(NamedTuple):
    """A network that has learned something."""

    label: str
    network: Network
    recipe: Recipe
    seconds: float
    run: TrackedRun | None = None


def entrants_of(run: TrackedRun, label: str) -> dict[str, Entrant]:
    """A run that is memorising comes twice: at its best, and as it is now."""
    snapshot, best = run.snapshot, run.snapshot.progress.best
    latest = Entrant(label, run.network, run.recipe, run.progress.seconds, run)
    if best is None:
        return {run.id: latest}
    at_best = Entrant(label, snapshot.best_network, run.recipe, best.seconds, run)
    usual, other, name = latest, at_best, "best"
    if run.network.prefers_best and run.is_whole:
        usual, other, name = at_best, latest, "last"
    others = {f"{run.id}-{name}": other._replace(label=f"{label}-{name}")}
    return {run.id: usual, **(others if snapshot.progress.memorising else {})}


class Workspace:
    """Each model has a current run, which Train shows. No run is dropped once it has learned."""

    def __init__(
        self,
        names: LoadedNames,
        text: LoadedText,
        seed: int,
        tokenizer: str | Definition | None,
        limits: Limits,
    ) -> None:
        self.seed, self.tokenizer, self.limits = seed, tokenizer, limits
        self.trainer = Trainer(limits.frame_seconds, limits.trainer_niceness)
        self.closed: Callable[[str], None] = lambda label: None
        """Is told of a run that has had to make room."""
        self.jobs, self.pretrained = Jobs(), OpenModels()
        self.names, self.text = names, TextModels(text, self.jobs)
        self.facts: Facts | None = None
        """The assistant's world, if it is not the one that the seed makes up."""
        self.opened: dict[str, Snapshot] = {}
        """GPTs that were tuned on a file of conversations. They can be used, but not trained."""
        self._ids: set[str] = set()
        self._current: dict[str, str | Recipe] = {}  # by model: a run's id, or one yet to be made
        self._owner = self

    def for_practice(self) -> Workspace:
        """The same data, with runs of its own. Only those that the user trains are kept."""
        practice = copy(self)
        practice._ids, practice._current = set(), {}
        return practice

    def end_practice(self, but: str | None = None) -> None:
        for run_id in self._ids - self._owner._ids - {but}:
            self.trainer.remove(run_id)

    def use(self, loaded: LoadedNames | LoadedText) -> None:
        """Switch to other data. Runs on the old data stay, and are back when it is."""
        names = loaded if isinstance(loaded, LoadedNames) else self.names
        text = loaded if isinstance(loaded, LoadedText) else self.text.loaded
        finished, self.jobs = self.jobs.finished, Jobs()
        self.jobs.finished = finished
        self.names, self.text = names, TextModels(text, self.jobs)
        changed = "list" if loaded is names else "text"
        if (
            going := self.trainer.runs.get(self.trainer.running or "")
        ) and going.data.kind == changed:
            self.trainer.pause()
        for model in [model for model in self._current if self.models_for(model).kind == changed]:
            self._set_aside(model)
            del self._current[model]
        self._current |= {run.recipe.model: run.id for run in self.runs_here(changed)}

    @property
    def list(self) -> ListModels:
        from tinylm_tui.derived.lists import ListModels

        return ListModels(self.names, self.jobs)

    @property
    def prose(self) -> ProseModels:
        from tinylm_tui.derived.prose import ProseModels

        return ProseModels(self.text, self.jobs)

    def models_of(self, kind: str) -> Models:
        return self.prose if kind == "text" else self.list

    def models_for(self, model: str) -> Models:
        from tinylm_tui.core.networks import NETWORKS

        return self.models_of(NETWORKS[model].reads)

    @property
    def latest_kind(self) -> str:
        """Of the data that was last trained on, which is what other screens then open on."""
        first = "text" if self.pretrained.processes and self._owner is self else "list"
        return next((run.data.kind for run in reversed(self.runs()) if self.is_here(run)), first)

    def reseed(self, seed: int) -> None:
        """Each model starts afresh from the new seed. A run under way carries on, on Scores."""
        if seed != self.seed:
            self.seed = seed
            for model in [*self._current]:
                if run := self.current(model):
                    self.begin(run.recipe)

    def real_tokenizer(self) -> RealTokenizer | None:
        """None until it has loaded."""
        if (wanted := self.tokenizer) is None:
            return None
        return self.jobs.peek(
            "tokenizer",
            None,
            lambda: RealTokenizer(fetch(wanted) if isinstance(wanted, str) else wanted),
        )

    def runs(self) -> Sequence[TrackedRun]:
        """Every run that has learned something, on any data, oldest first."""
        return [run for run in self.trainer.runs.values() if run.id in self._ids and run.step]

    def is_here(self, run: TrackedRun) -> bool:
        """Whether it learned from the data at hand. A text's fingerprint would take a job."""
        if run.snapshot.stage:
            return False
        if isinstance(its := run.loaded, LoadedText):
            ours = self.text.loaded
            return (its.options, its.source.data) == (ours.options, ours.source.data)
        return run.snapshot.fingerprint == self.list.fingerprint

    def runs_here(self, kind: str = "list") -> Sequence[TrackedRun]:
        return [run for run in self.runs() if run.data.kind == kind and self.is_here(run)]

    def run_on(self, fingerprint: str) -> TrackedRun | None:
        """The newest that learns from this data, even if it has yet to take a step."""
        runs = (run for run in reversed(self.trainer.runs.values()) if run.id in self._ids)
        return next((run for run in runs if run.snapshot.fingerprint == fingerprint), None)

    def current(self, model: str) -> TrackedRun | None:
        run_id = self._current.get(model)
        return self.trainer.runs.get(run_id) if isinstance(run_id, str) else None

    def run(self, model: str) -> TrackedRun:
        """The model's current run, made at step 0 if there is none yet."""
        if run := self.current(model):
            return run
        wanted, models = self._current.get(model), self.models_for(model)
        recipe = wanted if isinstance(wanted, Recipe) else models.usual_recipe(model)
        (run,) = models.untrained((recipe,), self.seed, self.limits.parameters)
        self.select(run)
        return run

    def begin(self, recipe: Recipe) -> None:
        """Let an untrained network be the model's current run."""
        from tinylm_tui.core.snapshot import check_size

        data = (
            run.data if (run := self.current(recipe.model)) else self.models_for(recipe.model).data
        )
        check_size(recipe, data, self.limits.parameters)
        self._set_aside(recipe.model)
        self._current[recipe.model] = recipe

    def select(self, run: TrackedRun) -> None:
        if self._current.get(run.recipe.model) != run.id:
            self._set_aside(run.recipe.model)
        self._current[run.recipe.model] = run.id
        self.add(run)

    def add(self, run: TrackedRun) -> None:
        self._ids.add(run.id)
        self.trainer.put(run)
        self._make_room()

    def claim(self, run: TrackedRun) -> TrackedRun:
        """The user is about to train it, so it is theirs even if a tour set it up."""
        self._owner._ids.add(run.id)
        return run

    def delete(self, run_id: str) -> None:
        self.trainer.remove(run_id)
        for key in (run_id, f"{run_id}-best", f"{run_id}-last"):
            self.jobs.forget(("score", "list", key))
            self.jobs.forget(("score", "text", key))
            self.jobs.forget(("marks", key))

    def rename(self, run_id: str, label: str) -> None:
        run = self.trainer.runs[run_id]
        self.trainer.put(replace(run, snapshot=replace(run.snapshot, label=label)))

    def _set_aside(self, model: str) -> None:
        if (run := self.current(model)) and not run.step and self.trainer.running != run.id:
            self.trainer.remove(run.id)

    def _make_room(self) -> None:
        trainer, limits = self.trainer, self.limits
        in_use = {*self._current.values(), *self._owner._current.values(), trainer.running}
        for run in [run for run in self._owner.runs() if run.id not in in_use]:
            parameters = sum(other.network.parameters for other in trainer.runs.values())
            if parameters > limits.open_parameters or len(trainer.runs) > limits.open_runs:
                self.closed(self._owner.labels()[run.id])
                self.delete(run.id)

    def labels(self) -> dict[str, str]:
        """By id: what its owner has called each run, or else what sets it apart."""
        from tinylm_tui.lessons.run_labels import differences

        labels: dict[str, str] = {}
        seen: Counter[tuple[str, str]] = Counter()
        for run in self.runs():
            model, seed = run.recipe.model, run.snapshot.seed
            apart = [
                differences(run.recipe, run.usual),
                f"seed {seed}" if seed != self.seed else "",
            ]
            described = f"{model}: {', '.join(filter(None, apart))}" if any(apart) else model
            label = run.snapshot.label or described
            seen[key := (label, run.loaded.label)] += 1
            labels[run.id] = f"{label} ({seen[key]})" if seen[key] > 1 else label
        return labels

    def networks(self, kind: str = "list") -> dict[str, Entrant]:
        """Those of the data at hand, by their run's id."""
        from tinylm_tui.lessons.scores import READY_MADE

        entrants: dict[str, Entrant] = {}
        labels = self.labels()
        for run in self.runs_here(kind):
            entrants |= entrants_of(run, labels[run.id])
        if ready := self.models_of(kind).ready_made():
            seconds = ready.progress.seconds
            entrants[READY_MADE] = Entrant(READY_MADE, ready.network, ready.recipe, seconds)
        return entrants

    def transformer(self) -> Entrant | None:
        """The current one if it has learned, or else the latest that has, or the ready-made."""
        networks = self.networks()
        runs = [run.id for run in self.runs_here() if run.recipe.model == "transformer"]
        keys = [key for key in (self.key_of("transformer"), *runs[-1:]) if key in networks]
        keys += [key for key, entrant in networks.items() if entrant.run is None]
        return networks[keys[0]] if keys else None

    def key_of(self, setting: str) -> str:
        """A setting may name a model, which stands for its current run."""
        return run.id if (run := self.current(setting)) else setting
