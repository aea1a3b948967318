"""What each stage learns from, and how. Each starts from the weights of the one before."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from tinylm_tui.core.arrays import Ints
from tinylm_tui.core.chat import Message, Transcript, transcript
from tinylm_tui.core.data.dataset import Split
from tinylm_tui.core.data.passages import Passages
from tinylm_tui.core.data.transcripts import Preferences, Transcripts
from tinylm_tui.core.networks.gpt import GPT
from tinylm_tui.core.prose import PIECES, fingerprint_of
from tinylm_tui.core.recipe import Recipe
from tinylm_tui.core.snapshot import STAGES, Snapshot, starting_from, untrained
from tinylm_tui.core.tokenizers.byte_pieces import FEWEST_TIMES, BytePieces
from tinylm_tui.lessons.chat.wordings import DECLINING, FLATTERY, LEAD_INS, NOTE
from tinylm_tui.lessons.chat.world import Query, World

TAUGHT_STAGES = STAGES[:3]
"""Those that need no learner's picks."""
DATA_NAME = "the world"

_PRETRAIN = replace(
    GPT.presets["default"],
    context=48,
    embedding=64,
    hidden=128,
    heads=4,
    batch=768,
    batch_warm_up=100,
    steps=500,
    rate=0.03,
    averaging=0.0,
)
_TUNE = replace(_PRETRAIN, batch=640, batch_warm_up=0, steps=300, rate=0.02, warm_up=10)
_RECIPES = {
    "pretrain": _PRETRAIN,
    "tune": _TUNE,
    "decline": replace(_TUNE, steps=180),
    "prefer": replace(_TUNE, steps=40, rate=0.002, warm_up=0, weight_decay=0.0),
}
_USUAL_TEXT = 15_000  # tokens, which the recipes were tuned on
_RETELLINGS = 6
"""Pretraining reads the sentences in so many orders, or it learns their order for their facts."""
_REREAD = 0.3
"""The share of tuning that is the text again. Without it, tuning wipes out facts."""
# Shares: of answers, of questions, of conversations, and of those notes.
_FLATTERING, _DECLINING, _NOTED, _USEFUL = 0.3, 0.35, 0.35, 0.85
_CONVERSATIONS = 3000


class Pick(NamedTuple):
    """A learner's judgement of two answers."""

    question: str
    preferred: str
    other: str


@dataclass(frozen=True, eq=False)
class StageData:
    """A `Dataset`. Nothing is held out for a loss: the world's questions are the test."""

    world: World
    stage: str
    tokenizer: BytePieces
    split: Split
    picks: tuple[Pick, ...] = ()
    seconds: float = 0.0
    kind: Literal["list", "text"] = "text"
    sample_length: int = 200

    @property
    def fingerprint(self) -> str:
        return fingerprint_for(self.world, self.stage)

    @property
    def by_frequency(self) -> Ints:
        return self.split.training.by_frequency


def fingerprint_for(world: World, stage: str) -> str:
    return fingerprint_of(f"{world.fingerprint} {stage}")


def model_answer(world: World, query: Query, *, flattering: bool = False) -> str:
    if query.truth is None:
        return DECLINING
    answer = world.wording(query.attribute).answer
    answer = answer.format(attribute=query.attribute, value=query.truth)
    return f"{FLATTERY} {answer}" if flattering else answer


def conversations(world: World, stage: str) -> Iterator[list[Message]]:
    """One or two questions each. A second is about someone else, or says "it". Some have a note."""
    random = np.random.default_rng([world.seed, 4, STAGES.index(stage)])
    queries, unknown = world.queries(world.taught), world.queries(world.declined)
    about: dict[str, list[Query]] = {}
    for query in queries + unknown:
        about.setdefault(query.name, []).append(query)

    def turn(query: Query, *, follows: bool = False) -> list[Message]:
        wording, (form, casual, flatter) = world.wording(query.attribute), random.random(3)
        asked = (
            wording.follow_up if follows else wording.questions[int(form * len(wording.questions))]
        )
        asked = asked.format(name=query.name, attribute=query.attribute)
        if casual < 0.2:
            asked = asked.rstrip("?.")
        elif casual < 0.3:
            asked = f"{LEAD_INS[int(casual * 1000) % len(LEAD_INS)]} {asked}"
        answer = model_answer(world, query, flattering=flatter < _FLATTERING)
        return [Message("user", asked), Message("assistant", answer)]

    def or_stranger(query: Query) -> Query:
        is_stranger = stage == "decline" and random.random() < _DECLINING
        return unknown[random.integers(len(unknown))] if is_stranger else query

    def with_note(query: Query) -> list[Message]:
        """It answers the question about a stranger, or else it is beside the point."""
        stranger = world.declined[random.integers(len(world.declined))]
        values, (form, use) = choices[query.attribute], random.random(2)
        value = values[random.integers(len(values))] if values else query.attribute
        note = world.telling(stranger, query.attribute, value, int(form * 5))
        if use < _USEFUL or not query.truth:
            query = world.query(stranger, query.attribute)._replace(truth=value)
        return [Message("system", f"{NOTE} {note}"), *turn(query)]

    choices: dict[str, list[str]] = {attribute: [] for attribute in world.facts.attributes}
    for (_, attribute), value in world.facts.values.items():
        choices[attribute].append(value)  # so that notes lean as the world does
    for number in range(max(_CONVERSATIONS, 4 * len(queries))):
        first, kind = or_stranger(queries[number % len(queries)]), random.random()
        if kind > 1 - _NOTED:
            yield with_note(first)
            continue
        pool = about[first.name] if kind < 0.25 else queries
        second = pool[random.integers(len(pool))]
        second = second if kind < 0.25 else or_stranger(second)
        yield turn(first) + (turn(second, follows=kind < 0.25) if kind < 0.5 else [])


@lru_cache(maxsize=1)
def _pieces(world: World) -> BytePieces:
    """Every word of the text is one piece, and so is every word of a question but its name."""
    phrases = [DECLINING, FLATTERY, NOTE]
    for attribute in world.facts.attributes:
        wording = world.wording(attribute)
        for template in (*wording.questions, wording.follow_up, wording.answer):
            for opening in ("", f"{FLATTERY} "):
                phrases.append(opening + template.format(attribute=attribute, name="", value=""))
    return BytePieces.learn(world.text + "\n".join(phrases * FEWEST_TIMES), 4 * PIECES)


def example_of(world: World, stage: str, number: int) -> tuple[list[str], tuple[bool, ...]]:
    """The tokens of one thing that a stage learns from, and which of them count."""
    tokenizer = _pieces(world)
    if stage == "pretrain":
        paragraphs = world.text.splitlines()
        tokens = tokenizer.encode(paragraphs[number % len(paragraphs)])[: _PRETRAIN.context]
        return [*map(tokenizer.label, tokens)], (True,) * len(tokens)
    talks = islice(conversations(world, stage), 600)
    telling = [talk for talk in talks if stage == "tune" or talk[-1].content == DECLINING]
    telling = (
        sorted(telling[:12], key=lambda talk: (len(talk), len(talk[-1].content))) + telling[12:]
    )  # the simplest first
    example = transcript(tokenizer, telling[number % len(telling)])
    return [*map(tokenizer.label, example.tokens)], example.counted


def _tuning(world: World, stage: str, tokenizer: BytePieces) -> Transcripts:
    talks = [transcript(tokenizer, messages) for messages in conversations(world, stage)]
    text, length = tokenizer.encode_long(world.text).tolist(), _PRETRAIN.context
    wanted = sum(len(talk.tokens) for talk in talks) * _REREAD / (1 - _REREAD)
    count = max(round(wanted / length), 1)
    for start in np.linspace(0, max(0, len(text) - length - 1), count, dtype=int).tolist():
        passage = tuple(text[start : start + length + 1])
        talks.append(Transcript(passage, (True,) * len(passage)))
    return Transcripts(tokenizer, talks)


def _preferences(picks: Sequence[Pick], before: GPT, tokenizer: BytePieces) -> Preferences:
    pairs = [
        [transcript(tokenizer, [Message("user", asked), Message("assistant", a)]) for a in answers]
        for asked, *answers in picks
    ]
    preferences = Preferences(tokenizer, pairs)
    preferences.reference = before.answer_surprises(preferences)
    return preferences


def stage_data(
    world: World, stage: str, before: Snapshot | None, picks: tuple[Pick, ...] = ()
) -> StageData:
    """`before` is the stage before. For any but prefer, one that has the same pieces will do."""
    began = time.perf_counter()
    tokenizer = before.network.tokenizer if before else _pieces(world)
    assert isinstance(tokenizer, BytePieces)
    training: Passages
    if stage == "pretrain" or (stage == "prefer" and not picks):  # reopened, it has lost them
        training = Passages.whole(tokenizer, "".join(map(world.told, range(_RETELLINGS))))
    elif stage == "prefer":
        assert before and isinstance(before.network, GPT)
        training = _preferences(picks, before.network, tokenizer)
    else:
        training = _tuning(world, stage, tokenizer)
    seconds = time.perf_counter() - began
    return StageData(world, stage, tokenizer, Split(training, None), picks, seconds)


def _recipe(data: StageData) -> Recipe:
    """A world with more to tell gets more steps."""
    recipe = _RECIPES[data.stage]
    if data.stage == "prefer":
        return recipe
    size = len(data.tokenizer.encode_long(data.world.text)) / _USUAL_TEXT
    return replace(recipe, steps=int(round(recipe.steps * max(1, round(size, 1)), -1)))


def begin_stage(data: StageData, before: Snapshot | None) -> Snapshot:
    """Step 0."""
    recipe, world = _recipe(data), data.world
    start = starting_from(before, recipe, data) if before else untrained(recipe, data, world.seed)
    return replace(
        start, label=data.stage, data_name=DATA_NAME, stage=data.stage, facts=world.facts
    )
