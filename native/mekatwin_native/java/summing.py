"""Sums in Java's order. NumPy's, and Python's from 3.12, take another, and so end in other last bits."""

import numpy as np

from mekatwin_native.compiling import inner_step


@inner_step
def add_up(values: np.ndarray) -> float:
    total = 0.0
    for value in values:
        total += value
    return total
