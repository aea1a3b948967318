"""Timing, and one line for each result."""

import json
import subprocess
import time

from tests.terminal import PROGRAM


def seconds(work, repeats=1):
    """The best of so many runs."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def train(*arguments):
    command = [PROGRAM, "train", "--json", *map(str, arguments)]
    lines = subprocess.check_output(command, stderr=subprocess.DEVNULL).splitlines()
    return [json.loads(line) for line in lines]


def report(what, value, unit="", *, most=None, least=None, detail=""):
    target = "" if most is least is None else f"<= {most}" if least is None else f">= {least}"
    missed = (most is not None and value > most) or (least is not None and value < least)
    figure = f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
    print(f"  {what:<52}{figure:>8} {unit:<5}{target:<9}{'MISS ' * missed:<5}{detail}", flush=True)
