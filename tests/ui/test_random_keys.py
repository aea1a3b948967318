"""Nothing that anyone presses, on any data, at any size, may crash the app or bend a row."""

import asyncio
import random
import time

import pytest
from textual import events

from tests.samples import HOSTILE, PUPILS, SHORT_TEXT, han_names
from tests.ui.harness import pasted, visit
from tinylm_tui import jobs
from tinylm_tui.core.errors import UserError
from tinylm_tui.files.pretrained import catalogue
from tinylm_tui.screen_names import SCREENS
from tinylm_tui.ui.terminal.abilities import Abilities
from tinylm_tui.ui.widgets.cells import row_width

NAMED = "space enter escape escape tab shift+tab up down left right home end backspace delete "
NAMED += "pagedown pageup f1 f2 f3 ctrl+p ctrl+o ctrl+s ctrl+l ctrl+t ctrl+g ctrl+d ctrl+u ctrl+w"
KEYS = [*NAMED.split(), *"1234567890" * 2, *"abcdDefgiklLmnopqrstuvwxyK0-+<>.,/?#*@%![]é你\u0301"]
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
            await app.resize(*size)
            for number in "1234567890":
                screen = await app.press(number)
                assert "╭" in screen
                assert data == "marks" or "…" not in screen.splitlines()[2]  # the sentence fits
            for model in range(4):
                assert "Loss" in await app.press(
                    "4", "m", *"s" * (size == SIZES[0]), trained=True
                ), model


def slow(*cases):
    return [pytest.param(case, marks=pytest.mark.slow) for case in cases]


@pytest.mark.parametrize("data", ["hostile", *slow(*(data for data in DATA if data != "hostile"))])
async def test_random_keys(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seed = list(DATA).index(data)
    await walk(data, seed, 800, Abilities("16", ascii=True) if seed % 3 == 1 else Abilities())


@pytest.fixture
def slow_jobs(monkeypatch):
    """As on large data or a busy host, screens must draw with old answers or with none."""
    work_out = jobs._work_out
    monkeypatch.setattr(jobs, "_PATIENCE", 0)
    monkeypatch.setattr(jobs, "_work_out", lambda *job: time.sleep(0.01) or work_out(*job))


@pytest.mark.parametrize("data", ["bundled", *slow("pupils")])
async def test_random_keys_that_outrun_the_jobs(data, slow_jobs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    await walk(data, 10, 800, Abilities())


async def test_the_cursor_can_outrun_the_names_shown_beside_it(slow_jobs):
    async with visit("ab", screen="counts") as app:
        assert "ab" in await app.press(".")
        assert "No item has" in await app.press("left")


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    def refuse(name):
        raise UserError(f"{name} is not for a random walk.")

    monkeypatch.setattr(catalogue, "download_size", refuse)
    monkeypatch.setattr(catalogue, "is_cached", lambda name: False)


async def walk(data, seed, presses, abilities):
    chance, seen = random.Random(seed), set()
    async with visit(*DATA[data], abilities=abilities) as app:
        app.app.action_quit = lambda: None  # the walk can choose Quit from the palette
        await app.press("4", "space")
        for press in range(presses):
            luck, is_open = chance.random(), app.app.in_dialog
            if press % 80 == 0:  # timing steers the walk, so make sure that it gets everywhere
                app.send(*["escape"] * 4, str(press // 80 % len(SCREENS)))
            elif press % 80 == 40:
                app.send("escape", "escape", DIALOGS[press // 80 % len(DIALOGS)])
            elif luck < 0.01:
                await app.pilot.resize_terminal(*chance.choice(SIZES))
            elif luck < 0.02:
                app.send(pasted(chance.choice([HOSTILE.replace("/", ""), "名" * 999, ""])))
            elif luck < 0.08:
                x, y = (chance.randrange(side) for side in app.app.size)
                place = None, x, y, 0, 0, 1, False, False, False
                app.send(events.MouseDown(*place), events.MouseUp(*place))
            elif luck < 0.2 and is_open:
                app.send("escape")
            else:
                own = [b.key.replace("comma", "<").split(",")[0] for b in app.app.lesson.BINDINGS]
                key = chance.choice(own if luck > 0.6 else KEYS)
                if key != "/" or not is_open:  # keeps typed paths inside this folder
                    app.send(key)
            await asyncio.sleep(0.001)
            async with asyncio.timeout(60):
                while app.app.keys.busy:
                    await asyncio.sleep(0.001)
            assert app.app.is_running, app.app._exception
            app.look()
            seen.add(type(app.app.screen).__name__)
            if len(app.app.lesson.rows) == app.app.size.height and luck > 0.08:
                assert len({row_width(row) for row in app.app.lesson.rows}) == 1, app.look()
    assert {*(f"{name.title()}Screen" for name in SCREENS), "Pager", "Picker", "Palette"} <= seen
