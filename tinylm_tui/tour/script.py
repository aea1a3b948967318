"""Reading a tour. docs/tours.md describes the format."""

import difflib
import re
import tomllib
from collections.abc import Callable, Collection
from dataclasses import fields, replace
from pathlib import Path
from string import Template
from typing import Any, NamedTuple, get_args

from tinylm_tui.core.data.spelling import normalise
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.networks import LIST_NETWORKS, NETWORKS
from tinylm_tui.files.source import BUNDLED_LISTS, Source, bundled_path, from_file
from tinylm_tui.screen_names import SCREENS
from tinylm_tui.settings import LONGEST_TYPED, PRETRAINED
from tinylm_tui.tour.facts import FACTS
from tinylm_tui.tour.questions import LONGEST_CHOICE, MOST_CHOICES, Question

_LONGEST_CAPTION = 240
_LARGEST_FILE = 1_000_000
_MOST_STEPS = 200_000
_KEYS = ("title", "screen", "say", "live", "set", "trained", "sizes", "list", "predict")
_PREDICT_KEYS = ("ask", "screen", "set", "trained", "sizes", "answer", "truth", "within")
_NO_REAL_MODEL = (
    "This step needs a real model, and none is at hand. Press m to download one. In a room, the "
    "host adds one with --pretrained."
)
_KINDS = {str: "text in quotes", int: "a whole number", float: "a number", bool: "true or false"}


SettingsTypes = Callable[[str], type[Any]]
"""The class of a screen's settings, by the screen's name."""


class Bundled(NamedTuple):
    title: str
    file: str
    steps: tuple[int, ...] = ()
    """Which of the file's, from 1, if not all."""


FIRST = "first"
BUNDLED = {
    FIRST: Bundled("From letters to attention: how a language model works", "tour.toml"),
    "short": Bundled(
        "The same, in its twelve main steps",
        "tour.toml",
        (1, 3, 4, 6, 7, 9, 19, 20, 25, 27, 29, 30),
    ),
    "assistants": Bundled(
        "Chat assistants: why they answer, invent and flatter", "assistants.toml"
    ),
}


class Scene(NamedTuple):
    """A screen in a given state, and what to say about it."""

    screen: str
    settings: Any
    trained: dict[str, int | str]
    """For each network, the step that it is to be at..."""
    changes: dict[str, dict[str, Any]]
    """...and how its recipe differs from the usual one."""
    caption: str
    live: bool = False
    """Whether its facts follow the screen as it is used."""
    list: str = ""
    """A bundled one, to use in place of the user's."""

    @property
    def is_on_real_model(self) -> bool:
        return getattr(self.settings, "model", None) == PRETRAINED


class Step(NamedTuple):
    title: str
    scenes: list[Scene]
    """One, or a question and then its answer."""
    question: Question | None = None
    leads_to: str = ""
    """The bundled tour that follows, if this is the last step."""
    tour: str = ""
    """The bundled tour that it is from, if any."""
    otherwise: "Step | None" = None
    """What takes its place, if it needs a pretrained model and none is at hand."""


def _known(name: object, choices: Collection[str], what: str) -> str:
    if isinstance(name, str) and name in choices:
        return name
    close = difflib.get_close_matches(str(name), choices, 1)
    advice = f'Did you mean "{close[0]}"?' if close else f"Choose from: {', '.join(choices)}."
    raise UserError(f'there is no {what} "{name}". {advice}')


def _table(value: object, what: str, keys: Collection[str], noun: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UserError(f"{what} must be a table, such as {{ name = value }}.")
    return {_known(name, keys, noun): item for name, item in value.items()}


def _text(table: dict[str, Any], name: str) -> str:
    if not isinstance(text := table.get(name), str) or not text.strip():
        raise UserError(f'it needs {name} = "some text".')
    return " ".join(text.split())


def _settings(screen: str, settings_type: type[Any], given: object) -> Any:
    known = {f.name: f for f in fields(settings_type) if "keys only" not in f.metadata}
    settings = _table(given, "set", known, f"{screen} setting")
    for name, value in settings.items():
        field = known[name]
        kind: Any = (get_args(field.type) or [field.type])[0]
        if type(value) is not kind and (kind, type(value)) != (float, int):
            raise UserError(f"{name} must be {_KINDS[kind]}.")
        if "choices" in field.metadata:
            _known(value, field.metadata["choices"], name)
        if isinstance(value, str) and len(value) > LONGEST_TYPED:
            raise UserError(f"{name} can have at most {LONGEST_TYPED} characters.")
        low, high = field.metadata.get("range", (None, None))
        if low is not None and not low <= value <= high:
            raise UserError(f"{name} must be from {low} to {high:,}.")
        if (pattern := field.metadata.get("pattern")) and not re.fullmatch(pattern[0], value):
            raise UserError(f"{name} must be {pattern[1]}.")
        if "letter" in field.metadata and len(normalise(value)) > 1:
            raise UserError(f'{name} must be one letter, or "" for the dot.')
    return settings_type(**settings)


def _sizes(given: object) -> dict[str, dict[str, Any]]:
    changes = _table(given, "sizes", LIST_NETWORKS, "network")
    for model, values in changes.items():
        kind = NETWORKS[model]
        for name, value in _table(values, model, (*kind.sizes, "rate", "data"), "size").items():
            wanted = int if name in kind.sizes else float
            if type(value) not in (int, wanted):
                raise UserError(f"{name} must be {_KINDS[wanted]}.")
        replace(kind.presets["default"], **values)  # which refuses what is out of range
    return changes


def _trained(given: object) -> dict[str, int | str]:
    trained = _table(given, "trained", LIST_NETWORKS, "network")
    for model, step in trained.items():
        if step not in ("end", "ready") and (type(step) is not int or not 0 <= step <= _MOST_STEPS):
            raise UserError(f'{model} must be a step from 0 to {_MOST_STEPS:,}, "end" or "ready".')
    return trained


def _template(table: dict[str, Any], key: str, screen: str) -> Template:
    template = Template(_text(table, key))
    if not template.is_valid():
        raise UserError("a $ must start the name of a fact. Write $$ for a dollar sign.")
    for fact in template.get_identifiers():
        homes = FACTS[_known(fact, FACTS, "fact")].screens
        if homes and screen not in homes:
            raise UserError(f"${fact} can be used only on the {' or '.join(homes)} screen.")
    return template


def _choices(given: list[object]) -> tuple[str, ...]:
    choices = tuple(" ".join(choice.split()) for choice in given if isinstance(choice, str))
    if not 2 <= len({choice.lower() for choice in choices}) == len(given) <= MOST_CHOICES:
        raise UserError(f"answer must list from 2 to {MOST_CHOICES} different texts in quotes.")
    if not all(0 < len(choice) <= LONGEST_CHOICE for choice in choices):
        raise UserError(f"each choice must have from 1 to {LONGEST_CHOICE} characters.")
    return choices


def _question(predict: dict[str, Any], screen: str) -> Question:
    answer, within = predict.get("answer", "letters"), predict.get("within", 0)
    if isinstance(answer, list):
        question = Question("choice", _choices(answer))
    else:
        _known(answer, ("letters", "number"), "kind of answer")
        question = Question(answer)
    if type(within) not in (int, float) or not within >= 0:
        raise UserError("within must be a number, 0 or more.")
    if within and answer != "number":
        raise UserError('within needs answer = "number".')
    if "truth" not in predict:
        return question
    if not (truth := _template(predict, "truth", screen)).get_identifiers():
        try:
            question.read(truth.substitute())
        except UserError as error:
            raise UserError(f"nobody could give that truth as an answer. {error}") from None
    return question._replace(truth=truth.template, within=within)


def _scene(table: dict[str, Any], caption_key: str, settings_types: SettingsTypes) -> Scene:
    screen = _known(_text(table, "screen").lower(), SCREENS, "screen")
    caption = _template(table, caption_key, screen)
    length = len(caption.substitute(dict.fromkeys(FACTS, "0.00")))
    if length > _LONGEST_CAPTION:
        raise UserError(f"{caption_key} has {length} characters, and {_LONGEST_CAPTION} fit.")
    settings = _settings(screen, settings_types(screen), table.get("set", {}))
    trained = _trained(table.get("trained", {}))
    if (
        screen != "train"
        and (model := table.get("set", {}).get("model")) in NETWORKS
        and not trained.get(model)
    ):
        raise UserError(f'{model} has not learned yet. Add trained = {{ {model} = "ready" }}.')
    if not isinstance(live := table.get("live", False), bool):
        raise UserError(f"live must be {_KINDS[bool]}.")
    names = _known(table["list"], BUNDLED_LISTS, "bundled list") if "list" in table else ""
    sizes = _sizes(table.get("sizes", {}))
    return Scene(screen, settings, trained, sizes, caption.template, live, names)


def _step(given: object, settings_types: SettingsTypes) -> Step:
    table = _table(given, "a step", (*_KEYS, "otherwise", "then"), "key")
    scenes, question = [_scene(table, "say", settings_types)], None
    if "predict" in table:
        predict = _table(table["predict"], "predict", _PREDICT_KEYS, "predict key")
        question = _question(predict, scenes[0].screen)
        own: dict[str, Any] = {"set": {}} if "screen" in predict else {}
        scenes.insert(0, _scene(table | {"live": False} | own | predict, "ask", settings_types))
    following = _known(table["then"], BUNDLED, "bundled tour") if "then" in table else ""
    step = Step(_text(table, "title"), scenes, question, following)
    if not any(scene.is_on_real_model for scene in scenes):
        if "otherwise" in table:
            raise UserError(f'otherwise is for a step that sets model = "{PRETRAINED}".')
        return step
    other = _table(table.get("otherwise", {"say": _NO_REAL_MODEL}), "otherwise", _KEYS, "key")
    kept = {key: table[key] for key in ("title", "screen")}
    if (otherwise := _step(kept | other, settings_types)).otherwise:
        raise UserError("otherwise must do without a pretrained model.")
    return step._replace(otherwise=otherwise)


def read_bundled(name: str, settings_types: SettingsTypes) -> list[Step]:
    _, file, chosen = BUNDLED[name]
    steps = enumerate(_read(Source(file, bundled_path(file).read_bytes()), settings_types), 1)
    return [step._replace(tour=name) for number, step in steps if number in chosen or not chosen]


def read_tour(path: str, settings_types: SettingsTypes) -> list[Step]:
    """The tour in a file, or a bundled one by its name. An empty path is the first of those."""
    if not path or (path in BUNDLED and not Path(path).is_file()):
        return read_bundled(path or FIRST, settings_types)
    return _read(from_file(path), settings_types)


def _read(source: Source, settings_types: SettingsTypes) -> list[Step]:
    label, data = source.label, source.data
    if len(data) > _LARGEST_FILE:
        raise UserError(f"{label} is too large for a tour: the limit is 1 MB.")
    try:
        document = tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeError:
        raise UserError(f"{label} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{label} is not valid TOML: {error}.") from None
    if set(document) != {"step"} or not isinstance(document["step"], list) or not document["step"]:
        raise UserError(f"{label} must hold one or more [[step]] tables, and nothing else.")
    steps = []
    for number, table in enumerate(document["step"], 1):
        try:
            steps.append(_step(table, settings_types))
            if steps[-1].leads_to and number < len(document["step"]):
                raise UserError("only the last step can have then.")
        except UserError as error:
            raise UserError(f"{label}, step {number}: {error}") from None
    return steps
