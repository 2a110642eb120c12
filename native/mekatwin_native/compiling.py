"""How functions become machine code, and where that code is kept.

There is no `fastmath` here: a reordered sum changes a last bit, and a last bit decides a tie.
"""

import hashlib
import inspect
import logging
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.extending import register_jitable
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

# Division by zero gives inf or NaN, as in Java.
_OPTIONS: Any = {"error_model": "numpy", "no_cfunc_wrapper": True}
INNER_OPTIONS: Any = {**_OPTIONS, "forceinline": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep its machine code between processes."""
    config: Any = numba.config
    users_setting = config.CACHE_DIR
    config.CACHE_DIR = str(_cache_for(Path(inspect.getfile(function)).parent))
    try:
        return numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    finally:
        config.CACHE_DIR = users_setting


def step(function: Function) -> Function:
    """Mark a function that kernels call. It is compiled into them; called from Python, it stays Python."""
    return register_jitable(**_OPTIONS)(function)


def inner_step(function: Function) -> Function:
    """A step in a hot loop: inlined, without reference counting, so it may not create or return arrays."""
    return register_jitable(**INNER_OPTIONS)(function)


@cache
def _cache_for(folder: Path) -> Path:
    """A cache named after all the sources that a folder's kernels can call.

    Numba checks only a kernel's own file, and would run old code after an edit to a callee.
    """
    sources = sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("java/*.py"), Path(__file__)})
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    root = os.environ.get("MEKATWIN_CACHE") or user_cache_dir("mekatwin", appauthor=False)
    return Path(root).absolute() / "kernels" / digest[:16]


class _Announcer(event.Listener):
    """Says once why a first call is slow."""

    announced = False

    def on_start(self, compilation: Any) -> None:
        if not self.announced and compilation.data["dispatcher"].py_func.__module__.startswith("mekatwin"):
            self.announced = True
            logging.getLogger("mekatwin").warning("Compiling mekatwin's kernels: once, in about a minute.")

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
