"""What an app is showing, as a value that another app can show."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from tinylm_tui.core.networks import NETWORKS
from tinylm_tui.core.snapshot import TrainingState
from tinylm_tui.files.reading import LoadedNames, LoadedText
from tinylm_tui.lessons.scoreboard import Standing
from tinylm_tui.limits import GUEST_LIMITS
from tinylm_tui.session import Session
from tinylm_tui.tour.caption import Caption
from tinylm_tui.trainer.tracked import TrackedRun

_WHOLE_UP_TO = 50_000  # parameters
_FRAMES_IN_PASSING = 60
_NESTING = 2  # of settings within settings, such as the other side, and what undoing goes back to


class Showing(NamedTuple):
    screen: str
    settings: Any
    """None for a screen as it first opens."""
    seed: int
    names: LoadedNames
    text: LoadedText
    runs: tuple[TrackedRun, ...]
    current: frozenset[str]
    running: str | None
    pace: str
    caption: Caption | None
    preparing: bool
    place: tuple[object, ...]
    """The screen, or the tour's scene. When it changes, the presenter has moved on."""
    trouble: str = ""
    """Why it cannot be shown elsewhere, if it cannot."""
    poll_key: str = ""
    standings: tuple[str, dict[str, Standing]] | None = None
    """On Scores, the kind of data and its rows, which every follower would otherwise measure."""

    @classmethod
    def of(cls, session: Session, caption: Caption | None, preparing: bool) -> Showing:
        """With as many runs as a guest has room for: the current ones, and then the newest."""
        workspace, trainer = session.workspace, session.workspace.trainer
        current = {run.id: run for model in NETWORKS if (run := workspace.current(model))}
        room, kept = GUEST_LIMITS.open_parameters, set()
        for run in {**current, **{r.id: r for r in reversed(workspace.runs())}}.values():
            if run.network.parameters <= room:
                room -= run.network.parameters
                kept.add(run.id)
        trouble = ""
        if preparing:  # a room that watched the training would only slow it down
            current, kept, trouble = {}, set(), "This screen opens when the presenter's is ready."
        elif current.keys() - kept:
            trouble = "The presenter's network is too large to send. Watch it on the projector."
        scene = (caption.number, caption.title, caption.asking) if caption else ()
        return cls(
            *(session.screen, session.settings.get(session.screen), workspace.seed),
            *(workspace.names, workspace.text.loaded),
            runs=tuple(run for run in trainer.runs.values() if run.id in kept),
            current=frozenset(current),
            running=trainer.running if trainer.running in kept else None,
            pace=trainer.pace,
            caption=caption and caption._replace(poll=_unanswered(caption)),
            preparing=preparing,
            place=(session.screen, *scene),
            trouble=trouble,
        )


def _unanswered(caption: Caption) -> Any:
    """Each app fills in the answers for itself."""
    return caption.poll and caption.poll._replace(own="", answered=0, room=None)


def lightened(run: TrackedRun, *, moving: bool) -> TrackedRun:
    """All that is drawn of a run. A large one goes without its optimizer's state."""
    snapshot, frames, flat = run.snapshot, run.frames, run.network.flat
    if moving:
        frames = frames[:: -max(1, len(frames) // _FRAMES_IN_PASSING)][::-1]
    if run.network.parameters > _WHOLE_UP_TO:
        still = Zeros(flat.size)
        best = flat if moving or snapshot.best_network is run.network else snapshot.state.best
        state = TrainingState(flat, still, still, best)  # type: ignore[arg-type]
        snapshot = replace(snapshot, network=run.network, progress=run.progress, state=state)
    return replace(run, snapshot=snapshot, frames=frames, last_good=(snapshot, frames[-1]))


class Zeros:
    """Unpickles as an array of them, which takes no memory until it is written."""

    def __init__(self, size: int) -> None:
        self._size = size

    def __reduce__(self) -> tuple[Any, ...]:
        return np.zeros, (self._size, np.float32)


def mapped(settings: Any, change: Callable[[Any], Any]) -> Any:
    """Any screen's settings, with `change` applied to each single value within them."""

    def visit(value: Any, depth: int) -> Any:
        if type(value) is type(settings) and (depth := depth + 1) > _NESTING:
            return None
        if is_dataclass(value) and not isinstance(value, type):
            names = [field.name for field in fields(value) if field.init]
            return replace(value, **{name: visit(getattr(value, name), depth) for name in names})
        if isinstance(value, tuple | frozenset | list):
            items = [visit(item, depth) for item in value]
            return value._make(items) if hasattr(value, "_make") else type(value)(items)
        return change(value)

    return settings and visit(settings, 0)
