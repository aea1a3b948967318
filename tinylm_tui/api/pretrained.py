"""A Hugging Face model, for `import tinylm_tui`. docs/python.md describes it."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass

from tinylm_tui.api.guesser import Guesser, check
from tinylm_tui.api.guessing import USUAL_TOKENS, continuation, spelled
from tinylm_tui.core.dice import sample_seeds
from tinylm_tui.core.networks.pretrained import Pretrained
from tinylm_tui.files.pretrained import catalogue, loading
from tinylm_tui.files.source import Progress
from tinylm_tui.lessons.text_loss import text_loss


@dataclass(frozen=True, repr=False)
class PretrainedModel(Guesser):
    """`load_pretrained` makes one."""

    _network: Pretrained

    def __repr__(self) -> str:
        return f"<PretrainedModel {self.network.name}: {self.network.parameters:,} parameters>"

    @property
    def network(self) -> Pretrained:
        return self._network

    def sample(
        self,
        n: int = 1,
        start: str = "",
        *,
        seed: int = 1,
        length: int | None = None,
        temperature: float = 1.0,
        top_k: int = 0,
        top_p: float = 1.0,
    ) -> list[str]:
        """`n` samples of at most `length` tokens, `start` included."""
        check(n=n, seed=seed, length=length)
        sampler, ids = self._sampler(temperature, top_k, top_p), self._prompt(start)
        most = max(0, length - len(ids)) if length else USUAL_TOKENS
        written = (continuation(sampler, ids, int(s), most) for s in sample_seeds(seed, 0, n))
        return [start + "".join(spelled(self.network, tokens)) for tokens in written]

    def loss(self, text: str) -> float:
        """On all of this string, in nats per character."""
        return text_loss(self.network, text)


def load_pretrained(
    name: str | os.PathLike[str], progress: Progress = lambda _: None
) -> PretrainedModel:
    """A GPT-2 or Llama model, by its name on Hugging Face or from a folder.

    A download is announced on standard error, and `progress` hears of the share that is done.
    """
    name = name if isinstance(name, str) else os.path.abspath(name)  # noqa: PTH100
    if size := catalogue.download_size(name):
        print(f"Downloading {size / 1e6:,.1f} MB of {name}, once.", file=sys.stderr)
        catalogue.download(name, progress)
    return PretrainedModel(loading.load(name))
