"""The decisions of BRkNN's two extensions, from each row's scores."""

import numpy as np

from mekatwin_native.compiling import kernel
from mekatwin_native.java.random import next_below


@kernel
def add_the_likeliest(scores: np.ndarray, decisions: np.ndarray, stream: np.ndarray) -> None:
    """Give its likeliest label to each row that has none. Only a tie takes a random draw."""
    tied = np.empty(scores.shape[1], np.int64)
    for row in range(len(scores)):
        most, n_tied, has_label = 0.0, 0, False
        for label in range(len(tied)):
            has_label |= decisions[row, label]
            if scores[row, label] > most:
                most, n_tied = scores[row, label], 0
            if scores[row, label] == most:
                tied[n_tied], n_tied = label, n_tied + 1
        if not has_label:
            decisions[row, tied[next_below(stream, n_tied) if n_tied > 1 else 0]] = True


@kernel
def take_as_many(scores: np.ndarray, wanted: np.ndarray, decisions: np.ndarray, stream: np.ndarray) -> None:
    """Predict each row's `wanted` likeliest labels. Ties with the last are drawn, even if all are needed.

    `BRkNN` lists them from the last label to the first, and never reaches the first of the least likely.
    """
    n_labels = scores.shape[1]
    tied = np.empty(n_labels, np.int64)
    for row in range(len(scores)):
        own, taken, missing = scores[row], decisions[row], wanted[row]
        taken[:] = missing == n_labels
        while 0 < missing < n_labels:
            most, n_tied, n_left = 0.0, 0, 0
            for label in range(n_labels - 1, -1, -1):
                n_left += not taken[label]
                if not taken[label] and own[label] > most:
                    most, n_tied = own[label], 0
                if not taken[label] and own[label] == most:
                    tied[n_tied], n_tied = label, n_tied + 1
            if n_tied < missing:
                for label in tied[:n_tied]:
                    taken[label] = True
                missing -= n_tied
                continue
            n_reached = n_tied - (n_tied == n_left)
            while missing:
                label = tied[next_below(stream, n_reached)]
                missing -= not taken[label]
                taken[label] = True
