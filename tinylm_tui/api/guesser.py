"""What a trained model and a pretrained one both offer in Python."""

from __future__ import annotations

import math
import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tinylm_tui.api.chatting import as_assistant, usual_length
from tinylm_tui.api.guessing import (
    TOO_LONG,
    as_transformer,
    chances_after,
    continuation,
    encode_start,
    spelled,
    token_text,
)
from tinylm_tui.core.arrays import Floats
from tinylm_tui.core.chat import Message
from tinylm_tui.core.dice import LARGEST_SEED, Dials
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.networks.base import Network
from tinylm_tui.core.recipe import MOST_STEPS
from tinylm_tui.core.sampling import Sampler
from tinylm_tui.lessons.chat.prompts import prompt_for

if TYPE_CHECKING:
    from tinylm_tui.lessons.layers import Stage

_RANGES = {
    "seed": (0, LARGEST_SEED),
    "steps": (0, MOST_STEPS),
    "n": (0, math.inf),
    "length": (1, math.inf),
    "tokens": (1, math.inf),
    "temperature": (0, 10**6),
    "top_k": (0, math.inf),
    "top_p": (0, 1),
}


def check(**values: float | None) -> None:
    for name, value in values.items():
        low, high = _RANGES[name]
        if value is not None and not low <= value <= high:
            raise UserError(f"{name} must be from {low:,} to {high:,}, and is {value}.")


class Guesser(ABC):
    @property
    @abstractmethod
    def network(self) -> Network: ...

    @property
    def tokens(self) -> list[str]:
        """The text of each token, by id. The end of an item is the empty string."""
        tokenizer = self.network.tokenizer
        return [token_text(tokenizer, token) for token in range(len(tokenizer))]

    @property
    def embeddings(self) -> Floats:
        """A row for each of `tokens`."""
        if "embeddings" not in self.network.weights:
            raise UserError(f"{self.network.architecture.model} has no embeddings.")
        return self.network.weights["embeddings"].copy()

    def _warn_if_cut(self, prompt: list[int]) -> list[int]:
        read = len(Sampler(self.network).context_after(prompt))
        if self.network.reads == "text" and read < len(prompt):
            warnings.warn(TOO_LONG.format(length=len(prompt), read=read), stacklevel=4)
        return prompt

    def _prompt(self, start: str) -> list[int]:
        return self._warn_if_cut(encode_start(self.network, start))

    def _sampler(self, temperature: float, top_k: int, top_p: float) -> Sampler:
        check(temperature=temperature, top_k=top_k, top_p=top_p)
        return Sampler(self.network, Dials(temperature, top_k, top_p))

    def chances(
        self, start: str = "", *, temperature: float = 1.0, top_k: int = 0, top_p: float = 1.0
    ) -> dict[str, float]:
        """The chance of each token that may follow `start`, likeliest first."""
        sampler = self._sampler(temperature, top_k, top_p)
        chances = chances_after(sampler, self._prompt(start))
        by_text: dict[str, float] = {}
        for token, _, chance in chances:  # a Llama's tokenizer has two tokens for some texts
            by_text[token] = by_text.get(token, 0) + chance
        return by_text

    def layers(self, start: str = "", *, top_k: int = 5) -> list[Stage]:
        """What a transformer would guess if it stopped at each layer, from 0, the embedding."""
        from tinylm_tui.lessons.layers import logit_lens
        from tinylm_tui.lessons.probe import as_read

        check(top_k=top_k)
        model = as_transformer(self.network)
        tokens = as_read(model, self._prompt(start))
        return logit_lens(model, tokens, most=top_k or len(model.tokenizer)).stages

    def chat(
        self,
        conversation: str | Sequence[str],
        *,
        seed: int = 1,
        system: str | None = None,
        tokens: int | None = None,
        temperature: float = 0.0,
        top_k: int = 0,
        top_p: float = 1.0,
    ) -> str:
        """The answer to a question, or to questions and answers in turn that end with one."""
        check(seed=seed, tokens=tokens)
        turns = [conversation] if isinstance(conversation, str) else conversation
        if len(turns) % 2 == 0:
            raise UserError("A conversation must begin and end with a question.")
        messages = [Message("assistant" if i % 2 else "user", t) for i, t in enumerate(turns)]
        if system:
            messages.insert(0, Message("system", system))
        network, sampler = as_assistant(self.network), self._sampler(temperature, top_k, top_p)
        tokens = tokens or usual_length(network, getattr(self, "snapshot", None))
        prompt = self._warn_if_cut([*prompt_for(network, messages, tokens).tokens])
        return "".join(spelled(network, continuation(sampler, prompt, seed, tokens)))
