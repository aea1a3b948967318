"""Telling runs apart by how their recipes differ."""

from dataclasses import fields, replace

from tinylm_tui.core.networks import NETWORKS
from tinylm_tui.core.recipe import Recipe
from tinylm_tui.display import plural
from tinylm_tui.lessons.sweeps import dials_of, setting, sizes_at_width, width_of

_LONG_PRESET = "long preset"
_VERSION_1 = "older design"
_NAMED_FIRST = ("embedding", "hidden", "layers", "heads", "context", "rate", "data")
_TEMPLATES = {"embedding": "embedding {:,}", "hidden": "hidden {:,}", "heads": "heads {:,}"}


def _long_preset(usual: Recipe) -> Recipe | None:
    """With its dials fitted to the data in the same proportions as the default's were."""
    presets = NETWORKS[usual.model].presets
    if (long := presets.get("long")) is None:
        return None
    dials = {}
    for name in _NAMED_FIRST:
        if before := getattr(presets["default"], name):
            value = getattr(long, name)
            dials[name] = type(value)(round(value * getattr(usual, name) / before, 9))
    return replace(long, **dials)


def _is_from(long: Recipe, recipe: Recipe, usual: Recipe) -> bool:
    """Told by what no dial changes, or by two dials where fitting has hidden that."""
    if long.final_rate != NETWORKS[usual.model].presets["default"].final_rate:
        return recipe.final_rate == long.final_rate != usual.final_rate
    dials = [(each.layers, each.rate) for each in (recipe, long, usual)]
    return recipe.dropout == long.dropout != usual.dropout or dials[0] == dials[1] != dials[2]


def differences(recipe: Recipe, usual: Recipe) -> str:
    """Such as "width 16, 10% of the data". `usual` is the model's default on the same data."""
    if recipe == usual:
        return ""
    if recipe.model != usual.model:
        return recipe.model
    parts, names = [], list(_NAMED_FIRST)
    if recipe.pairs or recipe.distance_bias:  # its other settings had other defaults then
        parts.append(_VERSION_1)
        names.remove("rate")
    elif (long := _long_preset(usual)) and _is_from(long, recipe, usual):
        parts.append(_LONG_PRESET)
        usual = replace(usual, **{name: getattr(long, name) for name in names})
    is_other_preset = bool(parts)

    changed = {n: getattr(recipe, n) for n in names if getattr(recipe, n) != getattr(usual, n)}
    if "width" in dials_of(recipe) and (width := width_of(recipe)) != width_of(usual):
        sizes = sizes_at_width(usual, width)
        if all(getattr(recipe, name) == size for name, size in sizes.items()):
            parts.append(setting("width", width))
            changed = {name: value for name, value in changed.items() if name not in sizes}
    for name, value in changed.items():
        parts.append(_TEMPLATES[name].format(value) if name in _TEMPLATES else setting(name, value))
    if not is_other_preset:
        for name in (field.name for field in fields(Recipe) if field.name not in names):
            if (value := getattr(recipe, name)) != getattr(usual, name):
                parts.append(
                    plural(value, "step")
                    if name == "steps"
                    else f"{name.replace('_', ' ')} {value}"
                )
    return ", ".join(parts)
