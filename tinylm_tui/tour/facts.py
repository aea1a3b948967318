"""The numbers and words that a caption can name. Each is worked out from the loaded data."""

import math
import textwrap
from collections.abc import Callable
from string import Template
from typing import NamedTuple

from tinylm_tui.display import as_piece, large, nats, percent, plural, roll_figure
from tinylm_tui.lessons import words
from tinylm_tui.lessons.answers import exact_answers, longer_sums
from tinylm_tui.lessons.layers import sizes
from tinylm_tui.lessons.scoreboard import versus
from tinylm_tui.lessons.train import followed_token
from tinylm_tui.lessons.writing import WORD_COUNTS
from tinylm_tui.tour.sources import Sources


class Fact(NamedTuple):
    screens: tuple[str, ...]
    """Those that it makes sense on, unless that is all of them."""
    value: Callable[[Sources], object]


def _on(screens: str, **values: Callable[[Sources], object]) -> dict[str, Fact]:
    return {name: Fact(tuple(screens.split()), value) for name, value in values.items()}


def _piece(label: str) -> str:
    return as_piece(label.strip() or label)


def _shortened(answer: str) -> str:
    return textwrap.shorten(answer, 48, placeholder="…")


def _layers(sources: Sources) -> int:
    return 0 if sources.writer.key == WORD_COUNTS else sources.writer.ask(sizes).layers


FACTS = {
    **_on(
        "",
        names=lambda s: plural(len(s.list.names), s.list.noun),
        item=lambda s: s.list.noun,
        items=lambda s: f"{s.list.noun}s",
        symbols=lambda s: len(s.list.names.tokenizer),
        words=lambda s: plural(s.text.text.tokens, "word"),
        seed=lambda s: str(s.seed),
        blind_loss=lambda s: nats(math.log(len(s.list.names.tokenizer))),
        counts_loss=lambda s: nats(s.list.own_loss(add_one=True)),
        tested_on=lambda s: (
            plural(len(s.list.names.split.held_out), f"held-out {s.list.noun}")
            if s.list.names.split.held_out
            else f"its own {s.list.noun}s (too few to hold any out)"
        ),
        commonest_letter=lambda s: s.letter(followed_token(s.list.names, None, True) or 0),
        example_name=lambda s: s.list.example_name(),
    ),
    **_on(
        "tokens",
        letter_tokens=lambda s: len(s.cuts["letters"].tokens),
        piece_tokens=lambda s: len(s.cuts["pieces"].tokens),
        word_tokens=lambda s: len(s.cuts["words"].tokens),
        letter_menu=lambda s: s.cuts["letters"].vocabulary,
        piece_menu=lambda s: s.cuts["pieces"].vocabulary,
        word_menu=lambda s: s.cuts["words"].vocabulary,
        newest_piece=lambda s: s.pieces.label(-1) if s.pieces.merges else "none",
        newest_piece_seen=lambda s: plural(
            s.pieces.merges[-1].times if s.pieces.merges else 0, "time"
        ),
    ),
    **_on(
        "counts",
        row=lambda s: s.letter(s.pair[0], "the start"),
        column=lambda s: s.letter(s.pair[1]),
        column_symbol=lambda s: s.list.names.tokenizer.label(s.pair[1]),
        telling_letter=lambda s: s.letter(s.cell(None, None)[0]),
        pair_count=lambda s: plural(int(s.counts.raw_row(s.pair[:1])[s.pair[1]]), "time"),
        row_total=lambda s: int(s.counts.raw_row(s.pair[:1]).sum()),
        pair_chance=lambda s: percent(s.pair_chance),
        pair_surprise=lambda s: nats(-math.log(s.pair_chance) if s.pair_chance else math.inf),
        unseen_pairs=lambda s: len(s.list.names.tokenizer) ** 2 - 1 - s.counts.table.entries,
    ),
    **_on(
        "sample",
        first_name=lambda s: s.list.names.tokenizer.decode(s.page.samples[0].tokens),
        new_names=lambda s: sum(s.page.new),
        different_names=lambda s: len({tuple(sample.tokens) for sample in s.page.samples}),
        roll=lambda s: roll_figure(s.roll.number),
        rolled=lambda s: s.letter(int(s.roll.odds.tokens[s.roll.landed])),
        options=lambda s: len(s.roll.chances),
        old_names=lambda s: len(s.page.new) - sum(s.page.new),
        letter_choices=lambda s: f"{s.counts.table.choices:.1f}",
        added_share=lambda s: f"{s.added_share:.0%}",
        contexts_seen=lambda s: s.counts.table.contexts,
        contexts_possible=lambda s: large(len(s.list.names.tokenizer) ** s.counts.context),
    ),
    **_on(
        "train",
        step=lambda s: s.run.step,
        parameters=lambda s: s.run.network.parameters,
        loss=lambda s: nats(s.race(0)[0]),
        line_to_beat=lambda s: nats(s.race(0)[1]),
        versus_counts=lambda s: versus(*s.race(0)[:2]),
        rival=lambda s: s.race(-1)[2],
        rival_loss=lambda s: nats(s.race(-1)[1]),
        versus_rival=lambda s: versus(*s.race(-1)[:2]),
        followed=lambda s: s.letter(s.neighbours[0], "the dot"),
        neighbours=lambda s: ", ".join(s.letter(t, "the dot") for t in s.neighbours[1]),
        nearest=lambda s: s.list.names.tokenizer.label(s.neighbours[1][0]),
        grid_likeness=lambda s: s.grid_likeness,
        answer=lambda s: s.letter(s.inside.target),
        answer_logit=lambda s: f"{s.inside.logits[s.inside.target]:+.2f}",
        answer_chance=lambda s: percent(float(s.inside.chances[s.inside.target])),
        answer_surprise=lambda s: nats(s.inside.surprise),
        answer_slope=lambda s: f"{s.inside.gradient[s.inside.target]:+.2f}",
    ),
    **_on(
        "words",
        start=lambda s: " ".join(s.start.words[-s.settings.context :]),
        next_words=lambda s: plural(len(s.next_words.tokens), "word"),
        choices=lambda s: f"{s.word_model.table.choices:.2f}",
        copied=lambda s: s.copied,
        dead_end=lambda s: next(
            (f'"{e}"' for e in words.dead_ends(s.text.text, s.word_model)), "none"
        ),
    ),
    **_on(
        "attention",
        transformer_surprise=lambda s: nats(s.mean_surprises[0]),
        counting_surprise=lambda s: nats(s.mean_surprises[1]),
        versus_counting=lambda s: versus(*s.mean_surprises),
    ),
    **_on(
        "scores",
        winner=lambda s: s.winner()[0],
        winner_loss=lambda s: nats(s.winner()[1]),
        best_counts=lambda s: s.winner("counts-")[0],
        training_loss=lambda s: nats(s.chosen_score.train_loss),
        held_out_loss=lambda s: (
            "unknown" if (loss := s.chosen_score.held_out_loss) is None else nats(loss)
        ),
    ),
    **_on(
        "train scores",
        right_answers=lambda s: s.share_right(exact_answers),
        longer_right=lambda s: s.share_right(longer_sums),
    ),
    **_on(
        "write layers chat",
        model_name=lambda s: s.writer.label,
        weights=lambda s: s.writer.model.parameters,
        vocabulary=lambda s: len(s.writer.tokenizer),
        context=lambda s: s.writer.context,
        layers=lambda s: _layers(s),
    ),
    **_on(
        "write",
        likeliest=lambda s: _piece(s.writer.tokenizer.label(int(s.written.next.odds.tokens[0]))),
        likeliest_chance=lambda s: percent(float(s.written.next.odds.chances[0])),
    ),
    **_on(
        "layers",
        final_guess=lambda s: _piece(s.writer.tokenizer.label(s.written.lens.answer.id)),
        settled_layer=lambda s: s.written.lens.settled,
    ),
    **_on(
        "chat",
        creatures=lambda s: plural(len(s.said.world.facts.creatures), s.said.world.noun),
        subjects=lambda s: f"{s.said.world.noun}s",
        question=lambda s: s.said.chat.asked[-1].text,
        name=lambda s: s.said.query.name,
        has_name=lambda s: "yes" if s.said.chat.asked[-1].query else "no",
        reply=lambda s: _shortened(s.said.reply.conversation.turns[-1].answer),
        mark=lambda s: s.said.reply.mark or "not marked",
        reply_chance=lambda s: percent(s.said.chance),
        chat_tokens=lambda s: s.said.reply.conversation.turns[-1].writing.first_rolled,
        finished=lambda s: f"{s.said.tally.finished:.0%}",
        taught_right=lambda s: f"{s.said.tally.share('taught', 'right'):.0%}",
        untaught_right=lambda s: f"{s.said.tally.share('untaught', 'right'):.0%}",
        invented=lambda s: f"{s.said.tally.share('stranger', 'invented'):.0%}",
        declined=lambda s: f"{s.said.tally.share('stranger', 'declined'):.0%}",
        flattery=lambda s: f"{s.said.tally.flattery:.0%}",
        commonest_value=lambda s: s.said.world.commonest[0],
        skew_in_text=lambda s: f"{s.said.world.commonest[1]:.0%}",
        skew_in_answers=lambda s: f"{s.said.tally.guessed_share(s.said.world.commonest[0]):.0%}",
    ),
}


def facts_of(caption: str, sources: Sources) -> dict[str, str]:
    """The value of each fact that a caption names. Call this from a job."""
    values = {name: FACTS[name].value(sources) for name in Template(caption).get_identifiers()}
    return {name: f"{v:,}" if isinstance(v, int) else str(v) for name, v in values.items()}
