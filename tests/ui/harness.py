"""The app under Textual's Pilot."""

import asyncio
from contextlib import asynccontextmanager
from functools import cache

from tests.samples import load_list, load_text
from tinylm_tui.display import width
from tinylm_tui.files.source import bundled
from tinylm_tui.ui.app import TinyLM
from tinylm_tui.ui.session import Opening
from tinylm_tui.ui.terminal.abilities import Abilities


@cache
def _bundled():
    return load_list(bundled("names").data, "names"), load_text(bundled("story").data, "story")


class Visitor:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.desk = app, pilot, app.desk
        self.workspace = app.desk.workspace

    def look(self):
        """The screen's text. Every look also checks that each row fills the width exactly."""
        self.app.canvas.invalidate()
        lines = [strip.text for strip in self.app.canvas.strips()]
        columns, rows = self.app.size
        sizes = [
            sum(width(segment.text) for segment in strip) for strip in self.app.canvas.strips()
        ]
        assert sizes == [columns] * rows, "\n".join(lines)
        assert not set("".join(lines)) & set("\x1b\x07\x9b\u202e")
        return "\n".join(lines)

    async def settled(self, *, trained=False):
        async with asyncio.timeout(90):
            while True:
                busy = self.desk.busy or (trained and self.desk.deck.workspace.trainer.busy)
                text = self.look()
                if not busy and not self.desk.busy and text == self.look():
                    return text
                await asyncio.sleep(0.01)

    async def press(self, *keys, trained=False):
        await self.pilot.press(*keys)
        return await self.settled(trained=trained)

    async def hurry(self, *keys, trained=False):
        """Like `press`, without Pilot's pause after each key."""
        for key in keys:
            self.app.controls.press("space" if key == " " else key)
        return await self.settled(trained=trained)


@asynccontextmanager
async def visit(names=None, text=None, size=(80, 24), abilities=None, **options):
    data = load_list(names) if names else _bundled()[0], load_text(text) if text else _bundled()[1]
    app = TinyLM(Opening(*data, **options), abilities or Abilities())
    async with app.run_test(size=size) as pilot:
        visitor = Visitor(app, pilot)
        await visitor.settled()
        yield visitor


def prose(screen):
    return " ".join(screen.replace("│", " ").split())
