"""Opening a checkpoint, or anything that was kept: a run, a pasted list or a pasted text."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tinylm_tui.autosave import Autosave
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.networks import NETWORKS
from tinylm_tui.core.recipe import SIZE_RANGES, Recipe
from tinylm_tui.core.snapshot import Snapshot, new_id
from tinylm_tui.display import nats
from tinylm_tui.files import access, checkpoints
from tinylm_tui.files.reading import LoadedNames, LoadedText
from tinylm_tui.files.run_data import find_run_data, find_run_text
from tinylm_tui.files.source import Progress
from tinylm_tui.files.store import Entry
from tinylm_tui.files.texts import prose_of
from tinylm_tui.lessons.run_labels import differences
from tinylm_tui.stages import reopened
from tinylm_tui.trainer.tracked import TrackedRun
from tinylm_tui.ui.dialogs.confirm import Confirm
from tinylm_tui.ui.dialogs.earlier_work import EarlierWork, Work
from tinylm_tui.ui.host import Host

_MOST_TUNED = 4


def _show(host: Host, run: TrackedRun) -> None:
    workspace = host.own.workspace
    host.leave_tour()
    if (snapshot := run.snapshot).stage:
        run = workspace.trainer.runs.pop(run.id, run)  # so that it becomes the newest
        workspace.reseed(snapshot.seed)
        workspace.add(run)
        host.own.settings.pop("chat", None)
        host.go_to("chat", stage=snapshot.stage, facts=snapshot.facts)
        return host.tell(f"Opened {snapshot.stage}, with its world and its seed, {snapshot.seed}.")
    if not workspace.is_here(run):
        host.use(run.loaded)
    workspace.select(run := workspace.trainer.runs.get(run.id, run))
    host.go_to("train", model=run.recipe.model, inside=False, rewound=None, sweep=None)
    return host.tell(
        f"Opened {run.recipe.model} at step {run.step:,}, with its data: {run.loaded.label}."
    )


def _show_tuned(host: Host, snapshot: Snapshot) -> None:
    host.leave_tour()
    opened = host.own.workspace.opened
    opened[key := new_id()] = snapshot
    for oldest in [*opened][:-_MOST_TUNED]:
        del opened[oldest]
    host.go_to("chat", model=key, pane="marks")
    host.tell(f"Opened a GPT that was tuned on {snapshot.data_name}. Press n to ask it something.")


def _open(host: Host, name: str, read: Callable[[], Snapshot], *, is_kept: bool) -> None:
    workspace = host.own.workspace
    names, text = workspace.list.loaded, workspace.text.loaded
    others = {run.snapshot.fingerprint: run.loaded for run in workspace.runs()}

    def work(progress: Progress) -> TrackedRun | Snapshot:
        progress(0)
        snapshot = read()
        if snapshot.stage:
            return reopened(snapshot) if snapshot.facts else snapshot
        known = others.get(snapshot.fingerprint)
        if snapshot.network.reads == "text":
            at_hand = known if isinstance(known, LoadedText) else text
            found = find_run_text(snapshot, name, at_hand, progress)
            return TrackedRun.starting_at(snapshot, found, prose_of(found, snapshot))
        known = known if isinstance(known, LoadedNames) else names
        loaded = find_run_data(snapshot, name, known, progress)
        return TrackedRun.starting_at(snapshot, loaded, loaded.names)

    def done(run: TrackedRun | Snapshot) -> None:
        if isinstance(run, Snapshot):
            return _show_tuned(host, run)
        same = workspace.trainer.runs.get(run.id)
        if not is_kept and not (same and same.step == run.step):
            run = run.copy()  # training it on must not replace what is kept of its later self
        if host.autosave and run.id not in workspace.trainer.runs:
            host.autosave.is_stored(run)
        return _show(host, run)

    host.in_background("Opening", work, done)


def _open_file(host: Host, path: str) -> None:
    with access.user_path(path, "read") as file:
        file.stat()  # so that a slip in the name can be put right in the box
    _open(host, path, partial(checkpoints.load, path), is_kept=False)


def _ask_to_delete(host: Host, label: str, delete: Callable[[], None]) -> None:
    def agreed() -> None:
        delete()
        list_earlier_work(host)

    question = f"{label} will be gone. Files that you saved are not touched."
    host.open(Confirm(host, "Delete it?", question, agreed))


def _described(recipe: Recipe) -> str:
    """By its dials alone. The rest was fitted to its data, which is not open."""
    usual = NETWORKS[recipe.model].presets["default"]
    dials = {name: getattr(usual, name) for name in (*SIZE_RANGES, "data")}
    apart = differences(recipe, replace(recipe, **dials))
    return f"{recipe.model}: {apart}" if apart else recipe.model


def _kept(host: Host, autosave: Autosave, entry: Entry) -> Work:
    store = autosave.store
    when = time.strftime("%b %d %H:%M", time.localtime(entry.saved_at))
    if entry.kind == "run":
        label = entry.label or (_described(entry.recipe) if entry.recipe else "a damaged run")
        cells = label, entry.data_name, f"{entry.step:,}", nats(entry.held_out, 3), when
        opened = partial(_open, host, label, partial(store.open_run, entry.key), is_kept=True)
    else:
        cells = f"a pasted {entry.kind}", entry.label, "", "", when
        opened = partial(
            host.in_background, "Reading", partial(store.open_pasted, entry.key), host.use
        )
    return Work(
        cells, opened, partial(_ask_to_delete, host, cells[0], partial(autosave.delete, entry))
    )


def _held_out(run: TrackedRun) -> float | None:
    """Of the weights that it is used with."""
    best = run.progress.best if run.network.prefers_best else None
    return (best or run.frames[-1].losses).held_out


def list_earlier_work(host: Host) -> None:
    host.do(partial(_list, host, object()))


def _list(host: Host, occasion: object) -> None:
    workspace, autosave = host.own.workspace, host.autosave
    entries = workspace.jobs.get("earlier work", occasion, autosave.entries) if autosave else []
    runs, labels = workspace.runs()[::-1], workspace.labels()
    work = [
        Work(
            (
                labels[r.id],
                r.loaded.label,
                f"{r.step:,}",
                nats(_held_out(r), 3),
                "open",
            ),
            partial(_show, host, r),
            partial(_ask_to_delete, host, labels[r.id], partial(host.delete, r.id)),
        )
        for r in runs
    ]
    if autosave is None and not work:
        raise UserError("Guests cannot use the files on this server, and you have no runs yet.")
    about = (
        "Type the path of a checkpoint, or choose below."
        if autosave
        else "Choose one of your runs."
    )
    if autosave:
        work += [_kept(host, autosave, e) for e in entries if e.id not in {r.id for r in runs}]
    host.open(EarlierWork(host, about, work, partial(_open_file, host)))
