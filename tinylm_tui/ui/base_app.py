"""The part of the app that keeps things in order: input, drawing, dialogs and slow files."""

from __future__ import annotations

import asyncio
import inspect
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType
from textual import events
from textual.app import App
from textual.screen import Screen

from tinylm_tui.core.errors import UserError
from tinylm_tui.files.source import Progress
from tinylm_tui.jobs import PendingError
from tinylm_tui.ui.background import BackgroundTask
from tinylm_tui.ui.host import T
from tinylm_tui.ui.input_queue import InputQueue, Item, settle
from tinylm_tui.ui.terminal.composited import read_screen
from tinylm_tui.ui.terminal.driver import Composited, SteadyDriver
from tinylm_tui.ui.theme import Theme
from tinylm_tui.ui.widgets.bars import bar
from tinylm_tui.ui.widgets.cells import Row, say

if TYPE_CHECKING:
    from tinylm_tui.ui.dialogs.dialog import Dialog

_AT_ONCE = ("ctrl+c", "ctrl+q", "ctrl+z")
_LEAVING = (*"1234567890", "tab", "shift+tab", "escape")
_TYPING_PAUSE = 0.5  # seconds without a key, before a dialog may open by itself
_NOTICEABLE = 0.15


class BaseApp(App[None], inherit_bindings=False):
    ALLOW_SELECT = False

    def __init__(self, theme: Theme, longest_paste: int) -> None:
        class Driver(SteadyDriver):
            encoding = theme.abilities.encoding

        Driver.longest_paste = longest_paste
        self.inks = theme
        super().__init__(driver_class=Driver)
        self.animation_level, self.scroll_sensitivity_y = "none", 1
        self.drafts: dict[str, str] = {}
        self.tasks: list[BackgroundTask] = []
        self.keys = InputQueue(self._handle, self.redraw)
        self.dismissed_notice = False
        """Whether the key in hand has cleared a notice."""
        self._message = ""
        self._dialogs: deque[tuple[float, Dialog]] = deque()  # each with when it was asked for
        self._asked_at = self._last_key = 0.0
        self._redraw_timer: asyncio.TimerHandle | None = None

    def catch_up(self) -> None:
        """Bring the screens into line with the state, which input has just changed."""

    def redraw(self) -> None:
        raise NotImplementedError

    @property
    def in_dialog(self) -> bool:
        return len(self.screen_stack) > 1 and self.screen.is_modal

    @property
    def busy(self) -> bool:
        """Whether what is showing has yet to catch up."""
        return self.keys.busy or bool(self.tasks or self._redraw_timer)

    def get_css_variables(self) -> dict[str, str]:
        return super().get_css_variables() | self.inks.css_variables

    def delay_update(self, delay: float = 0) -> None:
        """The palette asks for a pause in drawing, against a flicker that our painter has not."""

    def on_load(self) -> None:
        self._events = asyncio.get_running_loop()

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.InputEvent | events.Paste) or event.is_forwarded:
            return await super().on_event(event)
        key = event.key if isinstance(event, events.Key) else ""
        if key in _AT_ONCE:
            return await super().on_event(event)
        self._last_key = time.monotonic()
        return self.keys.put(event, leaves=key in _LEAVING)

    async def _handle(self, item: Item) -> None:
        try:
            if isinstance(item, events.Event):
                await self._deliver(item)
            else:
                await self._attempt(item)
            await settle(self)
            if self._show_next():
                await settle(self)
        except Exception as error:  # this runs outside Textual's own tasks
            self._handle_exception(error)

    async def _deliver(self, event: events.Event) -> None:
        self._asked_at = float("inf")
        if not isinstance(event, events.MouseUp):
            self.dismissed_notice, self._message = bool(self._message), ""
        if isinstance(event, events.MouseScrollUp | events.MouseScrollDown) and not self.in_dialog:
            event = events.Key("up" if isinstance(event, events.MouseScrollUp) else "down", None)
        if isinstance(event, events.Key) and not event.is_printable and len(self.workers):
            await self._searches_done()
        await super().on_event(event)
        if isinstance(event, events.MouseEvent):  # it goes to the widget under it, not the focus
            for widget, _ in self.screen.get_widgets_at(event.screen_x, event.screen_y):
                await settle(self, widget)
                break

    async def _searches_done(self) -> None:
        """The palette searches in a worker, and Enter must find its results."""
        while any(not worker.is_finished for worker in self.workers):
            await asyncio.sleep(0.002)
        await settle(self)

    async def _attempt(self, action: Callable[[], Any]) -> Any:
        try:
            result = action()
            return await result if inspect.isawaitable(result) else result
        except PendingError:
            self.keys.retry(action)
        except UserError as error:
            self.tell(str(error))
        return True

    async def run_action(self, action: Any, *args: Any, **kwargs: Any) -> bool:
        return bool(await self._attempt(partial(super().run_action, action, *args, **kwargs)))

    def do(self, action: Callable[[], object]) -> None:
        self.keys.put_first(action)

    def soon(self, action: Callable[[], object]) -> None:
        """From any thread: run something on the app's, in its turn."""
        with suppress(RuntimeError):  # the app has ended
            self._events.call_soon_threadsafe(self.call_later, self.keys.put, action)

    def tell(self, message: str) -> None:
        self._message = message

    @property
    def notice(self) -> Row:
        if not self.tasks or time.monotonic() - (task := self.tasks[-1]).began < _NOTICEABLE:
            return say(self._message) if self._message else []
        if task.progress is None:
            return say(f"{task.doing}…")
        shown = bar(task.progress, 30, "accent")
        return say(f"{task.doing} ", shown, f"{task.progress:5.0%}   Esc cancels")

    def open(self, dialog: Dialog) -> None:
        self._dialogs.append((self._asked_at, dialog))

    def _show_next(self) -> bool:
        """Returns whether another screen has come up."""
        before = self.screen
        self.catch_up()
        if self._dialogs and not self.in_dialog:
            asked_at, dialog = self._dialogs[-1]
            is_typing = self.focused or time.monotonic() - self._last_key < _TYPING_PAUSE
            if self._last_key <= asked_at or not is_typing:
                self._dialogs.pop()
                self.push_screen(dialog)
            elif not self.focused:
                self.set_timer(_TYPING_PAUSE, partial(self.keys.put, lambda: None))
        return self.screen is not before

    def in_background(
        self,
        doing: str,
        work: Callable[[Progress], T],
        done: Callable[[T], None],
        failed: Callable[[UserError], None] | None = None,
    ) -> None:
        def finish(task: BackgroundTask, outcome: Callable[[], None]) -> None:
            self.tasks, self._asked_at = [t for t in self.tasks if t is not task], task.began
            if not task.cancelled:
                outcome()

        task = BackgroundTask(doing, work, done, failed or (lambda error: self.tell(str(error))))
        self.tasks.append(task)
        task.start(lambda task, outcome: self.soon(partial(finish, task, outcome)))

    def cancel_reading(self) -> bool:
        """Returns whether anything was being read."""
        reading = [task for task in self.tasks if task.progress is not None]
        for task in reading:
            task.cancelled = True
            self.tasks.remove(task)
        return bool(reading)

    def redraw_in(self, seconds: float) -> None:
        """Redraw for a reason other than a key, no sooner than a slow link could carry it."""

        def redraw() -> None:
            self._redraw_timer = None
            self.call_later(self.redraw)

        if isinstance(self._driver, SteadyDriver):
            seconds = max(seconds, self._driver.animation_delay)
        if self._redraw_timer and self._redraw_timer.when() <= self._events.time() + seconds:
            return
        if self._redraw_timer:
            self._redraw_timer.cancel()
        self._redraw_timer = self._events.call_later(seconds, redraw)

    def action_suspend(self) -> None:
        if isinstance(self._driver, SteadyDriver):
            self._driver.pause()

    def show(self, frame: Composited) -> None:
        if isinstance(self._driver, SteadyDriver):
            self._driver.show(frame)

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        """Textual's hook for writing a frame. Our driver sends only the cells that changed."""
        if renderable is not None and screen.size:
            self.show(read_screen(screen, self.inks))

    def _handle_exception(self, error: Exception) -> None:
        """Once it is quitting, a job's answer or a room's news finds the screens already gone."""
        if self.return_code is None:
            super()._handle_exception(error)

    def _fatal_error(self) -> None:
        """Textual's own report prints every local variable, and so the user's data.

        This one goes to standard error, which for a guest is the host's log.
        """
        import traceback

        from rich.text import Text

        from tinylm_tui.display import visible

        lines = [
            *map(visible, traceback.format_exc().splitlines()),
            "Sorry, tinylm-tui has crashed.",
        ]
        self.error_console.soft_wrap = True  # whole lines, however narrow the terminal
        self.panic(Text("\n".join(lines), no_wrap=True, overflow="ignore"))
