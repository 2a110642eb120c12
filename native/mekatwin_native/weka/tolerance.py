"""Weka's comparisons (`weka.core.Utils`), under which numbers within 1e-6 are equal."""

import numpy as np

from mekatwin_native.compiling import inner_step

EPSILON = 1e-6


@inner_step
def exceeds(a: float, b: float) -> bool:
    return a - b > EPSILON


@inner_step
def reaches(a: float, b: float) -> bool:
    return b - a < EPSILON


@inner_step
def is_zero(a: float) -> bool:
    return abs(a) < EPSILON


@inner_step
def first_largest(values: np.ndarray) -> int:
    """The index of the largest of non-negative values. A later one must exceed the best so far."""
    holder, held = 0, 0.0
    for position in range(len(values)):
        if exceeds(values[position], held):
            holder, held = position, values[position]
    return holder
