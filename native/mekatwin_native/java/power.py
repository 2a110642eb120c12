"""`Math.pow` as HotSpot computes it on x86-64, to the bit: 2 ** (y log₂ x), each by a table and a polynomial.

As in `exp_log`, every bracket matters, and so does where a number is cut into a head and a tail.
"""

import numpy as np

from mekatwin_native.compiling import inner_step, lean_step, signed
from mekatwin_native.compiling.reciprocal import rough_reciprocal
from mekatwin_native.java.doubles import (
    FRACTION_BITS,
    LOWEST_DOUBLING,
    SMALLEST_NORMAL,
    doubled,
    head_of,
    mantissa_of,
    rounded_half_up,
    whole_log,
)
from mekatwin_native.java.precise import PRECISE, PRECISE_LN_2, in_two_parts, root_of_two

LEAST_EXPONENT, EXPONENT_LIMIT = 2.0**-31, 2.0**12
"""For exponents of other sizes, HotSpot has other methods."""

# A mantissa's inverse is taken times about log₂ e, and counted in 1024ths.
_SHORT_LOG_E, _UNITS = 1.4453125, 1024
_MOST_UNITS = int(_SHORT_LOG_E * _UNITS)
_FEWEST_UNITS = _MOST_UNITS // 2
_LOGS, _LOG_TAILS = np.array(
    [
        in_two_parts(PRECISE.divide(PRECISE.ln(PRECISE.divide(_MOST_UNITS, it)), PRECISE_LN_2), 24)
        for it in range(_FEWEST_UNITS, _MOST_UNITS + 1)
    ]
).T.copy()
# The coefficients of r, r², … in log₂(1 + r / _SHORT_LOG_E) - r.
_L1, _L2, _L3, _L4, _L5, _L6, _L7, _L8 = (
    float.fromhex("-0x1.dabe1161bb241p-10"),
    float.fromhex("-0x1.619b6b3841d2ap-2"),
    float.fromhex("0x1.4635e486ececcp-3"),
    float.fromhex("-0x1.528db9f95985ap-4"),
    float.fromhex("0x1.76c9bac8349bbp-5"),
    float.fromhex("-0x1.b0301ee241472p-6"),
    float.fromhex("0x1.004f2518775e3p-6"),
    float.fromhex("-0x1.365786dc96112p-7"),
)

_STEP_BITS = 8
_STEPS = 2**_STEP_BITS
_POWERS, _POWER_TAILS = np.array(
    [in_two_parts(root_of_two(it, _STEPS), FRACTION_BITS) for it in range(_STEPS)]
).T.copy()
_POWER_TAILS[0] = 2.0**-72  # HotSpot's is not quite 0.
# The coefficients of z, z², … in 2 ** z.
_E1, _E2, _E3, _E4, _E5 = (
    float(PRECISE_LN_2),
    float.fromhex("0x1.ebfbdff82c58fp-3"),
    float.fromhex("0x1.c6b08d704a0c0p-5"),
    float.fromhex("0x1.3b2ab6fba4e77p-7"),
    float.fromhex("0x1.5d87fe78a6731p-10"),
)
# 2 to such a power is 0 or infinity.
_OUT_OF_RANGE = 1100.0


@inner_step
def is_javas(exponent: float) -> bool:
    """Whether `power` has Java's last bit with this exponent. With others it is the C library's."""
    return exponent == 0 or LEAST_EXPONENT <= abs(exponent) < EXPONENT_LIMIT


@inner_step
def power(base: float, exponent: float) -> float:
    if exponent == 0:
        return 1.0
    if exponent == 1:
        return base
    if exponent == 2:
        return base * base
    return np.sqrt(base) if exponent == 0.5 and base > 0 else _any_power(base, exponent)


@lean_step
def _any_power(base: float, exponent: float) -> float:
    is_real = base > 0 or exponent == np.floor(exponent)
    if not (is_real and 0 < abs(base) < np.inf and is_javas(exponent)):
        return np.power(base, exponent)
    normal, lift = (base, 0) if abs(base) >= SMALLEST_NORMAL else (base * 2.0**FRACTION_BITS, FRACTION_BITS)
    mantissa, doublings = mantissa_of(normal), whole_log(normal) - lift
    # The more bits the doublings take, the fewer are left for the mantissa's head.
    n_bits = 20 - whole_log(abs(doublings - (base < 0)) + 1.0)
    is_near_one = 1 - 1 / 32 <= abs(base) < 1 + 1 / 16
    head, tail = _log(mantissa, head_of(mantissa + 2.0**-21 * is_near_one, n_bits), doublings)
    if whole_log(abs(doublings) + 1.0) + whole_log(exponent) < 8:
        short = head_of(exponent, 17)
        size = _two_to_the(short * head, (exponent - short) * head, exponent * tail)
    else:  # The product is large, so the tail must be smaller.
        total, short = head + tail, head_of(exponent, 25)
        head, tail = head_of(total, 25), tail + (head - total) + (total - head_of(total, 25))
        size = _two_to_the(short * head, 0.0, exponent * tail + (exponent - short) * head)
    return -size if base < 0 and signed(exponent) & 1 else size


@inner_step
def _log(mantissa: float, short: float, doublings: int) -> tuple[float, float]:
    """The head and the tail of the logarithm to base 2, where `short` is the mantissa's head."""
    units = rough_reciprocal(mantissa) * _MOST_UNITS
    units = rounded_half_up(units, 1.0 if units < _UNITS else 2.0)  # To ten bits.
    inverse, position = units / _UNITS, np.uint64(signed(units) - _FEWEST_UNITS)
    head, tail = short * inverse - _SHORT_LOG_E, (mantissa - short) * inverse
    r = head + tail
    square = r * r
    cube, fourth = r * square, square * square
    by_r = fourth * ((_L5 + _L6 * r) * r) + (_L1 + _L2 * r) * r
    by_cube = fourth * ((_L7 + _L8 * r) * cube) + ((_L3 + _L4 * r) * cube + (tail + _LOG_TAILS[position]))
    return head + _LOGS[position] + doublings, by_r + by_cube


@inner_step
def _two_to_the(head: float, middle: float, tail: float) -> float:
    """Of the sum of the three."""
    if abs(head) > _OUT_OF_RANGE:
        return np.inf if head > 0 else 0.0
    steps = signed(np.rint(head * _STEPS))
    z, position, doublings = head - steps / _STEPS + middle + tail, steps & (_STEPS - 1), steps >> _STEP_BITS
    root, square = _POWERS[position], z * z
    linear = _E1 * z * root + _POWER_TAILS[position]
    rest = square * square * (_E4 + _E5 * z) * root + linear + square * (_E2 + _E3 * z) * root
    result = doubled(rest + root, doublings)
    if result >= SMALLEST_NORMAL or doublings < LOWEST_DOUBLING:
        return result
    short = head_of(root, min(20, doublings - LOWEST_DOUBLING))  # A subnormal number holds this exactly.
    return doubled(short, doublings) + doubled(root - short + rest, doublings)
