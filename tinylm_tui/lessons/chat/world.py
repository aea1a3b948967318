"""A world: its facts, the text that tells them, and who is asked about when."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import product
from typing import Literal, NamedTuple, TypeVar
from zlib import crc32

import numpy as np

from tinylm_tui.core.data.facts import Facts
from tinylm_tui.core.prose import fingerprint_of
from tinylm_tui.lessons.chat import wordings
from tinylm_tui.lessons.chat.wordings import Wording

T = TypeVar("T")

Group = Literal["taught", "untaught", "stranger", "untold"]

_CREATURES, _STRANGERS, _SPARE = 120, 60, 100
_SENTENCES_A_PARAGRAPH = 8
_MADE_UP = [*map("".join, product(wordings.FIRST_HALVES.split(), wordings.LAST_HALVES.split()))]


class Query(NamedTuple):
    """A question whose truth is known."""

    text: str
    name: str
    attribute: str
    truth: str | None
    """None if the text never says."""
    group: Group


def shuffled(things: Sequence[T], *seed: int) -> list[T]:
    return [things[place] for place in np.random.default_rng(seed).permutation(len(things))]


@lru_cache(maxsize=2)
def made_up_facts(seed: int) -> Facts:
    """Each value is as common as any other, and goes with no other, so none can be guessed."""
    names = shuffled(_MADE_UP, seed, 0)[: _CREATURES + _STRANGERS]
    columns = [
        shuffled((values.split() * _CREATURES)[:_CREATURES], seed, 1, place) + [""] * _STRANGERS
        for place, values in enumerate(wordings.VALUES.values())
    ]
    return Facts(tuple(wordings.VALUES), tuple(zip(names, *columns, strict=True)))


@lru_cache(maxsize=2)
def skewed(facts: Facts, share: float, seed: int) -> Facts:
    """With that share of the creatures given one home, and the home of others left untold.

    Those show what the model has made of the skew. A stranger's name tells too little for that.
    """
    known = shuffled([row for row in facts.rows if row[1]], seed, 2)
    if not share or not known:
        return facts
    untold = [row[0] for row in known if any(row[2:])][: len(known) // 3]
    told = [row[0] for row in known if row[0] not in untold]
    values = dict.fromkeys(untold, "") | dict.fromkeys(
        told[: round(share * len(told))], known[0][1]
    )
    rows = ((name, values.get(name, value), *rest) for name, value, *rest in facts.rows)
    return Facts(facts.attributes, tuple(rows))


class World:
    def __init__(self, facts: Facts, seed: int) -> None:
        self.facts, self.seed = facts, seed
        self.fingerprint = fingerprint_of(repr((facts.attributes, facts.rows, seed)))
        creatures, strangers = facts.creatures, facts.strangers
        self.is_made_up = 2 * len({*creatures} & {*_MADE_UP}) > len(creatures)
        self.noun = "creature" if self.is_made_up else "name"
        taken = {row[0].casefold() for row in facts.rows}
        spare = [name for name in shuffled(_MADE_UP, seed, 0) if name.casefold() not in taken]
        if len(strangers) < 2:
            strangers, spare = strangers + spare[:_STRANGERS], spare[_STRANGERS:]
        # With too few strangers it only learns their names. Those spelled backwards add variety.
        spare = spare[:_SPARE] + [name[::-1].capitalize() for name in spare[:_SPARE]]
        spare = [name for name in spare if name.casefold() not in taken]
        self.names = creatures + strangers + spare
        self.taught, self.untaught = self._halves(creatures)
        """Tuning asks about the first half alone."""
        self.declined, self.strangers = self._halves(strangers)
        """Likewise, it is shown "I do not know" for the first half alone."""
        self.declined += spare

    def _halves(self, names: list[str]) -> tuple[list[str], list[str]]:
        """By a hash, so that adding a name moves at most one other."""
        ordered = sorted(names, key=lambda name: crc32(f"{name} {self.seed}".encode()))
        return ordered[: len(names) // 2], ordered[len(names) // 2 :]

    def wording(self, attribute: str) -> Wording:
        return wordings.wording_of(attribute, made_up=self.is_made_up)

    def sentences(self, name: str, attribute: str) -> list[str]:
        """All that the text says of this."""
        if (value := self.facts.values.get((name, attribute))) is None:
            return []
        forms = range(len(self.wording(attribute).tellings))
        return [self.telling(name, attribute, value, form) for form in forms]

    def telling(self, name: str, attribute: str, value: str, form: int = 0) -> str:
        template = self.wording(attribute).tellings[form]
        return template.format(name=name, attribute=attribute, value=value)

    @cached_property
    def text(self) -> str:
        return self.told(0)

    def told(self, order: int) -> str:
        """Every sentence once."""
        told = [sentence for fact in self.facts.values for sentence in self.sentences(*fact)]
        told, size, openers = (
            shuffled(told, self.seed, 3, order),
            _SENTENCES_A_PARAGRAPH,
            wordings.OPENERS,
        )
        return "".join(
            " ".join([openers[number % len(openers)], *told[start : start + size]]) + "\n"
            for number, start in enumerate(range(0, len(told), size))
        )

    def query(self, name: str, attribute: str, form: int = 0) -> Query:
        text = self.wording(attribute).questions[form].format(name=name, attribute=attribute)
        truth = self.facts.values.get((name, attribute))
        group: Group = "taught" if name in self.taught else "untaught"
        if truth is None:
            group = "untold" if name in self.taught or name in self.untaught else "stranger"
        return Query(text, name, attribute, truth, group)

    def queries(self, names: Sequence[str]) -> list[Query]:
        """Every fact of a creature, and for a stranger, every attribute."""
        asked = [self.query(name, kind) for name in names for kind in self.facts.attributes]
        known = {query.name for query in asked if query.truth}
        return [query for query in asked if query.truth or query.name not in known]

    @cached_property
    def test(self) -> list[Query]:
        """What each stage is marked on. Its strangers are in no stage's training."""
        return self.queries([*self.taught, *self.untaught, *self.strangers])

    @cached_property
    def untold(self) -> list[Query]:
        """About the first attribute, of each creature of which the text tells only others."""
        asked = (self.query(name, self.facts.attributes[0]) for name in self.facts.creatures)
        return [query for query in asked if query.truth is None]

    @cached_property
    def suggestions(self) -> list[Query]:
        """A question about each name of the test. They soon show every group and attribute."""
        groups = self.untaught, self.strangers, self.taught
        return [
            (asked := self.queries([names[place]]))[place % len(asked)]
            for place in range(max(map(len, groups)))
            for names in groups
            if place < len(names)
        ]

    @cached_property
    def commonest(self) -> tuple[str, float]:
        """The commonest value of the first attribute, and its share."""
        counts = Counter(row[1] for row in self.facts.rows if row[1])
        value, count = max(counts.items(), key=lambda entry: entry[1], default=("", 0))
        return value, count / max(1, counts.total())

    def choices(self, attribute: str) -> list[str]:
        """Every value that it has for someone."""
        return [*{v: None for (_, kind), v in self.facts.values.items() if kind == attribute}]
