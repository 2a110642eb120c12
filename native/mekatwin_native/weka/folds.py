"""Weka's stratified folds (`Instances.stratify`, `trainCV` and `testCV`)."""

import numpy as np

from mekatwin_native.compiling import inner_step, step


@step
def stratified(order: np.ndarray, kinds: np.ndarray, n_folds: int) -> np.ndarray:
    """The positions in `order`, which is used up, so arranged that each fold has its share of each class."""
    n_grouped = 0
    while n_grouped < len(order):
        kind = kinds[order[n_grouped]]
        for position in range(n_grouped, len(order)):
            if kinds[order[position]] == kind:
                order[n_grouped], order[position] = order[position], order[n_grouped]
                n_grouped += 1
    dealt, to = np.empty_like(order), 0
    for fold in range(min(n_folds, len(order))):
        for position in range(fold, len(order), n_folds):
            dealt[to] = order[position]
            to += 1
    return dealt


@inner_step
def fold_start(n_rows: int, n_folds: int, fold: int) -> int:
    """Where a fold begins, and the one before it ends. The first folds are one row longer."""
    return fold * (n_rows // n_folds) + min(fold, n_rows % n_folds)


def split_fold(rows: np.ndarray, n_folds: int, fold: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows outside a fold and those inside it, each in their order."""
    inside = slice(fold_start(len(rows), n_folds, fold), fold_start(len(rows), n_folds, fold + 1))
    return np.delete(rows, inside), rows[inside]
