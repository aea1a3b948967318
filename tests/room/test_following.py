"""A guest's app under Pilot, with the test as its room."""

import asyncio
import socket
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
import segno

from tests.samples import load_list
from tests.ui.harness import Visitor, _bundled, visit
from tinylm_tui.channel.line import Line
from tinylm_tui.channel.messages import Fault, Stage, Vote
from tinylm_tui.channel.packing import Packer, Unpacker
from tinylm_tui.channel.showing import Showing
from tinylm_tui.channel.views import (
    GuestRow,
    Invitation,
    Leaderboard,
    Place,
    PollView,
    SeatView,
    Words,
)
from tinylm_tui.lessons.scoreboard import Standing
from tinylm_tui.lessons.scores import COUNTING_MODELS, Score
from tinylm_tui.limits import GUEST_LIMITS
from tinylm_tui.screen_names import SCREENS
from tinylm_tui.session import Session
from tinylm_tui.settings.lists import SampleSettings
from tinylm_tui.settings.texts import Chosen, WriteSettings
from tinylm_tui.tour.caption import Caption, Poll
from tinylm_tui.tour.questions import Question
from tinylm_tui.ui.room.guest_app import GuestApp
from tinylm_tui.ui.start import Start
from tinylm_tui.ui.terminal.abilities import Abilities
from tinylm_tui.ui.views import room as views
from tinylm_tui.ui.widgets.cells import row_width
from tinylm_tui.ui.widgets.qr_code import qr_code

SEAT = SeatView("abcd-efgh", "Ada", named=True, presenting=True)
QUESTION = Caption(
    1, 1, "Guess", True, [("How many?", "words")], Poll(Question("number"), "", "", False, 0, None)
)


def showing(screen, settings=None, caption=None):
    session = Session(Start(*_bundled()).workspace(), screen, {screen: settings})
    return Showing.of(session, caption, False)


class Guest(Visitor):
    async def shown(self, showing):
        before = self.app._latest
        self.line.send(Stage("", Words("", ""), None, *self.packer.pack(showing)))
        async with asyncio.timeout(60):
            while self.app._latest is before:
                await asyncio.sleep(0.002)
        return await self.settled()

    async def said(self, kind):
        async with asyncio.timeout(60):
            async for message in self.line.messages():
                if isinstance(message, kind):
                    return message
        return None


@asynccontextmanager
async def following(seat=SEAT, limits=GUEST_LIMITS):
    start, (ours, theirs) = Start(*_bundled(), limits=limits), socket.socketpair()
    guest = Guest(GuestApp(start, Abilities(), start.workspace(), theirs, seat, ""))
    guest.line, guest.packer = await Line.over(ours), Packer(start.workspace())
    try:
        async with guest.app.run_test(size=(80, 24)) as guest.pilot:
            await guest.settled()
            yield guest
    finally:
        guest.app.keep_everything()
        guest.line.close()


async def test_every_screen_fits_under_the_bar_and_a_question():
    async with following() as guest:
        for screen in SCREENS:
            text = await guest.shown(showing(screen, caption=QUESTION))
            assert ("╭" in text, "abcd-efgh" in text, "Sorry" in text) == (True, True, False), text


@pytest.mark.parametrize(("keys", "follows"), [((), True), (("#",), False)])
async def test_only_their_own_dialog_keeps_an_early_guest_from_following(keys, follows):
    async with following(SEAT._replace(named=False, presenting=False)) as guest:
        await guest.press(*keys)
        guest.line.send(SEAT._replace(named=False))
        async with asyncio.timeout(60):
            while not (guest.app.seat.presenting and guest.app.in_dialog):
                await asyncio.sleep(0.002)
        await guest.shown(showing("counts"))
        assert guest.app.following == follows


async def test_the_last_questions_answers_are_not_taken_for_the_next_ones():
    last = PollView("old", "", "letters", (), False, 1, "u", (("u", 1),), "u", True)
    async with following(SEAT._replace(poll=last)) as guest:
        text = await guest.shown(showing("counts", caption=QUESTION)._replace(poll_key="new"))
        assert "The room says" not in text
        await guest.press("!", "7", "enter")
        assert await guest.said(Vote) == Vote("new", "7")


async def test_a_fault_on_the_presenters_screen_is_logged_and_costs_the_guest_nothing():
    async with following() as guest:
        await guest.press("4", "s", trained=True)
        assert "cannot be shown" in await guest.shown(showing("sample", SampleSettings(name=99)))
        assert "IndexError" in (await guest.said(Fault)).report
        assert "step 1/" in await guest.press("4")


async def test_the_presenters_runs_never_push_a_guests_own_out():
    async with visit() as presenter:
        await presenter.press("4", "s", trained=True)
        for _ in range(3):
            await presenter.press("r", "s", trained=True)
        theirs = Showing.of(presenter.app.own, None, False)
    async with following(limits=replace(GUEST_LIMITS, open_runs=3)) as guest:
        await guest.press("4", "s", "s", trained=True)
        await guest.press("r")
        assert "step 1/" in await guest.shown(theirs)
        assert "step 3/" in await guest.press("s", "s", trained=True)
        assert [run.step for run in guest.workspace.runs()] == [2, 3]
        assert not {run.id for run in guest.workspace.runs()} & {run.id for run in theirs.runs}


async def test_a_follower_shows_the_presenters_scores_and_measures_none():
    theirs = showing("scores")._replace(names=load_list("xy\nyx"))
    rows = {name: Standing(name, name, 1, Score(1, 9.876, None), None) for name in COUNTING_MODELS}
    async with following() as guest:
        assert "9.876" in await guest.shown(theirs._replace(standings=("list", rows)))
        assert guest.app.session.workspace.jobs.previous(("score", "list", "uniform")) is None


async def test_notes_typed_on_the_presenters_screen_outlast_a_call_back():
    async with following() as guest:
        await guest.shown(showing("chat"))
        assert "on your own" in await guest.press("o", *"mine", "ctrl+d")
        await guest.press("f4")
        assert "After q" in await guest.shown(showing("counts"))
        await guest.press("f4")
        assert guest.app.lesson.settings.notes == "mine"


async def test_what_is_large_is_sent_once_and_the_rooms_own_data_never():
    async with visit() as presenter:
        packer, unpacker = Packer(presenter.workspace), Unpacker(Start(*_bundled()).workspace())
        assert sum(map(len, packer.pack(showing("counts")))) < 500
        presenter.app.use(load_list("xy\nyx"))
        await presenter.press("4", "s", trained=True)
        first = Stage("", None, None, *packer.pack(Showing.of(presenter.app.own, None, False)))
        await presenter.press("left")
        second = Stage("", None, None, *packer.pack(Showing.of(presenter.app.own, None, False)))
    second = second.without(first.parts)
    assert not any(second.parts.values())
    one, other = (unpacker.unpack(stage.packed, stage.parts) for stage in (first, second))
    assert one.runs[0] is other.runs[0]
    assert other.runs[0].data is other.names.names
    assert (list(other.names.names), other.settings.turn < 0.6) == (["xy", "yx"], True)


def test_what_lives_only_in_the_presenters_process_is_left_behind():
    workspace, settings = Start(*_bundled()).workspace(), None
    for number in range(2000):
        settings = WriteSettings(page=number, before=settings, chosen=Chosen(print, (1,), "a"))
    sent = Unpacker(workspace).unpack(*Packer(workspace).pack(showing("write", settings))).settings
    assert (sent.page, sent.chosen, sent.before.before) == (1999, Chosen(None, (1,), "a"), None)


def test_too_much_data_is_not_sent_and_a_sentence_says_so():
    workspace, names = Start(*_bundled()).workspace(), load_list("ab")
    names = names._replace(source=replace(names.source, data=bytes(5_000_000)))
    packed, parts = Packer(workspace).pack(showing("counts")._replace(names=names))
    assert (parts, "too large" in Unpacker(workspace).unpack(packed, parts).trouble) == ({}, True)


@pytest.mark.parametrize("size", [(42, 22), (100, 48)])
def test_the_qr_code_is_the_links_and_is_dark_on_light(size):
    link, modules = "http://192.168.100.200:8080/#dolphin-dolphin-dolphin-99", []
    for row in qr_code(link, *size, ascii=False, colour=True):
        if size[1] == 48:
            modules.append([ink.endswith("black") for text, ink in row for _ in text[::2]])
        else:
            cells = [(glyph, *ink.split(" on ")) for text, ink in row for glyph in text]
            modules.append(
                [(ink if glyph == "▀" else back) == "black" for glyph, ink, back in cells]
            )
            modules.append([back == "black" for _, _, back in cells])
    wanted = [list(map(bool, row)) for row in segno.make_qr(link, error="L").matrix_iter(border=2)]
    assert modules[: len(wanted)] == wanted


@pytest.mark.parametrize(("width", "height"), [(80, 19), (120, 31), (200, 45)])
def test_a_crowd_fits_every_view_and_a_guest_finds_their_own_place(width, height):
    names = [f"{'名' * 6}{number:04}" for number in range(1, 301)]
    guests = [
        GuestRow(n, name, True, "attention", False, True, 0, 1, True)
        for n, name in enumerate(names)
    ]
    cells = "2.1234", "1,000,000", "1,000,000", "transformer: " + "layers 2, " * 9
    places = tuple(Place(n, name, cells, n) for n, name in enumerate(names, 1))
    board = Leaderboard("Best loss", "", ("held-out", "steps", "parameters", "model"), places, True)
    invitation = Invitation("h" * 60, 2222, "a-b-c-12", "f" * 50, "w" * 70, notes=("n " * 90,) * 3)
    code = qr_code("link", 42, height, ascii=False, colour=True)
    for rows, wanted in (
        (views.join_screen(invitation, code, names, width, height), ["a-b-c-12", names[-1]]),
        (views.guest_list(guests, 299, 4000, width, height), [names[-1], "66 min"]),
        (views.leaderboard(board, 300, width, height), [names[0], names[-1], "you"]),
    ):
        assert [row_width(row) for row in rows] == [width] * height
        text = "".join(words for row in rows for words, _ in row)
        assert all(each in text for each in wanted), text
