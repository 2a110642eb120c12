"""Each label's own stratified folds."""

import numpy as np

from mekatwin_native.compiling import kernel
from mekatwin_native.weka.folds import stratified


@kernel
def dealt_by_label(order: np.ndarray, targets: np.ndarray, n_folds: int) -> np.ndarray:
    """For each target, the row indices in the order of its folds."""
    dealt = np.empty(targets.shape, np.int64)
    for label in range(len(targets)):
        own = stratified(order.copy(), targets[label], n_folds)
        for position in range(len(own)):
            dealt[label, position] = own[position]
    return dealt
