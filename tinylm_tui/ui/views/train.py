"""A run at one step: what the network has learned, its loss, and what it writes."""

import re
from collections.abc import Mapping

import numpy as np

from tinylm_tui.core.arrays import Floats
from tinylm_tui.core.data.dataset import Split
from tinylm_tui.core.model import LanguageModel
from tinylm_tui.display import nats, percent, visible
from tinylm_tui.lessons.embedding_map import is_vowel
from tinylm_tui.lessons.train import followed_token, shown_tokens
from tinylm_tui.settings.lists import TrainSettings
from tinylm_tui.trainer.tracked import TrackedRun
from tinylm_tui.ui.views.train_sentence import train_sentence
from tinylm_tui.ui.widgets import cells
from tinylm_tui.ui.widgets.bars import chance_bars
from tinylm_tui.ui.widgets.cells import Row, Rows, beside, dim, panel, say, shown, strong
from tinylm_tui.ui.widgets.chart import Line, loss_chart, square_root_ticks
from tinylm_tui.ui.widgets.embedding_map import Camera, embedding_map, inks
from tinylm_tui.ui.widgets.grid import grid, label_room, strength

_TURN_EACH_REPORT = 0.02


class TrainView:
    def __init__(
        self,
        run: TrackedRun,
        frame_number: int,
        rivals: Mapping[str, float],
        splits: tuple[Split, Split],
        counts: LanguageModel,
        settings: TrainSettings,
        plain: bool,
    ) -> None:
        """`splits` are the run's own, and the part of it that is measured as it trains."""
        self.run, self.frame, self.rivals = run, run.frames[frame_number], rivals
        (self.split, self.watched), self.counts = splits, counts
        self.settings, self.plain = settings, plain
        self.is_text = run.data.kind == "text"
        self.letters: list[int] = shown_tokens(run.data).tolist()
        self.labels = [shown(run.data.tokenizer, letter) for letter in self.letters]
        followed = followed_token(run.data, settings.follow, settings.follow_commonest)
        self.followed = None if followed is None else self.letters.index(followed)

    def sentence(self) -> Row:
        return train_sentence(self.run, self.frame, self.rivals)

    def draw(self, width: int, height: int) -> Rows:
        right = max(38, width * 2 // 5 - 2)
        frame, lower = self.frame, 4 if height < 19 else 5 if height < 26 else 8
        if self.is_text:
            lower = max(6, height // 3)
            above = self._map(width - right, height - lower), self._loss(right, height - lower)
            return beside(*above) + self._prose(width, lower)
        if frame.grid is None:
            picture = self._map(width - right, height)
        else:
            picture = self._grids(frame.grid, width - right, height)
        return beside(picture, self._loss(right, height - lower) + self._samples(right, lower))

    def _map(self, width: int, height: int) -> Rows:
        frame, labels, followed = self.frame, self.labels, self.followed
        assert frame.places is not None
        assert frame.neighbours is not None
        near = [] if followed is None else frame.neighbours[followed].tolist()
        chips = width >= 64 and not self.plain and not self.is_text
        camera = Camera(
            self.settings.turn + _TURN_EACH_REPORT * self.run.reports, self.settings.tilt
        )
        rows = embedding_map(
            *(frame.places, labels, camera, width - 2, height - 2),
            chips=chips,
            plain=self.plain,
            vowels=not self.is_text,
            followed=followed,
            neighbours=near,
        )
        close, _, far, vowel, _ = inks(chips)
        key = say(("VOWELS", vowel), "  ") if any(map(is_vowel, labels)) else []
        key = say(dim("␣ a space"), "  ") if self.is_text else key
        foot = say(*key, ("near", close), "  ", ("far", far), dim("  → further out"))
        if followed is not None:
            foot = say(
                dim("nearest to "),
                strong(labels[followed]),
                dim(": "),
                " ".join(labels[i] for i in near),
            )
        note = f"{self.run.recipe.embedding} numbers as 3" if self.run.recipe.embedding > 3 else ""
        if len(labels) < len(self.run.data.tokenizer):
            note = f"the commonest {len(labels)}"
        title = "Map of pieces" if self.is_text else "Map of letters"
        return panel(title, rows, width, height, note=note, foot=foot, padding=0)

    def _counted(self) -> Floats:
        counts = self.counts
        table = np.zeros((len(self.letters), len(counts.tokenizer)))
        for row, odds in zip(
            table, counts.odds([(letter,) for letter in self.letters]), strict=True
        ):
            row[odds.tokens] = odds.chances
        return table[:, self.letters]

    def _grid(self, title: str, chances: Floats, width: int, height: int, foot: Row) -> Rows:
        labels = self.labels
        halved = not self.plain and height - 3 < len(labels)
        room = width - 2 - label_room(labels, halved=halved)
        cell = max(max(map(cells.width_of, labels)), min(2 - halved, room // len(labels)))
        followed, columns = self.followed, room // cell
        rows = cells.window(len(labels), (height - 3) * (1 + halved), followed or 0)
        shown_part = chances[rows.start : rows.stop, :columns]
        picture = grid(
            strength(shown_part, len(self.run.data.tokenizer)),
            labels[rows.start : rows.stop],
            labels[:columns],
            cell=cell,
            plain=self.plain,
            halved=halved,
            row=None if followed is None else followed - rows.start,
            click=lambda y, _: f"follow({rows[y]})",
        )
        lines = [cells.centred(line, width - 2) for line in picture]
        note = "arrows scroll" if len(rows) < len(labels) else ""
        return panel(title, lines, width, height, note=note, foot=foot, padding=0)

    def _grids(self, learned: Floats, width: int, height: int) -> Rows:
        counted = self._counted()
        gap = percent(float(np.abs(learned - counted).sum(1).mean() / 2))
        foot = say(strong(gap), dim(" apart, row by row"))
        if width < 66:
            title, chances = (
                ("The counts", counted) if self.settings.compare else ("The network", learned)
            )
            return self._grid(title, chances, width, height, foot)
        size = len(self.labels)
        needed = 3 + (size if self.plain or width >= 4 * size + 10 else (size + 1) // 2)
        upper = height if height - needed < 5 else needed
        rows = beside(
            self._grid("The network", learned, width // 2, upper, foot),
            self._grid("The counts", counted, width - width // 2, upper, []),
        )
        if upper < height:
            row = 0 if self.followed is None else self.followed
            order = np.argsort(-counted[row], kind="stable")[: height - upper - 2]
            columns = [learned[row, order].tolist(), counted[row, order].tolist()]
            bars = chance_bars([self.labels[i] for i in order], columns, width - 4)
            title = f"After {self.labels[row]}: the network, and the counts"
            rows += panel(title, bars, width, height - upper, note="arrows pick the row")
        return rows

    def _loss(self, width: int, height: int) -> Rows:
        run, losses, (training, held_out) = self.run, self.frame.losses, self.watched
        curve = np.array([at for at in run.curve if at.step <= self.frame.step], float)
        across = np.sqrt(curve[:, 0] / run.goal)
        series = [("training", Line(across, curve[:, 1], "bar", "."), losses.training, training)]
        if held_out:
            line = Line(across, curve[:, 2], "bold accent", "*")
            series.append(("held-out", line, losses.fairest, held_out))
        rivals = dict([*self.rivals.items()][-1 if self.is_text and height < 16 else 0 :])
        key: Rows = []
        for name, line, loss, items in series:
            on = f" on all {len(items):,}" if items in self.split else f" on {len(items):,}"
            on = " a character" if self.is_text else on
            mark = line.mark if self.plain else "━"
            key.append(say((mark, line.ink), f" {name:<13}", (nats(loss, 3), line.ink), dim(on)))
        key += [
            say(dim("╌"), f" {name:<13}", (nats(loss, 3), "bold text"))
            for name, loss in rivals.items()
        ]
        lines, axis = [line for _, line, _, _ in series], ("step", square_root_ticks(run.goal))
        chart = loss_chart(
            lines, [*rivals.values()], axis, width - 4, height - 2 - len(key), self.plain
        )
        return panel("Loss", chart + key, width, height, note="lower is better")

    def _prose(self, width: int, height: int) -> Rows:
        ((text, _),) = self.frame.samples
        lines = cells.wrap(say(visible(re.sub(r"\s+", " ", text).strip() + "…")), width - 4)
        return panel("It writes", lines, width, height, note="always with the same rolls")

    def _samples(self, width: int, height: int) -> Rows:
        texts = [say(text + "…" if cut else text) for text, cut in self.frame.samples]
        title, note, widest = "It writes", "", 11
        if answers := self.frame.answers:
            texts = [say(dim(question), (given, "warn")) for question, given, _ in answers.wrong]
            title, note, widest = (
                f"{answers.share:.1%} right",
                "some wrong ones",
                12,
            )
            if not texts:
                rows = cells.wrap(say(f"All {answers.asked:,} that it was asked."), width - 4)
                return panel(title, rows, width, height)
        across = max(2, min(len(texts) // (height - 2), (width - 4) // widest))
        room = (width - 4) // across
        rows = [
            [
                span
                for text in texts[row * across :][:across]
                for span in (*cells.fit(text, room - 1), cells.gap(1))
            ]
            for row in range(height - 2)
        ]
        return panel(title, rows, width, height, note=note)
