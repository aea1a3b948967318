import subprocess
import sys
from functools import partial

from tests.bench.report import in_turns, report, report_row, seconds
from tests.terminal import PROGRAM

QUICK = (
    ["next", "a"],
    ["sample"],
    ["stats"],
    ["tokenize", "the cat"],
    ["sample", "--words"],
    ["stats", "--words"],
)


def timed(command, repeats):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return seconds(lambda: subprocess.run(list(map(str, command)), check=True, **quiet), repeats)


def run(inputs):
    for command in QUICK:
        pair = [PROGRAM, *command], [sys.executable, "-c", "import numpy"]
        ours, bare = in_turns(partial(timed, repeats=1), pair, 15)
        detail = f"{ours * 1000:.0f} ms against {bare * 1000:.0f} ms"
        report(f"{' '.join(command)}, over import numpy", ours / bare, "x", most=2, detail=detail)

    lists, texts, gpts = (
        inputs.lists,
        inputs.texts,
        [inputs.folder / shape for shape in inputs.SHAPES],
    )
    report_row("seconds", inputs.SHAPES)
    for command, option, files in (
        ("next", "--names", lists),
        ("sample --context 3", "--names", lists),
        ("stats --context 6", "--names", lists),
        ("scores", "--names", lists),
        ("train", "--names", lists),
        ("train --model transformer --steps 40", "--names", lists),
        ("scores", "--text", texts),
        ("tokenize cat", "--text", texts),
        ("sample --context 2", "--text", texts),
        ("stats --context 2", "--text", texts),
        ("train --fine-tune moby-dick --steps 40", "--text", texts),
        ("train --steps 40 --out {gpt}", "--text", texts),
        ("next The", "--checkpoint", gpts),
        ("sample The", "--checkpoint", gpts),
        ("layers The", "--checkpoint", gpts),
        ("chat The", "--checkpoint", gpts),
        ("export {gpt} {gpt}-folder", None, gpts),
    ):
        times = [
            timed(
                [PROGRAM, *command.format(gpt=gpt).split(), *([option, file] if option else [])], 1
            )
            for file, gpt in zip(files, gpts, strict=True)
        ]
        report_row(f"{command.partition(' {')[0]} {option or ''}", times)
    commands = ([PROGRAM, "assistant", "--facts", table] for table in inputs.tables)
    report_row("assistant --facts", [timed(command, 1) for command in commands])
