"""A full room on loopback. The clients run on the same cores as the server."""

import asyncio
import time
from statistics import median, quantiles

import psutil

from tests.bench.crowd import SIZE, InTerminal, crowd, cut, join, milliseconds
from tests.bench.report import report
from tests.room.harness import F4
from tests.room.web_harness import WebServer

GUESTS, TRAINING, ASKING = 60, 30, 30
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

_SCREENS = "counts", "sample", "train", "words", "attention", "layers", "tokens", "write"
_KEYS_A_SECOND = 15
_WRITING_SECONDS = 20
_ON_COUNTS, _ON_TRAIN = "Which letter comes next", "lower is better"
_STEP = r"step ([\d,]+)/"


def _caption(step):
    """Every cell differs from the last step's, so the whole of it is sent."""
    return "abcdefghijklmnopqrstuvwxyz"[step] * 30


def _tour(folder):
    steps = (
        f'[[step]]\ntitle = "{screen}"\nscreen = "{screen}"\nsay = "{_caption(step)}"\n'
        for step, screen in enumerate(("tokens", *_SCREENS))
    )
    (path := folder / "room-tour.toml").write_text("\n".join(steps))
    return path


def _report_times(what, times, most):
    detail = f"median {median(times):.0f} ms, worst {max(times):,.0f} ms, of {len(times)}"
    report(what, quantiles(times, n=20)[-1], "ms", most=most, detail=detail)


def _family(server):
    process = psutil.Process(server.process.pid)
    return process, *process.children(recursive=True)


async def _at_rest(server):
    """A room that is empty for a second works ahead, as it would before a class."""
    await asyncio.sleep(2)
    before = -1
    while (now := sum(sum(p.cpu_times()[:2]) for p in _family(server))) > before + 0.05:
        before = now
        await asyncio.sleep(0.5)


def _megabytes(server):
    """Proportional set size, so that a shared page counts once."""
    return sum(process.memory_full_info().pss for process in _family(server)) / 1e6


async def _press_keys(guests):
    """Each goes to the other screen and back, and opens a dialog, without waiting for the rest."""
    times = []

    async def press(place, guest):
        rest = len(guests) / _KEYS_A_SECOND
        keys = [("2", _ON_COUNTS), ("4", _ON_TRAIN), ("#", "Seed")]
        began = time.perf_counter() + rest * place / len(guests)
        for turn, (key, text) in enumerate(keys):
            await asyncio.sleep(began + turn * rest - time.perf_counter())
            times.append(await guest.answer(key, text, 5))
        await guest.send("\r")

    await asyncio.gather(*map(press, range(len(guests)), guests))
    return times


async def _in_silence(guests):
    while time.perf_counter() - max(guest.heard_at for guest in guests) < 0.5:
        await asyncio.sleep(0.05)


async def _lead(presenter, guests):
    """From the presenter's key to the step on each guest's screen, and to the last of its picture.

    Every step opens another screen, which costs a guest's app the most.
    """
    times, finished = [], []
    called = [guest.expect(_caption(0)) for guest in guests]
    await presenter.send(F4)
    await asyncio.wait(called, timeout=20)
    for step in range(1, len(_SCREENS) + 1):
        await _in_silence(guests)
        seen, began = [guest.expect(_caption(step)) for guest in guests], time.perf_counter()
        await presenter.send("]")
        times += await asyncio.gather(*(milliseconds(began, each, 10) for each in seen))
        await _in_silence(guests)
        finished += [1000 * (guest.heard_at - began) for guest in guests]
    return times, finished


def _state(guest):
    """Their nickname, their seat's code, and how far their run has got."""
    return guest.find(r"^ (.+? · seat \S+)"), int((guest.find(_STEP) or "-1").replace(",", ""))


async def _all_press(guests, keys, text):
    return await asyncio.gather(*(guest.press(keys, text) for guest in guests))


async def _full_room(server, tour):
    guests, presenter = crowd(GUESTS), InTerminal()
    with server.present("--tour", tour, size=SIZE) as terminal:
        terminal.wait_for("Join the room")
        presenter.attach(terminal)
        await presenter.press("\r", _caption(0))
        await _at_rest(server)
        report("60 guests joined at once, within", await join(server, guests, "Your nickname"), "s")
        await asyncio.gather(*(g.press(f"g{n}\r", "following") for n, g in enumerate(guests)))
        await _all_press(guests, F4 + "4", _ON_TRAIN)

        await _all_press(guests[:TRAINING], " ", "steps/s")
        _report_times("key answered, 95%", await _press_keys(guests), 150)
        await _all_press(guests[:TRAINING], "r", "paused")  # a run lasts only half a minute
        await _all_press(guests[:TRAINING], " ", "steps/s")
        arrived, finished = await _lead(presenter, guests)
        _report_times("presenter's step arrived, 95%", arrived, 500)
        _report_times("its picture worked out in full, 95%", finished, None)
        memory = _megabytes(server)
        await _all_press(guests, F4, _ON_TRAIN)
        await asyncio.sleep(0.5)
        report("guests dropped", sum(guest.dropped for guest in guests), most=0)
        report("memory a guest", memory / GUESTS, "MB", most=60, detail=f"{memory:,.0f} MB in all")

        await cut(guests)
        before = list(map(_state, guests))
        training = sum("Train●" in guest.screen() for guest in guests)
        report("guests who were still training", training, least=TRAINING)
        codes = [seat.split()[-1] for seat, _ in before]
        report("every link cut: all back, within", await join(server, guests, "help", codes), "s")
        await cut(guests)
        lost = sum(
            seat != same_seat or later < step or (step > 0) != (place < TRAINING)
            for place, ((seat, step), (same_seat, later)) in enumerate(
                zip(before, map(_state, guests), strict=True)
            )
        )
        report("guests who lost their seat, screen or run", lost, most=0)
        presenter.cut()


async def _shared_model(server):
    """The pieces are counted on the screens.

    Every prompt differs, so no answer can be shared. They count, since a story would soon end,
    and at a low temperature.
    """
    guests = crowd(ASKING)
    await _at_rest(server)
    await join(server, guests, "Once upon")
    await _all_press(guests, "c-----/", "stop typing")
    for number, guest in enumerate(guests):
        prompt = "Counting on: " + ", ".join(str(10 * number + n) for n in range(11, 15)) + ","
        await guest.send(f"\x15\x1b[200~{prompt}\x1b[201~")
    await _at_rest(server)  # Write reads a prompt as it is typed
    await asyncio.gather(*(guest.send("\r") for guest in guests))
    began, starts = time.perf_counter(), [len(guest.received) for guest in guests]
    await asyncio.sleep(_WRITING_SECONDS)
    seconds, memory = time.perf_counter() - began, _megabytes(server)
    await cut(guests)
    rates = [
        (int(guest.find(r"(\d+) pieces ─")) - int(guest.find(r"(\d+) pieces ─", start))) / seconds
        for guest, start in zip(guests, starts, strict=True)
        if "Space stop" in guest.screen()  # the model may have ended a text
    ]
    detail = f"median {median(rates):.1f}"
    report("guests who were still writing", len(rates), least=ASKING)
    report("30 guests ask SmolLM2: the slowest", min(rates), "tok/s", least=5, detail=detail)
    report("memory of that room, with its model", memory, "MB")


def run(inputs):
    with WebServer(inputs.folder, "--max-guests", GUESTS) as server:
        asyncio.run(_full_room(server, _tour(inputs.folder)))
    with WebServer(inputs.folder, "--pretrained", MODEL) as server:
        asyncio.run(_shared_model(server))
