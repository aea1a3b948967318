"""Another app's screen, shown in this one. It has a workspace apart, so it touches no own work."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tinylm_tui.channel.showing import Showing, mapped
from tinylm_tui.core.networks import NETWORKS
from tinylm_tui.core.snapshot import check_size
from tinylm_tui.derived.texts import TextModels
from tinylm_tui.jobs import Jobs
from tinylm_tui.session import Session
from tinylm_tui.trainer.control import Trainer
from tinylm_tui.trainer.tracked import TrackedRun
from tinylm_tui.workspace import Workspace


class _NoTrainer(Trainer):
    """It holds the other app's runs, and trains none. Whoever asks it to gets copies to train."""

    def __init__(self, own: Trainer, take: Callable[[list[TrackedRun]], list[TrackedRun]]) -> None:
        super().__init__(0, 0)
        self._own, self._take_copies = own, take

    def start(self, run: TrackedRun, stop: int, *, hurried: bool = False) -> None:
        self.finish_with([run], stop, hurried)

    def finish_with(self, runs: list[TrackedRun], stop: int, hurried: bool) -> None:
        first, *others = self._take_copies(runs)
        self._own.pace, self._own.waiting = self.pace, [run.id for run in others]
        self._own.start(first, stop, hurried=hurried)

    def finish_all(self, runs: list[TrackedRun]) -> None:
        if unfinished := [run for run in runs if run.step < run.goal]:
            self.finish_with(unfinished, unfinished[0].goal, True)


def _on_data_of(workspace: Workspace, other: Workspace) -> Workspace:
    workspace.names, workspace.text, workspace.seed = other.names, other.text, other.seed
    workspace.jobs, workspace.pretrained = other.jobs, other.pretrained
    workspace.facts = other.facts
    return workspace


class Mirror:
    """It can be used like any screen. That changes it here alone, until the next `reset`."""

    def __init__(self, own: Workspace, showing: Showing) -> None:
        self._own, self.showing = own, showing
        self._data = self._blank(own)
        self.session = Session(self._data, showing.screen)
        self.is_practice = False
        self._take(showing)

    def _blank(self, like: Workspace) -> Workspace:
        limits = replace(self._own.limits, open_parameters=sys.maxsize, open_runs=sys.maxsize)
        blank = Workspace(like.names, like.text.loaded, like.seed, like.tokenizer, limits)
        blank.trainer = _NoTrainer(self._own.trainer, self._practise)
        return _on_data_of(blank, like)

    def _use_data(self, showing: Showing) -> None:
        """What has been worked out from the same data is shared."""
        for like in (self._data, self._own):
            if like.names is showing.names and like.text.loaded is showing.text:
                self._data = self._blank(like)
                break
        else:
            data = self._data = self._blank(self._own)
            data.jobs, data.names = Jobs(), showing.names
            data.jobs.finished = self._own.jobs.finished
            data.text = TextModels(showing.text, data.jobs)
        self._data.seed = showing.seed
        if showing.caption:  # some screens open differently in a tour
            self._data = self._data.for_practice()

    def _use_runs(self, showing: Showing) -> None:
        self._use_data(showing)
        workspace = self.session.workspace = self._data
        for run in showing.runs:
            workspace.select(run) if run.id in showing.current else workspace.add(run)
        workspace.trainer.running, workspace.trainer.pace = showing.running, showing.pace
        self._as_given = self._training()

    def _training(self) -> tuple[object, ...]:
        workspace, showing = self._data, self.showing
        current = {run.id for model in NETWORKS if (run := workspace.current(model))}
        same = [workspace.trainer.runs.get(run.id) is run for run in showing.runs]
        return workspace.trainer.running, workspace.trainer.pace, showing.current - current, same

    def reset(self, showing: Showing) -> None:
        if self.is_changed or showing.place != self.showing.place:
            self.close()
            self.session = Session(self._data, showing.screen)
        self._take(showing)

    def _take(self, showing: Showing) -> None:
        self.showing = showing
        self.session.settings = {showing.screen: showing.settings} if showing.settings else {}
        self._use_runs(showing)

    def keep_up(self, showing: Showing) -> None:
        """Take its caption and its runs, as far as that undoes nothing that was done here."""
        untouched = not self.is_practice and self._training() == self._as_given
        if untouched and showing.names is self.showing.names and showing.text is self.showing.text:
            self.showing = showing._replace(settings=self.showing.settings)
            self._use_runs(showing)
        else:
            self.showing = self.showing._replace(caption=showing.caption)

    @property
    def is_changed(self) -> bool:
        """Whether it has been used."""
        settings = self.session.settings.get(self.showing.screen)
        return (
            self.is_practice
            or (
                settings is not self.showing.settings and settings != self._given_settings(settings)
            )
            or self._training() != self._as_given
        )

    def _given_settings(self, like: Any) -> Any:
        return self.showing.settings or type(like)()

    def _practise(self, wanted: list[TrackedRun]) -> list[TrackedRun]:
        """Go on as a tour's step does: with copies of the runs, of which those trained are kept."""
        shown, own = self._data, self._own
        for run in wanted:
            check_size(run.recipe, run.data, own.limits.parameters)
        runs = shown.trainer.runs | {run.id: run for run in wanted}
        theirs = {run.id for run in self.showing.runs}
        copies = {run.id: run.copy() if run.id in theirs else run for run in wanted}
        spare_runs = own.limits.open_runs - len(own.trainer.runs) - len(wanted)
        spare = own.limits.open_parameters - sum(
            run.network.parameters for run in (*own.trainer.runs.values(), *wanted)
        )
        for run in [run for run in runs.values() if run.id not in copies][::-1][
            : max(0, spare_runs)
        ]:
            if (spare := spare - run.network.parameters) >= 0:  # or an own run would be closed
                copies[run.id] = run.copy()
        practice = _on_data_of(own.for_practice(), shown)
        for key in [key for key in runs if key in copies]:
            copy = copies[key] = copies[key].back_to(copies[key].snapshot)
            is_current = (now := shown.current(copy.recipe.model)) and now.id == key
            practice.select(copy) if is_current else practice.add(copy)

        def renamed(value: Any) -> Any:
            return copies[value].id if isinstance(value, str) and value in copies else value

        self.session.workspace, self.is_practice = practice, True
        self.session.settings = {k: mapped(v, renamed) for k, v in self.session.settings.items()}
        return [practice.claim(copies[run.id]) for run in wanted]

    def close(self) -> None:
        if self.is_practice:
            self.session.workspace.end_practice()
        self.is_practice = False
