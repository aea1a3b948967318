"""sample, for a GPT: the prompt and what follows it, printed as it is written."""

import json
import re
import sys
from argparse import Namespace
from collections.abc import Iterator

import numpy as np

from tinylm_tui.api.guessing import USUAL_TOKENS, continuation, spelled
from tinylm_tui.cli.output import ProgressBar
from tinylm_tui.core.dice import after_rolls, sample_seeds
from tinylm_tui.core.model import ends_of
from tinylm_tui.core.sampling import Sampler
from tinylm_tui.display import visible

_BETWEEN_SAMPLES = "\n---\n"
_ROLLS_AT_ONCE = 1 << 14


def show(text: str) -> None:
    """Line breaks and tabs stay. Anything else that a terminal would obey is only shown."""
    print(re.sub("[^\n\t]+", lambda match: visible(match[0]), text), end="", flush=True)


def _continuations(
    arguments: Namespace, sampler: Sampler, start: list[int]
) -> Iterator[Iterator[int]]:
    count = arguments.tokens or USUAL_TOKENS
    if arguments.length:
        count = max(0, arguments.length - len(start))
    ends = ends_of(sampler.model)
    # A pretrained model is slow enough to watch, and takes too much memory for a batch.
    at_once = (
        1 if arguments.pretrained or arguments.n == 1 else max(1, _ROLLS_AT_ONCE // (count + 1))
    )
    for first in range(0, arguments.n, at_once):
        numbers = range(first, min(first + at_once, arguments.n))
        seeds = sample_seeds(arguments.seed, first, len(numbers))
        if arguments.shared_generator:
            seeds = np.array([after_rolls(arguments.seed, number * count) for number in numbers])
        if at_once == 1:
            yield continuation(sampler, start, int(seeds[0]), count)
            continue
        for sample in sampler.complete([start] * len(seeds), seeds, count):
            yield iter([*sample.tokens[len(start) :], *(ends if sample.ending == "end" else ())])


def print_prose(arguments: Namespace, sampler: Sampler, start: list[int]) -> None:
    model, prompt = sampler.model, arguments.start.encode(errors="replace").decode()
    continuations = enumerate(_continuations(arguments, sampler, start))
    if arguments.json:
        sys.stdout.write("[")
        with ProgressBar("Writing") as progress:
            for number, tokens in continuations:
                ids = list(tokens)
                ending = "end" if ends_of(model).intersection(ids) else "length"
                text = prompt + "".join(spelled(model, ids))
                row = {"text": text, "ids": ids, "ending": ending}
                sys.stdout.write((", " if number else "") + json.dumps(row))
                if not sys.stdout.isatty():
                    progress((number + 1) / arguments.n)
        print("]")
        return
    for number, tokens in continuations:
        show((_BETWEEN_SAMPLES if number else "") + prompt)
        for text in spelled(model, tokens):
            show(text)
    if arguments.n:
        print()
