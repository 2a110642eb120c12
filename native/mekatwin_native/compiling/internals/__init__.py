"""The only code that uses Numba's private parts. It is imported only on a release that it was tried with.

It compiles faster than `compiling/public.py`, which has the same names, and makes faster code.
"""

from collections.abc import Iterable
from typing import Any

from numba.core import cgutils
from numba.extending import register_jitable

from mekatwin_native.compiling.internals.cache import CachedKernel
from mekatwin_native.compiling.internals.shortcuts import LEAN_STEP_NAMES, STEP_NAMES


def compiled(function: Any, options: dict[str, Any], *, is_bulky: bool) -> Any:
    dispatcher = CachedKernel(function, targetoptions={"nopython": True, "no_cfunc_wrapper": True, **options})
    dispatcher.is_bulky = is_bulky
    return dispatcher


def register_step(function: Any, options: dict[str, Any], *, counts_references: bool) -> None:
    STEP_NAMES.add(function.__qualname__)
    if not counts_references:
        options = {"_nrt": False, **options}
        if not options.get("forceinline"):
            LEAN_STEP_NAMES.add(function.__qualname__)
    register_jitable(no_cfunc_wrapper=True, **options)(function)


def check_bounds(context: Any, builder: Any, size: Any, indices: Iterable[Any]) -> None:
    """Under NUMBA_BOUNDSCHECK, emit code that raises IndexError for an index outside an array."""
    if context.enable_boundscheck:
        for index in indices:
            cgutils.do_boundscheck(context, builder, index, size)
