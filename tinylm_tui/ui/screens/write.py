"""How does a GPT continue my text?"""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from textual import events
from textual.binding import Binding

from tinylm_tui import writers
from tinylm_tui.core.dice import Dials
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.networks.transformer import Transformer
from tinylm_tui.core.sampling import Sampler
from tinylm_tui.jobs import PendingError
from tinylm_tui.lessons.writing import WORD_COUNTS, Writing, spell, surprises
from tinylm_tui.settings import LONGEST_PROMPT, MOST_WRITTEN, WORD_CONTEXTS
from tinylm_tui.settings.texts import Chosen, WriteSettings
from tinylm_tui.ui import dials
from tinylm_tui.ui.lesson_screen import LessonScreen
from tinylm_tui.ui.view import View
from tinylm_tui.ui.views.write import Side, WriteView
from tinylm_tui.writing_jobs import Page, is_at_work, marks_of, page_of

_TICK = 0.04
_FLAT_OUT = 100  # pieces a tick
_MOST_OWED = 9  # pieces: the surprises of more would need the model to read them again
_OWN = ("model", "prompt", "pieces", "context", "chosen")  # to each side
_TYPING = (
    ("Enter", "write on"),
    ("Esc", "stop typing"),
    ("Ctrl+J", "new line"),
    ("Ctrl+U", "clear"),
)


class WriteScreen(LessonScreen[WriteSettings]):
    about = (
        "A model writes one piece at a time: it gives every piece a chance, the die picks one, "
        "and the longer text is read again. Your own text is bold. The stronger a shade, the less "
        "the model expected that piece. It reads only what follows ▶. Underlined pieces are in a "
        "run of 30 characters, or of four words for the counts, that its training text has too."
    )
    settings_type = WriteSettings
    BINDINGS: ClassVar = [
        Binding("space", "stream(1)", "Let it write, or stop"),
        Binding("f", f"stream({_FLAT_OUT})", "Let it write flat out, or stop"),
        Binding("escape", "close_box"),
        Binding("escape", "stop"),
        Binding("/", "edit", "Type or edit the text"),
        Binding("r", "roll", "Roll the die once"),
        Binding("up", "option(-1)", "Choose the piece above"),
        Binding("down", "option(1)", "Choose the piece below"),
        Binding("enter", "take", "Take the chosen piece, and go on from there"),
        Binding("left", "move(-1)", "Look at the piece before"),
        Binding("right", "move(1)", "Look at the piece after"),
        Binding("home", "look(0)", "Look at the first piece"),
        Binding("end", "move(1000000)", "Go to the end"),
        Binding("backspace", "take_back", "Take back the last piece"),
        Binding("c", "clear", "Clear all that follows your own text"),
        Binding("u", "undo", "Undo the last change to the text, or redo it"),
        Binding("n", "new_rolls", "Write it again with new rolls"),
        Binding("m,@", "model", "Choose a model: a GPT, the word counts, or a pretrained one"),
        *dials.TEMPERATURE_KEYS,
        *dials.TOP_KEYS,
        *dials.context_keys("Count with one word less of context", "Count with one word more"),
        Binding("v", "split", "Put two models or two prompts side by side, or go back to one"),
        Binding("o", "other", "Go to the other side"),
        Binding("t", "train", "Train a GPT on the loaded text"),
    ]
    _ticking = False

    def _writer(self, side: WriteSettings) -> writers.Writer:
        return writers.writer(self.workspace, side.model, side.context)

    def _page(self, side: WriteSettings, *, exact: bool) -> Page:
        settings, writer, jobs = self.settings, self._writer(side), self.workspace.jobs
        prompt = side.prompt
        if prompt is None:
            prompt = writers.example(self.workspace, writer, side.EXAMPLE_WORDS)
        wanted = settings.wanted(side, prompt, writer.tokenizer, self.workspace.seed)
        is_active, running = side is settings, self.workspace.trainer.running
        is_changing = running is not None and writer.key.startswith(running)  # so never exact
        cursor, on_right = settings.cursor if is_active else None, is_active == settings.on_right
        page = page_of(jobs, on_right, writer, wanted, cursor, exact=exact and not is_changing)
        if exact and page.writer.key != writer.key:  # a key must not act on another's pieces
            raise PendingError
        return page

    @property
    def _here(self) -> Page:
        """A slow model is stopped where it has got to, so that no key waits for the rest."""
        if self._is_behind:
            shown = self._page(self.settings, exact=False).writing.wanted.rolled
            self.change(pieces=min(shown, self.settings.pieces))
        return self._page(self.settings, exact=True)

    @property
    def _is_behind(self) -> bool:
        page: Page | None = self.workspace.jobs.previous(("page", self.settings.on_right))
        is_slow = page is not None and page.writer.is_slow
        return (
            is_slow and page is not None and page.writing.wanted.rolled + 2 < self.settings.pieces
        )

    def _side(self, side: WriteSettings) -> Side:
        page = self._page(side, exact=False)
        writer, on_right = page.writer, (side is self.settings) == self.settings.on_right
        surprises, copied = marks_of(
            self.workspace.jobs, on_right, page, hurried=self.settings.stream > 1
        )
        return Side(
            label=writer.label,
            title=writer.title,
            data=writer.data,
            unit="word" if writer.key == WORD_COUNTS else "piece",
            tokenizer=writer.tokenizer,
            context=writer.context,
            writing=page.writing,
            guess=page.guess,
            roll=page.roll,
            surprises=surprises,
            copied=copied,
        )

    def view(self) -> View:
        settings = self.settings
        side, other = self._side(settings), self._side(settings.other) if settings.other else None
        view = WriteView(side, other, settings, self.box is not None, self.plain)
        hints = [
            ("Space", "stop" if settings.stream or self._is_behind else "write"),
            ("/", "type"),
            ("r", "roll"),
        ]
        hints += [("←→", "look back"), ("↑↓ Enter", "choose"), ("m", "model")]
        hints += [("o", "other side"), ("v", "one side")] if other else [("v", "side by side")]
        hints += [("- +", "temperature"), ("n", "new rolls"), ("t", "train your own")]
        return View(view.sentence(), hints, view.draw, side.data or side.label, _TYPING)

    def source(self) -> Sequence[Callable[..., Any]]:
        return [Sampler.write_one, Dials.reshape, Transformer.forward, surprises]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "stop":
            return self.settings.stream > 0 or self._is_behind
        return super().check_action(action, parameters)

    def _rewrite(self, **changes: Any) -> None:
        """Change the text, in a way that can be undone."""
        before = replace(self.settings, before=None, stream=0)
        self.change(cursor=None, option=None, stream=0, before=before, **changes)

    def _keep(self, writing: Writing, tokens: int, *added: int) -> None:
        """Keep so many tokens as they are, whatever the dials do next."""
        tokenizer, typed = self._writer(self.settings).tokenizer, min(tokens, writing.typed)
        prompt = writing.wanted.prompt if typed == writing.typed else "".join(writing.texts[:typed])
        chosen = (*writing.tokens[typed:tokens], *added)
        text = "".join(spell(tokenizer, "", chosen))
        self._rewrite(prompt=prompt, chosen=Chosen(tokenizer, chosen, text), pieces=0)

    async def action_edit(self) -> None:
        text = self._here.writing.text
        self._rewrite()
        await self.open_editor(
            text, max(LONGEST_PROMPT, len(text)), selected=self.settings.prompt is None
        )

    def edited(self, text: str) -> None:
        self.change(prompt=text, chosen=None, pieces=0)

    def on_text_editor_submitted(self) -> None:
        self.host.do(partial(self.action_stream, 1))

    async def paste(self, text: str) -> None:
        await self.action_edit()
        if self.box:
            self.box.post_message(events.Paste(text))

    def _roll(self, count: int) -> bool:
        """On each side that can go on. Returns whether any can."""

        def longer(side: WriteSettings) -> int:
            has_stopped = self._page(side, exact=True).writing.has_stopped
            return side.pieces if has_stopped else min(MOST_WRITTEN, side.pieces + count)

        settings = self.settings
        other = settings.other and replace(settings.other, pieces=longer(settings.other))
        self.change(pieces=longer(settings), other=other, cursor=None, option=None)
        return (self.settings.pieces, other) != (settings.pieces, settings.other)

    def action_roll(self) -> None:
        self.action_stop()
        if not self._roll(1) and self.settings.pieces >= MOST_WRITTEN:
            raise UserError(f"It writes {MOST_WRITTEN:,} pieces at most. Press c to clear them.")

    def action_stream(self, pieces: int) -> None:
        if self.settings.stream == pieces or self._is_behind:
            return self.action_stop()
        self.change(stream=pieces)
        if not self._ticking:
            self._tick()
        return None

    def action_stop(self) -> None:
        self.change(stream=0, pieces=self._here.writing.wanted.rolled)

    def _tick(self, owed: int = 1) -> None:
        self._ticking = False
        if not (stream := self.settings.stream):
            return
        with suppress(PendingError):  # a slow model sets its own pace
            if self.host.session.screen != self.lesson or not self._roll(max(stream, owed)):
                self.change(stream=0)
        self._ticking = True
        self._await_tick(0)

    def _await_tick(self, owed: int) -> None:
        """Each tick draws the screen. So those that find the model at work are saved up."""
        if owed and not is_at_work(self.workspace.jobs):
            self.host.do(partial(self._tick, min(owed, _MOST_OWED)))
        else:
            seconds = _TICK if self.settings.stream <= 1 else _TICK / 8
            asyncio.get_running_loop().call_later(seconds, self._await_tick, owed + 1)

    def action_option(self, by: int) -> None:
        guess, option = self._here.guess, self.settings.option
        option = (guess.taken or 0) if option is None else option
        self.change(option=max(0, min(option + by, len(guess.odds.tokens) - 1)), stream=0)

    def action_take(self, option: int | None = None) -> None:
        page = self._here
        place, (tokens, _), _, taken, *_ = page.guess
        if not len(tokens):
            raise UserError("There is nothing to choose from here.")
        option = next(o for o in (option, self.settings.option, taken, 0) if o is not None)
        self._keep(page.writing, place, int(tokens[min(option, len(tokens) - 1)]))

    def action_look(self, place: int) -> None:
        is_at_end = place >= len(self._here.writing.tokens)
        self.change(cursor=None if is_at_end else max(0, place), option=None, stream=0)

    def action_move(self, by: int) -> None:
        self.action_look(self._here.guess.place + by)

    def action_take_back(self) -> None:
        writing = self._here.writing
        if rolled := len(writing.tokens) - writing.first_rolled:
            self._rewrite(pieces=rolled - 1)
        elif writing.tokens:
            self._keep(writing, len(writing.tokens) - 1)

    def action_clear(self) -> None:
        self._rewrite(chosen=None, pieces=0)

    def action_undo(self) -> None:
        if before := self.settings.before:
            self._rewrite(**{name: getattr(before, name) for name in ("page", *_OWN)})

    def action_new_rolls(self) -> None:
        self._rewrite(
            page=self.settings.page + 1, pieces=self.settings.pieces or WriteSettings.pieces
        )

    def action_model(self) -> None:
        from tinylm_tui.ui.flows.models import choose_model

        def chosen(key: str) -> None:
            self.change(model=key, cursor=None, option=None)

        choose_model(self.host, {WORD_COUNTS: self.workspace.text.loaded.label}, chosen)

    def action_split(self) -> None:
        if self.settings.other:
            return self.change(other=None, on_right=False)
        page = self._here  # from now on the prompt stays, even if it was only an example
        prompt = (
            page.writing.wanted.prompt if self.settings.prompt is None else self.settings.prompt
        )
        self.change(prompt=prompt, model=page.writer.key)
        return self.change(other=replace(self.settings, before=None), on_right=True)

    def action_other(self) -> None:
        settings = self.settings
        if not (other := settings.other):
            raise UserError("There is only one side. Press v for two.")
        own = {name: getattr(other, name) for name in _OWN}
        self.change(**own, other=replace(settings, other=None, before=None), before=None)
        self.change(on_right=not settings.on_right, cursor=None, option=None)

    def action_train(self) -> None:
        run, trainer = self.workspace.run("gpt"), self.workspace.trainer
        if trainer.running != run.id:
            trainer.carry_on(self.workspace.claim(run))
        self.change(model=run.id if self.workspace.pretrained.processes else None)
        self.host.go_to("train", model="gpt", inside=False, rewound=None, sweep=None)

    def action_context(self, by: int) -> None:
        if self.settings.model != WORD_COUNTS:
            raise UserError("A GPT's context is set before it trains. Press m for the word counts.")
        self.change(context=dials.next_value(WORD_CONTEXTS, self.settings.context, by))

    def action_temperature(self, by: int) -> None:
        self.change(temperature=dials.next_value(dials.TEMPERATURES, self.settings.temperature, by))

    def action_top_k(self, by: int) -> None:
        size = len(self._writer(self.settings).tokenizer)
        self.change(top_k=dials.next_top_k(self.settings.top_k, size, by))

    def action_top_p(self, by: int) -> None:
        self.change(top_p=dials.next_top_p(self.settings.top_p, by))
