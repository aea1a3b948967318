"""What `import tinylm_tui` offers. docs/python.md describes it."""

from __future__ import annotations

import os
import warnings
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tinylm_tui.api.data import Data, read_data, read_prose
from tinylm_tui.api.guesser import Guesser, check
from tinylm_tui.api.guessing import (
    USUAL_TOKENS,
    sample_length,
)
from tinylm_tui.api.training import begin, dataset_of, finish
from tinylm_tui.core.arrays import Floats, Ints
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.names import Names
from tinylm_tui.core.networks import TEXT_NETWORKS
from tinylm_tui.core.networks.base import Network
from tinylm_tui.core.snapshot import Snapshot
from tinylm_tui.core.training import DivergedError, Run
from tinylm_tui.files import checkpoints
from tinylm_tui.files.options import Options
from tinylm_tui.files.reading import LoadedNames, LoadedText


class Curve(NamedTuple):
    """Each has one value for every check of the run."""

    step: Ints
    seconds: Floats
    train_loss: Floats
    held_out_loss: Floats
    """NaN where there is too little data to hold any out."""


@dataclass(frozen=True, repr=False)
class Model(Guesser):
    """A trained network and its run. `train` and `load` make one."""

    snapshot: Snapshot
    _data: Names | None = None
    _best: bool | None = None

    def __repr__(self) -> str:
        name, size = self.snapshot.recipe.model, self.network.parameters
        return f"<Model {name}: {size:,} parameters, trained to step {self.snapshot.step:,}>"

    @property
    def network(self) -> Network:
        if self._best is None:
            return self.snapshot.default_network
        return self.snapshot.best_network if self._best else self.snapshot.network

    @property
    def best(self) -> Model:
        """The same run, guessing with the weights that had the lowest held-out loss."""
        return replace(self, _best=True)

    @property
    def last(self) -> Model:
        """The same run, guessing with its latest weights, as all but a GPT do by default."""
        return replace(self, _best=False)

    @property
    def curve(self) -> Curve:
        checks = np.array(self.snapshot.progress.curve, float).reshape(-1, 4)
        step, training, held_out, seconds = checks.T
        return Curve(step.astype(int), seconds, training, held_out)

    def sample(
        self,
        n: int = 10,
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
        network, sampler = self.network, self._sampler(temperature, top_k, top_p)
        ids = self._prompt(start)
        if network.reads == "text":
            length = length or len(ids) + USUAL_TOKENS
        batches = sampler.stream(ids, seed, n, sample_length(network, length, self._data))
        return [network.tokenizer.decode(sample.tokens) for batch in batches for sample in batch]

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write a checkpoint. It replaces a file only with `force`."""
        checkpoints.save(self.snapshot, os.fspath(path), replace=force)

    def export(self, folder: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write a GPT as a Hugging Face model folder. It replaces files only with `force`."""
        from tinylm_tui.files.hugging_face import export

        chats = self.snapshot.stage not in ("", "pretrain")
        export(self.network, os.fspath(folder), replace=force, chats=chats)


def load(path: str | os.PathLike[str]) -> Model:
    """Open a checkpoint, which needs none of the data that it learned from."""
    return Model(checkpoints.load(os.fspath(path)))


def train(
    data: Data | None = None,
    model: str | None = None,
    *,
    text: str | os.PathLike[str] | None = None,
    preset: str | None = None,
    steps: int | None = None,
    seed: int = 1,
    rate: float | None = None,
    data_share: float | None = None,
    context: int | None = None,
    embedding: int | None = None,
    hidden: int | None = None,
    layers: int | None = None,
    heads: int | None = None,
    encoding: str = "utf-8",
    column: str | int | None = None,
    lines: bool = False,
    no_heading: bool = False,
    keep_case: bool = False,
) -> Model:
    """Train a network on a bundled name, a path or a list of strings, as `tinylm-tui train` does.

    A GPT learns from `text` instead, which is a bundled name or a path.
    If training diverges, this warns and gives the last good weights.
    """
    check(steps=steps, seed=seed)
    options = Options(
        encoding, None if column is None else str(column), lines, no_heading, keep_case
    )
    loaded: LoadedNames | LoadedText
    if text is None and model not in TEXT_NETWORKS:
        loaded = read_data("names" if data is None else data, options)
    elif data is not None or keep_case:
        raise UserError("data and keep_case are for a list. Give a GPT its file as text=.")
    else:
        loaded = read_prose("story" if text is None else text, options)
    dataset = dataset_of(loaded)
    sizes = {
        "context": context,
        "embedding": embedding,
        "hidden": hidden,
        "layers": layers,
        "heads": heads,
    }
    start = begin(loaded, model, preset, seed, dataset, rate=rate, data=data_share, **sizes)
    run = Run(start, dataset)
    try:
        finish(run, start.recipe.steps if steps is None else steps)
    except DivergedError as error:
        warnings.warn(str(error), stacklevel=2)
    return Model(run.snapshot(), dataset if isinstance(dataset, Names) else None)
