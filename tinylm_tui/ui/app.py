"""The app: its screens, and the commands that work on all of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

from textual.binding import Binding
from textual.screen import Screen

from tinylm_tui.core.dice import LARGEST_SEED
from tinylm_tui.files import access
from tinylm_tui.files.reading import LoadedNames, LoadedText
from tinylm_tui.screen_names import SCREENS
from tinylm_tui.session import Session
from tinylm_tui.ui import page
from tinylm_tui.ui.dials import next_option
from tinylm_tui.ui.host import Role
from tinylm_tui.ui.lesson_screen import LessonScreen
from tinylm_tui.ui.screens import screen_class, settings_type
from tinylm_tui.ui.start import Start
from tinylm_tui.ui.terminal.abilities import Abilities
from tinylm_tui.ui.terminal.composited import read_rows
from tinylm_tui.ui.theme import Theme
from tinylm_tui.ui.touring import TouringApp
from tinylm_tui.ui.warm_up import warm_up
from tinylm_tui.ui.widgets import chrome
from tinylm_tui.ui.widgets.cells import Rows
from tinylm_tui.workspace import Workspace

if TYPE_CHECKING:
    from tinylm_tui.autosave import Autosave
    from tinylm_tui.lessons.scoreboard import Standing

_LAST_WRITES = 30  # seconds


class TinyLM(TouringApp):
    """The `Host` of screens and dialogs. What is rarely used is imported when it is asked for."""

    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # it is opened by our own binding, as any dialog is
    BINDINGS: ClassVar = [
        *(
            Binding(str((place + 1) % 10), f"screen({place})", f"Go to {name.title()}")
            for place, name in enumerate(SCREENS)
        ),
        Binding("tab", "next_screen(1)", "Next screen"),
        Binding("shift+tab", "next_screen(-1)", "Previous screen"),
        Binding("?,f1", "help", "Help and glossary"),
        Binding("ctrl+p", "palette", "Search all commands"),
        Binding("f2,\\", "source", "Show the code behind this screen"),
        Binding("ctrl+o", "choose_data", "Open or paste your own data, or choose a bundled set"),
        Binding("#", "seed", "Change the seed"),
        Binding("ctrl+s", "save", "Save a run as a checkpoint"),
        Binding("ctrl+l", "load", "Load a checkpoint, or earlier work"),
        Binding("f3", "switch_theme", "Switch theme: dark, or light for a projector"),
        Binding("ctrl+t", "toggle_tour", "Start a tour, leave it, or come back to it"),
        Binding("],pagedown", "tour_forward", "Tour: next"),
        Binding("[,pageup", "tour_back", "Tour: back"),
        Binding("ctrl+g", "tour_jump", "Tour: go to any step, or to another tour"),
        Binding("!", "predict", "Tour: answer the question"),
        Binding("ctrl+z", "suspend", "Suspend to the shell; fg comes back", priority=True),
        Binding("ctrl+c,ctrl+q", "quit", "Quit", priority=True),
        Binding("escape", "escape"),
        Binding("q,Q", "not_quit"),
    ]

    def __init__(self, start: Start, abilities: Abilities, ready: Workspace | None = None) -> None:
        """`ready` is the workspace of `start`, if one has been made beforehand."""
        super().__init__(Theme(start.theme, abilities), start.limits.pasted_characters)
        workspace = ready or start.workspace()
        workspace.trainer.changed = self._trained
        workspace.jobs.finished = workspace.pretrained.jobs.finished = self._job_finished
        if start.pretrained:
            workspace.pretrained.open(start.pretrained, start.shared_model)
        workspace.closed = self._run_closed
        self.own = Session(workspace, start.screen)
        self._start, self.tours = start, {}
        self._lessons: dict[str, LessonScreen[Any]] = {}
        self.games_played: list[tuple[str, int, int]] = []
        self._showing: Session | None = None
        self.tell(start.greeting)

    @property
    def role(self) -> Role:
        return "alone"

    @property
    def placard(self) -> str:
        return ""

    def mirrored_standings(self, kind: str) -> dict[str, Standing] | None:
        return None

    def drop_mirrored(self) -> bool:
        return False

    def room_bar(self, width: int) -> Rows:
        return []

    @property
    def lesson(self) -> LessonScreen[Any]:
        if (name := self.session.screen) not in self._lessons:
            self._lessons[name] = screen_class(name)(name, self)
            self.install_screen(self._lessons[name], name)
        return self._lessons[name]

    @property
    def busy(self) -> bool:
        preparing = self.touring is not None and self.touring.preparing
        workspace = self.session.workspace
        return super().busy or preparing or workspace.jobs.busy or workspace.pretrained.jobs.busy

    @cached_property
    def autosave(self) -> Autosave | None:
        """A guest keeps nothing."""
        from tinylm_tui.autosave import Autosave
        from tinylm_tui.files.store import Store

        def failed(why: str) -> None:
            self.soon(partial(self.tell, f"Your work could not be kept. {why}"))

        return None if access.is_locked() else Autosave(Store(), failed)

    def get_default_screen(self) -> Screen[Any]:
        self.open_given_tour()
        return Screen()

    async def on_mount(self) -> None:
        self._showing = self.session
        if tour := self.touring:
            tour.refresh()
        await self.push_screen(self.lesson)
        self.set_timer(0.2, self._after_first_screen)

    def _after_first_screen(self) -> None:
        def found(count: int) -> None:
            if count and not self.notice and not self.touring:
                self.tell("Your earlier work was kept. Ctrl+L lists it.")

        warm_up(self.own.workspace)
        if autosave := self.autosave:
            self.in_background("Looking for earlier work", lambda _: autosave.store.count(), found)
            for loaded in (self._start.names, self._start.text):
                autosave.keep_pasted(loaded)

    def catch_up(self) -> None:
        if self.in_dialog:
            return
        if self._showing is not self.session or self.screen is not self.lesson:
            for lesson in self._lessons.values():
                lesson.close_box()
        self._showing = self.session
        if self.screen is not self.lesson:
            self.put_up_lesson()

    def put_up_lesson(self) -> None:
        self.switch_screen(self.lesson)
        self.lesson.redraw()  # now, since Textual takes four times as long
        self.show_lesson()

    def show_lesson(self) -> None:
        self.show(read_rows(self.lesson.rows, self.size.width, self.inks))

    def redraw(self) -> None:
        if self.tasks:
            self.redraw_in(0.1)
        if tour := self.touring:
            tour.refresh()
        if not self.in_dialog and self.screen_stack:
            self.lesson.redraw()

    def backdrop(self, hints: chrome.Hints) -> Rows:
        self.lesson.redraw()
        tabs, *middle = self.lesson.rows
        return [tabs, *chrome.faded(middle[:-1]), page.footer(self, hints, [], self.size.width)]

    def _trained(self) -> None:
        self._keep_runs()
        self.redraw_in(0)

    def _job_finished(self) -> None:
        training = self.own.workspace.trainer.running
        with suppress(RuntimeError):  # the app has ended
            self._events.call_soon_threadsafe(
                *((self.redraw_in, 0) if training else (self.call_later, self.redraw))
            )

    def _run_closed(self, label: str) -> None:
        self._keep_runs()
        if self.autosave:
            self.tell(f"To make room, {label} was closed. Ctrl+L opens it again.")
        else:
            self.tell(f"To make room, your oldest run, {label}, was dropped.")

    def _keep_runs(self) -> None:
        workspace = self.own.workspace
        if self.autosave:
            self.autosave.keep_runs(workspace.runs(), workspace.trainer.running)

    def keep_everything(self) -> None:
        """However the app has ended. This blocks."""
        self.own.workspace.trainer.close()
        for name in [*self.own.workspace.pretrained.processes]:
            self.own.workspace.pretrained.close(name)
        self._keep_runs()
        if self.autosave:
            self.autosave.flush()
        for task in self.tasks:
            task.finish(_LAST_WRITES)

    def go_to(self, screen: str, /, **settings: Any) -> None:
        session = self.session
        session.screen = screen
        session.settings[screen] = replace(
            session.settings.get(screen) or settings_type(screen)(), **settings
        )

    def use(self, loaded: LoadedNames | LoadedText) -> None:
        self.own.workspace.use(loaded)
        kind = "text" if isinstance(loaded, LoadedText) else "list"
        self.own = replace(
            self.own, settings={s: v for s, v in self.own.settings.items() if SCREENS[s] != kind}
        )
        if self.touring and self.tour:
            self.tour.resume()
        if self.autosave:
            self.autosave.keep_pasted(loaded)
        self.tell(loaded.account)
        warm_up(self.own.workspace)

    def rename(self, run_id: str, label: str) -> None:
        self.own.workspace.rename(run_id, label)
        self._keep_runs()

    def delete(self, run_id: str) -> None:
        self.own.workspace.delete(run_id)
        if self.autosave:
            self.autosave.delete_run(run_id)

    def action_screen(self, place: int) -> None:
        self.session.screen = list(SCREENS)[place]

    def action_next_screen(self, by: int) -> None:
        self.session.screen = next_option(list(SCREENS), self.session.screen, by)

    def action_escape(self) -> None:
        if not self.cancel_reading() and self.touring and not self.dismissed_notice:
            self.action_toggle_tour()

    def action_not_quit(self) -> None:
        self.tell("To quit, press Ctrl+C or Ctrl+Q.")

    def action_help(self) -> None:
        from tinylm_tui.ui.dialogs.help import help_dialog

        self.open(help_dialog(self, self.lesson, self.BINDINGS))

    def action_source(self) -> None:
        from tinylm_tui.ui.dialogs.help import source_dialog

        self.open(source_dialog(self, self.lesson.source()))

    def more_commands(self) -> Mapping[str, Callable[..., None]]:
        """Those of the palette that have no key."""
        from tinylm_tui.ui.flows.exports import EXPORTS

        return EXPORTS

    def action_palette(self) -> None:
        from tinylm_tui.ui.dialogs.palette import Palette

        self.lesson.close_box()
        self.push_screen(Palette(self, self.lesson, self.more_commands()))

    def action_choose_data(self) -> None:
        from tinylm_tui.ui.flows.data import choose_data

        choose_data(self)

    def action_save(self) -> None:
        from tinylm_tui.ui.flows.runs import save_checkpoint

        save_checkpoint(self)

    def action_load(self) -> None:
        from tinylm_tui.ui.flows.earlier_work import list_earlier_work

        list_earlier_work(self)

    def action_seed(self) -> None:
        from tinylm_tui.ui.dialogs.prompt import Prompt, whole_number

        workspace = self.session.workspace

        def given(typed: str) -> None:
            workspace.reseed(whole_number(typed, "seed", 0, LARGEST_SEED))

        about = "The seed decides every roll of the dice. The same seed gives the same results."
        self.open(Prompt(self, "Seed", about, str(workspace.seed), given))

    def action_switch_theme(self) -> None:
        self.inks = self.inks._replace(name="light" if self.inks.name == "dark" else "dark")
        self.refresh_css(animate=False)
