import json
import shlex
from argparse import Namespace
from pathlib import Path

from tinylm_tui.api.training import train_to
from tinylm_tui.cli.data import load_facts
from tinylm_tui.cli.output import ProgressBar, note, print_json, table_line
from tinylm_tui.core.networks.gpt import GPT
from tinylm_tui.core.snapshot import Snapshot
from tinylm_tui.core.training import Run
from tinylm_tui.display import plural
from tinylm_tui.files import checkpoints
from tinylm_tui.files.writing import prepare_folder, write_whole
from tinylm_tui.lessons.chat.marking import examine
from tinylm_tui.lessons.chat.stages import TAUGHT_STAGES, begin_stage, stage_data
from tinylm_tui.lessons.chat.world import World, made_up_facts, skewed

_QUESTIONS = "questions.json"


def _train(world: World, stage: str, before: Snapshot | None) -> Snapshot:
    data = stage_data(world, stage, before)
    run = Run(begin_stage(data, before), data)
    with ProgressBar(stage) as progress:
        for _ in train_to(run, run.recipe.steps):
            progress(run.step / run.recipe.steps)
    return run.snapshot()


def _write_questions(world: World, path: Path, *, replace: bool) -> None:
    rows = [{"question": q.text, "answer": q.truth, "group": q.group} for q in world.test]
    write_whole(str(path), f"{json.dumps(rows, indent=1)}\n".encode(), replace=replace)


def run(arguments: Namespace) -> None:
    facts = load_facts(arguments) or made_up_facts(arguments.seed)
    world = World(skewed(facts, arguments.skew or 0, arguments.seed), arguments.seed)
    folder, snapshot = None, None
    if arguments.out is not None:
        files = [_QUESTIONS, *(f"{stage}.safetensors" for stage in TAUGHT_STAGES)]
        folder = prepare_folder(arguments.out, files, replace=arguments.force)
        _write_questions(world, folder / _QUESTIONS, replace=arguments.force)
    note(
        f"The text tells {plural(len(world.facts.values), 'fact')}. Tuning asks about "
        f"{plural(len(world.taught), 'name')} (taught), and not about the other "
        f"{len(world.untaught):,} (untaught): those two columns are the share of answers that are "
        f"right. The next two are about {plural(len(world.strangers), 'stranger')}."
    )
    for stage in TAUGHT_STAGES:
        snapshot = _train(world, stage, snapshot)
        assert isinstance(snapshot.network, GPT)
        figures = (tally := examine(snapshot.network, world, world.test)).figures()
        figures |= {"skewed": tally.guessed_share(world.commonest[0])} if arguments.skew else {}
        if folder:
            path = str(folder / f"{stage}.safetensors")
            small = arguments.weights_only
            checkpoints.save(snapshot, path, replace=arguments.force, weights_only=small)
        if arguments.json:
            print_json({"stage": stage, "seconds": snapshot.progress.seconds, **figures})
        else:
            widths = [8] * (len(figures) + 2)
            if stage == TAUGHT_STAGES[0]:
                print(table_line(["stage", "seconds", *figures], widths, 1))
            shares = [f"{share:.0%}" for share in figures.values()]
            print(table_line([stage, f"{snapshot.progress.seconds:.1f}", *shares], widths, 1))
        print(end="", flush=True)
    if folder:
        command = ["chat", "--checkpoint", str(folder / "tune.safetensors"), world.test[0].text]
        note(f"Try: tinylm-tui {shlex.join(command)}")
