"""What a guest takes home, as plain text."""

from __future__ import annotations

import shlex
import textwrap
from typing import TYPE_CHECKING

from tinylm_tui.channel.views import Prediction, RunSummary
from tinylm_tui.display import nats, plural, visible
from tinylm_tui.files.source import comes_bundled
from tinylm_tui.ui.start import Start

if TYPE_CHECKING:
    from tinylm_tui.room.seat import Seat

_WIDTH = 74
_MOST_RUNS, _MOST_SAMPLED = 8, 2
_VERDICTS = {
    True: "{title}: you said {answer}, and you were right.",
    False: "{title}: you said {answer}, and it was {truth}.",
    None: "{title}: you said {answer}.",
}


def _run(run: RunSummary) -> str:
    size = f"{plural(run.parameters, 'parameter')}, {plural(run.step, 'step')}"
    if run.held_out is None:
        return f"{run.label}, on {run.data}: {size}."
    return f"{run.label}, on {run.data}: {size}, held-out loss {nats(run.held_out, 3)}."


def _samples(run: RunSummary) -> str:
    return f"{run.label}: {' '.join(', '.join(run.samples).split())[:200]}"


def _games(games: tuple[tuple[str, int, int], ...]) -> list[str]:
    wins, played = sum(yours < its for _, yours, its in games), plural(len(games), "game")
    return [f"On your own, you beat the model in {wins:,} of {played}."] if games else []


def _prediction(prediction: Prediction) -> str:
    return _VERDICTS[prediction.right].format(**prediction._asdict())


def _at_home(start: Start) -> list[str]:
    command, own = ["tinylm-tui", "--seed", str(start.seed)], []
    for option, loaded, usual in (
        ("--names", start.names, "names"),
        ("--text", start.text, "story"),
    ):
        if not comes_bundled(loaded.source):
            own.append(loaded.label)
        if loaded.label in own or loaded.label != usual:
            command += [option, loaded.label]
    return [
        "In a clone of tinylm-tui, which your teacher can give you:",
        "$ pipx install .",
        f"$ {shlex.join(command)}",
        *(f"Ask your teacher for {label} too." for label in own),
        *(["Ask your teacher for the facts of Chat, and add --facts."] if start.facts else []),
        "With the same seed and data, your runs can be trained again. Ctrl+T starts the tour.",
    ]


def card_of(seat: Seat) -> str:
    live, runs = seat.room.live, seat.work.runs[-_MOST_RUNS:]
    earlier = len(seat.work.runs) - len(runs)
    predictions = {p.key: p for p in (*seat.work.predictions, *live.predictions(seat))}
    sections = {
        "What you trained": [
            *([f"{plural(earlier, 'earlier run')}, and then:"] if earlier else []),
            *map(_run, runs),
        ],
        "What your models wrote": [_samples(run) for run in runs if run.samples][-_MOST_SAMPLED:],
        "Your scores": [
            *filter(None, (contest.summary(seat) for contest in live.held)),
            *_games(seat.work.games),
        ],
        "Your predictions": [*map(_prediction, predictions.values())],
        "To carry on at home": _at_home(seat.room.start),
    }
    lines = [visible(f"tinylm-tui: the card of {seat.nickname}")]
    lines.append("Your seat has been freed." if seat.gone else f"Your seat's code is {seat.code}.")
    for heading, entries in sections.items():
        lines += ["", heading] if entries else []
        for entry in map(visible, entries):
            is_command = entry.startswith("$ ")  # which must stay whole, to be copied
            wrapped = textwrap.wrap(entry, _WIDTH, initial_indent="  ", subsequent_indent="    ")
            lines += [f"  {entry}"] if is_command else wrapped
    return "\n".join(lines) + "\n"
