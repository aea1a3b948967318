import os
import signal
from argparse import Namespace
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import FrameType
from typing import Any

from tinylm_tui.api.training import begin, dataset_of, train_to
from tinylm_tui.cli.data import data_of_run, load_names, load_text, text_of_run, wants_text
from tinylm_tui.cli.marks import Marks
from tinylm_tui.cli.output import ProgressBar, note, print_json, table_line
from tinylm_tui.core.data.dataset import Dataset
from tinylm_tui.core.data.sequences import Sequences
from tinylm_tui.core.data.transcripts import Transcripts
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.model import loss
from tinylm_tui.core.recipe import SIZE_RANGES
from tinylm_tui.core.snapshot import Snapshot, choose_recipe, new_id
from tinylm_tui.core.training import Run
from tinylm_tui.display import nats, plural
from tinylm_tui.files import checkpoints
from tinylm_tui.files.reading import LoadedNames, LoadedText
from tinylm_tui.files.writing import ExistsError, check_writable
from tinylm_tui.processes import ending_signals

_QUIZ = 100  # questions to ask for each line but the last
_WIDTHS = (9, 8, 9, 9, 7)
_SAMPLED = (
    (
        "Until the last line, the training loss is measured on {usual:,} of them.",
        "The training loss is measured on {usual:,} of them, and for the last line on {last:,}.",
    ),
    (
        "Until the last line, the held-out loss is measured on {usual:,} of those held out.",
        "The held-out loss is measured on {usual:,} of those, and for the last line on {last:,}.",
    ),
)
_MEMORISING = (
    "It is memorising: the held-out loss was lowest at step {step:,} ({loss}). "
    "A checkpoint keeps those weights too: use --best."
)
_MEMORISING_TEXT = (
    "It is memorising: the held-out loss was lowest at step {step:,} ({loss}), so those are the "
    "weights that it uses. It would learn more from a longer text."
)

Loaded = LoadedNames | LoadedText | None


class _InterruptedError(Exception):
    """A signal came while the run was being measured, which it need not finish."""


def _starting_point(arguments: Namespace) -> tuple[Snapshot, Loaded, Dataset]:
    options = vars(arguments) | {"data": arguments.data_share}
    dials = *SIZE_RANGES, "rate", "data"
    changes = {name: options[name] for name in dials if options[name] is not None}
    loaded: LoadedNames | LoadedText
    data: Dataset
    if arguments.fine_tune is not None:
        from tinylm_tui.cli.fine_tuning import begin_fine_tuning

        return begin_fine_tuning(arguments, changes)
    if arguments.resume is None:
        loaded = load_text(arguments) if wants_text(arguments) else load_names(arguments)
        data = dataset_of(loaded)
        fresh = begin(loaded, arguments.model, arguments.preset, arguments.seed, data, **changes)
        return fresh, loaded, data

    snapshot = checkpoints.load(arguments.resume)
    if snapshot.stage:
        from tinylm_tui.cli.fine_tuning import conversations_of

        data = conversations_of(arguments, snapshot)
        return _resumed(arguments, snapshot, data, changes), None, data
    if wants_text(arguments, snapshot):
        loaded = text_of_run(arguments, snapshot, arguments.resume, load_text(arguments))
    else:
        loaded = data_of_run(arguments, snapshot, arguments.resume, load_names(arguments))
    data = dataset_of(loaded, snapshot)
    return _resumed(arguments, snapshot, data, changes), loaded, data


def _resumed(
    arguments: Namespace, snapshot: Snapshot, data: Dataset, changes: dict[str, Any]
) -> Snapshot:
    """Of all that the options can say, only the rate may differ from the checkpoint."""
    snapshot = snapshot.at_rate(changes.pop("rate", snapshot.recipe.rate))
    recipe = snapshot.recipe
    saved = vars(recipe) | {"seed": snapshot.seed}
    changes["model"] = arguments.model or recipe.model
    changes["seed"] = arguments.seed if arguments.seed_given else snapshot.seed
    if arguments.preset:  # presets are told apart by their depth, unless that was set too
        wanted = choose_recipe(recipe.model, data, arguments.preset)
        if wanted.layers != recipe.layers:
            changes["steps"] = wanted.steps
    for name, value in changes.items():
        if value != saved[name]:
            raise UserError(f"{arguments.resume} has {name} {saved[name]}, which cannot change.")
    return snapshot


def _describe(training: Run) -> None:
    learned, held_out = training.split
    is_text = training.network.reads == "text"

    def amount(part: Sequences) -> int:
        return part.units if is_text else len(part)

    tested = f"{amount(held_out):,} held out" if held_out else "too few to hold any out"
    model, size = training.recipe.model, plural(training.network.parameters, "parameter")
    given = plural(amount(learned), "character" if is_text else "item")
    note(f"{model}, {size}, learning from {given}; {tested}.")
    if isinstance(learned, Transcripts):
        note("Only the assistant's words count, in those figures and in the loss.")
        context = training.network.context
        if cut := int((learned.lengths > context).sum()):
            note(f"Its context of {context} pieces cuts up {plural(cut, 'conversation')}.")
    if is_text:
        pieces = plural(len(training.network.tokenizer), "piece")
        note(f"It reads {pieces}. Losses are in nats per character.")
    parts = zip(_SAMPLED, training.split, training.watched, training.last_watched, strict=True)
    for (until_last, always), whole, usual, last in parts:
        if whole and usual and last and usual.tokens < whole.tokens:
            template = until_last if last.tokens == whole.tokens else always
            note(template.format(usual=amount(usual), last=amount(last)))


def _at_best(training: Run, latest: float | None) -> dict[str, float | None]:
    """Of the weights that will be used."""
    best, held_out = training.snapshot().at_its_best(), training.split.held_out
    if held_out and best.step < training.step:
        with training.interruptible():
            latest = loss(best.network, held_out)
    return {"best_step": best.step, "best_held_out_loss": latest}


def _report(training: Run, data: Dataset, *, first: bool, last: bool, as_json: bool) -> None:
    step, train_loss, held_out_loss, _ = training.measure(whole_training=last, whole_held_out=last)
    with training.interruptible():
        network = training.network
        marks = Marks.of(network, data) if last else Marks.held_out_only(network, data, _QUIZ)
    if as_json:
        losses = {"train_loss": train_loss, "held_out_loss": held_out_loss}
        if last and network.prefers_best:
            losses |= _at_best(training, held_out_loss)
        print_json({"step": step, "seconds": training.seconds, **losses, **marks.fields()})
    else:
        cells = {
            "step": f"{step:,}",
            "seconds": f"{training.seconds:.2f}",
            "training": nats(train_loss, 4),
            "held-out": nats(held_out_loss, 4),
            **Marks(marks.held_out).cells(),
        }
        if first:
            print(table_line(list(cells), _WIDTHS[: len(cells)], 0))
        print(table_line(list(cells.values()), _WIDTHS[: len(cells)], 0))
    print(end="", flush=True)
    if last:
        marks.explain()


def _train(training: Run, data: Dataset, stop: int, *, as_json: bool) -> int:
    """Returns the signal that cut it short, or 0. A signal waits for the step in hand."""
    received = 0

    def remember(number: int, _: FrameType | None) -> None:
        nonlocal received
        received = number
        if training.measuring:
            raise _InterruptedError

    for number in ending_signals():
        signal.signal(number, remember)
    first = training.step
    with ProgressBar("Training") as progress, suppress(_InterruptedError):
        for is_due in train_to(training, stop):
            if received:
                break
            if is_due:
                progress.clear()
                step = training.step
                _report(training, data, first=step == first, last=step == stop, as_json=as_json)
            else:
                progress((training.step - first) / (stop - first))
    return received


def _save_beside(snapshot: Snapshot, arguments: Namespace) -> str:
    path: str = arguments.out
    save = partial(checkpoints.save, snapshot, weights_only=arguments.weights_only)
    try:
        save(path, replace=arguments.force)
    except ExistsError:
        note(f"Something else made {path} meanwhile, and it is left alone.")
        path = f"{path.removesuffix('.safetensors')}-{os.getpid()}.safetensors"
        save(path)
    return path


def _save(snapshot: Snapshot, loaded: Loaded, arguments: Namespace) -> None:
    step = (snapshot.at_its_best() if arguments.weights_only else snapshot).step
    try:
        note(f"Saved step {step:,} to {_save_beside(snapshot, arguments)}.")
    except UserError as error:
        from tinylm_tui.files.store import Store

        try:  # with an id of its own, or it could replace the kept run that it was resumed from
            kept = Store().keep(replace(snapshot, id=new_id()), loaded)
        except UserError as second:
            raise UserError(
                f"{error} The run could not be kept elsewhere either. {second}"
            ) from None
        raise UserError(f"{error} Step {snapshot.step:,} is kept in {kept} instead.") from None


def run(arguments: Namespace) -> int:
    if arguments.out is not None:
        check_writable(arguments.out, replace=arguments.force)
    start, loaded, data = _starting_point(arguments)
    if arguments.sweep:
        from tinylm_tui.cli.sweep import run_sweep

        run_sweep(arguments, start, data)
        return 0
    stop = max(start.step, start.recipe.steps) if arguments.steps is None else arguments.steps
    if stop < start.step:
        raise UserError(f"{arguments.resume} is at step {start.step:,}, already past --steps.")
    if arguments.resume and stop == start.step:
        note(f"{arguments.resume} is already at step {stop:,}. Give a later --steps to go on.")
    training = Run(start, data)
    _describe(training)
    try:
        interrupted = _train(training, data, stop, as_json=arguments.json)
    finally:  # also after a divergence or a closed pipe, unless nothing was learned
        end = training.good_snapshot()
        if arguments.out is not None and (end.step > start.step or end.step == stop):
            _save(end, loaded, arguments)
    if interrupted and end.step < training.step:
        note(f"It had got worse since step {end.step:,}, so the later steps were not kept.")
    if end.progress.memorising and (best := end.progress.best):
        template = _MEMORISING_TEXT if end.prefers_best else _MEMORISING
        note(template.format(step=best.step, loss=nats(best.held_out, 4)))
    return 128 + interrupted if interrupted else 0
