"""What the screens that write text are set to."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from tinylm_tui.core.dice import Dials, sample_seeds
from tinylm_tui.core.tokenizers.protocol import Tokenizer
from tinylm_tui.lessons.probe import Part
from tinylm_tui.lessons.scores import READY_MADE
from tinylm_tui.lessons.writing import WORD_COUNTS, Wanted
from tinylm_tui.settings import MOST_WRITTEN, PRETRAINED, WORD_CONTEXTS, choice, keys_only, number


@dataclass(frozen=True)
class WordsSettings:
    start: str = ""
    context: int = number(1, WORD_CONTEXTS[0], WORD_CONTEXTS[-1])
    temperature: float = number(1.0, 0, 1000)
    page: int = number(0, 0, 10**6)
    shared_generator: bool = False
    dead_ends: bool = False
    other_contexts: bool = True
    """A tour hides the figures for longer contexts, so that they can be predicted."""
    cursor: int = keys_only(0)
    rolls: int = keys_only(0)


class Chosen(NamedTuple):
    """Pieces that were picked by hand, with all that came before them."""

    tokenizer: Tokenizer
    tokens: tuple[int, ...]
    text: str
    """For any other tokenizer to cut in its own way."""


@dataclass(frozen=True)
class WriteSettings:
    EXAMPLE_WORDS: ClassVar = 3
    model: str | None = choice(None, READY_MADE, WORD_COUNTS, PRETRAINED)
    prompt: str | None = None
    pieces: int = number(90, 0, MOST_WRITTEN)
    """How many the die has added."""
    context: int = number(2, WORD_CONTEXTS[0], WORD_CONTEXTS[-1])
    """Of the word counts."""
    temperature: float = number(0.7, 0, 1000)
    top_k: int = number(0, 0, 10_000)
    top_p: float = number(1.0, 0, 1)
    page: int = number(0, 0, 10**6)
    chosen: Chosen | None = keys_only(None)
    cursor: int | None = keys_only(None)
    """The token that is looked at, or None for the one to come."""
    option: int | None = keys_only(None)
    stream: int = keys_only(0)
    """Pieces added at each tick."""
    other: "WriteSettings | None" = keys_only(None)
    """The other side, of which only the model and the text count."""
    on_right: bool = keys_only(False)
    before: "WriteSettings | None" = keys_only(None)
    """What undoing goes back to."""

    def wanted(self, side: "WriteSettings", prompt: str, tokenizer: Tokenizer, seed: int) -> Wanted:
        """Both sides have the same dials and the same rolls."""
        tokens: tuple[int, ...] = ()
        if side.chosen and side.chosen.tokenizer is tokenizer:
            tokens = side.chosen.tokens
        elif side.chosen:
            prompt += side.chosen.text
        dials = Dials(self.temperature, self.top_k, self.top_p)
        return Wanted(prompt, tokens, side.pieces, int(sample_seeds(seed, self.page, 1)[0]), dials)


@dataclass(frozen=True)
class LayersSettings:
    EXAMPLE_WORDS: ClassVar = 8
    model: str | None = choice(None, READY_MADE, "transformer", PRETRAINED)
    prompt: str | None = None
    row: int | None = number(None, 0, 200)
    """In the diagram: the tokens, the embedding, each layer, the logits and the chances."""
    part: int = number(0, 0, 200)
    """In a layer: all of it, its attention, each head, and its MLP."""
    opened: bool = False
    token: int | None = keys_only(None)
    """Whose neighbours are shown, or which key an open head is scrolled to."""
    off: frozenset[Part] = keys_only(frozenset())
    turn: float = keys_only(0.6)
    tilt: float = keys_only(0.35)
