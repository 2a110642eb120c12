"""One case's memory, and limits on what it may take. The limits need Linux."""

import ctypes
import os
import signal
import traceback
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Pipe
from typing import Any

import psutil


def traced_megabytes(function: Callable[..., Any], *arguments: Any) -> float:
    """The peak of Python's and NumPy's memory. Tracing is slow, so time another call."""
    tracemalloc.start()
    try:
        function(*arguments)
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Raise TimeoutError in Python code that takes longer."""

    def stop(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def in_a_fork(function: Callable[[], str], seconds: int, gigabytes: float) -> tuple[str, float]:
    """What the function returns, or how it was stopped; and by how many megabytes resident memory rose."""
    import resource  # Windows has none, and needs the rest of this module.

    ours, theirs = Pipe(duplex=False)
    ctypes.CDLL(None).malloc_trim(0)  # Or the child would use freed memory, and seem to take none.
    if not (child := os.fork()):
        try:
            before = psutil.Process().memory_info()
            theirs.send(before.rss)
            resource.setrlimit(resource.RLIMIT_AS, (before.vms + int(gigabytes * 1e9),) * 2)
            resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 1))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            theirs.send(function())
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)
    _, status, usage = os.wait4(child, 0)
    peak = (usage.ru_maxrss * 1024 - ours.recv()) / 1e6
    if ours.poll():
        return ours.recv(), peak
    return f"over {seconds}" if os.WTERMSIG(status) == signal.SIGXCPU else "crashed", peak
