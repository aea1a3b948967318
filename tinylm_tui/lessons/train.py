"""What there is to see of a run at one step. Frames are small, so the app keeps them all."""

from typing import NamedTuple

import numpy as np

from tinylm_tui.core.arrays import Floats, Ints
from tinylm_tui.core.dice import sample_seeds
from tinylm_tui.core.names import Names
from tinylm_tui.core.networks.gpt import GPT
from tinylm_tui.core.networks.layers import softmax
from tinylm_tui.core.progress import Losses
from tinylm_tui.core.prose import Prose
from tinylm_tui.core.sampling import Sampler
from tinylm_tui.core.training import Run
from tinylm_tui.lessons.answers import Answers, exact_answers, has_answers
from tinylm_tui.lessons.chat.marking import Tally, examine
from tinylm_tui.lessons.chat.stages import StageData
from tinylm_tui.lessons.chat.world import shuffled
from tinylm_tui.lessons.embedding_map import in_three_dimensions, nearest

RunData = Names | Prose | StageData

MOST_SHOWN = 40
SAMPLES = 12
_ANSWERS_MARKED = 200
_QUESTIONS_MARKED = 60
_PIECES_WRITTEN = 90


class Frame(NamedTuple):
    step: int
    losses: Losses
    samples: list[tuple[str, bool]]
    """Each sample, and whether it was cut off."""
    answers: Answers | None
    """For a list of questions and answers."""
    places: Floats | None = None
    """For the shown tokens: their places on the map and their neighbours, if they have any..."""
    neighbours: Ints | None = None
    grid: Floats | None = None
    """...or else the chance of each after each."""
    tally: Tally | None = None
    """For a stage of the assistant."""


def shown_tokens(data: RunData) -> Ints:
    """The commonest tokens, in the vocabulary's order."""
    commonest, ids = data.by_frequency[:MOST_SHOWN], data.split.training.ids
    is_short_text = data.kind == "text" and len(ids) < 5000  # most bytes are not in it at all
    return np.intersect1d(commonest, ids) if is_short_text else np.sort(commonest)


def symbol_of(data: RunData, token: int) -> str:
    """How a setting names a token. A list's boundary is the empty string."""
    return "" if token == data.tokenizer.boundary else data.tokenizer.label(token)


def followed_token(data: RunData, symbol: str | None, commonest: bool) -> int | None:
    if symbol is None and commonest:
        return next(int(token) for token in data.by_frequency if token != data.tokenizer.boundary)
    return next((t for t in shown_tokens(data).tolist() if symbol_of(data, t) == symbol), None)


def _of_prose(run: Run, exact: bool) -> Frame:
    """Always the same rolls, so that only the learning changes the sample."""
    losses = run.measure(whole_held_out=run.step >= run.recipe.steps) if exact else None
    (sample,) = Sampler(run.network).write([], sample_seeds(run.seed, 0, 1), _PIECES_WRITTEN)
    written = run.network.tokenizer.decode(sample.tokens)
    return Frame(run.step, losses or run.progress.curve[-1], [(written, True)], None)


def _of_list(run: Run, data: Names) -> Frame:
    network, losses = run.network, run.measure()
    if has_answers(data) and (answers := exact_answers(network, data, _ANSWERS_MARKED)):
        return Frame(run.step, losses, [], answers._replace(wrong=answers.wrong[:SAMPLES]))
    # New rolls thirty times a run: often enough to be fresh, seldom enough to be read.
    seeds = sample_seeds(run.seed, SAMPLES * (30 * run.step // run.recipe.steps), SAMPLES)
    written = Sampler(network).write([], seeds, min(data.sample_length, 40))
    samples = [(network.tokenizer.decode(s.tokens), s.ending == "length") for s in written]
    return Frame(run.step, losses, samples, None)


def _of_stage(run: Run, data: StageData, previous: Frame | None, measure: bool) -> Frame:
    """Until its end, it is marked on a part of the test."""
    if previous and not measure:
        return previous._replace(step=run.step)
    assert isinstance(run.network, GPT)
    test = data.world.test
    test = test if run.step >= run.recipe.steps else shuffled(test, 0)[:_QUESTIONS_MARKED]
    return Frame(run.step, run.measure(), [], None, tally=examine(run.network, data.world, test))


def take_frame(
    run: Run, data: RunData, previous: Frame | None, *, measure: bool = True, exact: bool = True
) -> Frame:
    """Without `measure`, the costly parts are carried over from the previous frame.

    Without `exact`, a text's losses are those of the last check, since they cost the most.
    """
    if isinstance(data, StageData):
        return _of_stage(run, data, previous, measure)
    network, tokens = run.network, shown_tokens(data)
    if measure or previous is None:
        frame = _of_list(run, data) if isinstance(data, Names) else _of_prose(run, exact)
    else:
        frame = previous._replace(
            step=run.step, losses=max(previous.losses, run.progress.curve[-1])
        )
    if "embeddings" not in network.weights:
        chances = softmax(network.logits([(token,) for token in tokens.tolist()]), axis=0)
        return frame._replace(grid=chances[tokens].T.astype(np.float16))
    embeddings = network.weights["embeddings"][tokens]
    places = in_three_dimensions(embeddings, previous and previous.places)
    return frame._replace(places=places, neighbours=nearest(embeddings, 3))
