"""Conversations to tune a GPT on."""

import time
from collections.abc import Sequence
from typing import Literal
from zlib import crc32

from tinylm_tui.core.chat import Message, transcript
from tinylm_tui.core.data.dataset import Split
from tinylm_tui.core.data.transcripts import Transcripts
from tinylm_tui.core.prose import fingerprint_of
from tinylm_tui.core.tokenizers.byte_pieces import BytePieces

_FEWEST_HELD_OUT = 10  # a short file is learned whole


def _is_held_out(conversation: Sequence[Message]) -> bool:
    """By its first question, so that another answer to the same one is held out too."""
    question = next((said for role, said in conversation if role == "user"), "")
    return crc32(question.encode(errors="replace")) % 10 == 0


class Conversations:
    """A `Dataset` whose loss is per character of the answers."""

    kind: Literal["list", "text"] = "text"
    sample_length = 200

    def __init__(self, conversations: Sequence[Sequence[Message]], tokenizer: BytePieces) -> None:
        began, self.tokenizer = time.perf_counter(), tokenizer

        def cut(some: Sequence[Sequence[Message]]) -> Transcripts:
            return Transcripts(tokenizer, (transcript(tokenizer, messages) for messages in some))

        held_out = [*filter(_is_held_out, conversations)]
        if _FEWEST_HELD_OUT <= len(held_out) < len(conversations) / 2:
            self.split = Split(
                cut([c for c in conversations if not _is_held_out(c)]), cut(held_out)
            )
        else:
            self.split = Split(cut(conversations), None)
        self.fingerprint = fingerprint_of(repr([[*map(tuple, c)] for c in conversations]))
        self.seconds = time.perf_counter() - began
