"""What the app is to open on, for oneself or for a room."""

from argparse import Namespace

from tinylm_tui.cli.data import load_names, load_text
from tinylm_tui.ui.session import Opening


def opening(arguments: Namespace) -> Opening:
    tour = None
    if arguments.tour is not None:
        from tinylm_tui.tour.script import read_tour

        tour = read_tour(arguments.tour)
    names, text = load_names(arguments), load_text(arguments)
    own = ((arguments.names, names), (arguments.text, text))
    return Opening(
        names,
        text,
        seed=arguments.seed,
        tokenizer=arguments.tokenizer,
        screen=arguments.screen or "tokens",
        theme=arguments.theme,
        tour=tour,
        color=arguments.color,
        ascii=arguments.ascii,
        greeting=" ".join(loaded.account for given, loaded in own if given),
    )
