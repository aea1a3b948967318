"""The entry point, and the one place where errors become a line of text."""

import os
import sys
from argparse import Namespace
from importlib import import_module
from typing import NoReturn

from tinylm_tui.cli import streams
from tinylm_tui.cli.effects import APP_COMMANDS
from tinylm_tui.cli.output import note
from tinylm_tui.core.errors import UserError
from tinylm_tui.processes import ONE_BLAS_THREAD, SEVERAL_BLAS_THREADS


def _check_surroundings(arguments: Namespace, closed: set[str]) -> None:
    if sys.platform == "win32" and arguments.command in APP_COMMANDS:
        raise UserError(
            "The app, serve and present need a Unix terminal, so on Windows run them in WSL. "
            "Subcommands such as tinylm-tui sample work here."
        )
    if "stdin" in closed and "-" in (arguments.names, arguments.text, arguments.facts):
        raise UserError("Standard input is closed, so - has nothing to read.")
    if "stdin" in closed and arguments.command == "chat" and arguments.question is None:
        raise UserError("Standard input is closed, so give the question as an argument.")
    only_prints = arguments.command != "serve" and getattr(arguments, "out", None) is None
    if "stdout" in closed and only_prints:
        raise UserError("Standard output is closed, so the result has nowhere to go.")


def main() -> NoReturn:
    closed = streams.prepare()

    from tinylm_tui.cli.arguments import parse

    try:
        try:
            arguments = parse(sys.argv[1:])
            _check_surroundings(arguments, closed)
            # Before anything imports NumPy. The app has its pretrained model in another process.
            is_large = arguments.pretrained and arguments.command not in APP_COMMANDS
            os.environ.update(SEVERAL_BLAS_THREADS if is_large else ONE_BLAS_THREAD)
            command = import_module(f"tinylm_tui.cli.commands.{arguments.command}")
            status = command.run(arguments) or 0
        finally:  # also after --help
            sys.stdout.flush()
    except UserError as error:
        note(f"tinylm-tui: {error}")
        status = 1
    except MemoryError:
        note("tinylm-tui: There is not enough memory for this.")
        status = 1
    except KeyboardInterrupt:
        status = 130
    except OSError as error:
        status = 0 if streams.is_broken_pipe(error) else 1
        if status:
            note(f"tinylm-tui: {error.strerror or error}.")
        streams.discard(sys.stdout)
    sys.exit(status)
