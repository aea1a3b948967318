"""All that a guest may ask of the shared model. A screen's new question must be added here."""

import inspect
from collections.abc import Callable
from typing import Any

from tinylm_tui.core.chat import Message
from tinylm_tui.core.dice import Dials
from tinylm_tui.core.errors import UserError
from tinylm_tui.lessons import heads, layers, probe, prompts, text_loss, writing
from tinylm_tui.lessons.chat import prompts as chat_prompts
from tinylm_tui.remote import model
from tinylm_tui.remote.shared import requests

FUNCTIONS: tuple[Callable[..., Any], ...] = (
    model.describe,
    model.encode,
    model.cut,
    writing.write,
    writing.guess_at,
    writing.surprises,
    prompts.read_prompt,
    prompts.read_at,
    prompts.top_logits,
    chat_prompts.prompt_for,
    chat_prompts.has_template,
    heads.habits,
    heads.open_head,
    layers.sizes,
    layers.logit_lens,
    layers.neighbours,
    text_loss.windows_of,
    text_loss.total_surprise,
)
"""Each gives the same answer to the same arguments, whoever asks, so answers can be shared."""

RECORDS: tuple[type, ...] = (Dials, Message, probe.Part, writing.Wanted, writing.Writing)
"""What their arguments may be, besides numbers, strings, ids, tuples, lists and frozensets."""

_MOST_LISTED = 200  # guesses or neighbours
_functions = {requests.name_of(function): function for function in FUNCTIONS}
_records = {requests.name_of(record): record for record in RECORDS}


def call_in(request: bytes) -> tuple[Callable[..., Any], list[Any]]:
    try:
        name, arguments = requests.read(request, _records)
        given = inspect.signature(_functions[name]).bind(None, *arguments).arguments
        if given.get("most", 0) in range(_MOST_LISTED + 1):
            return _functions[name], arguments
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
        pass
    raise UserError("The room's model cannot be asked for that.")
