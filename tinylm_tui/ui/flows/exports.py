"""Taking things away: the screen for slides, and figures for a spreadsheet."""

from functools import partial
from typing import Any

from tinylm_tui.files.exports import ScoreRow, curve_csv, facts_csv, scores_csv
from tinylm_tui.jobs import PendingError
from tinylm_tui.settings.chat import ChatSettings
from tinylm_tui.stages import reader_of
from tinylm_tui.standings import standings
from tinylm_tui.trainer.tracked import TrackedRun
from tinylm_tui.ui.flows.runs import choose_run
from tinylm_tui.ui.flows.saving import save_as
from tinylm_tui.ui.host import Host
from tinylm_tui.ui.lesson_screen import LessonScreen


def _screen(host: Host, lesson: LessonScreen[Any]) -> None:
    from tinylm_tui.ui.svg import as_svg

    lesson.redraw()
    contents = partial(as_svg, lesson.rows, host.inks.name)
    save_as(host, "Save this screen", "this screen as a picture", f"{lesson.lesson}.svg", contents)


def _curve(host: Host, _: LessonScreen[Any]) -> None:
    def chosen(run: TrackedRun, label: str) -> None:
        contents = partial(curve_csv, run.progress._replace(curve=tuple(run.curve)))
        save_as(host, "Save a curve", f"the curve of {label}", "curve.csv", contents)

    choose_run(host, "Save which run's curve?", chosen)


def _scoreboard(host: Host, lesson: LessonScreen[Any]) -> None:
    workspace, rows = host.session.workspace, []
    kind = getattr(lesson, "kind", workspace.latest_kind)
    is_marked = kind == "list" and workspace.list.has_answers
    for row in standings(workspace, kind).values():
        if not (row.moving or row.trouble) and (not row.score or (is_marked and not row.marks)):
            raise PendingError
        if score := row.score:
            answers = row.marks.held_out if row.marks else None
            right = answers.share if answers else None
            rows.append(
                ScoreRow(
                    row.label,
                    score.parameters,
                    row.seconds,
                    score.train_loss,
                    score.held_out_loss,
                    right,
                )
            )
    save_as(host, "Save the scoreboard", "the scoreboard", "scores.csv", partial(scores_csv, rows))


def _facts(host: Host, _: LessonScreen[Any]) -> None:
    settings = host.session.settings.get("chat") or ChatSettings()
    facts = reader_of(host.session.workspace, settings.facts, settings.skew).world.facts
    save_as(host, "Save the facts", "the world's facts", "facts.csv", partial(facts_csv, facts))


EXPORTS = {
    "Export this screen as SVG, for slides": _screen,
    "Export a run's curve as CSV": _curve,
    "Export the scoreboard as CSV": _scoreboard,
    "Export the world's facts as CSV": _facts,
}
