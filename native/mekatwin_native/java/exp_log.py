"""`Math.exp` and `Math.log` as HotSpot computes them on x86-64, to the bit.

Neither is correctly rounded, and training can magnify a last bit, so every bracket here matters. The method
is Tang's: a table, and a polynomial for what it leaves. Numbers are cut into a short head and a tail, so that
the large terms are multiplied and added without rounding.
"""

import math
from decimal import Decimal

import numpy as np

from mekatwin_native.compiling import inner_step
from mekatwin_native.compiling.lanes import (
    Lanes,
    any_of,
    greatest,
    nearest_whole,
    pick,
    power_of_two,
    spread,
    where,
)
from mekatwin_native.compiling.reciprocal import rough_reciprocal
from mekatwin_native.java.doubles import (
    FRACTION_BITS,
    LOWEST_DOUBLING,
    SMALLEST_NORMAL,
    bits_of,
    mantissa_of,
    rounded_half_up,
    whole_log,
)
from mekatwin_native.java.precise import PRECISE, PRECISE_LN_2, in_two_parts, root_of_two

_SMALLEST = 2.0**LOWEST_DOUBLING
# Beyond these, exp is 0 or infinity.
_LOWEST, _HIGHEST = -750.0, 710.0
_EXP_STEPS, _LOG_STEP_BITS = 64, 7
_LOG_STEPS = 2**_LOG_STEP_BITS


def _from_below(number: Decimal) -> tuple[float, float]:
    """A number from 1 to 2 rounded down, and by what share of that it is larger."""
    head = int(PRECISE.multiply(number, 2**FRACTION_BITS)) / 2**FRACTION_BITS
    return head, float(PRECISE.subtract(PRECISE.divide(number, Decimal.from_float(head)), 1))


_PER_STEP = float(PRECISE.divide(_EXP_STEPS, PRECISE_LN_2))
_STEP_HEAD, _STEP_TAIL = in_two_parts(PRECISE.divide(PRECISE_LN_2, _EXP_STEPS), 42)
_POWERS, _POWER_TAILS = np.array(
    [_from_below(root_of_two(it, _EXP_STEPS)) for it in range(_EXP_STEPS)]
).T.copy()
# The coefficients of y², y³, … in exp y.
_E2, _E3, _E4, _E5, _E6 = (
    float.fromhex("0x1.ffffffffffffep-2"),
    float.fromhex("0x1.5555555548ba1p-3"),
    float.fromhex("0x1.55555555b9e25p-5"),
    float.fromhex("0x1.11115c090cf0fp-7"),
    float.fromhex("0x1.6c15ce3289860p-10"),
)

# Less the logarithm of each step from ½ to 1.
_LOGS, _LOG_TAILS = np.array(
    [
        in_two_parts(PRECISE.ln(PRECISE.divide(2 * _LOG_STEPS, _LOG_STEPS + it)), 43)
        for it in range(_LOG_STEPS + 1)
    ]
).T.copy()
_LN_2_HEAD, _LN_2_TAIL = in_two_parts(PRECISE_LN_2, 43)
# The coefficient of r⁶ in log(1 + r). The others are Taylor's.
_L6 = float.fromhex("-0x1.5555e3d6fb175p-3")


@inner_step
def exp(x: Lanes) -> Lanes:
    bounded = where(x > _LOWEST, where(x < _HIGHEST, x, _HIGHEST), _LOWEST)
    steps = nearest_whole(bounded * _PER_STEP)
    doublings = nearest_whole((steps - (_EXP_STEPS - 1) / 2) * (1 / _EXP_STEPS))
    position, y = steps - doublings * _EXP_STEPS, bounded - steps * _STEP_HEAD - steps * _STEP_TAIL
    square = y * y
    cube = y * square
    late = y + pick(_POWER_TAILS, position) + cube * square * (_E5 + _E6 * y)
    power, half = pick(_POWERS, position), nearest_whole(doublings * 0.5)
    rest = (cube * (_E3 + _E4 * y) + late + _E2 * square) * power
    # Two factors reach further than one float can.
    result = (rest + power) * power_of_two(half) * power_of_two(doublings - half)
    is_subnormal = where(doublings >= LOWEST_DOUBLING, result, 1.0) < SMALLEST_NORMAL
    if any_of(is_subnormal):
        result = where(is_subnormal, _subnormal(power, rest, where(is_subnormal, doublings, -1022.0)), result)
    return where(x == x, result, x)


@inner_step
def _subnormal(power: Lanes, rest: Lanes, doublings: Lanes) -> Lanes:
    """In units of the smallest float. The power's whole units are set aside while the rest is rounded."""
    scale = power_of_two(doublings - LOWEST_DOUBLING)
    units = power * scale
    nearest = nearest_whole(units)
    whole = where(nearest > units, nearest - 1.0, nearest)
    return (whole + nearest_whole(rest * scale + (units - whole))) * _SMALLEST


@inner_step
def exp_of_one(x: float) -> float:
    return greatest(exp(spread(x)))


@inner_step
def log(x: float) -> float:
    """Of one number."""
    lift = 0
    if not SMALLEST_NORMAL <= x < np.inf:
        if not 0 < x < np.inf:
            return -np.inf if x == 0 else x if x > 0 else math.nan
        x, lift = x * 2.0**FRACTION_BITS, FRACTION_BITS
    mantissa, doublings = mantissa_of(x), whole_log(x) - lift
    inverse = _short_inverse(mantissa)
    step = np.uint64(bits_of(inverse) - bits_of(0.5) >> FRACTION_BITS - _LOG_STEP_BITS)
    head, tail = doublings * _LN_2_HEAD + _LOGS[step], doublings * _LN_2_TAIL + _LOG_TAILS[step]
    return _add_log(head, tail, mantissa, inverse)


@inner_step
def log_up_to_two(x: Lanes) -> Lanes:
    """Of numbers from 1 to 2, or NaN."""
    inverse = _short_inverse(x)
    steps = where(x == x, inverse * (2 * _LOG_STEPS) - _LOG_STEPS, 0.0)
    return _add_log(pick(_LOGS, steps), pick(_LOG_TAILS, steps), x, inverse)


@inner_step
def _short_inverse(mantissa: Lanes) -> Lanes:
    return rounded_half_up(rough_reciprocal(mantissa), 0.5 / _LOG_STEPS)


@inner_step
def _add_log(head: Lanes, tail: Lanes, x: Lanes, inverse: Lanes) -> Lanes:
    """head + tail + log(x inverse), where that product is close to 1. For floats as for lanes."""
    short = x + 4096.0 - 4096.0
    r = short * inverse - 1.0 + (x - short) * inverse  # Nothing here is rounded.
    square, total = r * r, head + r
    early = (r * (1 / 3) - 0.5 - square * (1 / 4)) * square
    late = ((r * _L6 + 1 / 5) * r + r * (1 / 7) * square) * (square * square)
    return total + (head - total + r + tail + late + early)
