import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from itertools import tee

from tinylm_tui.api.chatting import as_assistant, usual_length
from tinylm_tui.api.guessing import continuation, spelled
from tinylm_tui.cli.output import note
from tinylm_tui.cli.prompt import explain_length, open_checkpoint, open_network, sampler_for
from tinylm_tui.cli.prose import show
from tinylm_tui.core.chat import Message
from tinylm_tui.core.snapshot import Snapshot
from tinylm_tui.display import plural
from tinylm_tui.lessons.chat.prompts import prompt_for
from tinylm_tui.lessons.chat.understanding import Reader, as_note
from tinylm_tui.lessons.chat.world import World


def _questions() -> Iterator[str]:
    """One to a line, until the input ends."""
    if at_terminal := sys.stdin.isatty():
        note("Type a question and press Enter. Ctrl+D ends the chat.")
    while True:
        if at_terminal:
            print("> ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.buffer.readline()):
            return
        if question := line.decode(sys.stdin.encoding, "replace").lstrip("\ufeff").strip():
            yield question


def _as_read(snapshot: Snapshot | None) -> Callable[[str], str]:
    """A world's small model knows each word in one spelling, and knows few."""
    if snapshot is None or snapshot.facts is None:
        return str
    reader = Reader(World(snapshot.facts, snapshot.seed))

    def read(typed: str) -> str:
        (understood,) = reader.read([typed])
        if understood.unmet:
            note(f"The text that it learned from never has: {', '.join(understood.unmet)}.")
        return understood.text

    return read


def run(arguments: Namespace) -> None:
    trained = open_checkpoint(arguments) if arguments.checkpoint else None
    model = as_assistant(trained.network if trained else open_network(arguments))
    snapshot = trained.snapshot if trained else None
    if snapshot and snapshot.stage in ("", "pretrain"):
        note("This model was never tuned on conversations, so expect it only to carry on writing.")
    sampler, most = sampler_for(model, arguments), arguments.tokens or usual_length(model, snapshot)
    messages, read = [], _as_read(snapshot)
    if system := arguments.system:
        messages.append(
            Message("system", as_note(system) if snapshot and snapshot.facts else system)
        )
    for question in _questions() if arguments.question is None else [arguments.question]:
        messages.append(Message("user", read(question)))
        prompt, forgotten = prompt_for(model, messages, most)
        if forgotten:  # and they never fit again
            del messages[bool(system) : bool(system) + 2 * forgotten]
            note(f"To fit its context, it no longer reads {plural(forgotten, 'earlier turn')}.")
        explain_length(len(prompt), len(sampler.context_after(prompt)))
        tokens, kept = tee(continuation(sampler, prompt, arguments.seed, most))
        answer = ""
        for text in spelled(model, tokens):
            answer += text
            if not arguments.json:
                show(text)
        ids = list(kept)
        print(json.dumps({"answer": answer, "ids": ids}) if arguments.json else "", flush=True)
        if ids[-1] not in model.ends:
            note(f"The answer was cut off at --tokens {most}.")
        messages.append(Message("assistant", answer))
