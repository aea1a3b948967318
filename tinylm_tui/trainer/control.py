"""The app's side of training: which run is going, and how fast."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from tinylm_tui.core.recipe import MOST_STEPS
from tinylm_tui.trainer.messages import Report, Request
from tinylm_tui.trainer.pace import steps_per_second
from tinylm_tui.trainer.process import TrainerDiedError, TrainerProcess, spawn

if TYPE_CHECKING:
    from tinylm_tui.trainer.tracked import TrackedRun


class Trainer:
    """Asks the training process for one report at a time, so that none can queue up."""

    def __init__(self, frame_seconds: float, niceness: int) -> None:
        self.runs: dict[str, TrackedRun] = {}
        """By id, oldest first."""
        self.running: str | None = None
        self.waiting: list[str] = []
        """Runs that are to follow, flat out."""
        self.pace = "steady"
        self.changed: Callable[[], None] = lambda: None
        self.new_process: Callable[[int], TrainerProcess] = spawn
        self._frame_seconds, self._niceness = frame_seconds, niceness
        self._stop, self._hurried = 0, False
        self._task: asyncio.Task[None] | None = None
        self._process: TrainerProcess | None = None
        self._in_process: TrackedRun | None = None

    @property
    def busy(self) -> bool:
        return self._task is not None and not self._task.done()

    def put(self, run: TrackedRun) -> None:
        self.runs[run.id] = run

    def remove(self, run_id: str) -> None:
        self.runs.pop(run_id, None)
        self.waiting = [other for other in self.waiting if other != run_id]
        if self.running == run_id:
            self._take_next()

    def start(self, run: TrackedRun, stop: int, *, hurried: bool = False) -> None:
        """Train up to `stop`, pausing any other run. If `hurried`, the pace does not apply."""
        self.running, self._stop, self._hurried = run.id, min(stop, MOST_STEPS), hurried
        self.put(replace(run, trouble="", speed=0.0))
        if not self.busy:
            self._task = asyncio.create_task(self._drive())

    def carry_on(self, run: TrackedRun, *, hurried: bool = False) -> None:
        """Train to the goal, or if that has been reached, a third of a run further."""
        if run.step >= run.goal:
            run = replace(run, goal=run.step + max(1, run.recipe.steps // 3))
        self.waiting = []
        self.start(run, run.goal, hurried=hurried)

    def finish_all(self, runs: list[TrackedRun]) -> None:
        self.waiting = [run.id for run in runs if run.step < run.goal]
        self._take_next()

    def step(self, run: TrackedRun) -> None:
        """One step more, even if the last one asked for has yet to arrive."""
        pending = self.running == run.id and self._stop - run.step < 100
        self.waiting = []
        self.start(run, (self._stop if pending else run.step) + 1, hurried=True)

    def pause(self) -> None:
        self.running, self.waiting = None, []

    def close(self) -> None:
        """Fetch the whole of any run under way, and end the process. This blocks."""
        self.pause()
        if self._task:
            self._task.cancel()
        self._task = None  # it ends only later, and must not be taken for one that will train
        if self._process and (run := self._in_process):
            with suppress(TrainerDiedError):
                self._take(run, self._process.exchange(Request(0, 0, run.recipe.rate, last=True)))
        self._end_process()

    def _take_next(self) -> None:
        self.running = None
        if self.waiting:
            run = self.runs[self.waiting.pop(0)]
            self.start(run, run.goal, hurried=True)

    def _end_process(self) -> None:
        if self._process:
            self._process.close()
        self._process = self._in_process = None

    async def _drive(self) -> None:
        while run_id := self.running:
            try:
                await self._train(run_id)
            except (TrainerDiedError, OSError):
                self._end_process()
                self.pause()
                if run := self.runs.get(run_id):
                    trouble = (
                        f"The trainer stopped unexpectedly. Step {run.snapshot.step:,} is safe: "
                        "Space starts a new trainer from there."
                    )
                    self.put(replace(run.back_to(run.snapshot), trouble=trouble))
            self.changed()

    async def _train(self, run_id: str) -> None:
        owed, last = 1.0, time.perf_counter()
        while self.running == run_id:
            run = self.runs[run_id]
            stop = min(self._stop, run.step + int(owed))
            # A large network takes a while to send, so it reports less often.
            seconds = max(self._frame_seconds, run.network.parameters / 1e7)
            if stop > run.step or run.step >= self._stop:
                now = await self._ask(run, stop, seconds, last=stop == self._stop)
                if now and (now.trouble or now.step >= self._stop) and self.running == run_id:
                    self._take_next()
                self.changed()
            pace = "flat out" if self._hurried else self.pace
            speed = steps_per_second(pace, run.step, run.recipe.steps)
            if speed < MOST_STEPS:
                await asyncio.sleep(last + seconds - time.perf_counter())
            elapsed, last = time.perf_counter() - last, time.perf_counter()
            if now := self.runs.get(run_id):
                change = max(0, now.step - run.step) / elapsed - now.speed
                self.put(replace(now, speed=now.speed + change * min(1, 3 * elapsed)))
            owed = min(MOST_STEPS, owed % 1 + speed * min(elapsed, 1))
        if (now := self.runs.get(run_id)) and not now.is_whole:
            await self._ask(now, now.step, 0, last=True)

    async def _ask(
        self, run: TrackedRun, stop: int, seconds: float, *, last: bool
    ) -> TrackedRun | None:
        self._process = self._process or self.new_process(self._niceness)
        request, known = Request(stop, seconds, run.recipe.rate, last), self._in_process
        if known is None or known.data is not run.data:
            request = request._replace(data=run.data)
        if known is None or known.history is not run.history:
            request = request._replace(resume=(run.snapshot, run.frames[-1]))
        self._in_process = run
        return self._take(run, await asyncio.to_thread(self._process.exchange, request))

    def _take(self, asked: TrackedRun, report: Report) -> TrackedRun | None:
        """Returns None if the run has gone, or gone back, since it was asked for."""
        if (run := self.runs.get(asked.id)) is None or run.history is not asked.history:
            return None
        self.put(run := run.after(report))
        return run
