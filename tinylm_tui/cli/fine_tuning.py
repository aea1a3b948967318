"""What a GPT that already exists is to learn from next: a text, or conversations."""

from argparse import Namespace
from dataclasses import replace

from tinylm_tui.api.data import find_source
from tinylm_tui.cli.data import load_text, text_options
from tinylm_tui.cli.output import ProgressBar, note
from tinylm_tui.core.conversations import Conversations
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.networks.gpt import GPT
from tinylm_tui.core.prose import Prose
from tinylm_tui.core.snapshot import CHATS, Snapshot, starting_from
from tinylm_tui.core.tokenizers.byte_pieces import BytePieces
from tinylm_tui.files import checkpoints
from tinylm_tui.files.chats import LoadedChats, read_chats
from tinylm_tui.files.reading import LoadedText, read_text
from tinylm_tui.files.source import BUNDLED_TEXTS
from tinylm_tui.files.texts import prose_of


def _read(arguments: Namespace) -> LoadedChats | LoadedText:
    """Once, since it may come through a pipe. Naming a column or lines asks for a text."""
    if arguments.column is not None or arguments.lines:
        return load_text(arguments)
    source, options = find_source(arguments.text, BUNDLED_TEXTS, text_options(arguments))
    with ProgressBar(f"Reading {source.label}") as progress:
        loaded = read_chats(source, options, progress) or read_text(source, options, progress)
    note(loaded.account)
    return loaded


def _data(loaded: LoadedChats | LoadedText, before: Snapshot) -> Conversations | Prose:
    if isinstance(loaded, LoadedText):
        return prose_of(loaded, before)
    assert isinstance(before.network.tokenizer, BytePieces)
    return Conversations(loaded.conversations, before.network.tokenizer)


def begin_fine_tuning(
    arguments: Namespace, changes: dict[str, float]
) -> tuple[Snapshot, LoadedText | None, Conversations | Prose]:
    before = checkpoints.load(arguments.fine_tune)
    if not isinstance(before.network, GPT):
        raise UserError(
            f"Only a gpt can be fine-tuned, and {arguments.fine_tune} is {before.recipe.model}."
        )
    data = _data(loaded := _read(arguments), before)
    recipe = GPT.for_fine_tuning(before.recipe, data.split.training)
    recipe = replace(recipe, steps=arguments.steps or recipe.steps, **changes)  # type: ignore[arg-type]
    start = replace(
        starting_from(before, recipe, data), seed=arguments.seed, data_name=loaded.label
    )
    if isinstance(loaded, LoadedText):
        return start, loaded, data
    return replace(start, stage=CHATS), None, data


def conversations_of(arguments: Namespace, snapshot: Snapshot) -> Conversations | Prose:
    """To resume a run that is being tuned."""
    if snapshot.stage != CHATS:
        raise UserError(
            f"{arguments.resume} is a stage of the assistant. Go on from it with --fine-tune."
        )
    if arguments.text is not None:
        data = _data(_read(arguments), snapshot)
        if data.fingerprint == snapshot.fingerprint:
            return data
    raise UserError(
        f"{arguments.resume} was tuned on the conversations in {snapshot.data_name}. "
        "Give that file with --text."
    )
