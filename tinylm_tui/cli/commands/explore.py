import gc
import os
import sys
from argparse import Namespace
from typing import NoReturn

from tinylm_tui.core.errors import UserError


def run(arguments: Namespace) -> NoReturn:
    if not (os.isatty(0) and os.isatty(1)) or os.environ.get("TERM") == "dumb":
        raise UserError(
            "The app needs a terminal. Over SSH, use ssh -t; in a script, use a subcommand "
            "such as tinylm-tui sample."
        )
    gc.disable()  # importing makes a great many objects and no garbage

    from tinylm_tui.cli.opening import opening
    from tinylm_tui.ui.session import run_session

    run_session(opening(arguments), sys.stdout.encoding)
