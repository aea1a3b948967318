"""Choosing a model of text, and downloading a pretrained one when that is asked for."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from tinylm_tui import writers
from tinylm_tui.core.errors import UserError
from tinylm_tui.files import access
from tinylm_tui.files.pretrained import catalogue
from tinylm_tui.files.source import Progress
from tinylm_tui.ui.dialogs.confirm import Confirm
from tinylm_tui.ui.dialogs.picker import Choice, Picker
from tinylm_tui.ui.dialogs.prompt import Prompt
from tinylm_tui.ui.host import Host

Chosen = Callable[[str], None]


def _open(host: Host, name: str, chosen: Chosen) -> None:
    def ready(_: object = None) -> None:
        host.own.workspace.pretrained.open(name)
        chosen(name)

    def measure(progress: Progress) -> int:
        progress(0)  # so that it can be cancelled
        return catalogue.download_size(name)

    def measured(size: int) -> None:
        if not size:
            return ready()
        download = partial(catalogue.download, name)
        agreed = partial(host.in_background, "Downloading", download, ready)
        question = f"{name} is {size / 1e6:,.0f} MB. It is kept, and then opens without a network."
        return host.open(Confirm(host, "Download this model?", question, agreed))

    if name in host.own.workspace.pretrained.processes:
        ready()
    else:
        host.in_background("Looking for it", measure, measured)


def _ask_for_name(host: Host, chosen: Chosen) -> None:
    def given(typed: str) -> None:
        if not typed.strip():
            raise UserError("Type a name, such as distilbert/distilgpt2, or the path of a folder.")
        _open(host, typed.strip(), chosen)

    about = "Its name on Hugging Face, or its folder. It must be of the GPT-2 or Llama family."
    host.open(Prompt(host, "Another model", about, "", given))


def _pretrained(host: Host, chosen: Chosen) -> list[Choice]:
    if access.is_locked():  # a guest has the room's model, if any, and can fetch no other
        names = host.own.workspace.pretrained.processes
        return [Choice(n, partial(_open, host, n, chosen), "shared by the room") for n in names]
    asides = {
        offer.name: f"{offer.parameters / 1e6:.0f}M weights, {offer.download / 1e6:.0f} MB"
        for offer in catalogue.OFFERED
    }
    asides |= dict.fromkeys(host.own.workspace.pretrained.processes, "open")
    return [
        *(
            Choice(name, partial(_open, host, name, chosen), aside)
            for name, aside in asides.items()
        ),
        Choice("Another pretrained model…", partial(_ask_for_name, host, chosen)),
    ]


def _pair(host: Host, chosen: Chosen) -> Choice:
    base, tuned = catalogue.PAIR
    both = partial(_open, host, base, lambda _: _open(host, tuned, chosen))
    return Choice("SmolLM2-135M, base beside Instruct", both, "two pretrained models")


def choose_model(
    host: Host,
    others: Mapping[str, str],
    chosen: Chosen,
    *,
    first: Sequence[Choice] = (),
    paired: bool = False,
) -> None:
    """`others` are the screen's own models, each with the data that it learned from."""
    gpts = writers.gpts(host.session.workspace).values()
    choices = [
        Choice(gpt.label, partial(chosen, gpt.key), f"a GPT, from {gpt.data}") for gpt in gpts
    ]
    choices += [Choice(key, partial(chosen, key), f"from {data}") for key, data in others.items()]
    choices += _pretrained(host, chosen)
    pair = [_pair(host, chosen)] if paired and not access.is_locked() else []
    host.open(Picker(host, "Which model?", [*first, *pair, *choices]))
