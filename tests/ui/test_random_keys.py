"""Nothing that anyone presses, on any data, at any size, may crash the app or bend a row."""

import asyncio
import random
import time

import pytest

from tests.samples import HOSTILE, PUPILS, SHORT_TEXT, han_names
from tests.ui.harness import visit
from tinylm_tui import jobs
from tinylm_tui.ui.deck import SCREENS
from tinylm_tui.ui.terminal.abilities import Abilities

NAMED = "space enter escape escape tab shift+tab up down left right home end backspace delete "
NAMED += "pagedown pageup f1 f2 f3 ctrl+p ctrl+o ctrl+s ctrl+l ctrl+t ctrl+g ctrl+d ctrl+u ctrl+w"
KEYS = [*NAMED.split(), *"1234567" * 2, *"abcdefgiklLmnopqrsyK0-+<>.,/?#*[]é你\u0301"]
DIALOGS = ["f1", "ctrl+p", "ctrl+o", "o", "ctrl+l", "f2", "ctrl+g"]
SIZES = [(80, 24), (81, 25), (99, 30), (120, 36), (200, 50), (80, 60), (250, 24), (20, 5), (1, 1)]
DATA = {
    "bundled": (None, None),
    "pupils": ("\n".join(PUPILS), SHORT_TEXT),
    "one letter": ("a", "a"),
    "hostile": (HOSTILE, HOSTILE),
    "han": ("\n".join(han_names(300)), "，".join(han_names(300))),
    "marks": (
        "प्रिया\nअर्जुन\n👩\u200d🚀\n❤\ufe0f🙂\nΖωή\n" + "w" * 256,
        "नमस्ते दुनिया। " * 3 + "w" * 900,
    ),
}


@pytest.mark.parametrize("data", DATA)
async def test_every_screen_works_at_every_size(data):
    async with visit(*DATA[data]) as app:
        for size in SIZES[:1] + SIZES[3:5]:
            await app.pilot.resize_terminal(*size)
            for number in "1234567":
                screen = await app.hurry(number)
                assert "╭" in screen
                assert data == "marks" or "…" not in screen.splitlines()[2]  # the sentence fits
            for model in range(3):
                assert "Loss" in await app.hurry(
                    "4", "m", *"s" * (size == SIZES[0]), trained=True
                ), model


@pytest.mark.parametrize("data", DATA)
async def test_random_keys(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seed = list(DATA).index(data)
    await walk(data, seed, 700, Abilities("16", ascii=True) if seed % 3 == 1 else Abilities())


@pytest.fixture
def slow_jobs(monkeypatch):
    """As on large data or a busy host, screens must draw with old answers or with none."""
    work_out = jobs._work_out
    monkeypatch.setattr(jobs, "_PATIENCE", 0)
    monkeypatch.setattr(jobs, "_work_out", lambda *job: time.sleep(0.01) or work_out(*job))


@pytest.mark.parametrize("data", ["bundled", "pupils"])
async def test_random_keys_that_outrun_the_jobs(data, slow_jobs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    await walk(data, 10, 700, Abilities())


async def test_the_cursor_can_outrun_the_names_shown_beside_it(slow_jobs):
    async with visit("ab", screen="counts") as app:
        assert "ab" in await app.hurry(".")
        assert "No name has" in await app.hurry("left")


async def walk(data, seed, presses, abilities):
    chance, screens, dialogs = random.Random(seed), set(), set()
    async with visit(*DATA[data], abilities=abilities) as app:
        app.app.end = lambda: None  # the walk can choose Quit from the palette
        await app.hurry("4", "space")
        for press in range(presses):
            if press % 100 == 0:  # timing steers the walk, so make sure that it gets everywhere
                app.desk.deck.show(SCREENS[press // 100 % len(SCREENS)])
                app.desk.dialog = None
                screens.add(app.desk.deck.screen)
                app.app.controls.press(DIALOGS[press // 100 % len(DIALOGS)])
            dialogs.add(type(app.desk.dialog).__name__)
            if (luck := chance.random()) < 0.01:
                await app.pilot.resize_terminal(*chance.choice(SIZES))
            elif luck < 0.02:
                app.app.controls.paste(chance.choice([HOSTILE, "名" * 999, ""]))
            elif luck < 0.12 and app.desk.dialog:
                app.app.controls.press("escape")
            else:
                own = [key for command in app.desk.deck.lesson.commands for key in command.keys]
                key = chance.choice(own if luck > 0.6 else KEYS)
                if key != "/" or not app.desk.dialog:  # keeps typed paths inside this folder
                    app.app.controls.press(key)
            app.look()
            await asyncio.sleep(0.001)
        assert app.app.is_running
    assert screens == set(SCREENS)
    assert {"Pager", "Picker"} <= dialogs
