"""Reading the assistant's world, changing a fact, and opening a table of them."""

import csv
from collections.abc import Callable
from functools import partial

from tinylm_tui.core.data.facts import Facts
from tinylm_tui.core.errors import UserError
from tinylm_tui.files import access, source
from tinylm_tui.files.facts import LoadedFacts, read_facts
from tinylm_tui.lessons.chat.world import Query, World
from tinylm_tui.ui.dialogs.pager import Pager
from tinylm_tui.ui.dialogs.paste import PasteBox
from tinylm_tui.ui.dialogs.prompt import PathPrompt, Prompt
from tinylm_tui.ui.host import Host
from tinylm_tui.ui.views.world import facts_page, text_page

_PASTE = "Your facts: name,home,food"
_LONGEST_PASTE = 200_000


def read_world(host: Host, world: World) -> None:
    pages = {"The text": partial(text_page, world), "The facts": partial(facts_page, world)}
    host.open(Pager(host, "The world", dict(pages), widest=96))


def ask_for_fact(
    host: Host, facts: Facts, query: Query, changed: Callable[[Facts, str, str], None]
) -> None:
    """`changed` gets the new facts, and the name and the attribute as they spell them."""

    def given(typed: str) -> None:
        cells = [
            " ".join(cell.split()) for cell in next(csv.reader([typed], skipinitialspace=True))
        ]
        if len(cells) != 3:
            raise UserError("Give a name, a kind of fact and a value, with commas between.")
        new = facts.with_fact(*cells)
        name = next(row[0] for row in new.rows if row[0].casefold() == cells[0].casefold())
        changed(new, name, next(a for a in new.attributes if a.casefold() == cells[1].casefold()))

    about = (
        f"A name, a kind of fact ({', '.join(facts.attributes)}) and a value. Any of them may be "
        "new. No value takes the fact out. The text is then told afresh, and must be learned again."
    )
    cells = query.name, query.attribute, facts.values.get((query.name, query.attribute), "")
    offered = ", ".join(f'"{cell}"' if "," in cell else cell for cell in cells)
    host.open(Prompt(host, "Add or change a fact", about, offered, given))


def _load(host: Host, fetch: Callable[[], source.Source]) -> None:
    def done(loaded: LoadedFacts) -> None:
        host.drafts.pop(_PASTE, None)
        host.leave_tour()
        host.own.workspace.facts = loaded.facts
        host.own.settings.pop("chat", None)
        host.go_to("chat", facts=loaded.facts, stage="pretrain")
        host.tell(loaded.account)

    host.in_background("Reading", lambda _: read_facts(fetch()), done)


def ask_for_table(host: Host) -> None:
    def given(path: str) -> None:
        with access.user_path(path, "read") as file:
            if not file.is_file():
                raise UserError(f"There is no file at {path}.")
        _load(host, partial(source.from_file, path))

    about = 'A table with a column called "name", and one for each kind of fact.'
    host.open(PathPrompt(host, "Open a table of facts", about, "", given))


def ask_for_pasted_table(host: Host) -> None:
    def given(text: str) -> None:
        _load(host, lambda: source.Source("pasted text", text.encode(errors="surrogateescape")))

    host.open(PasteBox(host, _PASTE, _LONGEST_PASTE, given))
