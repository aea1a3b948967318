"""What the app is to open on, for oneself or for a room."""

from argparse import Namespace
from typing import TYPE_CHECKING

from tinylm_tui.cli.data import load_facts, load_names, load_text
from tinylm_tui.files.real_tokenizer import RealTokenizer, fetch
from tinylm_tui.limits import GUEST_LIMITS
from tinylm_tui.ui.start import Start

if TYPE_CHECKING:
    from tinylm_tui.tour.script import Step


def tour_of(arguments: Namespace) -> "list[Step] | None":
    if arguments.tour is None:
        return None

    from tinylm_tui.tour.script import read_tour
    from tinylm_tui.ui.screens import settings_type

    return read_tour(arguments.tour, settings_type)


def start_of(arguments: Namespace, *, for_guests: bool) -> Start:
    tour = tour_of(arguments)
    names, text = load_names(arguments), load_text(arguments)
    if arguments.opening_model:
        from tinylm_tui.cli.pretrained import prepare

        prepare(arguments.opening_model)
    own = ((arguments.names, names), (arguments.text, text))
    start = Start(
        names,
        text,
        seed=arguments.seed,
        tokenizer=arguments.tokenizer,
        screen=arguments.screen
        or ("chat" if arguments.facts else "write" if arguments.opening_model else "tokens"),
        facts=load_facts(arguments),
        pretrained=arguments.opening_model,
        theme=arguments.theme,
        tour=tour,
        color=arguments.color,
        ascii=arguments.ascii,
        greeting=" ".join(loaded.account for given, loaded in own if given),
    )
    if not for_guests:
        return start
    if arguments.tokenizer is not None:  # guests have neither files nor a network to get it from
        definition = fetch(arguments.tokenizer)
        RealTokenizer(definition)  # so that a bad one fails here, not in front of each guest
        start = start._replace(tokenizer=definition)
    return start._replace(limits=GUEST_LIMITS)
