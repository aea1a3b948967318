"""The assistant's stages as runs in a workspace. Each is found again by its fingerprint."""

from functools import partial
from typing import NamedTuple

from tinylm_tui.core.data.facts import Facts
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.networks.gpt import GPT
from tinylm_tui.core.snapshot import STAGES, Snapshot
from tinylm_tui.files import checkpoints
from tinylm_tui.files.reading import Options, read_text
from tinylm_tui.files.source import Source, bundled_path
from tinylm_tui.lessons.chat.marking import Tally, examine
from tinylm_tui.lessons.chat.picks import Pair, pairs_of, picks_from
from tinylm_tui.lessons.chat.stages import (
    DATA_NAME,
    TAUGHT_STAGES,
    Pick,
    StageData,
    begin_stage,
    fingerprint_for,
    stage_data,
)
from tinylm_tui.lessons.chat.understanding import Reader
from tinylm_tui.lessons.chat.world import World, made_up_facts, skewed
from tinylm_tui.trainer.tracked import TrackedRun
from tinylm_tui.workspace import Workspace


class Stage(NamedTuple):
    name: str
    snapshot: Snapshot | None = None
    """None if it has yet to begin."""
    run: TrackedRun | None = None
    """None if it came ready-made."""

    @property
    def network(self) -> GPT | None:
        network = self.run.network if self.run else self.snapshot and self.snapshot.network
        return network if isinstance(network, GPT) else None

    @property
    def is_done(self) -> bool:
        return self.snapshot is not None and self.snapshot.step >= self.snapshot.recipe.steps

    @property
    def picks(self) -> tuple[Pick, ...]:
        return self.run.data.picks if self.run and isinstance(self.run.data, StageData) else ()


def facts_of(workspace: Workspace, changed: Facts | None) -> Facts:
    return changed or workspace.facts or made_up_facts(workspace.seed)


def reader_of(workspace: Workspace, changed: Facts | None, skew: float) -> Reader:
    facts, seed = facts_of(workspace, changed), workspace.seed
    return workspace.jobs.get(
        "world", (facts, skew, seed), lambda: Reader(World(skewed(facts, skew, seed), seed))
    )


def ready_made_stages(workspace: Workspace) -> list[Snapshot]:
    paths = [bundled_path(f"assistant/{stage}.safetensors") for stage in TAUGHT_STAGES]
    return workspace.jobs.get("ready stages", None, lambda: [*map(checkpoints.read, paths)])


def stages_of(workspace: Workspace, world: World) -> list[Stage]:
    """The ready-made ones stand in, until the learner begins to train their own."""
    runs = {name: workspace.run_on(fingerprint_for(world, name)) for name in STAGES}
    found = {name: run.snapshot for name, run in runs.items() if run}
    if found.keys().isdisjoint(TAUGHT_STAGES):
        ready = ready_made_stages(workspace)
        found |= {s.stage: s for s in ready if s.fingerprint == fingerprint_for(world, s.stage)}
    every = [Stage(name, found.get(name), runs[name]) for name in STAGES]
    has_parent = every[-2].is_done or found.keys().isdisjoint(TAUGHT_STAGES)
    return every if has_parent else [*every[:-1], Stage(STAGES[-1])]


def tally_of(workspace: Workspace, world: World, stage: Stage, *, wait: bool) -> Tally | None:
    """A run's is worked out by the trainer."""
    if stage.run or not (network := stage.network):
        return stage.run.frames[-1].tally if stage.run else None
    ask = workspace.jobs.get if wait else workspace.jobs.peek
    return ask(("tally", stage.name), network, partial(examine, network, world, world.test))


def pairs_for(workspace: Workspace, world: World) -> list[Pair]:
    before = stages_of(workspace, world)[-2]
    if not (before.is_done and (network := before.network)):
        raise UserError(f"There are answers to pick from once {before.name} has learned.")
    return workspace.jobs.get("pairs", network, partial(pairs_of, network, world))


def _tracked(snapshot: Snapshot, data: StageData) -> TrackedRun:
    text = read_text(
        Source(DATA_NAME, data.world.text.encode()), Options(lines=True), lambda _: None
    )
    return TrackedRun.starting_at(snapshot, text, data)


def reopened(snapshot: Snapshot) -> TrackedRun:
    """From a checkpoint, which holds its world's facts."""
    assert snapshot.facts
    return _tracked(
        snapshot, stage_data(World(snapshot.facts, snapshot.seed), snapshot.stage, snapshot)
    )


def run_for(workspace: Workspace, world: World, name: str, chosen: str = "") -> TrackedRun:
    """The stage's run, begun if there is none. `chosen` is the learner's picks."""
    stages, place = stages_of(workspace, world), STAGES.index(name)
    picks = picks_from(pairs_for(workspace, world), chosen) if name == "prefer" else ()
    if name == "prefer" and not picks:
        raise UserError("Pick the better of two answers first: press a or b.")
    if (run := stages[place].run) and stages[place].picks == picks:
        return run
    before = stages[place - 1].snapshot if place else None

    def begin() -> TrackedRun:
        data = stage_data(world, name, before, picks)
        return _tracked(begin_stage(data, before), data)

    fresh = workspace.jobs.get("stage", (world.fingerprint, name, before, picks), begin).copy()
    workspace.add(fresh)
    return fresh
