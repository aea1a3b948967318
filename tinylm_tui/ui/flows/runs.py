"""Choosing, saving, renaming and deleting the runs that are open."""

from collections.abc import Callable
from functools import partial

from tinylm_tui.chat_jobs import Chat
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.snapshot import Snapshot
from tinylm_tui.files import access, checkpoints
from tinylm_tui.files.checkpoint_fields import LONGEST_LABEL
from tinylm_tui.settings.chat import ChatSettings
from tinylm_tui.trainer.tracked import TrackedRun
from tinylm_tui.ui.dialogs.confirm import Confirm
from tinylm_tui.ui.dialogs.picker import Choice, Picker
from tinylm_tui.ui.dialogs.prompt import Prompt
from tinylm_tui.ui.flows.saving import save_as
from tinylm_tui.ui.host import Host


def choose_run(host: Host, title: str, chosen: Callable[[TrackedRun, str], None]) -> None:
    """The user's runs come newest first, and then any of the tour's. One needs no asking."""
    own, labels = host.own.workspace, host.own.workspace.labels()
    runs = [(run, labels[run.id]) for run in reversed(own.runs())]
    if tour := host.touring:
        practice = [run for run in tour.session.workspace.runs() if run.id not in labels]
        runs += [(run, f"the tour's {run.recipe.model}") for run in practice]
    if not runs:
        raise UserError("There is nothing to save yet. Train a network on screen 4 first.")
    if len(runs) == 1:
        return chosen(*runs[0])
    choices = [
        Choice(label, partial(chosen, run, label), f"{run.loaded.label}, step {run.step:,}")
        for run, label in runs
    ]
    return host.open(Picker(host, title, choices))


def save_checkpoint(host: Host) -> None:
    """On Chat, the stage that is chosen."""

    def save(snapshot: Snapshot, label: str) -> None:
        what, name = f"{label} at step {snapshot.step:,}", snapshot.stage or snapshot.recipe.model
        contents = partial(checkpoints.to_bytes, snapshot)
        save_as(host, "Save a checkpoint", what, f"{name}.safetensors", contents)

    access.require()
    if host.session.screen == "chat":
        chat = Chat(host.session.workspace, host.session.settings.get("chat") or ChatSettings())
        if chat.stages and (snapshot := chat.stages[chat.chosen].snapshot):
            return save(snapshot, snapshot.stage)
    return choose_run(host, "Save which run?", lambda run, label: save(run.snapshot, label))


def ask_name(host: Host, run: TrackedRun) -> None:
    def given(typed: str) -> None:
        if len(label := " ".join(typed.split())) > LONGEST_LABEL:
            raise UserError(f"A name can have at most {LONGEST_LABEL} characters.")
        host.rename(run.id, label)

    about = "Leave it empty to have the run described by what sets it apart."
    host.open(Prompt(host, "Name this run", about, run.snapshot.label, given))


def ask_to_delete(host: Host, run: TrackedRun) -> None:
    label = host.session.workspace.labels()[run.id]
    question = f"{label}, at step {run.step:,}, will be gone. Files that you saved are not touched."
    host.open(Confirm(host, "Delete this run?", question, partial(host.delete, run.id)))
