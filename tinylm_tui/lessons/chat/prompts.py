"""A conversation as the one string of tokens that a model continues."""

from collections.abc import Sequence
from typing import NamedTuple

from tinylm_tui.core.chat import ChatTemplate, Message, transcript
from tinylm_tui.core.networks.gpt import GPT
from tinylm_tui.core.tokenizers.byte_pieces import BytePieces


class Prompt(NamedTuple):
    tokens: tuple[int, ...]
    forgotten: int
    """How many of the first questions, with their answers, did not fit in the context."""


def template_of(model: GPT) -> ChatTemplate | None:
    """A pretrained model's, if it has one."""
    conventions = getattr(model, "conventions", None)
    return conventions.chat if conventions else None


def has_template(model: GPT) -> bool:
    return template_of(model) is not None


def _tokens(model: GPT, messages: Sequence[Message]) -> Sequence[int]:
    """A base model knows no roles, so it gets the words alone."""
    if isinstance(model.tokenizer, BytePieces):
        return transcript(model.tokenizer, messages).tokens
    if template := template_of(model):
        return model.tokenizer.encode(template.render(messages))
    return model.tokenizer.encode("\n".join(message.content.strip() for message in messages))


def prompt_for(model: GPT, messages: Sequence[Message], answer_length: int) -> Prompt:
    """The oldest turns give way, until there is room for an answer. A system prompt stays."""
    kept = [*messages[:1]] if messages[0].role == "system" else []
    turns, room = messages[len(kept) :], max(model.context - answer_length, model.context // 2)
    # Each message is at least one token, so a long conversation need not be tried from its start.
    forgotten = max(0, len(turns) - room) // 2
    while True:
        tokens = _tokens(model, [*kept, *turns[2 * forgotten :]])
        if len(tokens) <= room or 2 * forgotten + 1 >= len(turns):
            return Prompt(tuple(tokens), forgotten)
        forgotten += 1
