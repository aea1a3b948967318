"""How a run is going, in words."""

from collections.abc import Mapping

from tinylm_tui.display import nats, plural
from tinylm_tui.lessons.scoreboard import versus
from tinylm_tui.lessons.train import Frame
from tinylm_tui.trainer.tracked import TrackedRun
from tinylm_tui.ui.widgets.cells import Row, phrase

_REWOUND = (
    "Looking back at step {step:strong} of {latest}. "
    "Nothing is lost: Space carries on from the latest step."
)
_WRECKED = (
    "This run is wrecked: its training loss rose from {lowest:bold} to {training:bold}, as it "
    "does when too high a rate overshoots. Press {key:strong} to go back to step {good_step}."
)
_MEMORISING = (
    "It is memorising: better and better on what it trains on, but worse on held-out {noun}s "
    "since step {best_step} ({best_loss}). Those best weights are kept too."
)
_ANSWERS = (
    "After {steps}, it gives the right answer to {right:strong} of {asked} questions "
    "that it has never seen. The loss stays high, since questions cannot be guessed."
)
_NO_TEST = (
    "After {steps}, the network's loss is {loss:strong}, against {counts:strong} for the counts. "
    "With too few {noun}s to hold any out, this is the training loss alone."
)
_UNTRAINED = (
    "Knowing nothing yet, the network's loss is {loss:strong}, against {counts:strong} for "
    "counting pairs of letters. Press Space and watch it learn."
)
_ONE_LETTER = (
    "After {steps}, the network's loss is {loss:strong}, against {counts:strong} for the counts. "
    "Seeing one letter, it can learn what the counts know, and no more."
)
_COMPARED = (
    "After {steps}, its loss is {loss:strong}: {versus_counts} counts-1 ({counts}), which sees "
    "one letter, and {versus_rival:bold} {rival} ({rival_loss}), which sees {rival_context}."
)
_GPT_UNTRAINED = (
    "This GPT guesses the next piece of the text, from a menu of {pieces:strong}. Knowing nothing "
    "yet, it writes noise. Press Space and watch it learn."
)
_GPT_MEMORISING = (
    "It is memorising this text: its loss is {training:bold} on what it has read, but "
    "{loss:strong} on the rest. Its best weights are kept. A longer text would teach it more."
)
_GPT_NO_TEST = (
    "After {steps}, its loss is {loss:strong}. The text is too short to hold any out, so it can "
    "only be memorising. Ctrl+O opens a longer one."
)
_GPT_ALONE = "After {steps}, its loss on text that it never reads is {loss:strong}."
_GPT_COMPARED = (
    "After {steps}, its loss on text that it never reads is {loss:strong}: {versus_rival:bold} the "
    "best counting ({rival_loss}), which sees {rival_context} characters."
)
_RECITING = 0.5  # nats a character between the two losses


def _gpt_template(run: TrackedRun, frame: Frame, has_rivals: bool) -> str:
    losses = frame.losses
    if not frame.step:
        return _GPT_UNTRAINED
    if losses.held_out is None:
        return _GPT_NO_TEST
    if run.progress.memorising or losses.held_out - losses.training > _RECITING:
        return _GPT_MEMORISING
    return _GPT_COMPARED if has_rivals else _GPT_ALONE


def _template(run: TrackedRun, frame: Frame, has_rivals: bool) -> str:
    if frame.step < run.step:
        return _REWOUND
    if run.wrecked:
        return _WRECKED
    if run.data.kind == "text":
        return _gpt_template(run, frame, has_rivals)
    if run.progress.memorising:
        return _MEMORISING
    if frame.losses.held_out is None:
        return _NO_TEST
    if not frame.step:
        return _UNTRAINED
    if frame.answers:
        return _ANSWERS
    return _ONE_LETTER if run.recipe.context == 1 else _COMPARED


def train_sentence(run: TrackedRun, frame: Frame, rivals: Mapping[str, float]) -> Row:
    if run.trouble:
        return [(run.trouble, "warn")]
    loss, best = frame.losses.fairest, run.progress.best
    scores = [*rivals.items()] or [("", loss)]  # a text's may still be being counted
    (_, counts), (rival, rival_loss) = scores[0], scores[-1]
    return phrase(
        _template(run, frame, bool(rivals)),
        pieces=len(run.data.tokenizer),
        step=frame.step,
        steps=plural(frame.step, "step"),
        latest=run.step,
        loss=nats(loss),
        noun=getattr(run.loaded, "noun", ""),
        training=nats(frame.losses.training),
        lowest=nats(run.lowest.training),
        good_step=run.last_good[0].step,
        key="u",
        best_step=best and best.step,
        best_loss=best and nats(best.held_out),
        right=frame.answers and frame.answers.right,
        asked=frame.answers and frame.answers.asked,
        counts=nats(counts),
        versus_counts=versus(loss, counts),
        rival=rival,
        rival_loss=nats(rival_loss),
        rival_context=rival.rpartition("-")[2],
        versus_rival=versus(loss, rival_loss),
    )
