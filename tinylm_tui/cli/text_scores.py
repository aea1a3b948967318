"""scores, for a text."""

from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tinylm_tui.cli.data import load_text, text_of_run
from tinylm_tui.cli.output import ProgressBar, note
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.prose import Prose, fingerprint_of, split_text
from tinylm_tui.core.snapshot import Snapshot
from tinylm_tui.core.tokenizers.byte_pieces import BytePieces
from tinylm_tui.core.training import split_for
from tinylm_tui.display import plural
from tinylm_tui.files.texts import as_written, ready_made_gpt
from tinylm_tui.lessons.scores import READY_MADE, Score, entrants, score
from tinylm_tui.lessons.text_scores import MOST_COUNTED, TEXT_COUNTING_MODELS, by_character


class PretrainedScore(NamedTuple):
    parameters: int
    train_loss: None
    """It did not learn from this text."""
    held_out_loss: float | None


def _pretrained_score(name: str, held_out: str) -> PretrainedScore:
    from tinylm_tui.cli.pretrained import open_pretrained
    from tinylm_tui.lessons.text_loss import text_loss

    model = open_pretrained(name)
    with ProgressBar(f"Scoring {Path(name).name}") as progress:
        loss = text_loss(model, held_out, progress=progress) if held_out else None
    note(f"{name} learned from other data, and may have read this text before.")
    return PretrainedScore(model.parameters, None, loss)


def text_scores(
    arguments: Namespace, snapshots: Mapping[str, Snapshot]
) -> list[tuple[str, Score | PretrainedScore]]:
    loaded = load_text(arguments)
    for file, snapshot in snapshots.items():
        loaded = text_of_run(arguments, snapshot, file, loaded)
    text = as_written(loaded)
    fingerprint = fingerprint_of(text)
    runs = [(READY_MADE, ready)] if (ready := ready_made_gpt(loaded)) else []
    for file, snapshot in snapshots.items():
        if snapshot.fingerprint != fingerprint:
            raise UserError(f"{file} learned from another text than the checkpoints after it.")
        runs.append((Path(file).name, snapshot))

    held_out_text = split_text(text)[1]
    pretrained = [(n, _pretrained_score(n, held_out_text)) for n in arguments.pretrained or ()]
    characters, scores = by_character(text), []
    with ProgressBar("Scoring") as progress:
        for name, build in TEXT_COUNTING_MODELS.items():
            scores.append((name, score(build(characters.training), characters)))
            progress(len(scores) / (len(TEXT_COUNTING_MODELS) + len(runs)))
        for name, snapshot in runs:
            pieces = snapshot.network.tokenizer
            assert isinstance(pieces, BytePieces)
            split = split_for(snapshot.recipe, Prose(text, pieces))
            scores += [(n, score(model, split)) for n, model in entrants(name, snapshot).items()]
            progress(min(1, len(scores) / (len(TEXT_COUNTING_MODELS) + len(runs))))

    if held_out := characters.held_out:
        tested = plural(held_out.units, "character")
        note(f"Losses are in nats per character. Every model is tested on the last {tested}.")
    else:
        note("Losses are in nats per character. The text is too short to hold any out.")
    if len(characters.training) > 1:
        note(f"The counts are of {MOST_COUNTED:,} characters, spread evenly over the rest.")
    for name, snapshot in runs:
        if (share := snapshot.recipe.data) < 1:
            note(f"{name} learned from the first {share * 100:.4g}% of the rest.")
    return [*scores, *pretrained]
