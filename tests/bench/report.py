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


def in_turns(measure, works, repeats, best=min):
    """The best figure for each. They take turns, so that a busy spell falls on all alike."""
    rounds = [[measure(work) for work in works] for _ in range(repeats)]
    return [best(figures) for figures in zip(*rounds, strict=True)]


def train(*arguments):
    command = [PROGRAM, "train", "--json", *map(str, arguments)]
    lines = subprocess.check_output(command, stderr=subprocess.DEVNULL).splitlines()
    return [json.loads(line) for line in lines]


def train_and_time(*arguments):
    """The lines, and the share that measuring added to the time spent training."""
    command = [PROGRAM, "train", "--json", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        notes = (line for line in process.stderr if b"learning from" in line)
        next(notes)  # the run is set up, and its first measurement follows
        began = time.perf_counter()
        timed = [(json.loads(line), time.perf_counter()) for line in process.stdout]
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    lines = [line for line, _ in timed]
    return lines, (timed[-1][1] - began) / (lines[-1]["seconds"] - lines[0]["seconds"]) - 1


def report(what, value, unit="", *, most=None, least=None, detail=""):
    target = "" if most is least is None else f"<= {most}" if least is None else f">= {least}"
    missed = (most is not None and value > most) or (least is not None and value < least)
    figure = f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
    print(f"  {what:<52}{figure:>8} {unit:<5}{target:<9}{'MISS ' * missed:<5}{detail}", flush=True)


def report_row(what, cells):
    shown = (f"{cell:>9}" if isinstance(cell, str) else f"{cell:9.3f}" for cell in cells)
    print(f"  {what:<44}{''.join(shown)}", flush=True)
