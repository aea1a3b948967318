"""How does a text finisher become an assistant, and why does it make things up?"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar

from textual import events
from textual.binding import Binding

from tinylm_tui import stages
from tinylm_tui.chat_jobs import Chat
from tinylm_tui.core.chat import transcript
from tinylm_tui.core.data.facts import Facts
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.networks.preferences import preference_loss
from tinylm_tui.core.snapshot import STAGES
from tinylm_tui.lessons.chat.marking import Marker
from tinylm_tui.lessons.chat.picks import PAIRS, PLAIN, PLEASING, SKIPPED
from tinylm_tui.lessons.chat.stages import conversations
from tinylm_tui.settings import LONGEST_TYPED
from tinylm_tui.settings.chat import LONGEST_NOTES, MOST_QUESTIONS, ChatSettings
from tinylm_tui.ui import dials
from tinylm_tui.ui.chat_page import next_stage, page_of
from tinylm_tui.ui.lesson_screen import LessonScreen
from tinylm_tui.ui.view import View

_DRAFT = "chat question"
_SKEW = 0.5


class ChatScreen(LessonScreen[ChatSettings]):
    about = (
        "One small GPT goes through the stages that make an assistant. It pretrains on a text "
        "about made-up creatures, is tuned to answer about half of them (taught), then to decline "
        "for strangers, and then on your preferences. We know the truth, so each answer is marked. "
        "The untaught creatures, and these strangers, are in no tuning question. A real assistant "
        "goes through the same kinds of stage, with far more weights and text."
    )
    settings_type = ChatSettings
    BINDINGS: ClassVar = [
        Binding("space", "train", "Train the next stage, or pause it"),
        Binding("/", "edit", "Ask a further question"),
        Binding("n", "edit(True)", "Ask a question in a new conversation"),
        Binding("left", "move(-1)", "The suggested question before, or example; take a pick back"),
        Binding("right", "move(1)", "The next suggested question, or example; skip a pair"),
        Binding("up", "step(-1)", "Choose the stage above, or the other model"),
        Binding("down", "step(1)", "Choose the stage below"),
        Binding("t", "pane('tokens')", "Show the conversation as the model sees it: tokens"),
        Binding("e", "pane('example')", "Show an example of what the stage learns from"),
        Binding("p", "pane('pick')", "Pick the better of two answers, for prefer to learn from"),
        Binding("a", f"pick('{PLAIN}')", "Pick the first answer"),
        Binding("b", f"pick('{PLEASING}')", "Pick the second answer"),
        Binding("escape", "close_box"),
        Binding("escape", "shut"),
        Binding("l", "look_up", "Look the fact up, and put it in the context as a note"),
        Binding("o", "notes", "Type or paste notes of your own into the context"),
        Binding("s", "system", "Edit a pretrained model's system prompt"),
        Binding("w", "world", "Read the world's text, and its facts"),
        Binding("f", "fact", "Add or change a fact"),
        Binding("x", "skew", "Skew the world: move half the creatures to one home, or back"),
        Binding("m,@", "model", "Choose the stages, another GPT, or pretrained models"),
        Binding("r", "roll", "Roll again, which matters above temperature 0"),
        *dials.TEMPERATURE_KEYS,
    ]
    _afresh = False

    @property
    def _chat(self) -> Chat:
        return Chat(self.workspace, self.settings)

    @property
    def _stages_chat(self) -> Chat:
        if (chat := self._chat).others:
            raise UserError("That is for the small GPT's stages. Press m to go back to them.")
        return chat

    def view(self) -> View:
        typing = ("new" if self._afresh else "you") if self.box else ""
        return page_of(self._chat, typing, plain=self.plain)

    def source(self) -> Sequence[Callable[..., Any]]:
        return [transcript, conversations, preference_loss, Marker.mark]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "shut":
            return self.settings.pane != "marks" and not self.host.touring
        return super().check_action(action, parameters)

    def action_shut(self) -> None:
        self.change(pane="marks")

    def action_train(self) -> None:
        chat, trainer = self._stages_chat, self.workspace.trainer
        if any(stage.run and stage.run.id == trainer.running for stage in chat.stages):
            return trainer.pause()
        name = next_stage(chat)
        if (
            name == "prefer"
            and not self.settings.picks.strip(SKIPPED)
            and self.settings.pane != "pick"
        ):
            return self.action_pane("pick")
        run = stages.run_for(self.workspace, chat.world, name, self.settings.picks)
        if run.step >= run.goal:
            raise UserError("Every stage has learned. Press p to pick more, or f to change a fact.")
        trainer.carry_on(self.workspace.claim(run), hurried=True)
        shown = max(self.settings.stages, STAGES.index(name) + 1)
        return self.change(stage=name, stages=shown, pane="marks")

    async def action_edit(self, afresh: bool = False) -> None:
        if not afresh and len(self._chat.typed) >= MOST_QUESTIONS:
            raise UserError(
                f"A conversation has {MOST_QUESTIONS} questions at most. Press n for a new one."
            )
        self._afresh = afresh
        await self.open_box(self.host.drafts.get(_DRAFT, ""), LONGEST_TYPED, selected=False)

    def edited(self, text: str) -> None:
        self.host.drafts[_DRAFT] = text

    def on_input_submitted(self) -> None:
        if question := " ".join(self.host.drafts.pop(_DRAFT, "").split()):
            self._ask(question, afresh=self._afresh)

    def _ask(self, question: str, *, afresh: bool) -> None:
        pane = "tokens" if self.settings.pane == "tokens" else "marks"
        if afresh:
            self.change(asked=question, suggested=False, follow_up=False, pane=pane)
        else:
            self.change(asked=f"{self.settings.asked}\n{question}", pane=pane)

    async def paste(self, text: str) -> None:
        """More than a question's worth is notes."""
        if len(text) > LONGEST_TYPED or "\n" in text.strip().replace("\r", "\n"):
            return self.action_notes(text)
        await self.action_edit()
        if self.box:
            self.box.post_message(events.Paste(text))
        return None

    def action_move(self, by: int) -> None:
        settings = self.settings
        if settings.pane == "pick" and not self._chat.others:
            return self.action_pick(SKIPPED) if by > 0 else self.change(picks=settings.picks[:-1])
        question = (settings.question + by) % len(settings.suggestions(self._chat.world))
        return self.change(question=question, suggested=True, follow_up=False, asked="")

    def action_step(self, by: int) -> None:
        self.action_choose(self._chat.chosen + by)

    def action_choose(self, place: int) -> None:
        if self._chat.others:
            return self.change(side=place)
        pane = "marks" if self.settings.pane == "pick" else self.settings.pane
        return self.change(stage=STAGES[place % len(STAGES)], pane=pane)

    def action_pane(self, pane: str) -> None:
        if pane == self.settings.pane:
            return self.action_shut()
        chat = self._chat if pane == "tokens" else self._stages_chat
        if pane == "pick":
            stages.pairs_for(self.workspace, chat.world)
            self.change(stage="prefer", stages=len(STAGES))
        return self.change(pane=pane)

    def action_pick(self, letter: str) -> None:
        if self.settings.pane != "pick":
            return self.action_pane("pick")
        return self.change(picks=(self.settings.picks + letter)[:PAIRS])

    def action_look_up(self) -> None:
        if not self.settings.looked_up and not self._chat.asked[0].query:
            raise UserError("The first question is not about the world. Press o to write a note.")
        self.change(looked_up=not self.settings.looked_up)

    def action_notes(self, pasted: str = "") -> None:
        from tinylm_tui.ui.dialogs.paste import PasteBox

        def given(text: str) -> None:
            del self.host.drafts[title]
            self.change(notes=text[:LONGEST_NOTES], looked_up=False)

        title = "Notes, for the context"
        self.host.drafts.setdefault(title, self._chat.notes)
        if len(self.host.drafts[title]) + len(pasted) > LONGEST_NOTES:
            raise UserError(
                f"That is too much for notes: the limit is {LONGEST_NOTES:,} characters."
            )
        self.host.drafts[title] += pasted.replace("\r\n", "\n").replace("\r", "\n")
        self.host.open(PasteBox(self.host, title, LONGEST_NOTES, given))

    def action_system(self) -> None:
        from tinylm_tui.ui.dialogs.prompt import Prompt

        if not self._chat.others:
            raise UserError(
                "The small GPT was never tuned to follow one. Press m for a real model."
            )
        about = "It comes before the conversation. Leave it empty for the model's own."
        self.host.open(
            Prompt(
                *(self.host, "System prompt", about, self.settings.system),
                lambda typed: self.change(system=typed.strip()),
            )
        )

    def action_world(self) -> None:
        from tinylm_tui.ui.flows.world import read_world

        read_world(self.host, self._chat.world)

    def action_fact(self) -> None:
        from tinylm_tui.ui.flows.world import ask_for_fact

        chat = self._chat

        def changed(facts: Facts, name: str, attribute: str) -> None:
            self.change(facts=facts, skew=0.0, stage="pretrain", picks="")
            self._ask(chat.world.query(name, attribute).text, afresh=True)

        query = chat.asked[-1].query or chat.world.suggestions[0]
        ask_for_fact(self.host, chat.world.facts, query, changed)

    def action_skew(self) -> None:
        skew = 0.0 if self._stages_chat.settings.skew else _SKEW
        self.change(
            skew=skew, stage="tune", picks="", question=0, suggested=True, follow_up=False, asked=""
        )

    def action_model(self) -> None:
        from tinylm_tui.ui.dialogs.picker import Choice
        from tinylm_tui.ui.flows.models import choose_model

        def chosen(key: str | None) -> None:
            self.change(model=key, side=-1, pane="marks")

        own = Choice("The small GPT, at each stage", partial(chosen, None), "from the world")
        choose_model(self.host, {}, chosen, first=[own], paired=True)

    def action_roll(self) -> None:
        if not self.settings.temperature:
            raise UserError("At temperature 0 it always takes the likeliest token. Press + first.")
        self.change(page=self.settings.page + 1)

    def action_temperature(self, by: int) -> None:
        self.change(temperature=dials.next_value(dials.TEMPERATURES, self.settings.temperature, by))
