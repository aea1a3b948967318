"""Asking the presenter for a contest's terms."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from tinylm_tui.channel.messages import Budget, HiddenItems
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.model import LanguageModel
from tinylm_tui.core.names import Names
from tinylm_tui.core.recipe import MOST_STEPS
from tinylm_tui.core.snapshot import count_parameters
from tinylm_tui.derived.lists import BEST_COUNTING
from tinylm_tui.derived.models import Models
from tinylm_tui.lessons.game import Game, hidden_item
from tinylm_tui.limits import GUEST_LIMITS
from tinylm_tui.ui.dialogs.dialog import Dialog
from tinylm_tui.ui.dialogs.menu import Menu
from tinylm_tui.ui.dialogs.picker import Choice, Picker
from tinylm_tui.ui.dialogs.prompt import Prompt, whole_number

if TYPE_CHECKING:
    from tinylm_tui.ui.room.presenter_app import PresenterApp

Ask = Callable[[Dialog], None]

_MOST_ITEMS = 20
_ROUNDS_APART = 1_000_000  # from each other, and from the rounds that anyone plays on Scores
_USUAL = {"list": ("three-letter", 2000), "text": ("gpt", 200)}


def hidden_items(names: Names, seed: int, games_held: int, count: int) -> list[str]:
    """All different, so fewer if the list has few."""
    first = (games_held + 1) * _ROUNDS_APART
    drawn = (hidden_item(names, seed, first + n) for n in range(20 * count))
    return list(islice(dict.fromkeys(drawn), count))


def begin_game(presenter: PresenterApp, ask: Ask) -> None:
    workspace = presenter.session.workspace
    models, networks = workspace.list, workspace.networks()

    def chosen(key: str, rival: str) -> None:
        model: LanguageModel = (
            networks[key].network if key in networks else models.counting_model(key)
        )

        def given(typed: str) -> None:
            count = whole_number(typed, "number", 1, _MOST_ITEMS)
            items = hidden_items(models.names, workspace.seed, presenter.room.games_held, count)
            games = tuple(Game.about(item, model) for item in items)
            presenter.send(HiddenItems(games, models.names.tokenizer, rival, models.noun))

        about = "Each takes about a minute. They are drawn from those that no model learned from."
        if not models.names.split.held_out:
            about = "This list is too short to hold any out, so the model has seen them all."
        ask(Prompt(presenter, f"How many hidden {models.noun}s?", about, "3", given))

    rivals = {key: entrant.label for key, entrant in reversed(networks.items())}
    rivals |= {name: name for name in (BEST_COUNTING, *models.counting)}
    choices = [Choice(label, partial(chosen, key, label)) for key, label in rivals.items()]
    ask(Picker(presenter, "Which model does the room play against?", choices))


def begin_training(presenter: PresenterApp, ask: Ask) -> None:
    """It is on the data that the room was started with, which is what guests have."""

    def chosen(models: Models) -> None:
        data, (model, usual_steps) = models.data, _USUAL[models.kind]
        if not data.split.held_out:
            raise UserError(f"{models.loaded.label} is too short to hold any out, and so to judge.")
        size = count_parameters(models.usual_recipe(model), data)

        def with_steps(typed: str) -> None:
            steps = whole_number(typed, "number of steps", 1, MOST_STEPS)

            def given(typed: str) -> None:
                most = whole_number(typed, "number of parameters", 1, GUEST_LIMITS.parameters)
                label = models.loaded.label
                presenter.send(Budget(models.kind, label, data.fingerprint, steps, most))

            about = f"The usual {model} has {size:,}. On screen 4, o changes the sizes."
            offered = min(max(20_000, -(-size // 10_000) * 10_000), GUEST_LIMITS.parameters)
            presenter.do(
                lambda: ask(
                    Prompt(presenter, "At most how many parameters?", about, str(offered), given)
                )
            )

        about = "A guest's run pauses at that step, and is entered."
        ask(Prompt(presenter, "At most how many steps?", about, str(usual_steps), with_steps))

    choices = [
        Choice(template.format(data=models.loaded.label), partial(chosen, models))
        for template, models in (
            ("The list, {data}", presenter.room_data.list),
            ("The text, {data}, with a GPT", presenter.room_data.prose),
        )
    ]
    ask(Menu(presenter, "Best loss", "What does everyone train on?", choices))
