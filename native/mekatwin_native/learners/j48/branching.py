"""J48's options as the compiled functions take them, and the branch that a value takes."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step

LEAF = -1
UNKNOWN = -1


class J48Options(NamedTuple):
    """`z` is the normal quantile of the confidence."""

    confidence: float
    z: float
    min_leaf: int
    prune: bool
    collapse: bool
    subtree_raising: bool
    laplace: bool
    mdl_correction: bool
    binary_splits: bool
    midpoints: bool
    old_thresholds: bool


@inner_step
def branch_of(value: float, threshold: float, nominal: bool) -> int:
    """The branch that a value takes, or `UNKNOWN` if it is missing.

    A nominal test's threshold is the code that it sets against the rest, or NaN for one branch per code.
    """
    if np.isnan(value):
        return UNKNOWN
    if not nominal:
        return int(value > threshold)
    return int(value) if np.isnan(threshold) else int(value != threshold)


@inner_step
def count_branches(threshold: float, n_values: int) -> int:
    return n_values if np.isnan(threshold) else 2
