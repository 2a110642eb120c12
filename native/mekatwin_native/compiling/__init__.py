"""How functions become machine code.

There is no `fastmath` here: a reordered sum changes a last bit, and a last bit decides a tie.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from mekatwin_native.compiling.identity import source_of
from mekatwin_native.compiling.release import IS_TRIED

if IS_TRIED:
    from mekatwin_native.compiling import internals as backend
else:
    from mekatwin_native.compiling import public as backend  # type: ignore[no-redef]

Function = TypeVar("Function", bound=Callable[..., Any])

# A function is compiled for the length of each tuple, and without the branches that a test of it rules out.
Switch = tuple[int, ...]
OFF: Switch = ()
ON: Switch = (1,)

# A cast that a type checker takes for an int. It also keeps Numba from compiling a step again for a literal.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]

# Division by zero gives inf or NaN, as in Java.
_OPTIONS = {"error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, at its first call, and keep the code between processes."""
    return _compiled(function, is_bulky=False)


def bulky_kernel(function: Function) -> Function:
    """Like `kernel`, for much code whose hot loops all lie in lean steps. The rest is optimised less."""
    return _compiled(function, is_bulky=True)


def step(function: Function) -> Function:
    """Mark a function that compiled functions call. Called from Python, it stays Python."""
    return _register_step(function, counts_references=True)


def inner_step(function: Function) -> Function:
    """A step in a hot loop: inlined, without reference counting, so it may not create or return arrays."""
    return _register_step(function, counts_references=False, forceinline=True)


def lean_step(function: Function) -> Function:
    """An inner step that is not inlined, because it is long or called from several places."""
    return _register_step(function, counts_references=False)


def _compiled(function: Function, *, is_bulky: bool) -> Function:
    # Read now, or after an upgrade during a run the old code would be filed under the new text.
    source_of(function.__module__)
    return cast(Function, backend.compiled(function, {"nogil": True, **_OPTIONS}, is_bulky=is_bulky))


def _register_step(function: Function, *, counts_references: bool, **options: Any) -> Function:
    source_of(function.__module__)
    backend.register_step(function, options | _OPTIONS, counts_references=counts_references)
    return function
