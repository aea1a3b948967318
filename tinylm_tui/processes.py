"""What every process of ours has in common. It imports no NumPy, which it must come before."""

import os
import signal

# The last is for Accelerate, which NumPy uses on macOS.
_THREADS = "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"

ONE_BLAS_THREAD = dict.fromkeys(_THREADS, "1")
"""Our matrices are small, so more threads only slow the start and crowd a shared host."""

SEVERAL_BLAS_THREADS = dict.fromkeys(_THREADS, "4")
"""For a pretrained model. OpenBLAS starts no more than there are cores."""


def cores() -> int:
    """That this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def blas_threads_beside_the_app() -> dict[str, str]:
    """One core stays free. BLAS threads wait for each other, so sharing one is 20 times slower."""
    return dict.fromkeys(_THREADS, str(max(1, min(4, cores() - 1))))


def ending_signals() -> list[signal.Signals]:
    """The signals that ask a program to finish. Windows has SIGBREAK, and no SIGHUP."""
    names = "SIGINT", "SIGTERM", "SIGBREAK", "SIGHUP"
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    # nohup works by leaving SIGHUP ignored.
    return [n for n in numbers if n.name != "SIGHUP" or signal.getsignal(n) != signal.SIG_IGN]
