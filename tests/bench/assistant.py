"""The assistant's three stages, on one core, for five seeds."""

import json
import os
import subprocess
import time

from tests.bench.report import report
from tests.terminal import PROGRAM


def stages(seed):
    core = min(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
    began = time.perf_counter()
    lines = subprocess.check_output(
        [PROGRAM, "assistant", "--json", "--seed", str(seed)],
        stderr=subprocess.DEVNULL,
        preexec_fn=None if core is None else lambda: os.sched_setaffinity(0, {core}),
    )
    return time.perf_counter() - began, *map(json.loads, lines.splitlines())


def run(inputs):
    seconds, pretrain, tune, decline = zip(*map(stages, range(1, 6)), strict=True)
    report("assistant, the whole command, slowest seed", max(seconds), "s", most=15)
    report("pretrain, untaught right, highest", max(s["untaught"] for s in pretrain), most=0.2)
    for name, lines, figure, least in (
        ("tune", tune, "untaught", 0.85),
        ("tune", tune, "invented", 0.8),
        ("decline", decline, "declined", 0.85),
        ("decline", decline, "untaught", 0.8),
    ):
        report(f"{name}, {figure}, lowest", min(line[figure] for line in lines), least=least)
