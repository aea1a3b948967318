"""The Python interface, on inputs of every shape."""

from functools import partial

import tinylm_tui
from tests.bench.report import report_row, seconds


def run(inputs):
    report_row("seconds", inputs.SHAPES)
    lists = [partial(tinylm_tui.train, file, steps=2000) for file in inputs.lists]
    texts = [partial(tinylm_tui.train, text=file, steps=40) for file in inputs.texts]
    for name, trainings, start in (("a list", lists, ""), ("a text", texts, "The")):
        models = []
        report_row(
            f"train on {name}", [seconds(lambda t=t, m=models: m.append(t())) for t in trainings]
        )
        path = inputs.folder / "python.safetensors"
        for what, work in (
            ("chances", lambda model, start=start: model.chances(start)),
            ("sample(100)", lambda model, start=start: model.sample(100, start)),
            (
                "save and load",
                lambda m, path=path: (m.save(path, force=True), tinylm_tui.load(path)),
            ),
        ):
            report_row(f"  {what}", [seconds(partial(work, model), 2) for model in models])
    report_row("  layers", [seconds(partial(model.layers, "The"), 2) for model in models])
    report_row("  chat", [seconds(partial(model.chat, "The"), 2) for model in models])
