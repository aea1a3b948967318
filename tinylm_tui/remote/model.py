"""A pretrained model as the interface knows it. Whatever is slow happens in its process."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from tinylm_tui.core.tokenizers.byte_pieces import spell, texts_of
from tinylm_tui.core.tokenizers.protocol import Cut

if TYPE_CHECKING:
    from tinylm_tui.core.networks.pretrained import Pretrained

Result = TypeVar("Result")


class Process(Protocol):
    """Where a model is: in a process of our own, or in the one that a room shares."""

    name: str
    tokens_at_once: int
    """How many a screen asks for between two frames."""

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """`function(model, *arguments)`, for a module's own function. It blocks."""

    def close(self) -> None:
        """For good. A call that is under way gets a `UserError`."""


def describe(model: Pretrained) -> tuple[list[bytes], int, int]:
    pieces = list(map(model.tokenizer.piece, range(len(model.tokenizer))))
    return pieces, model.context, model.parameters


def encode(model: Pretrained, text: str) -> list[int]:
    return model.tokenizer.encode(text)


def cut(model: Pretrained, sentence: str) -> Cut:
    return model.tokenizer.cut(sentence)


class RemoteTokenizer:
    """Loading the real one would hold up the keys, so this has only its pieces."""

    boundary = None

    def __init__(self, process: Process, pieces: list[bytes]) -> None:
        self._process, self._pieces = process, pieces

    def __len__(self) -> int:
        return len(self._pieces)

    def encode(self, text: str) -> list[int]:
        return self._process.call(encode, text)

    def cut(self, sentence: str) -> Cut:
        return self._process.call(cut, sentence)

    def decode(self, ids: Iterable[int]) -> str:
        return "".join(self.decode_each(ids))

    def decode_each(self, ids: Iterable[int]) -> Iterator[str]:
        return texts_of(map(self._pieces.__getitem__, ids))

    def label(self, token: int) -> str:
        return spell(self._pieces[token])


class RemoteModel(NamedTuple):
    process: Process
    tokenizer: RemoteTokenizer
    context: int
    parameters: int

    @property
    def label(self) -> str:
        return self.process.name.rstrip("/").rpartition("/")[2]


def load(process: Process) -> RemoteModel:
    """This blocks."""
    pieces, context, parameters = process.call(describe)
    return RemoteModel(process, RemoteTokenizer(process, pieces), context, parameters)
