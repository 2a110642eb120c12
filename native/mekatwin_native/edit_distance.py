"""The edit distance between a row's true and predicted labels, read as two strings of 0 and 1."""

import numpy as np
from numpy.typing import NDArray

from mekatwin_native.compiling import kernel


@kernel
def shorten_by_shifts(
    truth: NDArray[np.int8], predicted: NDArray[np.int8], rows: NDArray[np.intp], distances: NDArray[np.int32]
) -> None:
    """Turn `distances[rows]` from the numbers of wrong labels into edit distances.

    A shift by k positions costs 2k edits, so only those below half the wrong labels are tried.
    """
    n_labels = truth.shape[1]
    # The edits that match a prefix of the truth with the predicted prefix that is longer by each shift.
    edits = np.empty(n_labels + 3, np.int32)
    for index in range(len(rows)):
        wrong = distances[rows[index]]
        reach = (wrong - 1) // 2
        level = reach + 1
        for shift in range(-reach - 1, reach + 2):
            edits[level + shift] = shift if 0 <= shift <= reach else wrong
        for label in range(n_labels):
            for shift in range(max(-reach, -label - 1), min(reach, n_labels - label - 1) + 1):
                at = level + shift
                changed = label + shift < 0 or truth[index, label] != predicted[index, label + shift]
                edits[at] = min(edits[at] + changed, edits[at - 1] + 1, edits[at + 1] + 1)
        distances[rows[index]] = edits[level]
