"""A form for a network's sizes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tinylm_tui.core.errors import UserError
from tinylm_tui.core.networks import NETWORKS
from tinylm_tui.core.recipe import SIZE_RANGES, Recipe
from tinylm_tui.ui.dialogs.ask import Form, whole_number

_MEANINGS = {
    "context": f"letters it looks back; {SIZE_RANGES['context'][1]} is any whole name",
    "embedding": "numbers for each letter",
    "hidden": "neurons in a hidden layer",
    "layers": "rounds of reading and thinking",
    "heads": "attention heads in each layer",
}


def sizes_of(recipe: Recipe) -> tuple[str, ...]:
    if not (sizes := NETWORKS[recipe.model].sizes):
        raise UserError(f"{recipe.model} has no sizes to set. Press m for another network.")
    return sizes


def sizes_form(recipe: Recipe, chosen: Callable[[Recipe], None]) -> Form:
    def given(typed: dict[str, str]) -> None:
        sizes: dict[str, Any] = {n: whole_number(typed[n], n, *SIZE_RANGES[n]) for n in typed}
        chosen(replace(recipe, **sizes))

    fields = {name: (getattr(recipe, name), _MEANINGS[name]) for name in sizes_of(recipe)}
    return Form(f"Sizes of {recipe.model}", fields, given)
