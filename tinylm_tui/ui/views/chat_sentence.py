"""What Chat says of what it shows. Every figure is the chosen model's own."""

from tinylm_tui.display import nats, plural
from tinylm_tui.lessons.chat.marking import Tally
from tinylm_tui.lessons.chat.world import World
from tinylm_tui.ui.widgets.cells import Row, phrase

_DONE = {
    "pretrain": (
        "{stage:bold} has only read a text about {creatures}. It finishes {finished:strong} of "
        "those facts rightly but, asked for them, gets {untaught:strong}: it just writes on."
    ),
    "tune": (
        "{stage:bold} practised answers about {taught:bold} {noun}s. On the other "
        "{others:bold}, known only from the text, it is {untaught:strong} right. On strangers it "
        "invents {invented:strong}."
    ),
    "decline": '{stage:bold} also practised "I do not know" for some strangers. It now says so for '
    "{declined:strong} of the others, and is right about {untaught:strong} of untaught facts.",
    "prefer": (
        "{stage:bold} learned from {picks} (DPO), not from the truth. On other questions it "
        "flatters {flattery:strong} (was {was_flattery}), and invents {invented:strong} (was "
        "{was_invented})."
    ),
}
_SKEWED = (
    "The text now gives {value:bold} to {in_text:strong} of the {noun}s that it places, and "
    "leaves out {untold:bold}. For those, {stage:bold} guesses {value} {in_answers:strong} of the "
    "time."
)
_LEARNING = {
    "pretrain": "guess the next piece of a text about the {noun}s.",
    "tune": "answer questions about half of the {noun}s, while it rereads the text.",
    "decline": 'answer as before, but to say "I do not know" about half of the strangers.',
    "prefer": "make each answer that you liked likelier, and the other less so.",
}
_EXAMPLES = {
    "pretrain": "Pretraining scores the guess at every token of a text. There are no roles, and "
    "no questions. Press w to read all of it.",
    "tune": "Tuning is the same guessing, on conversations. Markers say who speaks. Only the lit "
    "tokens count in the loss, so it learns to answer, and not to ask.",
    "decline": "The same again, with some answers that decline. Nothing tells it what it knows: "
    "it must find a sign, such as pieces that it seldom meets.",
}
_TOKENS = (
    "Up to the lit tokens, this one string is all that {label:bold} got. It remembers nothing, so "
    "the whole conversation is sent again with each question."
)
_FORGOTTEN = (
    "Up to the lit tokens, this is all that {label:bold} got. Its context holds {context:strong} "
    "tokens, so the first {turns:strong} had to go."
)


def _percent(share: float) -> str:
    return f"{share:.0%}"


def of_stage(stage: str, world: World, tally: Tally, before: Tally | None, picks: int) -> Row:
    figures = tally.figures() | {"finished": tally.finished, "flattery": tally.flattery}
    shares = {name: _percent(share) for name, share in figures.items() if name != "taught"}
    return phrase(
        _DONE[stage],
        stage=stage,
        noun=world.noun,
        creatures=plural(len(world.facts.creatures), world.noun),
        taught=len(world.taught),
        others=len(world.untaught),
        picks=f"your {plural(picks, 'pick')}" if picks else "picks",
        was_flattery=_percent(before.flattery) if before else "…",
        was_invented=_percent(before.share("stranger", "invented")) if before else "…",
        **shares,
    )


def of_skew(stage: str, world: World, tally: Tally) -> Row:
    value, in_text = world.commonest
    in_answers = _percent(tally.guessed_share(value))
    return phrase(
        _SKEWED,
        stage=stage,
        noun=world.noun,
        value=value,
        untold=len(world.untold),
        in_text=_percent(in_text),
        in_answers=in_answers,
    )


def of_training(stage: str, noun: str, step: int, steps: int, loss: float) -> Row:
    template = (
        "Step {step:strong} of {steps}, loss {loss:strong}. {stage:bold} learns to "
        + _LEARNING[stage]
    )
    return phrase(template, stage=stage, noun=noun, step=step, steps=steps, loss=nats(loss))


def of_untrained(stage: str, noun: str, following: str) -> Row:
    template = "{stage:bold} has yet to learn. It will learn to " + _LEARNING[stage]
    key = " Press p to pick." if following == "prefer" else " Space trains {following}."
    return phrase(template + key, stage=stage, noun=noun, following=following)


def of_example(stage: str) -> Row:
    return phrase(_EXAMPLES[stage])


def of_tokens(label: str, context: int, forgotten: int) -> Row:
    template = _FORGOTTEN if forgotten else _TOKENS
    return phrase(template, label=label, context=context, turns=plural(forgotten, "turn"))


def of_picking() -> Row:
    return phrase(
        "It wrote both answers, each from a first word that we gave it. Pick the one you like a "
        "few times, then press Space. It is never told which is true."
    )


def of_unmarked(world: World) -> Row:
    return phrase(
        "Only a question about one fact of one name can be marked, such as: {example:bold} "
        "The small model has read of nothing else.",
        example=world.suggestions[0].text,
    )


def of_others(labels: list[str], are_tuned: list[bool], *, has_notes: bool, real: bool) -> Row:
    if not real:
        template = (
            "{first:bold} gets the conversation with our role markers, and writes on from there."
        )
    elif has_notes:
        template = (
            "The notes are pasted in before your first question. No weight has changed: it can "
            "use them only while they are in its context."
        )
    elif are_tuned == [False, True]:
        template = (
            "A base model gets your words alone, and writes on. A tuned one answers, though "
            "neither has read our text. Press l to look the fact up for it."
        )
    elif all(are_tuned):
        template = (
            "{first:bold} has never read our text. Press l to look the fact up for it, "
            "/ to ask anything, or m to put a base model beside it."
        )
    else:
        template = (
            "{first:bold} is a base model: it gets your words alone, and writes on. Press m to "
            "put one that was tuned to answer (Instruct) beside it."
        )
    return phrase(template, first=labels[0])
