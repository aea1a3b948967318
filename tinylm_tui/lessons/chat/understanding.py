"""Which fact a typed question is about, so that its answer can be marked. No model sees this."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tinylm_tui.lessons.chat.marking import Marker
from tinylm_tui.lessons.chat.wordings import LEAD_INS, NOTE
from tinylm_tui.lessons.chat.world import Query, World, shuffled

_WORD = re.compile(r"(?<![\w'])[^\W_]+")
_DENYING = re.compile(r"\b(not|never|no|hates?|dislikes?|avoids?)\b|n't\b", re.IGNORECASE)
_PRONOUNS = frozenset(("it", "its", "he", "his", "she", "her", "they", "their"))


class Understood(NamedTuple):
    text: str
    """With each word that the world has in the case that the world has it."""
    query: Query | None
    unmet: tuple[str, ...]
    """Its words that are neither in the text nor in the wording of a tuning question."""


class Reader:
    def __init__(self, world: World) -> None:
        self.world, self.marker = world, Marker(world)
        asked = (
            template.format(attribute=attribute, name="")
            for attribute in world.facts.attributes
            for template in (
                *world.wording(attribute).questions,
                world.wording(attribute).follow_up,
            )
        )
        self._known = {*_WORD.findall(" ".join([world.text, *asked, *LEAD_INS]))}
        self._names = {name.casefold(): name for name in world.names}

    def _respelled(self, typed: str) -> str:
        typed = " ".join(typed.replace("’", "'").split())
        has_name = bool(self.marker.names.search(typed))

        def respell(word: re.Match[str]) -> str:
            """With no other name about, a capital is taken to mean one."""
            if word[0].istitle() and not (word.start() and has_name):
                return word[0]
            forms = word[0].lower(), word[0], word[0].capitalize()
            known = (form for form in forms[:: 1 if word.start() else -1] if form in self._known)
            return next(known, word[0])

        text = _WORD.sub(respell, typed)
        return self.marker.names.sub(
            lambda name: self._names.get(name[0].casefold(), name[0]), text
        )

    def _is_open(self, text: str, name: str, attribute: str) -> bool:
        """Whether it asks for the value. If it denies or offers one, the truth is no answer."""
        query = self.world.query(name, attribute)
        return not _DENYING.search(text) and not self.marker.stated(
            query._replace(truth=None), text
        )

    def _attribute(self, text: str) -> str | None:
        words = f" {' '.join(_WORD.findall(text.casefold()))} "
        found = [
            attribute
            for attribute in self.world.facts.attributes
            for cue in (attribute, *self.world.wording(attribute).cues)
            if f" {' '.join(_WORD.findall(cue.casefold()))} " in words
        ]
        longest = max(found, key=len, default="")
        return longest if found and all(other in longest for other in found) else None

    def _name(self, text: str, earlier: str | None) -> str | None:
        if names := {*self.marker.names.findall(text)}:
            return names.pop() if len(names) == 1 else None
        if earlier and _PRONOUNS & {*_WORD.findall(text.lower())}:
            return earlier
        capitalised = [word for word in _WORD.findall(text)[1:] if word.istitle() and word != "I"]
        return " ".join(capitalised) or None

    def read(self, questions: Sequence[str], notes: str = "") -> list[Understood]:
        """In turn, since "it" is whoever was asked about before."""
        understood, earlier = [], None
        for text in map(self._respelled, questions):
            known = self._known | {w for w in _WORD.findall(text)[:1] if w.lower() in self._known}
            unmet = tuple(dict.fromkeys(w for w in _WORD.findall(text) if w not in known))
            name, attribute = self._name(text, earlier), self._attribute(text)
            query = (
                self.world.query(name, attribute)._replace(text=text)
                if name and attribute and self._is_open(text, name, attribute)
                else None
            )
            understood.append(Understood(text, query and self._noted(query, notes), unmet))
            earlier = name or earlier
        return understood

    def _noted(self, query: Query, notes: str) -> Query:
        """Where the world is silent, what the notes say is the truth."""
        for sentence in re.split(r"[.!?\n]", notes) if query.truth is None else ():
            stated = self.marker.stated(query, sentence)
            if query.name.casefold() in sentence.casefold() and len(stated) == 1:
                return query._replace(truth=stated[0])
        return query

    def looked_up(self, query: Query) -> str:
        """A note that answers it. For a stranger, it is news that no stage has ever read."""
        world, (_, name, attribute, truth, _) = self.world, query
        value = truth or next(
            iter(shuffled(world.choices(attribute), world.seed, *name.encode())), ""
        )
        return world.telling(name, attribute, value) if value else ""


def as_note(notes: str) -> str:
    """As the small model was tuned to read them."""
    return f"{NOTE} {' '.join(notes.split())}"
