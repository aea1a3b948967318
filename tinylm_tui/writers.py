"""The models of text that a screen can choose among."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from tinylm_tui.core.arrays import Flags
from tinylm_tui.core.model import LanguageModel
from tinylm_tui.core.prose import split_text
from tinylm_tui.core.tokenizers.protocol import Tokenizer
from tinylm_tui.core.training import split_for
from tinylm_tui.derived.pretrained import is_named_as_tuned
from tinylm_tui.files.reading import Options, whole_text
from tinylm_tui.files.source import bundled
from tinylm_tui.lessons import words
from tinylm_tui.lessons.chat.marking import sentence_start
from tinylm_tui.lessons.chat.stages import StageData
from tinylm_tui.lessons.copying import CopiedPieces, copied_words
from tinylm_tui.lessons.scores import READY_MADE
from tinylm_tui.lessons.writing import WORD_COUNTS, Writing, opening
from tinylm_tui.remote.model import RemoteModel
from tinylm_tui.trainer.tracked import TrackedRun
from tinylm_tui.workspace import Workspace, entrants_of

T = TypeVar("T")

TRANSFORMER = "transformer"
"""The one that has learned the list."""
_EXAMPLES = (
    "Once upon a",
    "The Eiffel Tower is in the city of",
    "The cat chased the red ball, and then the little dog chased the red",
)


class Writer(NamedTuple):
    key: str
    label: str
    data: str
    """What it learned from, if that is known."""
    model: LanguageModel | RemoteModel
    opening: Callable[[int], str]
    """A prompt of so many words that suits it. This and `copied` take work, so belong in a job."""
    copied: Callable[[Writing], Flags]

    @property
    def tokenizer(self) -> Tokenizer:
        return self.model.tokenizer

    @property
    def title(self) -> str:
        return f"{self.label}, from {self.data}" if self.data else self.label

    @property
    def context(self) -> int:
        return self.model.context

    def ask(self, function: Callable[..., T], *arguments: object) -> T:
        """`function(model, *arguments)`, wherever the model is."""
        if isinstance(self.model, RemoteModel):
            return self.model.process.call(function, *arguments)
        return function(self.model, *arguments)

    @property
    def is_slow(self) -> bool:
        return isinstance(self.model, RemoteModel)

    @property
    def tokens_at_once(self) -> int:
        """How many to ask for between two frames."""
        return self.model.process.tokens_at_once if isinstance(self.model, RemoteModel) else 100


def _nothing_copied(writing: Writing) -> Flags:
    return np.zeros(len(writing.tokens), bool)


def _of_run(workspace: Workspace, run: TrackedRun, label: str) -> dict[str, Writer]:
    def copied(writing: Writing) -> Flags:
        def work() -> CopiedPieces:
            if isinstance(run.data, StageData):
                return CopiedPieces(run.data.world.text)
            return CopiedPieces(split_for(run.recipe, run.data).training[0])

        return workspace.jobs.get("copied", (run.data, run.recipe.data), work)(writing)

    def start(length: int) -> str:
        if isinstance(run.data, StageData):
            return sentence_start(run.data.world, run.data.world.suggestions[0])
        training, held_out = run.data.split
        return opening((held_out or training)[0], length)

    return {
        key: Writer(key, entrant.label, run.loaded.label, entrant.network, start, copied)
        for key, entrant in entrants_of(run, label).items()
    }


def ready_made(workspace: Workspace) -> Writer:
    gpt, jobs = workspace.prose.book_gpt(), workspace.jobs

    def book() -> tuple[CopiedPieces, str]:
        training, held_out = split_text(whole_text(bundled(gpt.data_name), Options()))
        return CopiedPieces(training), held_out

    read = partial(jobs.get, "book", None, book)
    return Writer(
        READY_MADE,
        READY_MADE,
        gpt.data_name,
        gpt.network,
        lambda length: opening(read()[1], length),
        lambda w: read()[0](w),
    )


def _word_counts(workspace: Workspace, context: int) -> Writer:
    text = workspace.text
    return Writer(
        WORD_COUNTS,
        WORD_COUNTS,
        text.loaded.label,
        text.counts(context),
        lambda _: " ".join(words.begin(text.text, text.counts(context), "").words),
        lambda writing: copied_words(text.counts(words.RUN - 1).table, writing),
    )


def unsourced(key: str, label: str, data: str, model: LanguageModel | RemoteModel) -> Writer:
    """What it learned from is not here, so nothing can be found to be copied."""

    def start(length: int) -> str:
        return min(_EXAMPLES, key=lambda example: abs(len(example.split()) - length))

    return Writer(key, label, data, model, start, _nothing_copied)


def _pretrained(workspace: Workspace, name: str) -> Writer:
    model = workspace.pretrained.model(name)
    return unsourced(name, model.label, "", model)


def _of_list(workspace: Workspace) -> Writer:
    models = workspace.list
    network = (workspace.transformer() or workspace.run(TRANSFORMER)).network
    return Writer(
        TRANSFORMER,
        TRANSFORMER,
        models.loaded.label,
        network,
        lambda _: models.example_name()[:-2][:40],
        _nothing_copied,
    )


def gpts(workspace: Workspace) -> dict[str, Writer]:
    """The assistants, then the ready-made one, and then every run on any text, oldest first."""
    found, labels = {}, workspace.labels()
    runs = [run for run in workspace.runs() if run.data.kind == "text"]
    for key, tuned in workspace.opened.items():
        found[key] = unsourced(key, tuned.label or "tuned", tuned.data_name, tuned.default_network)
    for run in (run for run in runs if run.snapshot.stage):
        found |= _of_run(workspace, run, labels[run.id])
    found[READY_MADE] = ready_made(workspace)
    for run in (run for run in runs if not run.snapshot.stage):
        found |= _of_run(workspace, run, labels[run.id])
    return found


def assistants(workspace: Workspace, key: str | None) -> list[Writer]:
    """A GPT of ours, or else every pretrained model that is open, with base before tuned."""
    if key is None:
        return []
    if key in (found := gpts(workspace)):
        return [found[key]]
    names = sorted(workspace.pretrained.processes, key=lambda name: (is_named_as_tuned(name), name))
    return [_pretrained(workspace, name) for name in names]


def writer(workspace: Workspace, key: str | None, context: int = 1) -> Writer:
    """With no such model, the pretrained one that was chosen last, or else the newest GPT."""
    if key == WORD_COUNTS:
        return _word_counts(workspace, context)
    if key == TRANSFORMER:
        return _of_list(workspace)
    found, names = gpts(workspace), [*workspace.pretrained.processes]
    if key in found:
        return found[key]
    if names:
        return _pretrained(workspace, key if key in names else names[-1])
    return found[[key for key in found if not key.endswith("-last")][-1]]


def example(workspace: Workspace, writer: Writer, words: int) -> str:
    slot, key = ("example", writer.key, words), (writer.data, writer.context)
    return workspace.jobs.get(slot, key, partial(writer.opening, words))
