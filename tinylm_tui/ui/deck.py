"""The seven screens over one workspace, and which of them is showing."""

from importlib import import_module
from typing import Any

from tinylm_tui.settings import SETTINGS
from tinylm_tui.ui.lesson import Host, Lesson
from tinylm_tui.workspace import Workspace

SCREENS = list(SETTINGS)
TEXT_SCREENS = ("tokens", "words")


def lesson_class(screen: str) -> type[Lesson[Any]]:
    """Screens are imported on first use, which keeps the start quick."""
    module = import_module(f"tinylm_tui.ui.screens.{screen}")
    found: type[Lesson[Any]] = getattr(module, f"{screen.title()}Screen")
    return found


class Deck:
    def __init__(self, workspace: Workspace, host: Host, screen: str) -> None:
        self.workspace, self.screen, self._host = workspace, screen, host
        self._lessons: dict[str, Lesson[Any]] = {}

    @property
    def lesson(self) -> Lesson[Any]:
        return self.lesson_for(self.screen)

    def lesson_for(self, screen: str) -> Lesson[Any]:
        if screen not in self._lessons:
            self.set_up(screen, SETTINGS[screen]())
        return self._lessons[screen]

    def set_up(self, screen: str, settings: Any) -> None:
        self._lessons[screen] = lesson_class(screen)(self.workspace, self._host, settings)

    def show(self, screen: str) -> None:
        if leaving := self._lessons.get(self.screen):
            leaving.editor = None
        self.screen = screen

    def forget(self, *, text: bool) -> None:
        """Start afresh the screens that work on the text, or else those that work on the list."""
        for screen in SCREENS:
            if (screen in TEXT_SCREENS) == text:
                self._lessons.pop(screen, None)
