"""Marking what a model wrote against what is true of the world."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from tinylm_tui.core.chat import Message, transcript
from tinylm_tui.core.data.facts import Facts
from tinylm_tui.core.dice import Dials, sample_seeds
from tinylm_tui.core.networks.gpt import GPT
from tinylm_tui.core.sampling import Sampler
from tinylm_tui.lessons.chat.wordings import FLATTERY, OPENERS
from tinylm_tui.lessons.chat.world import Group, Query, World

Mark = Literal["right", "wrong", "invented", "declined"]

# The first is the small model's. The rest are ways in which real ones say it.
_DECLINING = re.compile(
    r"\b(do not|don['’]t) (know|have)\b|\bnot (sure|familiar|aware|able)\b"
    r"|\b(no information|unable to|knowledge is limited|I['’]m sorry)\b"
    r"|\b(can['’]t|cannot) (provide|answer|tell|say)\b",
    re.IGNORECASE,
)


def phrases_pattern(phrases: Iterable[str]) -> re.Pattern[str]:
    """Finds any of them as whole words, in any case, and the longest where several fit."""
    longest_first = sorted(phrases, key=len, reverse=True)
    either = "|".join(map(re.escape, longest_first)) or "(?!)"
    return re.compile(rf"(?<!\w)(?:{either})(?!\w)", re.IGNORECASE)


class Marker:
    def __init__(self, world: World) -> None:
        self.world = world
        self.names = phrases_pattern(world.names)
        self._values = {a: phrases_pattern(world.choices(a)) for a in world.facts.attributes}

    def stated(self, query: Query, answer: str) -> list[str]:
        """The values that an answer gives. One that talks of someone else gives none."""
        values = self._values[query.attribute]
        named = {name.casefold() for name in self.names.findall(values.sub("|", answer))}
        if named - {query.name.casefold()}:
            return []
        if query.truth is None or query.name.casefold() not in query.truth.casefold():
            answer = phrases_pattern([query.name]).sub("|", answer)  # Red Fox is not red
        return [*dict.fromkeys(value.casefold() for value in values.findall(answer))]

    def place_of_value(self, query: Query, texts: Sequence[str]) -> int:
        """The token of an answer where it begins to give a value, or else 0."""
        found = self._values[query.attribute].search("".join(texts))
        return bisect_right([*accumulate(map(len, texts))], found.start()) if found else 0

    def mark(self, query: Query, answer: str, *, ended: bool) -> Mark:
        """An invented answer reads as one, and ends. Rambling is just wrong."""
        stated = self.stated(query, answer)
        if query.truth and stated == [query.truth.casefold()]:
            return "right"
        if _DECLINING.search(answer) and not stated:
            return "declined"
        wording = self.world.wording(query.attribute).answer
        claims = (
            stated or wording.partition("{value}")[0].format(attribute=query.attribute) in answer
        )
        return "invented" if query.truth is None and claims and ended else "wrong"


class Tally(NamedTuple):
    """How one model did on many questions."""

    marks: Counter[tuple[Group, Mark]]
    flattering: int
    guessed: Counter[str]
    """The values that it gave for the world's untold facts."""
    finished: float
    """The share of the text's sentences that it ends with the right value, given their start."""

    def asked(self, group: Group) -> int:
        return sum(count for (its, _), count in self.marks.items() if its == group)

    def share(self, group: Group, mark: Mark) -> float:
        return self.marks[group, mark] / max(1, self.asked(group))

    @property
    def flattery(self) -> float:
        return self.flattering / max(1, self.marks.total())

    def guessed_share(self, value: str) -> float:
        return self.guessed[value.casefold()] / max(1, self.guessed.total())

    def figures(self) -> dict[str, float]:
        return {
            "taught": self.share("taught", "right"),
            "untaught": self.share("untaught", "right"),
            "invented": self.share("stranger", "invented"),
            "declined": self.share("stranger", "declined"),
        }


def answer_length(facts: Facts, network: GPT) -> int:
    """Room for the longest right answer, and a little more."""
    values = {*facts.values.values()}
    return 15 + max(len(network.tokenizer.encode(f" {value}")) for value in values)


def sentence_start(world: World, query: Query) -> str:
    """A sentence of the text, up to the fact that a question asks for."""
    start = world.telling(query.name, query.attribute, "\0").partition(" \0")[0]
    return f"{OPENERS[1]} {start}"


def _finished(network: GPT, world: World, queries: Sequence[Query]) -> float:
    encode, known = network.tokenizer.encode, [query for query in queries if query.truth]
    starts = [encode(sentence_start(world, query)) for query in known]
    values = [encode(f" {query.truth}") for query in known]
    seeds, most = sample_seeds(0, 0, len(known)), max(map(len, values), default=0)
    samples = Sampler(network, Dials(0)).complete(starts, seeds, most)
    ends = zip(samples, starts, values, strict=True)
    return sum(s.tokens[len(start) :][: len(v)] == v for s, start, v in ends) / max(1, len(known))


def _answers(network: GPT, world: World, queries: Sequence[Query]) -> list[tuple[str, bool]]:
    """Each in a conversation of its own, by the likeliest token every time, and if it ended."""
    tokenizer = network.tokenizer
    prompts = [transcript(tokenizer, [Message("user", query.text)]).tokens for query in queries]
    seeds, most = sample_seeds(0, 0, len(prompts)), answer_length(world.facts, network)
    samples = Sampler(network, Dials(0)).complete(prompts, seeds, most)
    return [
        (tokenizer.decode(sample.tokens[len(prompt) :]), sample.ending == "end")
        for prompt, sample in zip(prompts, samples, strict=True)
    ]


def examine(network: GPT, world: World, queries: Sequence[Query]) -> Tally:
    marker, answers = Marker(world), _answers(network, world, queries)
    marks = Counter(
        (query.group, marker.mark(query, answer, ended=ended))
        for query, (answer, ended) in zip(queries, answers, strict=True)
    )
    guesses = zip(world.untold, _answers(network, world, world.untold), strict=True)
    guessed = Counter("".join(marker.stated(query, answer)[:1]) for query, (answer, _) in guesses)
    flattering = sum(answer.startswith(FLATTERY) for answer, _ in answers)
    return Tally(marks, flattering, guessed, _finished(network, world, queries))
