"""exp and log that are nearly always correctly rounded, and so give the same bits on every system.

HotSpot's log is as good, and its exp is a last bit off about once in 450 times. The C library's would add
misses of their own. The method is Tang's: a table, and a Taylor series for what it leaves. Numbers are cut
into a short head and a tail, so that the large terms are multiplied and added without rounding.
"""

import math
from decimal import Context, Decimal

import numpy as np

from mekatwin_native.compiling import inner_step
from mekatwin_native.compiling.lanes import Lanes, nearest_whole, pick, power_of_two, where

_PRECISE = Context(prec=40)
_STEPS_IN_A_DOUBLING, _LOG_STEP_BITS, _FRACTION_BITS = 128, 8, 52
_LOG_STEPS = 2**_LOG_STEP_BITS
# Beyond these, exp is 0 or infinity.
_LOWEST, _HIGHEST = -750.0, 710.0
_SMALLEST_NORMAL = 2.0**-1022


def _in_two_parts(number: Decimal, n_bits: int) -> tuple[float, float]:
    """The number cut off so many bits after the point, and what that leaves."""
    head = int(_PRECISE.multiply(number, 2**n_bits)) / 2**n_bits
    return head, float(_PRECISE.subtract(number, Decimal.from_float(head)))


_STEP = _PRECISE.divide(_PRECISE.ln(2), _STEPS_IN_A_DOUBLING)
_PER_STEP = float(_PRECISE.divide(1, _STEP))
_STEP_HEAD, _STEP_TAIL = _in_two_parts(_STEP, 42)
_POWERS, _POWER_TAILS = np.array(
    [_in_two_parts(_PRECISE.exp(_PRECISE.multiply(_STEP, it)), 20) for it in range(_STEPS_IN_A_DOUBLING)]
).T.copy()

# For each step from 1 to 2, about its inverse, in nine bits.
_INVERSES = np.rint(512 / (1 + np.arange(_LOG_STEPS + 1) / _LOG_STEPS)) / 512
_LOGS, _LOG_TAILS = np.array(
    [_in_two_parts(_PRECISE.ln(Decimal.from_float(it)).copy_negate(), 42) for it in _INVERSES]
).T.copy()
_LN_2_HEAD, _LN_2_TAIL = _in_two_parts(_PRECISE.ln(2), 42)


@inner_step
def exp(x: Lanes) -> Lanes:
    bounded = where(x > _LOWEST, where(x < _HIGHEST, x, _HIGHEST), _LOWEST)
    steps = nearest_whole(bounded * _PER_STEP)
    doublings = nearest_whole((steps - (_STEPS_IN_A_DOUBLING - 1) / 2) * (1 / _STEPS_IN_A_DOUBLING))
    place, left = steps - doublings * _STEPS_IN_A_DOUBLING, bounded - steps * _STEP_HEAD
    head = left + 1.5 * 2**20 - 1.5 * 2**20  # Rounded to 32 bits after the point.
    tail = left - head - steps * _STEP_TAIL
    r = head + tail
    square = r * r
    tail += square * (1 / 2 + r * (1 / 6) + square * (1 / 24 + r * (1 / 120) + square * (1 / 720)))
    power, half = pick(_POWERS, place), nearest_whole(doublings * 0.5)
    mantissa = power + power * head + (power * tail + pick(_POWER_TAILS, place) * (1.0 + head + tail))
    # Two factors reach further than one float can.
    return where(x == x, mantissa * power_of_two(half) * power_of_two(doublings - half), x)


@inner_step
def log(x: float) -> float:
    """Of one positive number."""
    if not _SMALLEST_NORMAL <= x < np.inf:
        return math.log(x)
    bits = np.float64(x).view(np.int64)
    doublings, fraction = (bits >> _FRACTION_BITS) - 1023, bits & (2**_FRACTION_BITS - 1)
    step = np.uint64((fraction >> (_FRACTION_BITS - _LOG_STEP_BITS - 1)) + 1 >> 1)
    head, tail = doublings * _LN_2_HEAD + _LOGS[step], doublings * _LN_2_TAIL + _LOG_TAILS[step]
    return _add_log(head, tail, 1 + fraction * 2.0**-_FRACTION_BITS, _INVERSES[step])


@inner_step
def log_up_to_two(x: Lanes) -> Lanes:
    """Of numbers from 1 to 2, or NaN."""
    steps = where(x > 1.0, nearest_whole((x - 1.0) * _LOG_STEPS), 0.0)
    return _add_log(pick(_LOGS, steps), pick(_LOG_TAILS, steps), x, pick(_INVERSES, steps))


@inner_step
def _add_log(head: Lanes, tail: Lanes, x: Lanes, inverse: Lanes) -> Lanes:
    """head + tail + log(x inverse), where that product is close to 1. For floats as for lanes."""
    short = x + 4096.0 - 4096.0
    r = short * inverse - 1.0 + (x - short) * inverse  # Nothing here is rounded.
    square, total = r * r, head + r
    late = 1 / 5 - r * (1 / 6) + square * (1 / 7 - r * (1 / 8))
    series = square * (r * (1 / 3 - r * (1 / 4) + square * late) - 0.5)
    return total + (head - total + r + tail + series)
