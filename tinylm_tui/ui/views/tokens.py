"""One sentence, cut in each way."""

from collections.abc import Sequence
from typing import NamedTuple

from tinylm_tui.core.tokenizers.byte_pairs import BytePairs
from tinylm_tui.core.tokenizers.protocol import Cut, Token
from tinylm_tui.display import plural, standalone
from tinylm_tui.ui.widgets.cells import (
    Row,
    Rows,
    box_here,
    clickable,
    dim,
    gap,
    panel,
    phrase,
    strong,
    wrap,
)
from tinylm_tui.ui.widgets.chips import chip_lines, last_that_fit

_MERGE = "merge {number}: {left:bold} + {right:bold} → {piece:strong}, seen {times}"
_LAST_MERGE = _MERGE + "; no pair is left to merge"


def _summary(cut: Cut, hidden_lines: int) -> str:
    parts = [plural(len(cut.tokens), "token"), f"menu of {cut.vocabulary:,}"]
    if missing := sum(token.id is None for token in cut.tokens):
        parts.append(f"{missing} not on it")
    if hidden_lines:
        parts.append(f"{plural(hidden_lines, 'line')} hidden")
    return " · ".join(parts)


class TokensView(NamedTuple):
    text: str
    cuts: Sequence[tuple[str, Cut | str]]
    """Letters, pieces and words, and then any others. One that is not ready has a message."""
    pieces: BytePairs
    no_pair_left: bool
    typing: bool

    def sentence(self) -> Row:
        letters, pieces, words = (len(c.tokens) for _, c in self.cuts[:3] if isinstance(c, Cut))
        if not letters:
            return phrase(
                "There is nothing to cut yet. Type a sentence, and it is cut at every key."
            )
        return phrase(
            "A model reads numbers, so text is cut into tokens. This becomes {letters:strong} as "
            "letters, {pieces:strong} as pieces or {words:strong} as words. "
            "A ? marks what is not on a menu.",
            letters=letters,
            pieces=pieces,
            words=words,
        )

    def _latest_merge(self) -> Row:
        if not (merges := self.pieces.merges):
            return [dim("no merges, so the pieces are the letters")]
        left, right, piece = (standalone(self.pieces.label(t)) for t in (*merges[-1].pair, -1))
        row = phrase(
            *(_LAST_MERGE if self.no_pair_left else _MERGE, "dim"),
            number=len(merges),
            left=left,
            right=right,
            piece=piece,
            times=plural(merges[-1].times, "time"),
        )
        return clickable(row, "play")

    def draw(self, width: int, height: int) -> Rows:
        newest, roomy = len(self.pieces) - 1 if self.pieces.merges else None, width >= 110
        lines = [
            [wrap([dim(cut)], width - 4)]
            if isinstance(cut, str)
            else chip_lines(cut.tokens, width - 4, roomy=roomy, newest=newest if row == 1 else None)
            for row, (_, cut) in enumerate(self.cuts)
        ]
        box = box_here(width - 4) if self.typing else clickable([(self.text, "bold text")], "edit")
        note = "" if self.typing else "type to try your own"
        rows = panel("Sentence", [box], width, 3, note=note, active=self.typing)
        if height < 3 + 4 * len(lines):
            rows = [[strong(" ›") if self.typing else gap(2), *box]]
        if height < 1 + 4 * len(lines) and len(lines) > 3:
            # A real tokenizer takes the place of the GPT's, and then that row goes too.
            return self._replace(cuts=[*self.cuts[:3], *self.cuts[4:]]).draw(width, height)

        shown = [1] * len(lines)  # then more lines go, in turn, to whoever needs them
        for row in [*range(len(lines))] * 10:
            room = height - len(rows) - sum(2 + 2 * count for count in shown)
            shown[row] += room >= 2 and shown[row] < len(lines[row])
        for row, (name, cut) in enumerate(self.cuts):
            hidden = max(0, len(lines[row]) - shown[row])
            visible = lines[row][hidden:] if self.typing else lines[row][: shown[row]]
            rows += panel(
                name,
                [part for line in visible for part in line],
                width,
                2 + 2 * shown[row],
                note="" if isinstance(cut, str) else _summary(cut, hidden),
                foot=self._latest_merge() if row == 1 else None,
            )
        if height - len(rows) >= 4:
            rows += self._menu(newest, width, height - len(rows))
        return rows

    def _menu(self, newest: int | None, width: int, height: int) -> Rows:
        """As much of the menu as fits, up to its newest piece."""
        menu = self.pieces.symbols
        first, roomy = max(0, len(menu) - width * height // 4), width >= 160
        tokens = [Token(piece, number) for number, piece in enumerate(menu[first:], first)]
        fitting = last_that_fit(tokens, width - 4, max(1, (height - 2) // 2), roomy=roomy)
        lines = chip_lines(fitting, width - 4, roomy=roomy, newest=newest)
        rows = [row for line in lines for row in line]
        return panel("The pieces menu", rows, width, height, note="each merge adds one")
