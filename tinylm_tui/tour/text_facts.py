"""What the facts of Write, Layers and Chat are read from."""

from functools import cached_property

from tinylm_tui import stages, writers
from tinylm_tui.chat_jobs import Chat, Reply
from tinylm_tui.core.errors import UserError
from tinylm_tui.lessons.chat.marking import Tally
from tinylm_tui.lessons.chat.world import Query
from tinylm_tui.lessons.layers import Lens, logit_lens
from tinylm_tui.lessons.prompts import read_prompt
from tinylm_tui.lessons.writing import Guess, guess_at, write
from tinylm_tui.settings.chat import ChatSettings
from tinylm_tui.settings.texts import LayersSettings, WriteSettings
from tinylm_tui.workspace import Workspace


class Written:
    """It is made where a job can be waited for, and is then read inside one."""

    def __init__(self, workspace: Workspace, settings: WriteSettings | LayersSettings) -> None:
        self.writer = writers.writer(workspace, settings.model, getattr(settings, "context", 1))
        self._settings, self._seed, self._prompt = settings, workspace.seed, settings.prompt or ""
        if settings.prompt is None:
            self._prompt = writers.example(workspace, self.writer, settings.EXAMPLE_WORDS)

    @cached_property
    def next(self) -> Guess:
        """After all that has been written."""
        settings, writer = self._settings, self.writer
        assert isinstance(settings, WriteSettings)
        writing = writer.ask(
            write, settings.wanted(settings, self._prompt, writer.tokenizer, self._seed)
        )
        if not len((guess := writer.ask(guess_at, writing, len(writing.tokens))).odds.tokens):
            raise UserError("Nothing can follow this text.")
        return guess

    @cached_property
    def lens(self) -> Lens:
        return self.writer.ask(logit_lens, self.writer.ask(read_prompt, self._prompt).tokens)


class Said:
    """Likewise."""

    def __init__(self, workspace: Workspace, settings: ChatSettings) -> None:
        self.chat = Chat(workspace, settings, purpose="facts")
        self.world = self.chat.world

    @property
    def query(self) -> Query:
        if not (query := self.chat.asked[-1].query):
            raise UserError("The last question is not about one fact of the world.")
        return query

    @cached_property
    def reply(self) -> Reply:
        if not (reply := self.chat.reply(self.chat.chosen, exact=True)):
            raise UserError("That stage has not learned. Raise stages, or give it picks.")
        return reply

    @property
    def chance(self) -> float:
        _, guess = self.chat.chances(self.reply)
        return float(guess.odds.chances[guess.taken or 0])

    @cached_property
    def tally(self) -> Tally:
        chat = self.chat
        stage = None if chat.others else chat.stages[chat.chosen]
        if not (tally := stage and stages.tally_of(chat.workspace, chat.world, stage, wait=True)):
            raise UserError("Only a stage that has learned is marked on the world's questions.")
        return tally
