"""Working out, in an idle moment, what each screen needs in order to open."""

from __future__ import annotations

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from tinylm_tui.derived.texts import TextModels
from tinylm_tui.screen_names import SCREENS
from tinylm_tui.ui.screens import screen_class
from tinylm_tui.workspace import Workspace

if TYPE_CHECKING:
    from tinylm_tui.derived.lists import ListModels


def _write_example(workspace: Workspace, seed: int) -> None:
    from tinylm_tui import writers
    from tinylm_tui.settings.texts import WriteSettings
    from tinylm_tui.writing_jobs import marks_of, page_of

    jobs, writer, settings = workspace.jobs, writers.ready_made(workspace), WriteSettings()
    prompt = writers.example(workspace, writer, settings.EXAMPLE_WORDS)
    if jobs.previous(("page", False)) is None:  # or Write is already open
        wanted = settings.wanted(settings, prompt, writer.tokenizer, seed)
        marks_of(jobs, False, page_of(jobs, False, writer, wanted, None, exact=True), hurried=False)


def _work_out(workspace: Workspace, names: ListModels, text: TextModels) -> None:
    from tinylm_tui.lessons.words import RUN
    from tinylm_tui.settings.lists import TrainSettings
    from tinylm_tui.ui.screens.attention import COMPARED

    seed, most_parameters = workspace.seed, workspace.limits.parameters
    for screen in SCREENS:
        screen_class(screen)
    for module in ("prompt", "picker"):
        import_module(f"tinylm_tui.ui.dialogs.{module}")
    names.counts(1)
    recipe = names.usual_recipe(TrainSettings.model)
    names.untrained((recipe,), seed, most_parameters)
    names.rivals(recipe)
    text.counts(1)
    text.counts(RUN - 1)
    if not names.ready_made():
        names.untrained((names.usual_recipe("transformer"),), seed, most_parameters)
    names.example_name()
    for model in COMPARED:
        names.counting_model(model)
    _write_example(workspace, seed)


def warm_up(workspace: Workspace) -> None:
    """One job, so that the other thread stays free for whatever a key asks."""
    names, text, limits = workspace.list, workspace.text, workspace.limits
    if names.names.tokens + text.text.tokens <= limits.tokens_ahead:
        workspace.jobs.start("warm up", partial(_work_out, workspace, names, text))
