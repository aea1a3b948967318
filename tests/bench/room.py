"""Thirty real SSH clients on loopback, all training three-letter at the usual pace."""

import select
import time
from contextlib import ExitStack
from statistics import median, quantiles

import psutil

from tests.bench.report import report
from tests.room.harness import Server

GUESTS = 30


def listen_to_all(guests, seconds, done=lambda: False):
    by_fd, began = {guest.fd: guest for guest in guests}, time.perf_counter()
    while time.perf_counter() < began + seconds and not done():
        for fd in select.select(by_fd, [], [], 0.005)[0]:
            by_fd[fd].read(0)
    return (time.perf_counter() - began) * 1000


def run(inputs):
    with Server(inputs.folder, "--screen", "train") as server, ExitStack() as stack:
        guests = [stack.enter_context(server.join(size=(120, 36))) for _ in range(GUESTS)]

        def all_saw(wanted):
            return lambda: all(wanted in guest.received for guest in guests)

        report(
            "all joined at once, within", listen_to_all(guests, 120, all_saw(b"paused")) / 1000, "s"
        )
        for guest in guests:
            guest.send(" ")
        times, began = [], time.perf_counter()
        while time.perf_counter() < began + 28:
            guest = guests[len(times) % GUESTS]
            seen = len(guest.received)
            guest.send("#")
            times.append(
                listen_to_all(guests, 5, lambda g=guest, s=seen: b"Seed" in g.received[s:])
            )
            guest.send("\r")
            listen_to_all(guests, 0.05)
        family = psutil.Process(server.process.pid).children(recursive=True)
        memory = sum(process.memory_full_info().pss for process in family) / GUESTS / 1e6
        listen_to_all(guests, 120, all_saw(b"train more"))
        report("all runs finished, within", time.perf_counter() - began, "s")
        report("guests dropped", sum(guest.process.poll() is not None for guest in guests), most=0)
        detail = f"median {median(times):.0f} ms, {len(times)} keys"
        report("key answered, 95%", quantiles(times, n=20)[-1], "ms", most=150, detail=detail)
        report("memory a guest, with its trainer", memory, "MB", most=90)
