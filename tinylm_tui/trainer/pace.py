"""How fast to let a run go, so that it can be watched."""

import math

PACES = ("slow", "steady", "flat out")
_STEADY_SECONDS = 30


def steps_per_second(pace: str, step: int, steps: int) -> float:
    """Most of the change comes early, so `steady` starts gently and then gathers speed."""
    if pace == "flat out":
        return math.inf
    if pace == "slow":
        return 5
    first = min(20, steps / (2 * _STEADY_SECONDS))
    growth = 1.0
    for _ in range(20):  # settles on the growth that makes the whole run last the set time
        growth = math.log1p(growth * steps / first) / _STEADY_SECONDS
    return first + growth * min(step, steps)
