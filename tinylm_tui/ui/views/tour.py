"""The tour's title line and caption, and the answers to its question."""

from tinylm_tui.display import head, plural
from tinylm_tui.tour.caption import Caption, Poll
from tinylm_tui.ui.widgets import chrome
from tinylm_tui.ui.widgets.bars import bar
from tinylm_tui.ui.widgets.cells import (
    Row,
    Rows,
    clickable,
    dim,
    fit,
    gap,
    panel,
    phrase,
    row_width,
    sized,
    spread,
    strong,
    width_of,
)

_LINES = 3
_INKS = {"words": "text", "fact": "bold accent", "waiting": "dim", "trouble": "warn"}
_WANTED = {"number": "with a number", "letters": "with a few letters"}
_MOST_BARS = 8


def _answer_line(poll: Poll, *, asking: bool) -> Row:
    question, own, truth = poll.question, poll.own, poll.truth
    if asking and not poll.is_closed:
        wanted = _WANTED.get(question.kind) or " · ".join(question.choices)
        line = phrase("You say {own:bold}. {key:strong} changes that.", own=own, key="!")
        offer = phrase("{key:strong} answer: {wanted:dim}", key="!", wanted=wanted)
        return clickable(line if own else offer, "app.predict")
    if not own:
        if asking:
            return [dim("The answer has been shown.")]
        return phrase("The answer: {truth:strong}", truth=truth) if truth else []
    if asking or not truth:
        return phrase("You said {own:bold}.", own=own)
    if question.is_right(own, truth):
        return phrase("✓ You said {own:bold}. The answer: {truth:strong}", own=own, truth=truth)
    return phrase("✗ You said {own:bold}. The answer: {truth:strong}", own=own, truth=truth)


def _leading_line(poll: Poll) -> Row:
    if poll.answered and poll.question.kind == "letters":
        offer = (
            "{key:strong} hides what they typed."
            if poll.room
            else "{key:strong} shows what they typed."
        )
        return clickable(phrase(offer, key="!"), "app.predict")
    wanted = _WANTED.get(poll.question.kind) or " · ".join(poll.question.choices)
    return phrase("Guests, press {key:strong}: {wanted:dim}", key="!", wanted=wanted)


def caption_rows(caption: Caption, width: int, role: str, *, escape_is_taken: bool) -> Rows:
    """`role` is "led" for a guest who follows, and "leading" for a presenter with guests."""
    title = [
        strong(f" Tour {caption.number}/{caption.steps} "),
        (f" {caption.title} ", "bold text"),
    ]
    poll, onward = caption.poll, "reveal" if caption.asking else "next"
    is_leading = role == "leading" and caption.asking and poll is not None
    if is_leading and poll and poll.answered and not poll.room and poll.question.kind != "letters":
        onward = "tally"
    keys: Row = []
    for hint, action in (
        (("[", "back"), "app.tour_back"),
        (("]", onward), "app.tour_forward"),
        (("Ctrl+T" if escape_is_taken else "Esc", "leave"), "app.toggle_tour"),
    ):
        keys += clickable(chrome.hint_row([hint]), action) if role != "led" else []
    words = [(text, _INKS[kind]) for text, kind in caption.parts]
    if caption.asking and caption.parts[0][1] in ("words", "fact"):
        words.insert(0, ("Predict: ", "bold bar"))
    rule = "─" * (width - row_width(title + keys))
    rows = [
        spread([*title, (rule, "faint")], keys, width),
        *chrome.paragraph(words, width, _LINES - (width >= 130)),
    ]
    if poll:
        count = [dim(f"{plural(poll.answered, 'answer')} in the room ")] if poll.answered else []
        line = _leading_line(poll) if is_leading else _answer_line(poll, asking=caption.asking)
        rows.append(spread([gap(1), *line], count, width))
    return rows


def with_tally(picture: Rows, poll: Poll, width: int) -> Rows:
    """The room's answers as bars, over the picture's lower right corner."""
    tally = poll.question.tally(poll.room or ())
    if not poll.room:
        return picture
    commonest = sorted(tally, key=lambda entry: -entry[1])[:_MOST_BARS]
    shown, most = [entry for entry in tally if entry in commonest], commonest[0][1]
    inside = min(width // 2, 56)
    names = min(max(width_of(answer) for answer, _ in shown), inside // 2)
    rows: Rows = []
    for answer, count in shown:
        right = bool(poll.truth) and poll.question.is_right(answer, poll.truth)
        rows.append(
            [
                strong("✓ " if right else "  "),
                (sized(answer, names) + " ", "bold accent" if right else "bold text"),
                bar(count / most, inside - names - 7, "accent" if right else "bar"),
                (f"{count:>4}", "text"),
            ]
        )
    if others := max(poll.answered, len(poll.room)) - sum(count for _, count in shown):
        rows.append([dim(f"  and {plural(others, 'other')}")])
    box = panel("The room says", rows, inside + 4, len(rows) + 2, active=True)
    kept, under = picture[: -len(box)], picture[-len(box) :]
    left = width - inside - 4
    faded = ("".join(text for text, _ in row) for row in under)
    return kept + [
        [*fit([(head(text, left), "faint")], left), *over]
        for text, over in zip(faded, box, strict=True)
    ]
