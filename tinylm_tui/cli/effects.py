"""When an option would have no effect. It is then refused, so that nobody thinks it had one."""

from argparse import Namespace
from collections.abc import Callable, Collection
from typing import NamedTuple

from tinylm_tui.files.source import BUNDLED_LISTS, BUNDLED_TEXTS, is_bundled

ROOM_COMMANDS = ("serve", "present")
APP_COMMANDS = ("explore", *ROOM_COMMANDS)
COMMANDS_WITHOUT_DATA = ("export", "layers", "chat", "assistant")
_SWEPT = "{option} has no effect, because --sweep chooses its values"


class Rule(NamedTuple):
    options: str
    ineffective: Callable[[Namespace], object]
    """Asked only if one of the options was given, so it may read that command's other options."""
    message: str


def _own_list(a: Namespace) -> bool:
    return a.names is not None and not is_bundled(a.names, BUNDLED_LISTS)


def _own_text(a: Namespace) -> bool:
    return a.text is not None and not is_bundled(a.text, BUNDLED_TEXTS)


def _on_words(a: Namespace) -> bool:
    return a.command in ("next", "sample", "stats") and (a.words or a.text is not None)


def _on_checkpoint(a: Namespace) -> bool:
    return a.command in ("next", "sample") and a.checkpoint is not None


def _on_pretrained(a: Namespace) -> bool:
    return a.command in ("next", "sample", "layers", "chat") and a.pretrained is not None


# The first rule that applies is the one reported. --seed has none: every command takes it.
RULES = (
    Rule(
        "--screen --tour --theme --color --ascii",
        lambda a: a.command not in APP_COMMANDS,
        "{option} has no effect on {command}: it is for the app",
    ),
    Rule(
        "--facts",
        lambda a: a.command not in (*APP_COMMANDS, "assistant"),
        "{option} has no effect on {command}: it is for assistant and the app",
    ),
    Rule(
        "--guest",
        lambda a: a.command != "explore",
        "{option} has no effect on {command}: it is for the app alone",
    ),
    Rule(
        "--tokenizer",
        lambda a: a.command not in (*APP_COMMANDS, "tokenize"),
        "{option} has no effect on {command}: it is for tokenize and the app",
    ),
    Rule(
        "--checkpoint --names --text --words --context --no-add-one",
        _on_pretrained,
        "{option} has no effect with --pretrained, which is a whole model",
    ),
    Rule(
        "--names",
        lambda a: a.command == "scores" and a.pretrained,
        "{option} has no effect with --pretrained, which is scored on a text. Give one with --text",
    ),
    Rule(
        "--top-k --top-p",
        lambda a: a.command == "chat" and a.temperature == 0,
        "{option} has no effect at temperature 0, the default of chat. Give a --temperature",
    ),
    # Which data is read
    Rule(
        "--names --text",
        lambda a: a.command in COMMANDS_WITHOUT_DATA,
        "{option} has no effect on {command}, which needs no data",
    ),
    Rule(
        "--text",
        lambda a: a.command in ("train", "scores") and a.names is not None,
        "{option} has no effect beside --names: {command} takes either a list or a text",
    ),
    Rule(
        "--text",
        lambda a: a.model in ("one-letter", "three-letter", "transformer"),
        "{option} has no effect on this model, which learns from a list. Choose --model gpt",
    ),
    Rule(
        "--names",
        lambda a: a.model == "gpt",
        "{option} has no effect on gpt, which learns from a text. Give one with --text",
    ),
    Rule(
        "--names",
        lambda a: a.command == "tokenize",
        "{option} has no effect on {command}, which learns from a text. Give one with --text",
    ),
    Rule(
        "--words --text",
        _on_checkpoint,
        "{option} has no effect with --checkpoint, which needs no text",
    ),
    Rule(
        "--names",
        _on_words,
        "{option} has no effect with --words or --text: words are counted in a text, not a list",
    ),
    Rule(
        "--names",
        lambda a: _on_checkpoint(a) and a.command == "next",
        "{option} has no effect on {command} with --checkpoint, which needs no list",
    ),
    # How it is read
    Rule(
        "--keep-case",
        lambda a: not _own_list(a),
        "{option} has no effect without a list of your own. Give one with --names",
    ),
    Rule(
        "--text-encoding",
        lambda a: not _own_text(a),
        "{option} has no effect without a text of your own. Give one with --text",
    ),
    Rule(
        "--encoding",
        lambda a: not _own_list(a) and not _own_text(a) and a.facts is None,
        "{option} has no effect without a file of your own. Give one with --names or --text",
    ),
    Rule(
        "--column --lines --no-heading",
        lambda a: not _own_list(a) and not _own_text(a),
        "{option} has no effect without a file of your own. Give one with --names or --text",
    ),
    Rule(
        "--encoding",
        lambda a: not _own_list(a) and a.text_encoding and a.facts is None,
        "{option} has no effect: --text-encoding already decides for your only file",
    ),
    Rule(
        "--column --no-heading",
        lambda a: a.lines,
        "{option} has no effect with --lines, which reads no table and no heading",
    ),
    # The model
    Rule(
        "--context", _on_checkpoint, "{option} has no effect with --checkpoint, which has its own"
    ),
    Rule(
        "--best --last",
        lambda a: a.checkpoint is None,
        "{option} has no effect without --checkpoint",
    ),
    Rule("--last", lambda a: a.best, "{option} has no effect with --best. Give only one of them"),
    Rule("--length", lambda a: a.tokens, "{option} has no effect with --tokens. Give only one"),
    Rule("--no-add-one", _on_words, "{option} has no effect on words, whose counts never add one"),
    Rule(
        "--no-add-one",
        _on_checkpoint,
        "{option} has no effect with --checkpoint: a network has no counts",
    ),
    Rule("--shared-generator", lambda a: a.n < 2, "{option} has no effect on fewer than 2 samples"),
    # Training
    Rule(
        "--names --model --preset --resume --sweep --context --embedding --hidden --layers --heads",
        lambda a: a.fine_tune is not None,
        "{option} has no effect with --fine-tune, which keeps that GPT's shape and reads a --text",
    ),
    Rule(
        "--out --resume",
        lambda a: a.sweep,
        "{option} has no effect with --sweep, which trains several new runs",
    ),
    Rule("--sweep", lambda a: a.steps == 0, "{option} has no effect with --steps 0"),
    Rule("--layers", lambda a: a.sweep == "layers", _SWEPT),
    Rule("--context", lambda a: a.sweep == "context", _SWEPT),
    Rule("--data-share", lambda a: a.sweep == "data", _SWEPT),
    Rule("--web-port --cert --key", lambda a: not a.web, "{option} has no effect without --web"),
    Rule("--key", lambda a: a.cert is None, "{option} has no effect without --cert"),
    Rule(
        "--force --weights-only",
        lambda a: a.command in ("train", "assistant") and a.out is None,
        "{option} has no effect without --out",
    ),
    Rule(
        "--rate",
        lambda a: a.steps == 0 and a.out is None,
        "{option} has no effect with --steps 0, unless --out saves it",
    ),
)


def refusal(arguments: Namespace, given: Collection[str]) -> str | None:
    """Why these options cannot go together. `given` has the names of those that were typed."""
    if arguments.command in APP_COMMANDS and arguments.names == arguments.text == "-":
        return "--names and --text cannot both read standard input. Give a file for one of them"
    if arguments.opening_model is not None and arguments.guest:
        return "--pretrained is not for guests, who would each need the whole model in memory"
    if arguments.opening_model is not None and arguments.command not in APP_COMMANDS:
        return f"--pretrained goes after the command, {arguments.command}"
    if arguments.command == "layers" and arguments.checkpoint is arguments.pretrained is None:
        return "layers needs a model. Give one with --checkpoint or --pretrained"
    if arguments.command == "chat" and arguments.checkpoint is arguments.pretrained is None:
        return (
            "chat needs a model: a --checkpoint that assistant has saved, "
            "or one such as --pretrained HuggingFaceTB/SmolLM2-135M-Instruct"
        )
    if arguments.fine_tune is not None and arguments.text is None:
        return "--fine-tune needs something to learn. Give a text, or conversations, with --text"
    if arguments.facts == "-" and "-" in (arguments.names, arguments.text):
        return "only one of --facts, --names and --text can read standard input"
    for options, ineffective, message in RULES:
        for option in options.split():
            if option[2:].replace("-", "_") in given and ineffective(arguments):
                return message.format(option=option, command=arguments.command)
    return None
