"""The world, to read: its text, and its facts."""

from tinylm_tui.lessons.chat.world import World
from tinylm_tui.ui.widgets.cells import Rows, dim, say, sized, strong, width_of, wrap


def text_page(world: World, width: int) -> Rows:
    return [row for part in world.text.splitlines() for row in (*wrap(say(part), width), [])]


def facts_page(world: World, width: int) -> Rows:
    groups = {
        "taught": world.taught,
        "untaught": world.untaught,
        "stranger, in decline": world.declined,
        "stranger": world.strangers,
    }
    attributes, values = world.facts.attributes, world.facts.values
    table = [["name", *attributes, ""]] + [
        [name, *(values.get((name, attribute), "") for attribute in attributes), group]
        for group, names in groups.items()
        for name in sorted(names)
    ]
    most = (width - 20) // (len(attributes) + 1) - 2
    sizes = [min(most, max(map(width_of, column))) for column in zip(*table, strict=True)][:-1]
    rows: Rows = []
    for *cells, group in table:
        line = "".join(sized(cell, size) + "  " for cell, size in zip(cells, sizes, strict=True))
        rows.append([(line, "text"), dim(group)] if rows else [strong(line)])
    return rows
