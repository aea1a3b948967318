"""Gathering what Chat shows, as the plain values that its views draw."""

from contextlib import suppress
from functools import partial

from tinylm_tui import stages
from tinylm_tui.chat_jobs import Chat, Reply
from tinylm_tui.core.tokenizers.byte_pieces import END, BytePieces
from tinylm_tui.display import plural
from tinylm_tui.jobs import PendingError
from tinylm_tui.lessons.chat.marking import Tally
from tinylm_tui.lessons.chat.stages import DATA_NAME, example_of
from tinylm_tui.ui.view import View
from tinylm_tui.ui.views import chat_sentence as say
from tinylm_tui.ui.views.chat import ChatView, Speaker
from tinylm_tui.ui.views.chat_panes import Draw, Evidence, marks_pane, pick_pane, tokens_pane
from tinylm_tui.ui.widgets.cells import CHOSEN, Row, dim, phrase
from tinylm_tui.ui.widgets.chrome import Hints, placard

_TYPING = (("Enter", "ask"), ("Esc", "stop typing"), ("Ctrl+U", "clear"))


def next_stage(chat: Chat) -> str:
    """What Space trains: the one after the learner's last finished, unless they are at prefer."""
    every = stages.stages_of(chat.workspace, chat.world)
    if chat.settings.stage == "prefer" and every[-2].is_done:
        return "prefer"
    done = [place for place, stage in enumerate(every[:-1]) if stage.run and stage.is_done]
    return every[done[-1] + 1 if done else 0].name


def _speaker(chat: Chat, place: int, reply: Reply | None) -> Speaker:
    if chat.others:
        label, status, progress = chat.others[place].label, "", None
        if reply and chat.others[place].is_slow:
            status = "tuned" if reply.conversation.is_tuned else "base"
    else:
        stage = chat.stages[place]
        label, run = stage.name, stage.run
        progress = run.step / run.recipe.steps if run and not stage.is_done else None
        status = "ready-made" if stage.snapshot and not run else "" if reply else "not yet"
    if reply is None:
        return Speaker(label, status=status)
    turns = reply.conversation.turns
    answers = [turn.answer for turn in turns]
    return Speaker(label, answers, reply.mark, not turns[-1].writing.has_stopped, status, progress)


def _evidence(chat: Chat, reply: Reply | None) -> Evidence | None:
    if reply is None:
        return None
    query, writer = chat.asked[-1].query, reply.conversation.writer
    found = partial(Evidence, writer.tokenizer, *chat.chances(reply))
    if chat.notes and (chat.others or (query and query.group in ("stranger", "untold"))):
        return found(chat.notes.splitlines(), "The notes say", "")
    if chat.others:
        return found((), "Where it came from", "From its weights and this conversation alone.")
    if query is None:
        return found((), "The text says", "Nothing that we can match with this question.")
    sentences = chat.world.sentences(query.name, query.attribute)
    return found(
        sentences, "The text says", f"Nothing about the {query.attribute} of {query.name}."
    )


def _tokens(reply: Reply, plain: bool) -> tuple[Row, Draw]:
    writer, (writing, forgotten) = reply.conversation.writer, reply.conversation.turns[-1]
    texts = [*map(writer.tokenizer.label, writing.tokens)]
    if writing.has_stopped and isinstance(writer.tokenizer, BytePieces):
        texts.append(writer.tokenizer.label(END))
    lit = [place >= writing.first_rolled for place in range(len(texts))]
    key = [(" lit ", CHOSEN), dim(" is what it has just written")]
    note = f"{plural(writing.first_rolled, 'token')}, and {sum(lit):,} written"
    pane = tokens_pane(f"What {writer.label} sees", note, texts, lit, key, plain=plain)
    return say.of_tokens(writer.label, writer.context, forgotten), pane


def _example(chat: Chat, plain: bool) -> tuple[Row, Draw]:
    name = "decline" if chat.settings.stage == "prefer" else chat.settings.stage
    world, number = chat.world, chat.settings.question
    texts, counted = chat.workspace.jobs.latest(
        "example", (world, name, number), partial(example_of, world, name, number)
    )
    key = [(" lit ", CHOSEN), dim(" counts in the loss")]
    return say.of_example(name), tokens_pane(
        f"What {name} learns from", plural(len(texts), "token"), texts, counted, key, plain=plain
    )


def _sentence(chat: Chat, tallies: dict[str, Tally | None]) -> Row:
    stage, world = chat.stages[chat.chosen], chat.world
    if stage.snapshot is None:
        return say.of_untrained(stage.name, world.noun, next_stage(chat))
    if (run := stage.run) and not stage.is_done:
        return say.of_training(
            stage.name, world.noun, run.step, run.recipe.steps, run.frames[-1].losses.training
        )
    if chat.asked[-1].query is None:
        return say.of_unmarked(world)
    if (tally := tallies[stage.name]) is None:
        return phrase("Putting {count} questions to each stage…", count=len(world.test))
    if chat.settings.skew and world.untold and stage.name != "pretrain":
        return say.of_skew(stage.name, world, tally)
    return say.of_stage(stage.name, world, tally, tallies["decline"], len(stage.picks))


def _of_stages(chat: Chat, reply: Reply | None, plain: bool) -> tuple[Row, Draw]:
    settings, workspace, world = chat.settings, chat.workspace, chat.world
    if settings.pane == "example":
        return _example(chat, plain)
    if settings.pane == "pick" and chat.stages[-2].is_done:
        return say.of_picking(), pick_pane(stages.pairs_for(workspace, world), settings.picks)
    evidence = _evidence(chat, reply)
    stages.tally_of(
        workspace, world, chat.stages[chat.chosen], wait=False
    )  # so that it comes first
    tallies = {s.name: stages.tally_of(workspace, world, s, wait=False) for s in chat.stages}
    skewed_to = world.commonest[0] if settings.skew else ""
    return _sentence(chat, tallies), marks_pane(tallies, settings.stage, skewed_to, evidence)


def _of_others(chat: Chat, replies: list[Reply | None]) -> tuple[Row, Draw]:
    tuned = [bool(reply and reply.conversation.is_tuned) for reply in replies]
    labels, real = [writer.label for writer in chat.others], chat.others[0].is_slow
    sentence = say.of_others(labels, tuned, has_notes=bool(chat.notes), real=real)
    reply, evidence = replies[chat.chosen], None
    with suppress(PendingError):  # asking for chances would slow the answer
        evidence = _evidence(chat, reply) if reply and reply.conversation.is_over else None
    return sentence, evidence.side_by_side if evidence else partial(placard, "It is writing…")


def _hints(chat: Chat) -> Hints:
    if chat.others:
        hints = [("/", "ask"), ("n", "new"), ("l", "look up"), ("o", "notes"), ("s", "system")]
        return [*hints, ("t", "tokens"), ("m", "model"), ("←→", "question"), ("↑↓", "side")]
    if chat.settings.pane == "pick":
        return [("a b", "pick"), ("Space", "tune it on them"), ("←→", "undo, skip"), ("p", "close")]
    running = chat.workspace.trainer.running
    action = (
        "pause" if any(s.run and s.run.id == running for s in chat.stages) else next_stage(chat)
    )
    hints = [("Space", action), ("←→", "question"), ("↑↓", "stage"), ("/", "ask"), ("t", "tokens")]
    hints += [("e", "example"), ("p", "pick"), ("w", "world"), ("l", "look up"), ("f", "fact")]
    return [*hints, ("m", "model")]


def page_of(chat: Chat, typing: str, *, plain: bool) -> View:
    settings = chat.settings
    replies = [chat.reply(place) for place in range(len(chat.others or chat.stages))]
    if settings.pane == "tokens" and (reply := replies[chat.chosen]):
        sentence, below = _tokens(reply, plain)
    elif chat.others:
        sentence, below = _of_others(chat, replies)
    else:
        sentence, below = _of_stages(chat, replies[chat.chosen], plain)
    asked = chat.asked
    if chat.others:  # a real model gets the words as they were typed
        asked = [a._replace(text=text) for a, text in zip(asked, chat.typed, strict=True)]
    view = ChatView(
        asked=asked,
        noun=chat.world.noun,
        speakers=[_speaker(chat, place, reply) for place, reply in enumerate(replies)],
        chosen=chat.chosen,
        are_stages=not chat.others,
        system=settings.system,
        notes=chat.notes,
        temperature=settings.temperature,
        typing=typing,
        below=below,
    )
    data = chat.others[chat.chosen].label if chat.others else DATA_NAME
    return View(sentence, _hints(chat), view.draw, data, _TYPING)
