"""A conversation as jobs. Only the questions are kept: every answer is the model's, afresh."""

from functools import partial
from typing import NamedTuple

from tinylm_tui import stages, writers
from tinylm_tui.core.chat import Message
from tinylm_tui.core.dice import Dials, sample_seeds
from tinylm_tui.jobs import Jobs
from tinylm_tui.lessons.chat.marking import Mark, answer_length, sentence_start
from tinylm_tui.lessons.chat.prompts import has_template, prompt_for
from tinylm_tui.lessons.chat.understanding import Reader, Understood, as_note
from tinylm_tui.lessons.writing import Guess, Wanted, Writing, guess_at, write
from tinylm_tui.settings.chat import ChatSettings
from tinylm_tui.workspace import Workspace
from tinylm_tui.writers import Writer

_LONGEST_ANSWER = 80  # tokens, from a model that is not the world's


class Script(NamedTuple):
    """All that decides a conversation, but for the model."""

    system: str
    questions: tuple[str, ...]
    dials: Dials
    seed: int
    longest: int


class Turn(NamedTuple):
    writing: Writing
    forgotten: int

    @property
    def texts(self) -> tuple[str, ...]:
        """The answer's."""
        return self.writing.texts[self.writing.first_rolled :]

    @property
    def answer(self) -> str:
        return "".join(self.texts)


class Conversation(NamedTuple):
    writer: Writer
    script: Script
    turns: tuple[Turn, ...]
    is_tuned: bool

    @property
    def is_over(self) -> bool:
        return len(self.turns) == len(self.script.questions) and self.has_answered

    @property
    def has_answered(self) -> bool:
        last = self.turns[-1]
        return last.writing.has_stopped or len(last.texts) >= self.script.longest


class Reply(NamedTuple):
    """One model's side of the conversation."""

    conversation: Conversation
    mark: Mark | None
    """Of its last answer, once that is whole, if the question is about one fact."""


def _go_on(writer: Writer, script: Script, earlier: Conversation | None) -> Conversation:
    """To the end, or for a slow model only a little further, so that its answer streams."""
    turns, messages = [], [Message("system", script.system)] if script.system else []
    known = earlier.turns if earlier else ()
    seeds = sample_seeds(script.seed, 0, len(script.questions)).tolist()
    is_tuned = earlier.is_tuned if earlier else writer.is_slow and writer.ask(has_template)
    for place, (question, seed) in enumerate(zip(script.questions, seeds, strict=True)):
        messages.append(Message("user", question))
        tokens, forgotten = writer.ask(prompt_for, messages, script.longest)
        wanted = Wanted("", tokens, script.longest, seed, script.dials)
        old = known[place] if place < len(known) else None
        old = old if old and old.writing.wanted.continues(wanted) else None
        if old and (old.writing.has_stopped or len(old.texts) >= script.longest):
            turns.append(old)
        else:
            rolled = (len(old.texts) if old else 0) + writer.tokens_at_once
            wanted = wanted._replace(rolled=min(rolled, script.longest))
            turns.append(Turn(writer.ask(write, wanted, old and old.writing), forgotten))
            if writer.is_slow:
                break
        messages.append(Message("assistant", turns[-1].answer))
    return Conversation(writer, script, tuple(turns), is_tuned)


def _converse(
    jobs: Jobs, purpose: str, writer: Writer, script: Script, exact: bool
) -> Conversation:
    slot = "chat", purpose, writer.key
    while True:
        last: Conversation | None = jobs.previous(slot)
        earlier = last if last and last.writer.model is writer.model else None
        is_same = earlier is not None and earlier.script == script
        if earlier and is_same and earlier.is_over:
            return earlier
        # The question changes as the answer grows, so that each step is asked for once.
        key = (
            writer.model,
            script,
            earlier.turns[-1].writing.wanted if earlier and is_same else None,
        )
        found = (jobs.get if exact else jobs.latest)(
            slot, key, partial(_go_on, writer, script, earlier)
        )
        if found is last:
            return found


class Chat:
    """What Chat shows at one setting. The tour's facts are read from it too."""

    def __init__(self, workspace: Workspace, settings: ChatSettings, purpose: str = "") -> None:
        """Each `purpose` has jobs of its own, so that two do not replace each other's answers."""
        self.workspace, self.settings, self._purpose = workspace, settings, purpose
        self.reader: Reader = stages.reader_of(workspace, settings.facts, settings.skew)
        self.world, self.notes = self.reader.world, settings.all_notes(self.reader)
        self.typed = settings.questions(self.reader)
        self.asked: list[Understood] = self.reader.read(self.typed, self.notes)
        self.others = writers.assistants(workspace, settings.model)
        """The models that are talked to instead of the stages, if any."""
        self.stages = [] if self.others else stages.stages_of(workspace, self.world)
        self.stages[settings.stages :] = [
            stages.Stage(s.name) for s in self.stages[settings.stages :]
        ]

    @property
    def chosen(self) -> int:
        if self.others:
            return self.settings.side % len(self.others)
        return [stage.name for stage in self.stages].index(self.settings.stage)

    def writer(self, place: int) -> Writer | None:
        if self.others:
            return self.others[place]
        name, network = self.stages[place].name, self.stages[place].network
        return writers.unsourced(name, name, "", network) if network else None

    def _script(self, place: int, writer: Writer) -> Script:
        settings, notes = self.settings, self.notes
        dials, seed = Dials(settings.temperature), self.workspace.seed + settings.page
        if not self.others and (network := self.stages[place].network):
            questions = tuple(question.text for question in self.asked)
            longest = answer_length(self.world.facts, network)
            return Script(notes and as_note(notes), questions, dials, seed, longest)
        first = f"{notes}\n\n{self.typed[0]}" if notes else self.typed[0]
        longest = min(_LONGEST_ANSWER, writer.context)
        return Script(settings.system, (first, *self.typed[1:]), dials, seed, longest)

    def reply(self, place: int, *, exact: bool = False) -> Reply | None:
        """None for a stage that has yet to begin."""
        if (writer := self.writer(place)) is None:
            return None
        script = self._script(place, writer)
        conversation = _converse(self.workspace.jobs, self._purpose, writer, script, exact)
        query, last = self.asked[-1].query, conversation.turns[-1]
        if not (query and conversation.is_over and conversation.script == script):
            return Reply(conversation, None)
        mark = self.reader.marker.mark(query, last.answer, ended=last.writing.has_stopped)
        if writer.is_slow and mark == "wrong" and not self.notes:
            mark = "invented"  # a real model has never read the world's text
        return Reply(conversation, mark)

    def chances(self, reply: Reply) -> tuple[str, Guess]:
        """Where the last answer gives its fact, or else at its start, with the words before.

        A pretrained stage gives none, so it is shown the start of the text's own sentence.
        """
        writer, turn, query = (
            reply.conversation.writer,
            reply.conversation.turns[-1],
            self.asked[-1].query,
        )

        def work() -> tuple[str, Guess]:
            if query and writer.key == "pretrain":
                start = sentence_start(self.world, query)
                writing = writer.ask(write, Wanted(start, (), 1, 0, Dials(0)))
                return start.partition(". ")[2], writer.ask(guess_at, writing, writing.typed)
            place = self.reader.marker.place_of_value(query, turn.texts) if query else 0
            guess = writer.ask(guess_at, turn.writing, turn.writing.first_rolled + place)
            return "".join(turn.texts[:place]), guess

        return self.workspace.jobs.latest(
            ("chances", self._purpose, writer.key), (writer.model, turn, query), work
        )
