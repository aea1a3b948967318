"""The commands and their options."""

import argparse
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from tinylm_tui import __version__
from tinylm_tui.cli.effects import COMMANDS_WITHOUT_DATA, refusal
from tinylm_tui.cli.output import note
from tinylm_tui.core.recipe import MOST_STEPS, RATE_RANGE, SHARE_RANGE, SIZE_RANGES
from tinylm_tui.screen_names import SCREENS

Parser = argparse.ArgumentParser

# The parsers have no defaults of their own. That tells which options were given, and lets an
# option count whether it comes before or after a command.
_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(("names", "text", "text_encoding", "column", "tokenizer", "screen", "tour")),
    **dict.fromkeys(("checkpoint", "length", "model", "preset", "steps", "rate", "out", "resume")),
    **dict.fromkeys(
        (
            *SIZE_RANGES,
            "data_share",
            "sweep",
            "tokens",
            "pretrained",
            "opening_model",
            "question",
            "off",
            *("facts", "skew", "system", "fine_tune"),
        )
    ),
    **dict.fromkeys(
        ("no_heading", "lines", "keep_case", "ascii", "json", "words", "best", "gpt"), False
    ),
    **dict.fromkeys(
        ("no_add_one", "shared_generator", "force", "guest", "last", "weights_only"), False
    ),
    "encoding": "utf-8",
    "seed": 1,
    "theme": "dark",
    "color": "auto",
    "merges": 200,
    "temperature": 1.0,
    "top_k": 0,
    "top_p": 1.0,
    "n": 10,
    "host": "127.0.0.1",
    "port": 2222,
    "web": False,
    "web_port": 8080,
    "cert": None,
    "key": None,
    "max_guests": 40,
    "idle_minutes": 60,
}


class _OneLineParser(Parser):
    def __init__(self, *, chosen: dict[str, str], **settings: Any) -> None:
        super().__init__(argument_default=argparse.SUPPRESS, **settings)
        self.chosen = chosen
        """The values of the `_Once` options so far, on both sides of the command."""

    def error(self, message: str) -> NoReturn:
        note(f"{self.prog}: {message}. See {self.prog} --help.")
        self.exit(2)


class _Once(argparse.Action):
    """Names a file or a column. A second would look like an addition, but drop the first."""

    def __call__(self, parser: Any, namespace: Any, value: Any, option: str | None = None) -> None:
        if parser.chosen.setdefault(self.dest, value) != value:
            parser.error(f"{option} was given twice, and only one would have an effect")
        setattr(namespace, self.dest, value)


def _between(low: float, high: float, kind: type = int) -> Callable[[str], Any]:
    def convert(typed: str) -> Any:
        try:
            if low <= (value := kind(typed)) <= high:
                return value
        except ValueError:
            pass
        what = "a whole number" if kind is int else "a number"
        raise argparse.ArgumentTypeError(f'"{typed}" is not {what} from {low:,} to {high:,}')

    return convert


def _share(typed: str) -> float:
    low, high = SHARE_RANGE
    with suppress(ValueError):
        share = round(float(typed[:-1]) / 100, 12) if typed.endswith("%") else float(typed)
        if low <= share <= high:
            return share
    raise argparse.ArgumentTypeError(
        f'"{typed}" is not a share from {low:.1%} to {high:.0%}, such as 10% or 0.1'
    )


def _data(parser: Parser) -> None:
    add = parser.add_argument_group("data").add_argument
    add(
        "--names",
        action=_Once,
        metavar="LIST",
        help="a list, a table or JSON; names (the default) or sums",
    )
    add(
        "--text",
        action=_Once,
        metavar="TEXT",
        help="prose: a file, story (the default) or moby-dick",
    )
    add("--encoding", help="of your files (default: utf-8)")
    add("--text-encoding", metavar="ENCODING", help="of the text, if it differs from the list's")
    add("--no-heading", action="store_true", help="the first row is an item too")
    add(
        "--column",
        action=_Once,
        help="a heading, a number from 1, or a JSON field; works for --text too",
    )
    add("--keep-case", action="store_true", help="keep the list's capitals, as in formulas")
    add("--lines", action="store_true", help="guess no format: take the lines as they are")
    add("--seed", type=_between(0, 2**32 - 1), help="decides every random choice (default: 1)")


def _tokenizer(parser: Parser) -> None:
    parser.add_argument(
        "--tokenizer",
        metavar="NAME_OR_FILE",
        action=_Once,
        help="add a real one: a Hugging Face model name, or a tokenizer.json",
    )


def _pretrained(
    parser: Parser, purpose: str, action: Any = _Once, dest: str = "pretrained"
) -> None:
    parser.add_argument(
        "--pretrained",
        action=action,
        dest=dest,
        metavar="NAME_OR_FOLDER",
        help=f"{purpose}: a GPT-2 or Llama, such as HuggingFaceTB/SmolLM2-135M-Instruct",
    )


def _facts(parser: Parser) -> None:
    parser.add_argument(
        "--facts", action=_Once, metavar="TABLE", help="the assistant's world: name,home,food"
    )


def _app(parser: Parser) -> None:
    add = parser.add_argument_group("app").add_argument
    add("--screen", type=str.lower, choices=SCREENS, help="the screen to open on")
    add(
        "--tour",
        action=_Once,
        nargs="?",
        const="",
        metavar="FILE",
        help="start the first tour; or short, assistants, or your own",
    )
    add("--theme", choices=("dark", "light"), help="light suits a projector")
    add("--color", choices=("auto", "truecolor", "256", "16", "none"), help="override the guess")
    add("--ascii", action="store_true", help="draw with ASCII alone")
    _facts(parser)
    _tokenizer(parser)


def _tokenize(parser: Parser) -> None:
    parser.add_argument("sentence")
    parser.add_argument("--merges", type=_between(0, 5000), help="default: 200")
    parser.add_argument("--gpt", action="store_true", help="add the pieces that a GPT would learn")
    _pretrained(parser, "add the tokens of a real model")
    _tokenizer(parser)


def _stats(parser: Parser) -> None:
    parser.add_argument("--context", type=_between(1, 32), help="tokens to look back (default: 1)")
    parser.add_argument("--words", action="store_true", help="count words instead of letters")
    parser.add_argument("--no-add-one", action="store_true", help="give unseen letters no chance")


def _weights(parser: Parser) -> None:
    add = parser.add_argument
    add("--best", action="store_true", help="use the checkpoint's best weights, as a GPT does")
    add("--last", action="store_true", help="use its last weights, as the others do")


def _dials(parser: Parser) -> None:
    add = parser.add_argument
    add("--temperature", type=_between(0, 10**6, float), help="0 is greedy")
    add("--top-k", type=_between(0, 10**9), help="keep the K likeliest; 0 keeps all")
    add("--top-p", type=_between(0, 1, float), help="keep the likeliest up to share P")


def _model(parser: Parser) -> None:
    add = parser.add_argument
    add("start", nargs="?", default="", help="the letters or words so far, or a GPT's prompt")
    add(
        "--checkpoint",
        action=_Once,
        metavar="FILE",
        help="use a trained network: a file, or moby-dick",
    )
    _weights(parser)
    _pretrained(parser, "use a real model")


def _next(parser: Parser) -> None:
    _stats(parser)
    _dials(parser)
    _model(parser)


def _layers(parser: Parser) -> None:
    _model(parser)
    add = parser.add_argument
    add("--top-k", type=_between(1, 1000), help="guesses for each layer (default: 5)")
    add(
        "--off",
        action="append",
        metavar="PART",
        help="switch off a layer (3), a head (3.1), 3.attention or 3.mlp; repeatable",
    )


def _chat(parser: Parser) -> None:
    add = parser.add_argument
    add("question", nargs="?", default=None, help="leave it out to hold a conversation")
    add("--tokens", type=_between(1, 10**6), help="the most in an answer (default: 200 or less)")
    _dials(parser)
    parser.set_defaults(temperature=0.0)
    add("--system", metavar="TEXT", help="a system prompt; for a world's model, a note to read")
    add("--checkpoint", action=_Once, metavar="FILE", help="a GPT of your own, such as a stage")
    _weights(parser)
    _pretrained(parser, "a real model, which needs a chat template")


def _assistant(parser: Parser) -> None:
    add = parser.add_argument
    _facts(parser)
    add("--encoding", help="of that table (default: utf-8)")
    add("--skew", type=_share, metavar="SHARE", help="of the creatures, to move to one home")
    add("--out", action=_Once, metavar="FOLDER", help="save each stage, and the questions")
    add("--force", action="store_true", help="let --out replace the files of an earlier one")
    add("--weights-only", action="store_true", help="make them small: no optimizer, float16")


def _sample(parser: Parser) -> None:
    _next(parser)
    add = parser.add_argument
    add("-n", type=_between(0, 10**9), help="how many (default: 10, or 1 from a GPT)")
    add("--tokens", type=_between(1, 10**6), help="how many to add at most (a GPT's default: 200)")
    add("--length", type=_between(1, 10**6), help="the most letters or words, the start included")
    add("--shared-generator", action="store_true", help="one generator for all samples, in turn")


def _train(parser: Parser) -> None:
    add = parser.add_argument
    add("--model", help="one-letter, three-letter (the default), transformer, or gpt for a text")
    add("--preset", help="default, or long for transformer and gpt")
    add("--steps", type=_between(0, MOST_STEPS), help="the step to stop at")
    add("--rate", type=_between(*RATE_RANGE, float), help="the learning rate")
    add("--data-share", type=_share, metavar="SHARE", help="of the training data, such as 10%%")
    add(
        "--sweep",
        type=str.lower,
        choices=("width", "layers", "context", "rate", "data"),
        help="train with several values of one dial, and compare",
    )
    add("--out", action=_Once, metavar="FILE", help="save a checkpoint, also on Ctrl+C")
    add("--force", action="store_true", help="let --out replace a file")
    add("--weights-only", action="store_true", help="make --out small: no optimizer, float16")
    add("--resume", action=_Once, metavar="FILE", help="carry on from a checkpoint")
    add(
        "--fine-tune",
        action=_Once,
        metavar="FILE",
        help="start from this GPT, or moby-dick; --text may then be JSON Lines of chats",
    )
    sizes = parser.add_argument_group("sizes, for the networks that have them")
    for size, (low, high) in SIZE_RANGES.items():
        sizes.add_argument(f"--{size}", type=_between(low, high), metavar="N")


def _scores(parser: Parser) -> None:
    add = parser.add_argument
    add("--checkpoint", metavar="FILE", action="append", help="add a row; repeatable")
    _pretrained(parser, "add a row for a real model; repeatable", "append")


def _export(parser: Parser) -> None:
    parser.add_argument("checkpoint", help="a GPT's file, or moby-dick")
    parser.add_argument("folder")
    parser.add_argument("--force", action="store_true", help="replace the files of an earlier one")
    _weights(parser)


def _serve(parser: Parser) -> None:
    add = parser.add_argument
    add("--host", help="0.0.0.0 opens it to the room (default: 127.0.0.1)")
    add("--port", type=_between(0, 65535), help="default: 2222")
    add("--max-guests", type=_between(1, 1000), help="default: 40")
    add("--idle-minutes", type=_between(0.01, 10**4, float), help="default: 60")
    add("--web", action="store_true", help="let browsers and phones join too")
    add("--web-port", type=_between(0, 65535), help="default: 8080")
    add("--cert", metavar="FILE", help="a certificate in PEM form, for HTTPS")
    add("--key", metavar="FILE", help="its private key, unless that is in the same file")
    _app(parser)
    _pretrained(parser, "share a real model with the room", dest="opening_model")


_COMMANDS = {
    "tokenize": ("cut a sentence into letters, pieces and words", _tokenize),
    "next": ("the chances of what comes next", _next),
    "sample": ("write new names, sentences or prose", _sample),
    "stats": ("what the counts hold, and their loss", _stats),
    "train": ("train a network", _train),
    "scores": ("compare every model on held-out data", _scores),
    "layers": ("what a transformer would guess at each layer", _layers),
    "assistant": ("pretrain a small GPT on a made-up world, and tune it to answer", _assistant),
    "chat": ("ask an assistant: one of your own, or a real one", _chat),
    "export": ("write a GPT as a Hugging Face model folder", _export),
    "serve": ("give everyone in the room their own app, by SSH or browser", _serve),
    "present": ("the app, with the controls of the room that you serve, or of a new one", _serve),
}


def parse(words: list[str]) -> argparse.Namespace:
    parser = _OneLineParser(
        chosen={},
        prog="tinylm-tui",
        usage="tinylm-tui [COMMAND] [options]",
        description="Understand a language model by operating one. Alone, this opens the app.",
    )
    parser.add_argument("--version", action="version", version=f"tinylm-tui {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="", prog=parser.prog)
    for name, (summary, add_options) in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, chosen=parser.chosen)
        if name in words:  # setting up the others would only slow the start
            add_options(command)
            if name not in ("export", "serve", "present"):
                command.add_argument("--json", action="store_true", help="print JSON")
            if name in COMMANDS_WITHOUT_DATA:
                seed_help = (
                    "decides every random choice (default: 1)"
                    if name in ("assistant", "chat")
                    else argparse.SUPPRESS
                )
                command.add_argument("--seed", type=_between(0, 2**32 - 1), help=seed_help)
            else:
                _data(command)
    _data(parser)
    _app(parser)
    _pretrained(parser, "open a real model", dest="opening_model")
    parser.add_argument("--guest", action="store_true", help="open no files, and keep nothing")
    given = vars(parser.parse_args(words))
    arguments = argparse.Namespace(**_DEFAULTS | given, seed_given="seed" in given)
    arguments.n_given, arguments.given = "n" in given, set(given)
    arguments.command = given.get("command") or "explore"
    if why := refusal(arguments, given):
        commands.choices.get(arguments.command, parser).error(why)
    return arguments
