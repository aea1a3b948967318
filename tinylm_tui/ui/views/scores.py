"""The table of every model's losses, and the curves of the runs that are picked from it."""

from typing import NamedTuple

import numpy as np

from tinylm_tui.core.data.dataset import Split
from tinylm_tui.core.data.passages import Passages
from tinylm_tui.display import nats, plural
from tinylm_tui.lessons.scoreboard import PRETRAINED, Marks, Standing
from tinylm_tui.settings.lists import ScoresSettings
from tinylm_tui.ui.widgets.bars import solid_bar
from tinylm_tui.ui.widgets.cells import (
    CHOSEN,
    Row,
    Rows,
    clickable,
    dim,
    gap,
    panel,
    phrase,
    say,
    sized,
    strong,
    width_of,
    window,
    wrap,
)
from tinylm_tui.ui.widgets.chart import Line, loss_chart, square_root_ticks

MOST_COMPARED = 5
_INKS = ("bold accent", "bar", "warn", "text", "dim")
_MEMORISED = 0.25
_ABOUT = {
    "uniform": "It gives every {unit} the same chance: the least that a model must beat.",
    "counts": "It counts what followed the last {context}, with add-one.",
    "kneser-ney": "It counts after up to {context}, and fewer where those are rare.",
    "one-letter": "It is a network with a weight for every pair of letters.",
    "three-letter": "It is a small network that reads the embeddings of the last {context}.",
    "transformer": "It is a network that chooses which earlier letters to read.",
    "gpt": "It is a transformer that reads the text as written, in pieces.",
    "ready-made": "It is a transformer that came already trained on this data.",
    PRETRAINED: "It was trained elsewhere, on a great deal of text, which may include this one.",
    "last": "It is the same run, at its last step, after it began to memorise.",
    "best": "It is the same run, at the step where it tested best.",
}
_BEST = (
    "All are tested on {items} that they never saw. The best is {best:strong}, at {loss:strong}: "
    "as unsure as a choice among {choices} {unit}s."
)
_WITH_PRETRAINED = (
    "On the last {items}, the best is {best:strong}, at {loss:strong}. A pretrained model may have "
    "read this text before, so its test may not be fair."
)


def _figure(loss: float | None) -> str:
    loss = None if loss is None or np.isnan(loss) else loss
    return sized(nats(loss, 3 if (loss or 0) < 9.9995 else 2), 6)


def _waiting(row: Standing) -> str:
    if row.moving:
        return "measured when training rests"
    return f"measuring… {row.measured:.0%}" if row.measured else "measuring…"


def _about(row: Standing, unit: str) -> Row:
    return phrase(
        _ABOUT.get(row.kind, "It is a network."), context=plural(row.context, unit), unit=unit
    )


def _mistakes(marks: Marks) -> Rows:
    lines = []
    for template, answers in zip(
        (
            "{right:strong} of {asked} new questions right.",
            "Three digits: {right:strong} of {asked} right.",
        ),
        marks,
        strict=True,
    ):
        if answers:
            wrong = [
                [dim(f"  {q}"), (given, "warn"), dim(f" ({right})")]
                for q, given, right in answers.wrong[:6]
            ]
            lines.append(phrase(template, **answers._asdict()) + [s for row in wrong for s in row])
    return lines


class ScoresView(NamedTuple):
    rows: dict[str, Standing]
    chosen: str
    split: Split
    noun: str
    settings: ScoresSettings
    plain: bool

    @property
    def _is_text(self) -> bool:
        return isinstance(self.split.training, Passages)

    @property
    def _unit(self) -> str:
        return "character" if self._is_text else "letter"

    @property
    def _tested(self) -> dict[str, float]:
        scores = {key: row.score for key, row in self.rows.items()}
        return {
            key: s.held_out_loss for key, s in scores.items() if s and s.held_out_loss is not None
        }

    @property
    def _compared(self) -> list[str]:
        return [key for key in self.settings.compared if key in self.rows]

    def sentence(self) -> Row:
        if (held_out := self.split.held_out) is None:
            return phrase(
                "There are too few {noun}s to hold any out, so there is no fair test. "
                "A low training loss may only mean memorising.",
                noun=self.noun,
            )
        items = plural(held_out.units if self._is_text else len(held_out), self.noun)
        measuring = any(not (row.score or row.moving or row.trouble) for row in self.rows.values())
        if not (tested := self._tested) or measuring:  # the best may be yet to come
            return phrase(
                "Every model is tested on the same {items}, which it never saw.", items=items
            )
        best = min(tested, key=tested.__getitem__)
        has_pretrained = any(row.kind == PRETRAINED for row in self.rows.values())
        return phrase(
            _WITH_PRETRAINED if has_pretrained else _BEST,
            unit=self._unit,
            items=items,
            best=sized(label := self.rows[best].label, min(width_of(label), 40)),
            loss=nats(tested[best]),
            choices=f"{np.exp(tested[best]):.1f}",
        )

    def _row(self, key: str, margin: int, room: int, full: float) -> tuple[Row, Row]:
        """The row, and its bars alone."""
        row, compared = self.rows[key], self._compared
        label = sized(row.label, min(margin - 1, width_of(row.label)))
        pick = (
            (str(compared.index(key) + 1), _INKS[compared.index(key)])
            if key in compared
            else gap(1)
        )
        cells: Row = [strong("▶" if key == self.chosen else " "), pick]
        cells += [(label, CHOSEN if key == self.chosen else "text"), gap(margin - width_of(label))]
        if (score := row.score) is None:
            return [*cells, dim(row.trouble or _waiting(row))], []
        is_best = score.held_out_loss == min(self._tested.values(), default=-1)
        seconds = "" if row.seconds is None else f"{row.seconds:.1f} s"
        bars = (
            solid_bar(np.nan_to_num(score.train_loss) / full, room, "ramp7"),
            solid_bar((score.held_out_loss or 0) / full, room, "accent" if is_best else "bar"),
        )
        cells += [
            dim(f"{score.parameters:>10,}".ljust(18 - len(seconds)) + f"{seconds}  "),
            (_figure(score.train_loss), "text"),
        ]
        cells += [
            bars[0],
            gap(3 if room < 3 else 1),
            (_figure(score.held_out_loss), "bold accent" if is_best else "bold text"),
        ]
        cells += [bars[1], strong("★" if is_best else " ")]
        if row.marks and (answers := row.marks.held_out):
            cells.append(strong(f"{answers.share:7.1%}"))
        return cells, [span if span in bars else gap(width_of(span[0])) for span in cells]

    def _table(self, width: int, height: int) -> Rows:
        keys, rows = list(self.rows), self.rows.values()
        has_marks = any(row.marks for row in rows)
        fixed = 4 + 2 + 20 + 12 + 6 + 7 * has_marks
        margin = min(max(13, *(width_of(row.label) for row in rows)) + 1, width - fixed)
        room = (width - fixed - margin) // 2
        room += 2 * (room >= 3)
        losses = [loss for row in rows if row.score for loss in row.score[1:] if loss and loss > 0]
        training = "training".ljust(room + (9 if room < 3 else 7))
        heading = f"  {'model':<{margin}}parameters    time  {training}"
        heading += f"{'held-out':<{room + 7}}  right"[: room + 14] if has_marks else "held-out"
        lines, each = [[dim(heading)]], (height - 3) // len(keys)
        part = window(len(keys), height - 3, keys.index(self.chosen))
        for place in part:
            cells, bars = self._row(keys[place], margin, room, max(losses, default=1.0) or 1.0)
            about = [
                gap(margin + 22),
                *(dim(text) for text, _ in _about(self.rows[keys[place]], self._unit)),
            ]
            lines.append(clickable(cells, f"click({place})"))
            # Spare lines go to a description, a gap, and thicker bars.
            lines += [
                *[bars] * (each >= 4),
                *[about if width >= 110 else []] * (each >= 2),
                *[[]] * (each >= 3),
            ]
        if len(lines) < height - 2 and not any(row.is_run for row in rows):
            lines.append([dim("  Every run that you train on screen 4 joins this table.")])
        note = f"{part.start + 1}-{part.stop} of {len(keys)}" if len(part) < len(keys) else ""
        return panel(f"Loss per {self._unit}: lower is better", lines, width, height, note=note)

    def _curves(self, width: int, height: int) -> Rows:
        by_seconds = self.settings.by_seconds
        curves = [
            np.array(
                [(at.seconds if by_seconds else at.step, at.fairest) for at in self.rows[key].curve]
            )
            for key in self._compared
        ]
        end = max(curve[-1, 0] for curve in curves) or 1
        lines = [
            Line(np.sqrt(curve[:, 0] / end), curve[:, 1], ink, str(number), str(number))
            for number, (curve, ink) in enumerate(zip(curves, _INKS, strict=False), 1)
        ]
        axis = ("s", square_root_ticks(end, 1)) if by_seconds else ("step", square_root_ticks(end))
        chart = loss_chart(lines[::-1], [], axis, width - 4, height - 2, self.plain)
        title = "Held-out loss" if self.split.held_out else "Training loss"
        foot = clickable([dim("by seconds" if by_seconds else "by step")], "axis")
        return panel(title, chart, width, height, foot=foot)

    def _details(self, width: int) -> Rows:
        row = self.rows[self.chosen]
        if row.marks and row.marks.held_out:
            return _mistakes(row.marks)
        words = say(strong(row.label), ". ") + _about(row, self._unit)
        if (score := row.score) and (
            lead := (score.held_out_loss or 0) - score.train_loss
        ) > _MEMORISED:
            words += phrase(
                " Memorising makes it {lead:strong} better on what it has seen.", lead=f"{lead:.2f}"
            )
        return wrap(words, width)

    def draw(self, width: int, height: int) -> Rows:
        if not self._compared:
            return self._table(width, height - 4) + panel("", self._details(width - 4), width, 4)
        upper = min(len(self.rows) + 3, height * 9 // 20)
        return self._table(width, upper) + self._curves(width, height - upper)
