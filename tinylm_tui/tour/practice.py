"""Getting a scene's data and models ready. What has been trained once is kept for later steps."""

from dataclasses import replace
from functools import partial

from tinylm_tui import stages
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.recipe import Recipe
from tinylm_tui.core.snapshot import STAGES
from tinylm_tui.files.reading import Options, read_names
from tinylm_tui.files.source import bundled, comes_bundled
from tinylm_tui.lessons.chat.picks import SKIPPED
from tinylm_tui.lessons.chat.stages import fingerprint_for
from tinylm_tui.settings.chat import ChatSettings
from tinylm_tui.tour.script import Scene
from tinylm_tui.trainer.tracked import TrackedRun
from tinylm_tui.workspace import Workspace


class Practice:
    """For one seed, and the user's data as it is now."""

    def __init__(self, own: Workspace) -> None:
        self._own = own
        self._with_list: dict[str, Workspace] = {}
        self._reached: dict[tuple[str, Recipe, int], TrackedRun] = {}  # by data, recipe and step
        self._ready_at: dict[tuple[str, Recipe], int] = {}
        self._stages: dict[tuple[str, str], TrackedRun] = {}  # by fingerprint and picks
        self.unfinished: str | None = None
        """The run that a step was waiting for. It goes on, since the next may need it too."""
        self._aim: tuple[str, int] | None = None
        self.doing = ""
        """What is being waited for."""

    def workspace_for(self, scene: Scene) -> Workspace:
        names = self._own.names
        if not scene.list or (names.label == scene.list and comes_bundled(names.source)):
            return self._own.for_practice()
        if scene.list not in self._with_list:
            self._with_list[scene.list] = other = self._own.for_practice()
            other.use(read_names(bundled(scene.list), Options(), lambda _: None))
        return self._with_list[scene.list].for_practice()

    def is_ready(self, scene: Scene, workspace: Workspace) -> bool:
        """Ask again and again: each time takes the training on."""
        wanted = scene.trained
        if scene.screen == "train":
            wanted = {scene.settings.model: 0} | wanted
        if isinstance(scene.settings, ChatSettings) and not self._has_stages(
            scene.settings, workspace
        ):
            return False
        for model, step in wanted.items():
            recipe = replace(workspace.list.usual_recipe(model), **scene.changes.get(model, {}))
            if step == "ready":
                is_shown = getattr(scene.settings, "model", None) == model
                arrived = self._arrive_ready(workspace, recipe, is_shown=is_shown)
            else:
                arrived = self._arrive(
                    workspace, recipe, step if isinstance(step, int) else recipe.steps
                )
            if not arrived:
                return False
        return True

    def drop_unfinished(self) -> None:
        if self.unfinished:
            self._own.trainer.remove(self.unfinished)
        self.unfinished = None

    def _finished(self, workspace: Workspace, run: TrackedRun, goal: int) -> TrackedRun | None:
        if run.trouble:
            raise UserError(run.trouble)
        if run.step >= goal and run.is_whole:
            self.unfinished = None if self.unfinished == run.id else self.unfinished
            # Frames depend on timing, so only the last is kept: the picture is the same each time.
            workspace.trainer.put(run := replace(run, frames=run.frames[-1:], speed=0.0, reports=0))
            return run
        if self.unfinished != run.id:
            self.drop_unfinished()
        if workspace.trainer.running != run.id or self._aim != (run.id, goal):
            workspace.trainer.start(run, goal, hurried=True)
        self.unfinished, self._aim = run.id, (run.id, goal)
        name = run.snapshot.stage or run.recipe.model
        self.doing = f"Training {name} for this step: {run.step:,} of {goal:,} steps."
        return None

    def _has_stages(self, settings: ChatSettings, workspace: Workspace) -> bool:
        world = stages.reader_of(workspace, None, settings.skew).world
        for place, name in enumerate(STAGES[: 0 if settings.model else settings.stages]):
            picks = settings.picks if name == "prefer" else ""
            going = workspace.trainer.runs.get(self.unfinished or "")
            if going and going.snapshot.fingerprint == fingerprint_for(world, name):
                workspace.add(going)
            stage, key = (
                stages.stages_of(workspace, world)[place],
                (fingerprint_for(world, name), picks),
            )
            if (stage.is_done and key in self._stages) or (stage.snapshot and not stage.run):
                continue
            if key in self._stages:
                workspace.add(self._stages[key].copy())
            elif name != "prefer" or picks.strip(SKIPPED):
                run = stages.run_for(workspace, world, name, picks)
                if not (done := self._finished(workspace, run, run.recipe.steps)):
                    return False
                self._stages[key] = done
        return True

    def _arrive_ready(self, workspace: Workspace, recipe: Recipe, *, is_shown: bool) -> bool:
        """Bring a network to its best. If it ends up memorising, that is earlier in the run."""
        models, model = workspace.list, recipe.model
        if (ready := models.ready_made()) and ready.recipe == recipe:
            if is_shown and not ((shown := workspace.current(model)) and shown.step):
                start = partial(TrackedRun.starting_at, ready, models.loaded, models.names)
                workspace.select(workspace.jobs.get("ready run", ready, start).copy())
            return True
        if (key := (models.fingerprint, recipe)) not in self._ready_at:
            if not self._arrive(workspace, recipe, recipe.steps):
                return False
            end = workspace.run(model)
            best = min(end.progress.curve[1:], key=lambda losses: losses.fairest)  # after step 0
            self._ready_at[key] = best.step if end.progress.memorising else end.step
            workspace.delete(end.id)
        return self._arrive(workspace, recipe, self._ready_at[key])

    def _arrive(self, workspace: Workspace, recipe: Recipe, goal: int) -> bool:
        made = workspace.list.fingerprint, recipe
        shown = workspace.current(recipe.model)  # Train may have made the usual one while it waited
        at = shown.step if shown and shown.recipe == recipe else -1
        nearest = max(
            (key[2] for key in self._reached if key[:2] == made and key[2] <= goal), default=-1
        )
        going = workspace.trainer.runs.get(self.unfinished or "")
        if (
            going
            and (going.snapshot.fingerprint, going.recipe) == made
            and max(at, nearest) < going.step <= goal
            and self._aim
            and self._aim[1] <= goal
        ):
            workspace.select(going)
        elif nearest > at:
            workspace.select(self._reached[*made, nearest].copy())
        elif at < 0:
            workspace.begin(recipe)
        if run := self._finished(workspace, workspace.run(recipe.model), goal):
            self._reached.setdefault((*made, run.step), run)
        return run is not None
