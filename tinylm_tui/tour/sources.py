"""What a caption's facts are read from: a screen's settings and runs, at one moment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from tinylm_tui.core.counts import Counts
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.model import LanguageModel, Odds
from tinylm_tui.core.names import Names
from tinylm_tui.core.networks import LIST_NETWORKS
from tinylm_tui.core.sampling import Roll
from tinylm_tui.core.tokenizers.byte_pairs import BytePairs
from tinylm_tui.core.tokenizers.protocol import Cut
from tinylm_tui.derived.lists import BEST_COUNTING, ListModels
from tinylm_tui.derived.texts import TextModels
from tinylm_tui.display import standalone
from tinylm_tui.lessons import words
from tinylm_tui.lessons.answers import Answers
from tinylm_tui.lessons.examples import chosen_pair, example_sentence
from tinylm_tui.lessons.inside import Inside, look_inside
from tinylm_tui.lessons.sample import SamplePage
from tinylm_tui.lessons.scores import COUNTING_MODELS, Score
from tinylm_tui.lessons.tokens import cut_three_ways
from tinylm_tui.lessons.train import followed_token, shown_tokens
from tinylm_tui.settings.chat import ChatSettings
from tinylm_tui.settings.texts import LayersSettings, WriteSettings
from tinylm_tui.tour.text_facts import Said, Written
from tinylm_tui.trainer.tracked import TrackedRun
from tinylm_tui.workspace import Entrant, Workspace
from tinylm_tui.writers import Writer


@dataclass(frozen=True)
class Sources:
    """Each part is worked out only if a fact needs it, and so inside a job."""

    list: ListModels
    text: TextModels
    seed: int
    settings: Any
    runs: dict[str, TrackedRun]
    networks: dict[str, Entrant]
    chosen: str
    """The key of the model that the settings name."""
    transformer: Entrant | None
    on_text: Written | Said | None

    @classmethod
    def of(cls, workspace: Workspace, settings: Any) -> Self:
        runs = {model: run for model in LIST_NETWORKS if (run := workspace.current(model))}
        on_text: Written | Said | None = None
        if isinstance(settings, WriteSettings | LayersSettings):
            on_text = Written(workspace, settings)
        elif isinstance(settings, ChatSettings):
            on_text = Said(workspace, settings)
        return cls(
            *(workspace.list, workspace.text, workspace.seed, settings, runs, workspace.networks()),
            workspace.key_of(getattr(settings, "model", None) or ""),
            workspace.transformer(),
            on_text,
        )

    @property
    def inputs(self) -> object:
        return self.settings, self.seed, [run.network for run in self.runs.values()]

    @property
    def written(self) -> Written:
        assert isinstance(self.on_text, Written)
        return self.on_text

    @property
    def said(self) -> Said:
        assert isinstance(self.on_text, Said)
        return self.on_text

    @property
    def writer(self) -> Writer:
        if not isinstance(self.on_text, Said):
            return self.written.writer
        return self.said.chat.writer(self.said.chat.chosen) or self.said.reply.conversation.writer

    def share_right(self, mark: Callable[[LanguageModel, Names], Answers | None]) -> str:
        entrant = self.networks.get(self.chosen)
        if not (answers := entrant and mark(entrant.network, self.list.names)):
            raise UserError("That needs a network that has learned a list such as sums.")
        return f"{answers.share:.0%}"

    def letter(self, token: int, boundary: str = "the end") -> str:
        label = standalone(self.list.names.tokenizer.label(token))
        return boundary if not token else label if label.isalnum() else f'"{label}"'

    @cached_property
    def pieces(self) -> BytePairs:
        return BytePairs(self.text.text.letters.symbols, self.text.merges()[: self.settings.merges])

    @cached_property
    def cuts(self) -> dict[str, Cut]:
        typed, text = self.settings.sentence, self.text.text
        sentence = example_sentence(text) if typed is None else typed
        return cut_three_ways(sentence, text, self.pieces.merges)

    @property
    def counts(self) -> Counts:
        return self.list.counts(getattr(self.settings, "context", 1), add_one=self.settings.add_one)

    @property
    def added_share(self) -> float:
        """The chance that the counts give to what never followed, over all their data."""
        counts = self.counts
        totals, choices = counts.table.totals[:-1], np.diff(counts.table.starts)[:-1]
        unseen = (len(counts.tokenizer) - choices) * counts.share(totals * 0, totals, False)
        return float(np.average(unseen, weights=totals))

    def cell(self, row: str | None, column: str | None) -> tuple[int, int]:
        return chosen_pair(self.list.names, self.list.counts(1), row, column)

    @cached_property
    def pair(self) -> tuple[int, int]:
        return self.cell(self.settings.row, self.settings.column)

    @property
    def pair_chance(self) -> float:
        return float(self.counts.row(self.pair[:1])[self.pair[1]])

    @cached_property
    def page(self) -> SamplePage:
        model = entrant.network if (entrant := self.networks.get(self.chosen)) else self.counts
        page: SamplePage = self.settings.write(model, self.list.names, self.seed)
        return page

    @property
    def roll(self) -> Roll:
        return self.page.rolls[min(self.settings.roll, len(self.page.rolls) - 1)]

    @property
    def run(self) -> TrackedRun:
        if self.settings.model not in self.runs:
            raise UserError(f"{self.settings.model} has not begun.")
        return self.runs[self.settings.model]

    def race(self, rival: int) -> tuple[float, float, str]:
        """The run's loss, and the loss and the name of its first or last rival."""
        name, loss = [*self.list.rivals(self.run.recipe).items()][rival]
        return self.run.frames[-1].losses.fairest, loss, name

    @property
    def neighbours(self) -> tuple[int, Sequence[int]]:
        """The token that is followed on the map, and those nearest to it."""
        data, nearest = self.run.data, self.run.frames[-1].neighbours
        if nearest is None:
            raise UserError(f"{self.settings.model} has no map.")
        tokens, followed = (
            shown_tokens(data).tolist(),
            followed_token(data, self.settings.follow, True),
        )
        if followed is None:
            raise UserError("No letter is being followed.")
        return followed, [tokens[place] for place in nearest[tokens.index(followed)]]

    @property
    def grid_likeness(self) -> str:
        """Whichever of three grids the network's is nearest to."""
        if (grid := self.run.frames[-1].grid) is None:
            raise UserError(f"{self.settings.model} has no grid.")
        tokens = shown_tokens(self.run.data)
        counted = np.array([self.list.counts(1).row((token,))[tokens] for token in tokens])
        grids = {
            "the counts' grid": counted,
            "an even grid": np.full_like(counted, 1 / len(self.run.data.tokenizer)),
            "one spot in each row": counted == counted.max(1, keepdims=True),
        }
        return min(grids, key=lambda name: np.abs(grids[name] - grid).sum())

    @cached_property
    def inside(self) -> Inside:
        if inside := look_inside(self.run.snapshot, self.run.data, self.settings.example):
            return inside
        raise UserError("Only the small networks can be looked inside.")

    @property
    def word_model(self) -> Counts:
        return self.text.counts(self.settings.context)

    @cached_property
    def start(self) -> words.Start:
        return words.begin(self.text.text, self.word_model, self.settings.start)

    @property
    def next_words(self) -> Odds:
        return self.word_model.odds([tuple(self.start.ids)])[0]

    @property
    def copied(self) -> str:
        runs, model = self.text.counts(words.RUN - 1).table, self.word_model
        copied, total = words.copying(model, runs, words.begin(self.text.text, model, ""))
        return f"{copied / total:.0%}" if total else "none"

    @cached_property
    def mean_surprises(self) -> tuple[float, float]:
        """At the item on Attention: the transformer's, and the best counting's."""
        if self.transformer is None:
            raise UserError("No transformer has learned this list yet.")
        typed = self.settings.name
        item = self.list.example_name() if typed is None else typed
        reading = self.list.read(item, [BEST_COUNTING], [("", self.transformer.network)])
        return float(reading.surprises[""].mean()), float(reading.surprises[BEST_COUNTING].mean())

    @cached_property
    def scores(self) -> dict[str, Score]:
        scores = {name: self.list.score(name) for name in COUNTING_MODELS}
        scores |= {
            key: self.list.score(key, e.network, e.recipe) for key, e in self.networks.items()
        }
        return {key: score for key, score in scores.items() if score}

    def winner(self, beginning: str = "") -> tuple[str, float]:
        losses = {
            self.networks[key].label if key in self.networks else key: (
                score.train_loss if score.held_out_loss is None else score.held_out_loss
            )
            for key, score in self.scores.items()
            if key.startswith(beginning)
        }
        return min(losses.items(), key=lambda entry: entry[1])

    @property
    def chosen_score(self) -> Score:
        return self.scores.get(self.chosen) or [*self.scores.values()][-1]
