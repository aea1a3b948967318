"""Which model, and which of my runs, guesses best on what it never saw? And can you beat it?"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar

from textual.binding import Binding

from tinylm_tui.core.baselines import KneserNey
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.model import loss
from tinylm_tui.lessons.game import Game, guessable, hidden_item
from tinylm_tui.lessons.scoreboard import Standing
from tinylm_tui.lessons.scores import score
from tinylm_tui.settings.lists import ScoresSettings
from tinylm_tui.standings import standings
from tinylm_tui.trainer.tracked import TrackedRun
from tinylm_tui.ui.dials import next_option
from tinylm_tui.ui.lesson_screen import LessonScreen
from tinylm_tui.ui.view import View
from tinylm_tui.ui.views.game import GameView
from tinylm_tui.ui.views.scores import MOST_COMPARED, ScoresView
from tinylm_tui.workspace import Entrant

_IN_THE_GAME = ("play", "give_up", "leave", "type")


class ScoresScreen(LessonScreen[ScoresSettings]):
    about = (
        "Every model here is tested on the same tenth of the data, which none learned from. "
        "A training loss far below the held-out loss means memorising. Each run that you train "
        "is listed by what sets it apart. In the game, you and a model each guess a hidden item "
        "letter by letter, and fewer guesses wins."
    )
    settings_type = ScoresSettings
    BINDINGS: ClassVar = [
        Binding("up", "move(-1)", "Choose the model above"),
        Binding("down,m,@", "move(1)", "Choose the model below"),
        Binding("enter", "give_up"),
        Binding("space,enter", "play", "Play Beat the model, against the chosen one"),
        Binding("escape", "leave"),
        Binding("v", "kind", "Switch between the models of the list and those of the text"),
        Binding("c", "compare", "Add the chosen run's curve to the chart, or take it off"),
        Binding("x", "axis", "Compare the curves by step, or by seconds"),
        Binding("s", "sample", "Sample from the chosen network"),
        Binding("t", "train", "Train the chosen run further"),
        Binding("n", "name", "Rename the chosen run"),
        Binding("d,delete", "delete", "Delete the chosen run"),
    ]

    @property
    def kind(self) -> str:
        return "list" if self.settings.game else self.settings.kind or self.workspace.latest_kind

    @property
    def _networks(self) -> dict[str, Entrant]:
        return self.workspace.networks(self.kind)

    @property
    def _keys(self) -> list[str]:
        pretrained = [*self.workspace.pretrained.processes][::-1] if self.kind == "text" else []
        return [*self.workspace.models_of(self.kind).counting, *self._networks, *pretrained]

    @property
    def chosen(self) -> str:
        key = self.workspace.key_of(self.settings.model or "")
        return key if key in self._keys else self._keys[-1]

    @property
    def standings(self) -> dict[str, Standing]:
        given = self.host.mirrored_standings(self.kind)
        return given if given and [*given] == self._keys else standings(self.workspace, self.kind)

    def _game(self) -> Game:
        workspace, settings = self.workspace, self.settings
        names, entrant = workspace.list.names, workspace.networks().get(self.chosen)
        if entrant and entrant.run and entrant.run.id == workspace.trainer.running:
            raise UserError(
                f"{entrant.label} is still training. Pause it first, or choose another."
            )
        model = entrant.network if entrant else workspace.list.counting_model(self.chosen)
        inputs = hidden_item(names, workspace.seed, settings.round), model
        fresh = workspace.jobs.get("game", inputs, partial(Game.about, *inputs))
        return fresh.after(settings.guesses, len(names.tokenizer))

    def view(self) -> View:
        settings, models = self.settings, self.workspace.list
        if settings.game:
            entrant = self.workspace.networks().get(self.chosen)
            rival = entrant.label if entrant else self.chosen
            game = GameView(
                self._game(), settings.results, models.names.tokenizer, rival, models.noun
            )
            return View(game.sentence(), game.hints(), game.draw)
        rows, data = self.standings, self.workspace.models_of(self.kind)
        view = ScoresView(rows, self.chosen, data.counted, data.noun, settings, self.plain)
        hints = [("↑↓", "choose"), ("v", "the list")]
        if self.kind == "list":
            hints = [("↑↓", "choose"), ("Space", "play it"), ("v", "the text")]
        if rows[self.chosen].curve:
            hints += [
                ("c", "curve"),
                *([("x", "axis")] if settings.compared else []),
                ("s", "sample"),
            ]
        if rows[self.chosen].is_run:
            hints += [("t", "train"), ("n", "name"), ("d", "delete")]
        return View(view.sentence(), hints, view.draw, data.loaded.label)

    def source(self) -> Sequence[Callable[..., Any]]:
        return [loss, score, KneserNey.chances]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "leave":
            return self.settings.game
        is_for_game = action.startswith(_IN_THE_GAME)
        applies = is_for_game if self.settings.game else action != "give_up"
        return applies and super().check_action(action, parameters)

    def action_move(self, by: int) -> None:
        self.change(model=next_option(self._keys, self.chosen, by))

    def action_click(self, place: int) -> None:
        self.change(model=self._keys[min(place, len(self._keys) - 1)])

    def _run(self) -> TrackedRun:
        if (entrant := self._networks.get(self.chosen)) and entrant.run:
            return entrant.run
        raise UserError(f"{self.chosen} is not one of your runs. Train one on screen 4.")

    def action_compare(self) -> None:
        key, networks = self.chosen, self._networks
        if key not in networks:
            raise UserError(f"{key} was not trained here, so it has no curve.")
        compared = [other for other in self.settings.compared if other in networks]
        compared.remove(key) if key in compared else compared.append(key)
        self.change(model=key, compared=tuple(compared[-MOST_COMPARED:]))

    def action_axis(self) -> None:
        self.change(by_seconds=not self.settings.by_seconds)

    def action_sample(self) -> None:
        if self.chosen in self.workspace.models_of(self.kind).counting:
            raise UserError("Screens 3 and 8 sample the counts. Here, choose a network first.")
        self.host.go_to("sample" if self.kind == "list" else "write", model=self.chosen)

    def action_kind(self) -> None:
        self.change(kind=next_option(["list", "text"], self.kind), model=None, compared=())

    def action_train(self) -> None:
        self.workspace.select(run := self._run())
        self.workspace.trainer.carry_on(self.workspace.claim(run))
        self.host.go_to("train", model=run.recipe.model, inside=False, rewound=None, sweep=None)

    def action_name(self) -> None:
        from tinylm_tui.ui.flows.runs import ask_name

        ask_name(self.host, self._run())

    def action_delete(self) -> None:
        from tinylm_tui.ui.flows.runs import ask_to_delete

        ask_to_delete(self.host, self._run())

    def _guessable(self, character: str) -> list[int]:
        return guessable(self.workspace.list.names.tokenizer, character)

    def takes(self, character: str) -> bool:
        is_tours = self.host.touring and character in "[]"
        return (
            self.settings.game
            and not is_tours
            and (character.isalpha() or bool(self._guessable(character)))
        )

    def action_type(self, code: int) -> None:
        game, tokens = self._game(), self._guessable(chr(code))
        if game.over:
            return self.action_play() if chr(code) == " " else None
        if not tokens:
            raise UserError(
                f'No {self.workspace.list.noun} has "{chr(code)}", so that guess is free.'
            )
        return self._guess(game.meant(tokens))

    def _guess(self, token: int | None) -> None:
        letters = self.workspace.list.names.tokenizer
        game = self._game().after(guesses := (*self.settings.guesses, token), len(letters))
        self.change(guesses=guesses)
        if game.over:
            item = letters.decode(game.answer)
            self.host.games_played.append((item, sum(game.player), sum(game.model)))

    async def paste(self, text: str) -> None:
        """On a slow link, quick guesses arrive all at once, as a paste does."""
        if not self.settings.game:
            return await super().paste(text)
        for character in reversed(text[:40]):
            self.host.do(partial(self.run_action, f"type({ord(character)})"))
        return None

    def action_give_up(self) -> None:
        if not self._game().over:
            self._guess(None)

    def action_play(self) -> None:
        if self.kind == "text":
            raise UserError("The game is played on the list. Press v to go there.")
        settings, game = self.settings, self._game()
        if not settings.game:
            self.change(model=self.chosen, game=True, results=())
        elif game.over:
            item = self.workspace.list.names.tokenizer.decode(game.answer)
            results = (*settings.results, (item, sum(game.player), sum(game.model)))
            self.change(round=settings.round + 1, guesses=(), results=results)

    def action_leave(self) -> None:
        self.change(game=False, round=self.settings.round + 1, guesses=())
