"""A conversation as the one text that a model continues."""

import json
import time
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, NoReturn

from tinylm_tui.core.errors import UserError
from tinylm_tui.core.tokenizers.byte_pieces import END, MARKERS
from tinylm_tui.core.tokenizers.protocol import Tokenizer


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


class Transcript(NamedTuple):
    tokens: tuple[int, ...]
    counted: tuple[bool, ...]
    """Whether tuning scores the guess at each token: only in what the assistant says."""


def transcript(tokenizer: Tokenizer, messages: Sequence[Message]) -> Transcript:
    """For our own GPTs: <|user|>Who?<|assistant|>Me.<|end|>

    If the assistant has not spoken last, it ends with the marker that an answer would follow.
    """
    tokens: list[int] = []
    counted: list[bool] = []
    for role, content in messages:
        is_answer = role == "assistant"
        body = tokenizer.encode(content) + [END] * is_answer
        tokens += [MARKERS[role], *body]
        counted += [False, *[is_answer] * len(body)]
    if not messages or messages[-1].role != "assistant":
        return Transcript((*tokens, MARKERS["assistant"]), (*counted, False))
    return Transcript(tuple(tokens), tuple(counted))


def _refuse(message: str) -> NoReturn:
    raise ValueError(message)


def _to_json(value: Any, **options: Any) -> str:
    return json.dumps(value, **{"ensure_ascii": False, **options})


class ChatTemplate(NamedTuple):
    source: str
    """Jinja, as the model's makers wrote it."""
    marks: dict[str, str]
    """The special tokens that it may name, such as `eos_token`."""

    def render(self, messages: Sequence[Message]) -> str:
        """The text up to where the assistant's next answer begins."""
        from jinja2.sandbox import ImmutableSandboxedEnvironment

        # The settings and helpers are those that transformers gives a template.
        sandbox = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        sandbox.filters["tojson"] = _to_json
        sandbox.globals |= {"raise_exception": _refuse, "strftime_now": time.strftime}
        turns = [message._asdict() for message in messages]
        try:
            return sandbox.from_string(self.source).render(
                self.marks, messages=turns, add_generation_prompt=True, tools=None, documents=None
            )
        except Exception as error:  # a template can fail in any way that an expression can
            raise UserError(f"The model's chat template cannot be used: {error}") from error
