"""Writing as jobs. Each builds on its last answer, so that a key costs only what is new."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from typing import NamedTuple

from tinylm_tui.jobs import Jobs, PendingError
from tinylm_tui.lessons.writing import (
    Guess,
    Wanted,
    Writing,
    guess_at,
    shared_start,
    surprises,
    write,
)
from tinylm_tui.writers import Writer


class Page(NamedTuple):
    writer: Writer
    writing: Writing
    guess: Guess
    """At the cursor."""
    roll: Guess
    """For the die: at the cursor, or at the last piece if that was rolled."""


class _Marks(NamedTuple):
    page: Page
    surprises: tuple[float, ...]
    copied: list[bool]


def _page(writer: Writer, wanted: Wanted, cursor: int | None, earlier: Writing | None) -> Page:
    writing = writer.ask(write, wanted, earlier)
    end = len(writing.tokens)
    place = end if cursor is None else min(cursor, end)
    is_after_roll = place == end > writing.first_rolled
    roll = writer.ask(guess_at, writing, end - 1) if is_after_roll else None
    guess = writer.ask(guess_at, writing, place)
    return Page(writer, writing, guess, roll or guess)


def page_of(
    jobs: Jobs, side: bool, writer: Writer, wanted: Wanted, cursor: int | None, *, exact: bool
) -> Page:
    """A few pieces at a time, so that they show as they come and a stale request is dropped.

    Unless `exact`, the last page will do until this one is ready.
    """
    slot, ask = ("page", side), jobs.get if exact else jobs.latest
    while True:
        last: Page | None = jobs.previous(slot)
        earlier = last.writing if last and last.writer.model is writer.model else None
        done = earlier.wanted.rolled if earlier and earlier.wanted.continues(wanted) else 0
        step = wanted._replace(rolled=min(wanted.rolled, done + writer.tokens_at_once))
        work = partial(_page, writer, step, cursor, earlier)
        page = ask(slot, (writer.model, step, cursor), work)
        if step == wanted or page.writing.wanted != step or page.writer.model is not writer.model:
            return page


def is_at_work(jobs: Jobs) -> bool:
    return any(map(jobs.is_at_work_on, product(("page", "marks"), (False, True))))


def marks_of(
    jobs: Jobs, side: bool, page: Page, *, hurried: bool
) -> tuple[Sequence[float], Sequence[bool]]:
    """Each token's surprise, and whether it is copied, as far as that is known yet.

    If `hurried`, nothing more is worked out, since that would halve the speed of writing.
    """
    writer, tokens = page.writer, page.writing.tokens

    def work() -> _Marks:
        last: _Marks | None = jobs.previous(("marks", side))
        known: tuple[float, ...] = ()
        if last and last.page.writer.model is writer.model:
            known = last.surprises[: shared_start(last.page.writing.tokens, tokens)]
        found = known + writer.ask(surprises, tokens, len(known))
        return _Marks(page, found, writer.copied(page.writing).tolist())

    marks: _Marks | None = jobs.previous(("marks", side))
    if not hurried:
        with suppress(PendingError):
            marks = jobs.latest(("marks", side), (writer.model, tokens, page.writing.typed), work)
    if marks is None:
        return (), ()
    is_same = marks.page.writer.key == writer.key
    valid = shared_start(marks.page.writing.tokens, tokens) if is_same else 0
    return marks.surprises[:valid], marks.copied[:valid]
