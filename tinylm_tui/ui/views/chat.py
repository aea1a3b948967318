"""The conversation: one question, and each model's answer to it."""

from collections.abc import Callable, Sequence
from itertools import chain, repeat
from typing import NamedTuple

from tinylm_tui.display import visible
from tinylm_tui.lessons.chat.marking import Mark
from tinylm_tui.lessons.chat.understanding import Understood
from tinylm_tui.ui.widgets.bars import bar
from tinylm_tui.ui.widgets.cells import (
    CHOSEN,
    Row,
    Rows,
    beside,
    box_here,
    clickable,
    dim,
    fit,
    gap,
    panel,
    strong,
    wrap,
)

MARKS: dict[Mark | None, tuple[str, str]] = {
    "right": ("✓ right", "bold bar"),
    "wrong": ("✗ wrong", "bold warn"),
    "invented": ("! invented", "bold warn"),
    "declined": ("? declined", "bold text"),
    None: ("", "text"),
}
_ABOUT = {
    "taught": "a taught {}",
    "untaught": "an untaught {}",
    "stranger": "a stranger",
    "untold": "an untold fact",
}
_LABEL, _MARK = 10, 11


class Speaker(NamedTuple):
    label: str
    answers: Sequence[str] = ()
    """To each question so far. One that has yet to learn has none."""
    mark: Mark | None = None
    goes_on: bool = False
    """Whether its last answer has not ended."""
    status: str = ""
    """Why it has no answer, or else a few words about it."""
    progress: float | None = None


def one_line(text: str) -> str:
    return visible(text.strip().replace("\n", "↵"))


def _question(asked: Understood) -> Row:
    row: Row = []
    for word in asked.text.split(" "):
        is_unmet = any(part in word for part in asked.unmet)
        row += [(visible(word), "bold underline warn" if is_unmet else "bold text"), gap(1)]
    return row


def _answer(speaker: Speaker) -> Row:
    return [(one_line(speaker.answers[-1]), "text"), dim("…" * speaker.goes_on)]


class ChatView(NamedTuple):
    asked: Sequence[Understood]
    noun: str
    speakers: Sequence[Speaker]
    chosen: int
    are_stages: bool
    system: str
    notes: str
    temperature: float
    typing: str
    """What the box is for, while it is open."""
    below: Callable[[int, int], Rows]

    def _about(self) -> str:
        query = self.asked[-1].query
        return _ABOUT[query.group].format(self.noun) if query else "not marked"

    def _box(self, width: int) -> Row:
        return [strong(f"{self.typing} ›".ljust(_LABEL - 1)), *box_here(width - _LABEL + 1)]

    def _foot(self) -> Row:
        parts = [f"temperature {self.temperature:g}"] if self.temperature else []
        parts += [f"not in its text: {', '.join(unmet)}"] if (unmet := self.asked[-1].unmet) else []
        return [dim(" · ".join(parts))] if parts else []

    def _stage(self, place: int, width: int, lines: int) -> Rows:
        speaker, room = self.speakers[place], width - _LABEL - _MARK
        name = (f"{speaker.label:<{_LABEL - 2}}", CHOSEN if place == self.chosen else "bold text")
        text, ink = MARKS[speaker.mark]
        mark = (text.ljust(_MARK), ink)
        if speaker.progress is not None:
            mark = bar(speaker.progress, _MARK - 1, "accent")[0] + " ", "accent"
        said = _answer(speaker) if speaker.answers else [dim(speaker.status)]
        first, *more = wrap(said, room) if lines > 1 else [said]
        rows = [[name, gap(2), mark, *first], *([gap(_LABEL + _MARK), *line] for line in more)]
        rows += [[]] * lines
        return [clickable(fit(row, width), f"choose({place})") for row in rows[:lines]]

    def _stages(self, width: int, height: int) -> Rows:
        inside, rows = width - 4, []
        if self.notes:
            rows.append(
                clickable([dim("note".ljust(_LABEL)), (one_line(self.notes), "text")], "notes")
            )
        answers = self.speakers[self.chosen].answers
        earlier = [*zip(self.asked[:-1], chain(answers, repeat("")), strict=False)]
        for question, answer in earlier[-max(1, (height - 18) // 4) :]:
            rows.append([dim(f"{'before':<{_LABEL}}{visible(question.text)}  {one_line(answer)}")])
        line = [dim("you".ljust(_LABEL)), *_question(self.asked[-1])]
        rows.append(self._box(inside) if self.typing else clickable(line, "edit"))
        rows += [[]] if height >= 22 else []
        for place in range(len(self.speakers)):
            rows += self._stage(place, inside, 2 if height >= 28 else 1)
        status = self.speakers[self.chosen].status if answers else ""
        title = (
            f"One small GPT, at each stage: {status}" if status else "One small GPT, at each stage"
        )
        return panel(title, rows, width, len(rows) + 2, note=self._about(), foot=self._foot())

    def _side(self, place: int, width: int, height: int) -> Rows:
        speaker, rows = self.speakers[place], []
        for number, answer in enumerate(speaker.answers[: len(self.asked)], 1):
            rows += wrap(
                [strong("› "), (visible(self.asked[number - 1].text), "bold text")], width - 4
            )
            start = len(rows) - 1
            is_last = number == len(speaker.answers)
            rows += wrap(_answer(speaker) if is_last else [dim(one_line(answer))], width - 4)
        # The end, unless that would hide the start of the latest answer.
        top = max(0, min(len(rows) - height + 2, start)) if rows else 0
        shown = [clickable(row, f"choose({place})") for row in rows[top:]]
        foot = [MARKS[speaker.mark]] if speaker.mark else []
        lit = place == self.chosen and len(self.speakers) > 1
        title = speaker.label
        return panel(title, shown, width, height, note=speaker.status, foot=foot, active=lit)

    def _sides(self, width: int, height: int) -> Rows:
        def setting(name: str, text: str, otherwise: str) -> Row:
            value = (one_line(text), "text") if text else dim(otherwise)
            return clickable(fit([dim(f" {name}".ljust(_LABEL)), value], width), name)

        rows = [
            setting("system", self.system, "the model's own, if it has one"),
            setting("notes", self.notes, "none"),
        ]
        rows += [[gap(1), *self._box(width - 1)]] if self.typing else []
        count, tall = len(self.speakers), height - len(rows) - max(6, height * 2 // 5)
        widths = [width // count + (place < width % count) for place in range(count)]
        return rows + beside(*(self._side(p, room, tall) for p, room in enumerate(widths)))

    def draw(self, width: int, height: int) -> Rows:
        above = self._stages(width, height) if self.are_stages else self._sides(width, height)
        return above + self.below(width, height - len(above))
