"""How functions become machine code.

There is no `fastmath` here: a reordered sum changes a last bit, and a last bit decides a tie.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba.extending import register_jitable

from mekatwin_native.compiling.cache import CachedKernel
from mekatwin_native.compiling.identity import source_of
from mekatwin_native.compiling.shortcuts import BULKY_KERNEL_NAMES, LEAN_STEP_NAMES, STEP_NAMES

Function = TypeVar("Function", bound=Callable[..., Any])

# A kernel is compiled for the length of each tuple, and without the branches that a test of it rules out.
Switch = tuple[int, ...]
OFF: Switch = ()
ON: Switch = (1,)

# A cast that a type checker takes for an int. It also keeps Numba from compiling a step again for a literal.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]

# Division by zero gives inf or NaN, as in Java.
_OPTIONS: Any = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, at its first call, and keep the code between processes."""
    # Read now, or after an upgrade during a run the old code would be filed under the new text.
    source_of(function.__module__)
    return cast(Function, CachedKernel(function, targetoptions={"nopython": True, "nogil": True, **_OPTIONS}))


def bulky_kernel(function: Function) -> Function:
    """A kernel of much code, whose hot loops all lie in lean steps. The rest is compiled quickly."""
    BULKY_KERNEL_NAMES.add(function.__qualname__)
    return kernel(function)


def step(function: Function) -> Function:
    """Mark a function that kernels call. It is compiled into them; called from Python, it stays Python."""
    return _register_step(function)


def inner_step(function: Function) -> Function:
    """A step in a hot loop: inlined, without reference counting, so it may not create or return arrays."""
    return _register_step(function, forceinline=True, _nrt=False)


def lean_step(function: Function) -> Function:
    """An inner step that stays a function of its own: one that is long, or called from several places."""
    LEAN_STEP_NAMES.add(function.__qualname__)
    return _register_step(function, _nrt=False)


def _register_step(function: Function, **options: Any) -> Function:
    source_of(function.__module__)
    STEP_NAMES.add(function.__qualname__)
    return register_jitable(**options, **_OPTIONS)(function)
