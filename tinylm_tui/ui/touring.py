"""The part of the app that runs tours."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, cast

from tinylm_tui.core.errors import UserError
from tinylm_tui.session import Session
from tinylm_tui.ui.base_app import BaseApp
from tinylm_tui.ui.host import Host
from tinylm_tui.ui.screens import settings_type
from tinylm_tui.ui.start import Start

if TYPE_CHECKING:
    from tinylm_tui.tour.player import Tour

GIVEN = "given"
"""The name of the tour that the app was started with, unless that is a bundled one."""


class TouringApp(BaseApp):
    own: Session
    _start: Start
    tours: dict[str, Tour]
    """Those that have been opened, by name. Each keeps its place and its answers."""
    tour: Tour | None = None
    """The latest."""

    @property
    def touring(self) -> Tour | None:
        return self.tour if self.tour and self.tour.active else None

    @property
    def session(self) -> Session:
        return tour.session if (tour := self.touring) else self.own

    def tour_named(self, name: str) -> Tour:
        """Make it the latest tour. It shows once it is resumed, or sent to a step."""
        from tinylm_tui.tour.player import Tour
        from tinylm_tui.tour.script import read_bundled

        if name not in self.tours:
            given = self._start.tour if name == self._given_name else None
            steps = given or read_bundled(name, settings_type)
            self.tours[name] = Tour(name, steps, self.own.workspace)
        if self.tour is not self.tours[name]:
            self.leave_tour()
        self.tour = self.tours[name]
        return self.tour

    @property
    def _given_name(self) -> str | None:
        return (self._start.tour[0].tour or GIVEN) if self._start.tour else None

    def open_given_tour(self) -> None:
        if name := self._given_name:
            self.tour_named(name).resume()

    def leave_tour(self) -> None:
        if tour := self.touring:
            tour.leave()

    def _resume(self) -> None:
        if self.tour:
            self.tour.resume()
        else:
            self.action_choose_tour()

    def action_choose_tour(self) -> None:
        from tinylm_tui.tour.script import BUNDLED
        from tinylm_tui.ui.dialogs.menu import TourMenu
        from tinylm_tui.ui.dialogs.picker import Choice

        def begin(name: str) -> None:
            self.tour_named(name).resume()

        titles = {GIVEN: "This room's own tour"} if self._given_name == GIVEN else {}
        titles |= {name: bundled.title for name, bundled in BUNDLED.items()}
        choices = [Choice(title, partial(begin, name)) for name, title in titles.items()]
        about = "Each step sets up a real screen, which you can use. No tour needs another first."
        self.open(TourMenu(cast(Host, self), "Tours", about, choices))

    def action_toggle_tour(self) -> None:
        if self.touring:
            self.leave_tour()
            self.tell("You are back at your own screens. ] returns to the tour.")
        else:
            self._resume()

    def action_tour_forward(self) -> None:
        if not (tour := self.touring):
            return self._resume()
        if tour.forward():
            return None
        if following := tour.steps[-1].leads_to:
            return self.tour_named(following).go(0)
        raise UserError(
            "That was the last step. Esc leaves the tour, and Ctrl+G picks any step or tour."
        )

    def action_tour_back(self) -> None:
        if tour := self.touring:
            tour.back()

    def action_tour_jump(self) -> None:
        from tinylm_tui.tour.script import FIRST
        from tinylm_tui.ui.dialogs.picker import Choice, Picker

        tour = self.tour or self.tour_named(FIRST)
        choices = [
            Choice(f"{n + 1:>2} {step.title}", partial(tour.go, n), step.scenes[0].screen.title())
            for n, step in enumerate(tour.steps)
        ]
        choices.append(Choice("   Another tour", self.action_choose_tour))
        self.open(Picker(cast(Host, self), "Tour steps", choices))

    def action_predict(self) -> None:
        from tinylm_tui.ui.dialogs.menu import Menu
        from tinylm_tui.ui.dialogs.picker import Choice
        from tinylm_tui.ui.dialogs.prompt import Prompt

        if not (tour := self.touring) or not (question := tour.question):
            raise UserError("There is no question just now. ] goes on with a tour.")
        tour.insist_on_open()
        host, asked = cast(Host, self), "".join(words for words, _ in tour.caption.parts)
        title, given = f"Predict: {tour.caption.title}", tour.answers.get(tour.position[0], "")
        if question.kind != "choice":
            return self.open(
                Prompt(host, f"Predict: {tour.caption.title}", asked, given, tour.answer)
            )
        choices = [Choice(choice, partial(tour.answer, choice)) for choice in question.choices]
        first = question.choices.index(given) if given else 0
        return self.open(Menu(host, title, asked, choices, first))
