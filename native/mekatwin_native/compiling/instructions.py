"""Single instructions of the processor that Python has no word for."""

from typing import Any

from llvmlite import ir
from numba.extending import intrinsic


def call(builder: Any, name: str, value: Any) -> Any:
    """Emit a call of the LLVM intrinsic of this name, whose result has the type of its one argument."""
    signature = ir.FunctionType(value.type, [value.type])
    function = builder.module.globals.get(name) or ir.Function(builder.module, signature, name)
    return builder.call(function, [value])


@intrinsic
def trailing_zeros(typing_context: Any, number: Any) -> Any:
    """The place of an integer's lowest set bit, or its width if it is 0. For compiled code only."""
    return number(number), lambda context, builder, signature, values: builder.cttz(
        values[0], ir.IntType(1)(0)
    )
