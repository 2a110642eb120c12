"""Taking a double apart, and putting one together."""

import numpy as np

from mekatwin_native.compiling import inner_step, signed
from mekatwin_native.compiling.lanes import Lanes

FRACTION_BITS, SMALLEST_NORMAL, LOWEST_DOUBLING = 52, 2.0**-1022, -1074
_BIAS = 1023


@inner_step
def bits_of(x: float) -> int:
    return signed(np.float64(x).view(np.int64))


@inner_step
def _from_bits(bits: int) -> float:
    return float(np.int64(bits).view(np.float64))


@inner_step
def mantissa_of(x: float) -> float:
    """Of a normal number: at least 1, and below 2."""
    return _from_bits(bits_of(x) & (2**FRACTION_BITS - 1) | bits_of(1.0))


@inner_step
def whole_log(x: float) -> int:
    """The logarithm to base 2 of a normal number's size, rounded down."""
    return (bits_of(abs(x)) >> FRACTION_BITS) - _BIAS


@inner_step
def doubled(x: float, times: int) -> float:
    """By two factors, which reach further than one float can."""
    half = times >> 1
    return x * _from_bits(half + _BIAS << FRACTION_BITS) * _from_bits(times - half + _BIAS << FRACTION_BITS)


@inner_step
def head_of(x: float, n_bits: int) -> float:
    """The number cut off so many bits after its first."""
    return _from_bits(bits_of(x) & -(1 << FRACTION_BITS - n_bits))


@inner_step
def rounded_half_up(short: Lanes, unit: float) -> Lanes:
    """To a multiple of a power of two. For a float or lanes with at most 24 bits below that unit."""
    large = 1.5 * 2.0**FRACTION_BITS * unit
    return short + 2.0**-25 * unit + large - large
