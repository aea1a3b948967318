"""The model's process: it runs the functions that it is sent, until standard input closes."""

import os
import select
import sys
import threading
import traceback
from collections.abc import Callable
from functools import cache
from typing import Any

from tinylm_tui.core.errors import UserError
from tinylm_tui.files.pretrained.loading import load
from tinylm_tui.pipes import answer_requests, yield_processor

Request = tuple[str, Callable[..., Any], tuple[Any, ...]]
Reply = tuple[Any, Exception | None]

_NICENESS = 5  # keys come first
_model = cache(load)


def attempt(work: Callable[[], Any]) -> Reply:
    try:
        return work(), None
    except UserError as error:
        return None, UserError(str(error))
    except MemoryError:
        return None, UserError("There is not enough memory for this.")
    except Exception:
        return None, RuntimeError(traceback.format_exc())


def answer(request: Request) -> Reply:
    name, function, arguments = request
    return attempt(lambda: function(_model(name), *arguments))


def _end_with_the_parent() -> None:
    """Even in the middle of a long call."""
    pipe = select.poll()
    pipe.register(sys.stdin, select.POLLHUP)
    pipe.poll()
    os._exit(0)


def serve(answer: Callable[[Any], Reply]) -> None:
    yield_processor(_NICENESS)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    answer_requests(answer)


if __name__ == "__main__":
    serve(answer)
