"""Conversations as JSON Lines. docs/assistant.md describes the forms."""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from tinylm_tui.core.chat import Message
from tinylm_tui.core.errors import UserError
from tinylm_tui.display import plural
from tinylm_tui.files.formats import json_values, markdown
from tinylm_tui.files.formats.document import Document, excerpt
from tinylm_tui.files.options import Options
from tinylm_tui.files.reading import opened
from tinylm_tui.files.source import Progress, Source

_ROLES: dict[str, Literal["system", "user", "assistant"]] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "gpt": "assistant",
}
_SIGN = re.compile(r'"(messages|conversations)"\s*:\s*\[|"role"\s*:\s*"', re.IGNORECASE)


class LoadedChats(NamedTuple):
    label: str
    conversations: list[list[Message]]
    account: str


def _text(content: Any) -> str | None:
    """A string, or a list of parts that are all text."""
    if isinstance(content, list):
        parts = [part.get("text") if isinstance(part, dict) else part for part in content]
        content = "".join(map(str, parts)) if all(isinstance(part, str) for part in parts) else None
    return content.replace("\r\n", "\n").strip() if isinstance(content, str) else None


def _fields(value: Any) -> dict[str, Any]:
    return {key.lower(): item for key, item in value.items()} if isinstance(value, dict) else {}


def _message(value: Any, number: int) -> Message:
    fields = _fields(value)
    role = str(fields.get("role", fields.get("from", ""))).strip().lower()
    if role not in _ROLES:
        raise UserError(
            f'conversation {number:,} has a message whose role is "{excerpt(role)}". '
            "It must be system, user or assistant"
        )
    if (text := _text(fields.get("content", fields.get("value")))) is None:
        raise UserError(f"conversation {number:,} has a message with no text as its content")
    return Message(_ROLES[role], text)


def _each(values: Iterator[Any]) -> Iterator[Any]:
    """Each conversation's messages. Any that stand alone, one to a line, are one conversation."""
    alone = []
    for value in values:
        is_many = isinstance(value, list) and value and "role" not in _fields(value[0])
        for one in value if is_many else [value]:
            fields = _fields(one)
            if "role" in fields:
                alone.append(one)
            else:
                yield fields.get("messages", fields.get("conversations", one))
    if alone:
        yield alone


def _conversations(document: Document) -> Iterator[list[Message]]:
    unanswered, first = 0, ""
    for number, given in enumerate(_each(json_values.values(document)), 1):
        if not isinstance(given, list):
            raise UserError(f'conversation {number:,} has no list of "messages"')
        messages = [_message(value, number) for value in given]
        answers = [place for place, message in enumerate(messages) if message.role == "assistant"]
        if answers:
            yield messages[: answers[-1] + 1]
        else:
            unanswered, first = unanswered + 1, first or "".join(m.content for m in messages[-1:])
    document.note_skipped(unanswered, "unanswered conversation", first)


def read_chats(source: Source, options: Options, progress: Progress) -> LoadedChats | None:
    """None if the file is not conversations at all."""
    with opened(source, options, progress, is_text=True) as document:
        if not _SIGN.search(document.head):
            return None
        if not document.head.lstrip().startswith(("{", "[")):
            markdown.read(document)  # which narrows it to any code fence
        if not any(line.lstrip().startswith(("{", "[")) for line in document.sample[:5]):
            return None
        try:
            conversations = [*_conversations(document)]
        except json_values.NotJSONError as error:
            raise UserError(f"line {error.line:,} is not valid JSON ({error.reason})") from None
        if not conversations:
            raise UserError("it has no message from the assistant to learn from")
    notes = [plural(len(conversations), "conversation"), *document.notes]
    return LoadedChats(source.label, conversations, f"Read {source.label}: {'; '.join(notes)}.")
