"""The entry point, and the one place where errors become a line of text."""

import io
import os
import sys
from importlib import import_module
from typing import NoReturn

from tinylm_tui.core.errors import UserError


def main() -> NoReturn:
    # Our matrices are small, so more BLAS threads only slow the start and crowd a shared host.
    for library in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[library] = "1"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")

    from tinylm_tui.cli.arguments import parse
    from tinylm_tui.cli.output import note

    try:
        arguments = parse(sys.argv[1:])
        status = import_module(f"tinylm_tui.cli.commands.{arguments.command}").run(arguments) or 0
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
        status = 0 if isinstance(error, BrokenPipeError) else 1
        if status:
            note(f"tinylm-tui: {error.strerror or error}.")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python complains as it flushes on exit
    sys.exit(status)
