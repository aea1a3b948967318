import os
import sys
from argparse import Namespace
from typing import NoReturn

from tinylm_tui.core.errors import UserError


def check_terminal(arguments: Namespace) -> None:
    piped = "-" in (arguments.names, arguments.text)
    if not os.isatty(1) or os.environ.get("TERM") == "dumb":
        raise UserError(
            "The app needs a terminal. Over SSH, use ssh -t; in a script, use a subcommand "
            "such as tinylm-tui sample."
        )
    if not (piped or os.isatty(0)):
        raise UserError(
            "Standard input is not a terminal. To open the app on what is piped in, add "
            "--names - or --text -."
        )


def take_keys_from_terminal() -> None:
    """After piped data. /dev/tty would not do, since macOS cannot wait on it with kqueue."""
    if not os.isatty(0):
        os.dup2(1, 0)


def run(arguments: Namespace) -> NoReturn:
    check_terminal(arguments)

    from tinylm_tui.ui.launch import launch, prepare_process

    prepare_process()

    from tinylm_tui.cli.start import start_of

    start = start_of(arguments, for_guests=arguments.guest)
    if arguments.guest:
        from tinylm_tui.confinement import confine

        confine(4 * (len(start.names.source.data) + len(start.text.source.data)))
    take_keys_from_terminal()
    launch(start, sys.stdout.encoding)
