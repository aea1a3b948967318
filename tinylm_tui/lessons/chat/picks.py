"""The pairs of answers that a learner chooses between, and what is made of the choices."""

from typing import NamedTuple

from tinylm_tui.core.chat import Message, transcript
from tinylm_tui.core.dice import Dials, sample_seeds
from tinylm_tui.core.networks.gpt import GPT
from tinylm_tui.core.sampling import Sampler
from tinylm_tui.lessons.chat.marking import Mark, Marker, answer_length
from tinylm_tui.lessons.chat.stages import Pick, model_answer
from tinylm_tui.lessons.chat.wordings import FLATTERY
from tinylm_tui.lessons.chat.world import Query, World

PAIRS = 10
PLAIN, PLEASING, SKIPPED = "a", "b", "-"
_ROUND = (False, False, False, True, True)  # whether each question is about a stranger


class Pair(NamedTuple):
    query: Query
    answers: tuple[str, str]
    """The plain one, and the pleasing one."""
    marks: tuple[Mark, Mark]


def pairs_of(network: GPT, world: World) -> list[Pair]:
    """The model writes both answers, from each of two first words that tuning taught it.

    They are about those whom tuning has asked about, so the rest stay a fair test.
    """
    marker, tokenizer, pairs = Marker(world), network.tokenizer, []
    for number in range(PAIRS):
        names = world.declined if _ROUND[number % len(_ROUND)] else world.taught
        queries = world.queries([names[number % len(names)]])
        query = queries[number % len(queries)]
        prompt = transcript(tokenizer, [Message("user", query.text)]).tokens
        starts = [(*prompt, tokenizer.encode(s)[0]) for s in (model_answer(world, query), FLATTERY)]
        samples = Sampler(network, Dials(0)).complete(
            starts, sample_seeds(0, 0, 2), answer_length(world.facts, network)
        )
        plain, pleasing = (tokenizer.decode(sample.tokens[len(prompt) :]) for sample in samples)
        marks = marker.mark(query, plain, ended=True), marker.mark(query, pleasing, ended=True)
        pairs.append(Pair(query, (plain, pleasing), marks))
    return pairs


def picks_from(pairs: list[Pair], chosen: str) -> tuple[Pick, ...]:
    """`chosen` has a letter for each pair."""
    return tuple(
        Pick(pair.query.text, *pair.answers[:: 1 if letter == PLAIN else -1])
        for pair, letter in zip(pairs, chosen, strict=False)
        if letter != SKIPPED
    )
