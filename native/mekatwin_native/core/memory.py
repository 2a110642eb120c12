"""How much memory a step may take, and the refusal of one that needs more."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

from mekatwin_native.errors import NotEnoughMemoryError

GB = 10**9
LIMIT_VARIABLE = "MEKATWIN_MEMORY_GB"
MOST_FOR_SPARSE_MADE_DENSE = 4 * GB
NEVER_REFUSED = 50 * 10**6
"""An allocation up to this size is not checked, as asking the system takes longer than a small fit."""


def require_memory(n_bytes: float, purpose: str, remedy: str, *, makes_dense: bool = False) -> None:
    """Raise `NotEnoughMemoryError` unless `n_bytes` more may be allocated. Call it before allocating them.

    `purpose` is the subject of the message's first sentence, and `remedy` is its second sentence.
    `makes_dense` says that the memory is for a dense copy of sparse rows. That has a limit on any machine,
    since a small file can ask for all the memory there is, and for days of work on it.
    """
    if n_bytes <= NEVER_REFUSED:
        return
    limit, reason = _limit(makes_dense)
    if n_bytes > limit:
        raise NotEnoughMemoryError(
            f"{purpose} needs {_size(n_bytes)} of memory, and {reason.format(_size(limit))}. {remedy}"
        )


def _limit(makes_dense: bool) -> tuple[float, str]:
    if text := os.environ.get(LIMIT_VARIABLE):
        with suppress(ValueError):
            if 0 < float(text) < math.inf:
                return float(text) * GB, f"{LIMIT_VARIABLE} allows {{}}"
        raise ValueError(f"{LIMIT_VARIABLE} must be a number of gigabytes, such as 16, not {text!r}.")
    free = free_memory()
    if makes_dense and free > MOST_FOR_SPARSE_MADE_DENSE:
        reason = f"the limit for sparse rows made dense is {{}} ({LIMIT_VARIABLE} raises it)"
        return MOST_FOR_SPARSE_MADE_DENSE, reason
    return free, "only {} is free"


def _size(n_bytes: float) -> str:
    return f"{n_bytes / GB:,.1f} GB" if n_bytes >= GB else f"{n_bytes / 1e6:.0f} MB"


def free_memory() -> int:
    """The bytes that this process can still take: within the machine, its container and `ulimit -v`."""
    process = psutil.Process()
    used = process.memory_info()
    rooms = [psutil.virtual_memory().available, *(limit - used.rss for limit in cgroup_limits())]
    if hasattr(process, "rlimit") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        rooms.append(limit - used.vms)
    return max(min(rooms), 0)


def cgroup_limits(root: Path = Path("/")) -> Iterator[int]:
    """The limits of this process's Linux control group and of those above it, as Docker and Slurm set."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controller, group = line.split(":", 2)
            if name := {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller):
                own = PurePosixPath(group.lstrip("/"))
                for folder in (own, *own.parents):
                    with suppress(OSError, ValueError):  # No limit is written as "max".
                        yield int((root / "sys/fs/cgroup" / controller / folder / name).read_text())
