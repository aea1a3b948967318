"""What every screen has in common: settings, keys, a sentence and a picture."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

from tinylm_tui.ui.dialogs.base import Dialog, Hints
from tinylm_tui.ui.editor import LineEditor
from tinylm_tui.ui.widgets.cells import Row, Rows
from tinylm_tui.workspace import Workspace

Settings = TypeVar("Settings")
Action = TypeVar("Action", bound=Callable[[Any], None])
Rung = TypeVar("Rung", int, float)

TEMPERATURES = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.2, 1.5, 2, 3, 5, 10, 100, 1000)


class Command(NamedTuple):
    """Something to do. The keys, the help and the palette are all made from these."""

    keys: tuple[str, ...]
    help: str
    run: Callable[[], None]


def key(*keys: str) -> Callable[[Action], Action]:
    """Make a method a command. Its docstring is what the help and the palette say."""

    def mark(action: Action) -> Action:
        action.__dict__["keys"] = keys
        return action

    return mark


def commands_of(owner: object) -> list[Command]:
    return [
        Command(action.keys, (action.__doc__ or name).rstrip("."), getattr(owner, name))
        for kind in type(owner).__mro__
        for name, action in vars(kind).items()
        if callable(action) and isinstance(getattr(action, "keys", None), tuple)
    ]


def climb(ladder: Sequence[Rung], value: Rung, direction: int) -> Rung:
    """The next rung above or below a value, which need not be a rung itself."""
    if direction > 0:
        return min((rung for rung in ladder if rung > value), default=value)
    return max((rung for rung in ladder if rung < value), default=value)


def after(options: Sequence[str], current: str | None) -> str:
    """The next option, round and round."""
    return options[(options.index(current) + 1) % len(options) if current in options else 0]


class Host(Protocol):
    """What a screen may ask of the app around it."""

    @property
    def plain(self) -> bool: ...

    def open(self, dialog: Dialog) -> None: ...

    def tell(self, message: str) -> None: ...

    def redraw_in(self, seconds: float) -> None: ...


class Lesson(Generic[Settings]):
    """An action may raise `PendingError` before it changes anything, and is then tried again."""

    about: ClassVar[str]
    """How to read the screen, for the help."""

    def __init__(self, workspace: Workspace, host: Host, settings: Settings) -> None:
        self.workspace, self.host, self.settings = workspace, host, settings
        self.editor: LineEditor | None = None
        self.commands = commands_of(self)
        self.prepare()

    def prepare(self) -> None:
        """Set up whatever state is not a setting."""

    def sentence(self) -> Row:
        """What you are looking at, in the live numbers. It has two lines of 78 cells."""
        raise NotImplementedError

    def draw(self, width: int, height: int) -> Rows:
        raise NotImplementedError

    def hints(self) -> Hints:
        raise NotImplementedError

    def source(self) -> Sequence[Callable[..., Any]]:
        """The functions that compute what is on the screen."""
        raise NotImplementedError

    def edited(self, text: str) -> None:
        """The text in the open box has changed."""

    def typed(self, character: str) -> bool:
        """Take a character that is no command. Returns whether it meant anything here."""
        return False

    def claims(self, pressed: str) -> bool:
        """Whether the key is this screen's just now, even if it is otherwise the app's."""
        return self.editor is not None and (len(pressed) == 1 or pressed == "escape")

    def press(self, pressed: str) -> bool:
        if self.editor and pressed in ("escape", "enter"):
            self.editor = None
            return True
        if (editor := self.editor) and editor.press(pressed):
            self.edited(editor.text)
            return True
        for command in self.commands:
            if pressed in command.keys:
                command.run()
                return True
        return len(pressed) == 1 and self.typed(pressed)

    def paste(self, text: str) -> bool:
        if (editor := self.editor) is None:
            return False
        if not editor.insert(text.strip("\r\n")):
            self.host.tell(f"The box holds {editor.limit} characters, so the rest was left out.")
        self.edited(editor.text)
        return True


class TypingLesson(Lesson[Settings]):
    """A screen with one box, which any letter or a paste opens."""

    def edit(self) -> None:
        raise NotImplementedError

    def typed(self, character: str) -> bool:
        if character.isalpha():
            self.edit()
            self.press(character)
        return character.isalpha()

    def paste(self, text: str) -> bool:
        if self.editor is None:
            self.edit()
            assert self.editor
            self.editor.selected = True
        return super().paste(text)


class TemperatureKeys:
    """For screens whose settings have a temperature."""

    settings: Any

    @key("-", "_")
    def cooler(self) -> None:
        """Lower the temperature: likely choices get likelier, and 0 is greedy."""
        self.settings.temperature = climb(TEMPERATURES, self.settings.temperature, -1)

    @key("+", "=")
    def warmer(self) -> None:
        """Raise the temperature: the chances even out."""
        self.settings.temperature = climb(TEMPERATURES, self.settings.temperature, +1)
