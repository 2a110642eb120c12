"""The processor's own estimate of 1 / x, by which HotSpot's log and pow choose a line of their tables.

Intel and AMD estimate differently, so only the instruction itself gives the bits that Java has on this
machine. Other processors lack it, and divide.
"""

import platform
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from mekatwin_native.compiling import kernel
from mekatwin_native.compiling.instructions import call
from mekatwin_native.compiling.lanes import Lanes

_IS_X86_64 = platform.machine().lower() in ("x86_64", "amd64")
_PLACE = ir.IntType(32)
# Clears the bits that a single-precision number has no room for.
_SINGLE_PRECISION = -(2**29)


def rough_reciprocal(x: Lanes) -> Lanes:
    """Good to 11 bits, for a float or for lanes."""
    return np.vectorize(_of_one)(x)[()]


@kernel
def _of_one(x: float) -> float:
    return rough_reciprocal(x)


type_callable(rough_reciprocal)(lambda context: lambda x: x)


@lower_builtin(rough_reciprocal, types.Any)
def _lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    (x,) = values
    count = getattr(x.type, "count", 1)
    doubles, words, singles = (
        ir.VectorType(it, count) for it in (ir.DoubleType(), ir.IntType(64), ir.FloatType())
    )
    cut = builder.and_(builder.bitcast(x, words), words([_SINGLE_PRECISION] * count))
    short = builder.fptrunc(builder.bitcast(cut, doubles), singles)
    rough = _estimate(builder, short) if _IS_X86_64 else builder.fdiv(singles([1.0] * count), short)
    return builder.bitcast(builder.fpext(rough, doubles), x.type)


def _estimate(builder: Any, singles: Any) -> Any:
    """Four at a time, which every x86-64 processor can."""

    def lanes_of(first: Any, second: Any, places: list[int]) -> Any:
        return builder.shuffle_vector(first, second, ir.VectorType(_PLACE, len(places))(places))

    count = singles.type.count
    fours = [
        call(
            builder,
            "llvm.x86.sse.rcp.ps",
            lanes_of(singles, singles, [(first + it) % count for it in range(4)]),
        )
        for first in range(0, count, 4)
    ]
    return lanes_of(fours[0], fours[-1], list(range(count)))
