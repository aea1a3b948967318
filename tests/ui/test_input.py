"""Typing, pasting and dialogs: what is typed goes where it was meant to, and is never lost."""

import asyncio
import threading

from textual.geometry import Region

from tests.samples import HOSTILE
from tests.ui.harness import pasted, prose, visit
from tinylm_tui.files import source
from tinylm_tui.ui.terminal.abilities import Abilities

PASTE_A_LIST = "ctrl+o", "down", "enter"


async def test_keys_that_arrive_at_once_keep_their_order_through_screens_and_dialogs():
    async with visit() as app:
        keys = ["2", "x", "#", "4", "2", "enter", "3", "/", "j", "o", "enter", "-", "ctrl+p"]
        screen = await app.press(*keys, *"step mode", "enter")
        assert all(part in screen for part in ("seed 42", "temperature 0.9", "start jo", "Roll by"))
        assert "After x" in await app.press("2")


async def test_a_box_edits_by_words_and_has_the_caret():
    async with visit() as app:
        assert app.frame.caret is None
        screen = await app.press(*"one two three", "ctrl+w", "ctrl+left", "x")
        assert "│ one xtwo " in screen
        assert app.frame.caret == (len("│ one x"), 4)
        await app.press("escape")
        assert app.frame.caret is None
        assert "│ one xtwo " in app.look()


async def test_closing_a_box_never_loses_what_was_typed():
    async with visit(screen="train") as app:
        for opening, typed in [(PASTE_A_LIST, "wren"), (["#"], "987"), (["o"], "19")]:
            assert typed not in await app.press(*opening, *typed, "escape")
            assert typed in await app.press(*opening)
            await app.press("escape")


async def test_a_long_paste_is_whole_although_only_its_end_is_shown():
    items = [f"item{number}" for number in range(9000)]
    async with visit(screen="counts") as app:
        screen = await app.press(*PASTE_A_LIST, *"first", "enter", pasted("\r".join(items)), "x")
        assert "9,001 lines" in screen
        await app.press("escape", *PASTE_A_LIST, "ctrl+d")
        assert list(app.workspace.list.names) == ["first", *items[:-1], "item8999x"]


async def test_a_late_question_waits_for_the_open_dialog_and_takes_none_of_its_keys(
    tmp_path, monkeypatch
):
    (tmp_path / "t.csv").write_text("ann,oak\nbo,elm\n")
    gate, from_file = threading.Event(), source.from_file
    monkeypatch.setattr(source, "from_file", lambda path: gate.wait() and from_file(path))
    async with visit(screen="counts") as app:
        app.send("ctrl+o", "enter", *str(tmp_path / "t.csv"), "enter", "#", "4")
        await app.until("Seed")
        gate.set()
        assert "Seed" in await app.settled()
        assert "seed 45" in await app.press("5", "enter")
        assert "oak" in await app.until("Enter do it")


async def test_text_is_never_markup_in_any_dialog(tmp_path):
    folder = tmp_path / "[b]x[" / "]"
    folder.mkdir(parents=True)
    (folder / "t.csv").write_text("[/],[@click=app.quit]x\n[b]a,\x1b[31m\n")
    async with visit(screen="train") as app:
        assert "[@click=app.quit]x" in await app.press(
            "ctrl+o", "enter", pasted(f"{folder}/t.csv"), "enter"
        )
        assert "[/][b]" in prose(await app.press("escape", "ctrl+o", "enter", *"[/][b]", "enter"))
        assert "␛[32mgreen" in await app.press("escape", *PASTE_A_LIST, pasted(HOSTILE))
        assert "[/]" in await app.press("escape", "ctrl+p", *"[/]")
        await app.press("escape", "s", trained=True)
        assert "[/]x" in await app.press("7", "up", "n", *"[/]x", "enter", "ctrl+l")


async def test_textuals_widgets_keep_to_sixteen_colours_and_ascii():
    async with visit(screen="train", abilities=Abilities("16", ascii=True)) as app:
        await app.press("s", trained=True)
        for keys in (["ctrl+p"], ["f1"], ["o"], ["ctrl+l"], ["ctrl+g"], PASTE_A_LIST):
            assert (await app.press(*keys)).isascii()
            styles = {segment.style for line in app.frame.lines for segment in line} - {None}
            assert {c.number for s in styles for c in (s.color, s.bgcolor) if c} <= set(range(16))
            await app.press("escape")


async def test_lists_can_be_paged_in_a_window_that_has_no_room_for_them():
    async with visit() as app:
        await app.pilot.resize_terminal(1, 1)
        await app.press("ctrl+p", "pagedown", "escape", "ctrl+g", "pagedown", "enter")
        assert "Tour 16/" in await app.resize(80, 24)


async def test_a_box_that_has_been_removed_can_still_be_drawn():
    async with visit() as app:
        for screen in "18":
            await app.press(screen, "/", "x")
            box = app.app.lesson.box
            await app.press("escape")
            assert [strip.text for strip in box.render_lines(Region(0, 0, 2, 1))] == ["  "]


async def test_news_that_arrives_while_quitting_is_no_crash():
    async def news():
        while True:
            app.app.keys.put(lambda: None)
            await asyncio.sleep(0)

    async with visit() as app:
        arriving = asyncio.create_task(news())
        await app.app.action_quit()
    await asyncio.sleep(0.01)
    arriving.cancel()
    assert app.app.return_code == 0
