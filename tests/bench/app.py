"""The app through a real pty at 120x36, in truecolour."""

import re
import sys
import time
from statistics import median, quantiles

from tests.bench.report import report, train
from tests.terminal import DOWN, ESCAPE, LEFT, RIGHT, UP, Terminal

SIZE = (120, 36)
BARE = """
import numpy
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("Pieces")
Bare().run()
"""
PANELS = (
    "Pieces",
    "comes next",
    "The die",
    "It writes",
    "Next word",
    "head reads",
    "lower is",
    "Next piece",
    "its guess",
    "at each stage",
)
KEYS = {
    "1": [DOWN, DOWN, UP, UP],
    "2": [DOWN, RIGHT, " ", DOWN],
    "3": [" ", "+", DOWN, "-"],
    "4": [LEFT, UP, RIGHT, DOWN],
    "5": [DOWN, " ", ">", "<"],
    "6": [LEFT, DOWN, RIGHT, UP],
    "7": [UP, UP, DOWN, DOWN],
    "8": [LEFT, LEFT, DOWN, "r"],
    "9": [UP, RIGHT, " ", " ", DOWN],
    "0": [RIGHT, DOWN, "t", RIGHT, "t"],
}


def until_bytes(terminal, wanted):
    began, seen = time.perf_counter(), len(terminal.received)
    while wanted not in terminal.received[seen:]:
        terminal.read(0.05)
        assert time.perf_counter() < began + 60, terminal.text
    return time.perf_counter() - began


def first_screen(**options):
    began = time.perf_counter()
    with Terminal(size=SIZE, **options) as terminal:
        until_bytes(terminal, b"Pieces")
        return time.perf_counter() - began


def until_right(terminal, began):
    """Milliseconds until the last repaint, once the header no longer says that it is working."""
    terminal.read(2)
    while True:
        terminal.settle(0.05)
        text = terminal.text
        if "…" not in text.splitlines()[0]:
            return (terminal.last_heard - began) * 1000
        assert time.perf_counter() < began + 60, text


def press(terminal, key):
    """Milliseconds until the picture is right, and the bytes that it took."""
    terminal.settle(0.04)
    began, seen = time.perf_counter(), len(terminal.received)
    terminal.send(key)
    return until_right(terminal, began), len(terminal.received) - seen


def press_in_traffic(terminal, key):
    """While an animation plays, only a mark shows that a key was answered: the notice for q."""
    terminal.send("`")  # clears the last notice
    terminal.listen(0.08)
    terminal.send(key + "q")
    return until_bytes(terminal, b"Ctrl+Q") * 1000


def open_dialog(terminal):
    terminal.settle(0.1)
    terminal.send("#")
    took = until_bytes(terminal, b"Seed")
    terminal.send("\r")
    return took * 1000


def report_times(what, times, middle=16, worst=50):
    report(f"{what}, median", median(times), "ms", most=middle)
    report(f"{what}, 95%", quantiles(times, n=20, method="inclusive")[-1], "ms", most=worst)


def open_screen(terminal, number):
    """Milliseconds until the screen has its panels. Scores and Chat then fill in their figures."""
    terminal.settle(0.3)
    assert terminal.text  # reading the screen is slow, so get up to date first
    began = time.perf_counter()
    terminal.send(number)
    while True:
        terminal.read(1)
        terminal.settle(0.002)
        if PANELS[int(number) - 1] in terminal.text and "…" not in terminal.text.splitlines()[0]:
            return (terminal.last_heard - began) * 1000


def keys_on_every_screen(label, *arguments):
    with Terminal(*arguments, size=SIZE) as terminal:
        terminal.wait_for("Pieces")
        terminal.listen(2)  # as long as it takes to read the first screen's sentence
        switches = {number: open_screen(terminal, number) for number in "2345678901"}
        times = {}
        for number, keys in KEYS.items():
            terminal.send(number)
            terminal.wait_for(lambda text: not re.search("easuring|counting…|Putting", text), 120)
            terminal.settle(0.3)
            times[number] = [press(terminal, key)[0] for key in keys * 4]
    slowest = max(times, key=lambda number: median(times[number]))
    report(
        f"{label}: key, median of slowest screen ({slowest})", median(times[slowest]), "ms", most=16
    )
    everything = [took for screen in times.values() for took in screen]
    report(f"{label}: key, 95% of all", quantiles(everything, n=20)[-1], "ms", most=50)
    slowest = max(switches, key=switches.get)
    report(f"{label}: slowest first switch ({slowest})", switches[slowest], "ms", most=100)


def megabytes(terminal):
    """Resident memory, with the pages that the processes share counted once."""
    memories = [process.memory_full_info() for process in terminal.family()]
    return (sum(m.uss for m in memories) + max(m.rss - m.uss for m in memories)) / 1e6


def while_training():
    with Terminal("--screen", "train", size=SIZE) as terminal:
        terminal.wait_for("paused")
        terminal.send("mf")
        terminal.wait_for("steps/s")
        times = []
        for number, keys in KEYS.items():
            terminal.send("4")
            terminal.listen(0.2)
            if "steps/s" not in terminal.text:
                terminal.send(" ")
            terminal.send(number)
            terminal.listen(0.3)
            if number not in "126":  # where q is a letter, and would be typed
                times += [press_in_traffic(terminal, key) for key in keys * 3]
        report_times("key while the transformer trains", times)
        apart = " + ".join(f"{p.memory_info().rss / 1e6:.0f}" for p in terminal.family())
        report(
            "memory, all screens used", megabytes(terminal), "MB", most=150, detail=f"RSS {apart}"
        )


def writing(text):
    with Terminal("--screen", "write", "--text", text, size=SIZE) as terminal:
        terminal.wait_for("its last roll")
        terminal.listen(2)
        terminal.send("f")
        began = time.perf_counter()
        terminal.wait_for(re.compile(r"2,0\d\d pieces ─").search)
        report("Write, flat out", 1910 / (time.perf_counter() - began), "pieces/s", least=1000)
        terminal.send("/")
        terminal.settle(0.5)
        times = []
        for key in "Ahab went below; " * 3:
            terminal.settle(0.06)
            began = time.perf_counter()
            terminal.send(key)
            times.append(until_right(terminal, began))
        report_times("Write, key to the last repaint", times, middle=30)
        terminal.send(ESCAPE)
        terminal.settle(0.3)
        terminal.send("tf")
        terminal.wait_for("steps/s")
        terminal.listen(3)
        report_times(
            "key while the GPT trains", [press_in_traffic(terminal, LEFT) for _ in range(40)]
        )
        terminal.wait_for("finished", 90)
        report("memory after training a GPT", megabytes(terminal), "MB")


def with_a_pretrained_model():
    """It has to have been downloaded, as the part `pretrained` does."""
    with Terminal("--pretrained", "HuggingFaceTB/SmolLM2-135M", size=SIZE) as terminal:
        terminal.wait_for("Loading")
        report_times(
            "key while it loads and writes", [press_in_traffic(terminal, "") for _ in range(40)]
        )
        terminal.wait_for("93 pieces")
        terminal.send("f")
        began = time.perf_counter()
        terminal.wait_for(re.compile(r" (19|2\d)\d pieces ─").search)
        report("SmolLM2 on Write, flat out", 97 / (time.perf_counter() - began), "pieces/s")


def watching():
    with Terminal("--screen", "train", size=SIZE) as terminal:
        terminal.wait_for("paused")
        terminal.send(" ")
        began, rates, frames = time.perf_counter(), [], 0
        while time.perf_counter() < began + 28:
            window, sent = time.perf_counter(), 0
            while time.perf_counter() < window + 2:
                size = terminal.read(0.2)
                sent, frames = sent + size + terminal.listen(0.02), frames + bool(size)
            rates.append(sent / (time.perf_counter() - window) / 1000)
        report("Train, bytes in the busiest two seconds", max(rates), "kB/s", most=30)
        report("Train, frames a second", frames / (time.perf_counter() - began), least=10)

    for model, keys in (("three-letter", ""), ("transformer", "m")):
        pairs = [(train("--model", model)[-1]["seconds"], watched_run(keys)) for _ in range(3)]
        alone, took = map(min, zip(*pairs, strict=True))
        report(f"{model}, speed kept with the app watching", alone / took * 100, "%", least=80)


def watched_run(keys):
    with Terminal("--screen", "train", size=SIZE) as terminal:
        terminal.wait_for("paused")
        terminal.send(keys + "s")
        terminal.wait_for("step 1/")
        terminal.listen(1)
        terminal.send("f")
        return until_bytes(terminal, b"train more")


def on_a_slow_link():
    """256 kbit/s, with all that is not yet through waiting in a queue, as it does in SSH."""
    with Terminal("--screen", "train", size=SIZE) as terminal:
        terminal.wait_for("paused")
        terminal.send(" ")
        clear_at, delays = 0.0, []
        for _ in range(5):
            for until in (time.perf_counter() + 3, None):
                seen = len(terminal.received)
                while (
                    time.perf_counter() < until
                    if until
                    else b"paused" not in terminal.received[seen:]
                ):
                    if size := terminal.read(0.01):
                        clear_at = max(clear_at, time.perf_counter()) + size / 32_000
                if until:
                    pressed = time.perf_counter()
                terminal.send(" ")
            delays.append(clear_at - pressed)
        report("pausing shows at 256 kbit/s, worst of 5", max(delays), "s", most=0.5)


def run(inputs):
    pairs = [(first_screen(), first_screen(program=(sys.executable, "-c", BARE))) for _ in range(7)]
    ours, bare = (median(times) for times in zip(*pairs, strict=True))
    report(
        "first screen, over a bare app",
        ours / bare,
        "x",
        most=1.5,
        detail=f"{ours:.2f} s against {bare:.2f} s",
    )

    with Terminal("--screen", "counts", size=SIZE) as terminal:
        terminal.wait_for("quinn")
        sizes = [press(terminal, DOWN)[1] for _ in range(27)]
        report("moving the grid's row, largest", max(sizes) / 1000, "kB", most=6)
        report("opening a dialog", median(open_dialog(terminal) for _ in range(9)), "ms", most=50)
        terminal.settle(1.5)
        before = sum(terminal.family()[0].cpu_times()[:2])
        report("a still screen, bytes in 3 s", terminal.listen(3), "B", most=0)
        report(
            "a still screen, CPU in 3 s",
            sum(terminal.family()[0].cpu_times()[:2]) - before,
            "s",
            most=0.011,
        )

    keys_on_every_screen("bundled")
    keys_on_every_screen("tiny", "--names", inputs.tiny_names, "--text", inputs.tiny_text)
    keys_on_every_screen("book, 3,000 letters", "--names", inputs.wide_names, "--text", "moby-dick")
    keys_on_every_screen("x10", "--names", inputs.big_names, "--text", inputs.big_text)
    while_training()
    writing(inputs.text)
    with_a_pretrained_model()
    watching()
    on_a_slow_link()
