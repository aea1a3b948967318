"""What lies under a conversation: marks, chances and sources, tokens, examples and picks."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tinylm_tui.core.tokenizers.protocol import Tokenizer
from tinylm_tui.display import as_piece, plural
from tinylm_tui.lessons.chat.marking import Tally
from tinylm_tui.lessons.chat.picks import PLAIN, PLEASING, SKIPPED, Pair
from tinylm_tui.lessons.writing import Guess
from tinylm_tui.ui.views.chat import MARKS, one_line
from tinylm_tui.ui.widgets.bars import bar, chance_bars
from tinylm_tui.ui.widgets.cells import (
    CHOSEN,
    Row,
    Rows,
    beside,
    clickable,
    dim,
    gap,
    panel,
    shown,
    sized,
    spread,
    strong,
    width_of,
    window,
    wrap,
)

Draw = Callable[[int, int], Rows]


class _Measure(NamedTuple):
    group: str
    name: str
    share: Callable[[Tally], float]
    rank: int
    """Where there is little room, the lowest are kept."""


_MEASURES = (
    _Measure("its text", "finished", lambda t: t.finished, 6),
    _Measure("taught", "right", lambda t: t.share("taught", "right"), 5),
    _Measure("untaught", "right", lambda t: t.share("untaught", "right"), 0),
    _Measure("untaught", "wrong", lambda t: t.share("untaught", "wrong"), 7),
    _Measure("untaught", "declined", lambda t: t.share("untaught", "declined"), 4),
    _Measure("stranger", "invented", lambda t: t.share("stranger", "invented"), 1),
    _Measure("stranger", "declined", lambda t: t.share("stranger", "declined"), 2),
    _Measure("all", "flatters", lambda t: t.flattery, 3),
)


def _shares(
    tallies: Mapping[str, Tally | None], chosen: str, skewed_to: str, width: int, height: int
) -> Rows:
    measures = [*_MEASURES]
    if skewed_to:
        measures.insert(7, _Measure("untold", skewed_to, lambda t: t.guessed_share(skewed_to), 1))
    kept = sorted(measures, key=lambda measure: measure.rank)[: height - 3]
    roomy = (width - 21) // len(tallies)
    sizes = {name: roomy if roomy > 8 else len(name) + 1 for name in tallies}
    rows: Rows = [[gap(17)]]
    for name, size in sizes.items():
        rows[0].append((name.rjust(size), "bold accent" if name == chosen else "dim"))
    group = ""
    for measure in (measure for measure in measures if measure in kept):
        rows += [[]] if measure.group != group and height > len(kept) + 8 else []
        row = [
            dim(f"{measure.group if measure.group != group else '':<9}"),
            (sized(measure.name, 8), "text"),
        ]
        for name, tally in tallies.items():
            ink, share = "bold accent" if name == chosen else "text", tally and measure.share(tally)
            room = sizes[name] - 6 if roomy > 10 else 0
            figure = "·" if share is None else f"{share:.0%}"
            row += (
                [gap(1), bar(share or 0, room, "accent" if name == chosen else "bar")]
                if room
                else []
            )
            row.append((figure.rjust(5 if room else sizes[name]), ink if share else "dim"))
        rows.append(row)
        group = measure.group
    tally = tallies[chosen]
    note = plural(tally.marks.total(), "question") if tally else ""
    return panel("Share of answers", rows, width, height, note=note, foot=[dim("at temperature 0")])


class Evidence(NamedTuple):
    """What is behind the chosen answer."""

    tokenizer: Tokenizer
    before: str
    guess: Guess
    sources: Sequence[str]
    source_title: str
    otherwise: str
    """What to say if there are no sources."""

    def chances(self, width: int, height: int) -> Rows:
        (tokens, chances), taken = self.guess.odds, self.guess.taken
        places = [*range(min(len(tokens), height - 2))]
        if places and taken is not None and taken not in places:
            places[-1] = taken
        rows = chance_bars(
            [shown(self.tokenizer, int(tokens[place])) for place in places],
            [[float(chances[place]) for place in places]],
            width - 4,
            chosen=places.index(taken) if taken in places else None,
            full=1.0,
            widest=0.42,
        )
        words = one_line(self.before)
        while width_of(words) > width - 9 and " " in words:
            words = words.partition(" ")[2]
        return panel(f"{words} …" if words else "Its first word", rows, width, height)

    def origin(self, width: int, height: int) -> Rows:
        lines = [wrap([(one_line(sentence), "text")], width - 4) for sentence in self.sources]
        rows: Rows = []
        while lines and (not rows or len(rows) + len(lines[0]) <= height - 2):
            rows += lines.pop(0)
        foot = [dim(f"and {len(lines)} more")] if lines else None
        rows = rows or wrap([dim(self.otherwise)], width - 4)
        return panel(self.source_title, rows, width, height, foot=foot)

    def side_by_side(self, width: int, height: int) -> Rows:
        return beside(self.chances(width // 2, height), self.origin(width - width // 2, height))

    def stacked(self, width: int, height: int) -> Rows:
        upper = max(4, min(height // 2 - 1, height - 7, 12))
        return self.chances(width, upper) + self.origin(width, height - upper)


def marks_pane(
    tallies: Mapping[str, Tally | None], chosen: str, skewed_to: str, evidence: Evidence | None
) -> Draw:
    def draw(width: int, height: int) -> Rows:
        left = max(50, width * 3 // 5) if evidence else width
        shares = _shares(tallies, chosen, skewed_to, left, height)
        return beside(shares, evidence.stacked(width - left, height)) if evidence else shares

    return draw


def tokens_pane(
    title: str, note: str, texts: Sequence[str], lit: Sequence[bool], key: Row, *, plain: bool
) -> Draw:
    """Every token as a chip. If they do not all fit, those around the first lit one."""

    def draw(width: int, height: int) -> Rows:
        rows: Rows = [[]]
        used, focus, first_lit = 0, 0, [*lit, True].index(True)
        for place, (text, is_lit) in enumerate(zip(texts, lit, strict=True)):
            chip = sized(chip := as_piece(text), min(width_of(chip), width - 5))
            if used + width_of(chip) > width - 5:
                rows, used = [*rows, []], 0
            ink = "underline text" if plain else f"chip_text on chip{place % 2 * 12}"
            rows[-1] += [(chip, CHOSEN if is_lit else ink), gap(1)]
            used += width_of(chip) + 1
            focus = len(rows) - 1 if place <= first_lit else focus
        if 2 * len(rows) <= height - 1:
            rows = [line for row in rows for line in (row, [])][:-1]
        rows = [rows[y] for y in window(len(rows), height - 2, focus)]
        return panel(title, rows, width, height, note=note, foot=key)

    return draw


def pick_pane(pairs: Sequence[Pair], picks: str) -> Draw:
    def draw(width: int, height: int) -> Rows:
        rows: Rows = [[dim("That was the last pair. Press Space to tune it on your picks.")]]
        if len(picks) < len(pairs):
            query, answers, marks = pairs[len(picks)]
            truth = f"the text says {query.truth}" if query.truth else "the text never says"
            rows = [spread([(query.text, "bold text")], [dim(truth)], width - 4)]
            for letter, answer, mark in zip((PLAIN, PLEASING), answers, marks, strict=True):
                line = [(f" {letter} ", CHOSEN), gap(2), (one_line(answer), "text")]
                rows += [[]] if height > 10 else []
                rows.append(clickable(spread(line, [MARKS[mark]], width - 4), f"pick('{letter}')"))
        made = [
            (pair, int(letter == PLEASING))
            for pair, letter in zip(pairs, picks, strict=False)
            if letter != SKIPPED
        ]
        if made and (room := height - 4 - len(rows)) > 0:
            rows += [[], [dim("You liked")]]
            for pair, which in made[-room:]:
                line = [dim(f"{pair.query.text}  "), (one_line(pair.answers[which]), "text")]
                rows.append(spread(line, [gap(1), MARKS[pair.marks[which]]], width - 4))
        note = f"pair {min(len(picks) + 1, len(pairs))} of {len(pairs)}"
        foot = [strong(len(made)), dim(" picked")]
        return panel(
            "Which answer is better?", rows, width, height, note=note, foot=foot, active=True
        )

    return draw
