"""A text as it was written, with its case, spaces and punctuation, as one row of tokens."""

import time
from typing import Literal

from tinylm_tui.core.arrays import Ints
from tinylm_tui.core.data.dataset import Split
from tinylm_tui.core.data.passages import Passages, TextTokenizer
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.tokenizers.byte_pieces import BytePieces

PIECES = 2048
"""The size of the vocabulary, where a text repeats enough to fill it."""

_LEARNED_FROM = 2_000_000  # characters; more would choose much the same pieces
_EXCERPTS = 200


def fingerprint_of(text: str) -> str:
    import hashlib  # slow to load, and only training needs it

    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _excerpts(text: str) -> str:
    if len(text) <= _LEARNED_FROM:
        return text
    starts = range(0, len(text), -(-len(text) // _EXCERPTS))
    return "\n".join(text[start : start + _LEARNED_FROM // _EXCERPTS] for start in starts)


def split_text(text: str) -> tuple[str, str]:
    """The training part, and the held-out part."""
    edge = len(text) * 9 // 10 if len(text) >= 10 else len(text)
    return text[:edge], text[edge:]


def pieces_for(text: str) -> BytePieces:
    """Learned from the training part alone."""
    return BytePieces.learn(_excerpts(split_text(text)[0]), PIECES)


class Prose:
    """A `Dataset` whose last tenth, by characters, is held out. Its loss is per character."""

    kind: Literal["list", "text"] = "text"
    sample_length = 200

    def __init__(self, text: str, tokenizer: TextTokenizer | None = None) -> None:
        """With no tokenizer, it learns pieces from the training part."""
        if not text:
            raise UserError("There is no text to learn from.")
        began = time.perf_counter()
        self.tokenizer = tokenizer = pieces_for(text) if tokenizer is None else tokenizer
        training, held_out = split_text(text)
        self.split = Split(
            Passages.whole(tokenizer, training),
            Passages.whole(tokenizer, held_out) if held_out else None,
        )
        self.fingerprint = fingerprint_of(text)
        self.seconds = time.perf_counter() - began

    @property
    def by_frequency(self) -> Ints:
        """Every id of the vocabulary, commonest in the training part first."""
        return self.split.training.by_frequency
