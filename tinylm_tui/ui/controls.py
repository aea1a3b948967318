"""Where each key goes, and the commands that work on every screen."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from tinylm_tui.core.dice import LARGEST_SEED
from tinylm_tui.files import access
from tinylm_tui.ui.deck import SCREENS
from tinylm_tui.ui.desk import Desk
from tinylm_tui.ui.dialogs.ask import Prompt, whole_number
from tinylm_tui.ui.dialogs.picker import Choice, Picker
from tinylm_tui.ui.lesson import commands_of, key

if TYPE_CHECKING:
    from tinylm_tui.tour.script import Step
    from tinylm_tui.ui.guide import Guide

_DIGITS = {str(number): screen for number, screen in enumerate(SCREENS, 1)}
_IMMEDIATE = ("ctrl+c", "ctrl+q", "ctrl+z")


class Controls:
    """What is rarely used is imported when it is first asked for, to keep the start quick."""

    def __init__(self, desk: Desk, tour: list[Step] | None) -> None:
        self._desk, self._tour = desk, tour
        self.commands = commands_of(self)
        self._by_key = {name: command for command in self.commands for name in command.keys}

    def press(self, pressed: str) -> None:
        desk = self._desk
        if pressed in _IMMEDIATE:
            return self._by_key[pressed].run()
        leaving = pressed in (*_DIGITS, "tab", "shift+tab", "escape")
        urgent = leaving and not desk.dialog and not desk.deck.lesson.claims(pressed)
        return desk.do(partial(self._route, pressed), urgent=urgent)

    def _route(self, pressed: str) -> None:
        desk, lesson = self._desk, self._desk.deck.lesson
        had_notice, desk.notice = bool(desk.notice), ""
        if dialog := desk.dialog:
            dialog.trouble, dialog.closed = "", pressed == "escape"
            if not dialog.closed:
                dialog.press(pressed)
        elif pressed == "escape" and desk.loader and desk.loader.busy:
            desk.loader.cancel()
        elif lesson.claims(pressed) and not (desk.touring and pressed in ("[", "]")):
            lesson.press(pressed)
        elif pressed in _DIGITS:
            desk.deck.show(_DIGITS[pressed])
        elif pressed in self._by_key:
            self._by_key[pressed].run()
        elif pressed == "escape" and desk.touring and not had_notice:
            self.toggle_tour()
        elif not lesson.press(pressed) and pressed in ("q", "Q"):
            desk.tell("To quit, press Ctrl+C or Ctrl+Q.")

    def paste(self, text: str) -> None:
        def route() -> None:
            if desk.dialog:
                desk.dialog.paste(text)
            elif not desk.deck.lesson.paste(text):
                desk.tell("To use pasted text as the data, press Ctrl+O and choose paste.")

        desk = self._desk
        desk.do(route)

    def _turn(self, by: int) -> None:
        deck = self._desk.deck
        deck.show(SCREENS[(SCREENS.index(deck.screen) + by) % len(SCREENS)])

    @key("tab")
    def next_screen(self) -> None:
        """Next screen."""
        self._turn(1)

    @key("shift+tab")
    def previous_screen(self) -> None:
        """Previous screen."""
        self._turn(-1)

    @key("?", "f1")
    def show_help(self) -> None:
        """Help and glossary."""
        from tinylm_tui.ui.dialogs.help import help_dialog

        deck = self._desk.deck
        lesson = deck.lesson
        self._desk.open(
            help_dialog(deck.screen.title(), lesson.about, lesson.commands, self.commands)
        )

    @key("ctrl+p")
    def show_palette(self) -> None:
        """Search all commands."""
        from tinylm_tui.ui.dialogs.help import key_names

        deck = self._desk.deck
        deck.lesson.editor = None
        commands = [c for c in deck.lesson.commands + self.commands if "ctrl+p" not in c.keys]
        choices = [Choice(command.help, command.run, key_names(command)) for command in commands]
        choices += [
            Choice(f"Go to {s.title()}", partial(deck.show, s), d) for d, s in _DIGITS.items()
        ]
        self._desk.open(Picker("Commands", choices))

    @key("f2", "\\")
    def show_source(self) -> None:
        """Show the code behind this screen."""
        from tinylm_tui.ui.dialogs.source import source_dialog

        self._desk.open(source_dialog(self._desk.deck.lesson.source()))

    @key("ctrl+o")
    def choose_data(self) -> None:
        """Open or paste your own data, or choose a bundled set."""
        from tinylm_tui.ui.loading import Loader

        desk = self._desk
        desk.loader = desk.loader or Loader(desk.workspace, desk, desk.shell.soon, desk.use)
        desk.loader.choose()

    @key("#")
    def change_seed(self) -> None:
        """Change the seed."""
        workspace = self._desk.deck.workspace

        def given(typed: str) -> None:
            workspace.reseed(whole_number(typed, "seed", 0, LARGEST_SEED))

        about = "The seed decides every roll of the dice. The same seed gives the same results."
        self._desk.open(Prompt("Seed", about, str(workspace.seed), given))

    @key("ctrl+s")
    def save(self) -> None:
        """Save a trained network as a checkpoint."""
        from tinylm_tui.ui.saving import save_checkpoint

        access.require()
        snapshots = self._desk.workspace.trained()
        if guide := self._desk.touring:
            snapshots |= {f"the tour's {m}": s for m, s in guide.deck.workspace.trained().items()}
        save_checkpoint(snapshots, self._desk)

    @key("ctrl+l")
    def load(self) -> None:
        """Load a checkpoint."""
        from tinylm_tui.ui.saving import open_checkpoint

        deck = self._desk.own_deck

        def opened(model: str) -> None:
            if self._desk.touring:
                self.toggle_tour()
            deck.show("train")
            deck.lesson.settings.model = model

        access.require()
        open_checkpoint(deck.workspace, self._desk, opened)

    @key("f3")
    def switch_theme(self) -> None:
        """Switch theme: dark, or light for a projector."""
        theme = self._desk.theme
        self._desk.theme = theme._replace(name="light" if theme.name == "dark" else "dark")

    def _guide(self) -> Guide:
        from tinylm_tui.tour.script import read_tour
        from tinylm_tui.ui.guide import Guide

        desk = self._desk
        desk.guide = desk.guide or Guide(self._tour or read_tour(""), desk.workspace, desk)
        return desk.guide

    @key("ctrl+t")
    def toggle_tour(self) -> None:
        """Start the tour, leave it, or come back to it."""
        guide = self._guide()
        if guide.active:
            guide.leave()
            self._desk.tell("You are back at your own screens. ] returns to the tour.")
        else:
            guide.resume()

    @key("]", "pagedown")
    def tour_forward(self) -> None:
        """Tour: next."""
        guide = self._guide()
        if not guide.active:
            guide.resume()
        elif not guide.forward():
            self._desk.tell(
                "That was the last step. Ctrl+T leaves the tour, and Ctrl+G picks any step."
            )

    @key("[", "pageup")
    def tour_back(self) -> None:
        """Tour: back."""
        if guide := self._desk.touring:
            guide.back()

    @key("ctrl+g")
    def tour_jump(self) -> None:
        """Tour: go to any step."""
        guide = self._guide()
        choices = [
            Choice(
                f"{number + 1:>2} {step.title}",
                partial(guide.go, number),
                step.scenes[0].screen.title(),
            )
            for number, step in enumerate(guide.steps)
        ]
        self._desk.open(Picker("Tour steps", choices))

    @key("ctrl+z")
    def suspend(self) -> None:
        """Suspend to the shell; fg comes back."""
        self._desk.shell.pause()

    @key("ctrl+c", "ctrl+q")
    def quit(self) -> None:
        """Quit."""
        self._desk.shell.end()
