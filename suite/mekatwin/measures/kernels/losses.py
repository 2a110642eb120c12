"""Log loss and ranking loss. A run computes them on every cell, so they must cost less than a classifier."""

import numpy as np
from numpy.typing import NDArray

from mekatwin_native.compiling import kernel, step
from mekatwin_native.kernels.weka_sort import weka_sort

Truth = NDArray[np.int8]
Floats = NDArray[np.float64]

EQUAL_WITHIN = 1e-6
"""`weka.core.Utils.eq`: a score this close to the truth loses nothing."""
LANES = 256
FACTORS = 16
"""So many likelihoods of at least 1e-19 each can be multiplied without underflow."""
REMEMBERED_CELLS = 1 << 15
"""The size of the table of sorted rows, small enough to stay in the processor's cache."""


@kernel
def summed_log_loss(truth: Truth, scores: Floats, least_likelihood: float) -> float:
    """The sum of −ln max(likelihood, least_likelihood) over two flat arrays.

    Likelihoods are multiplied in independent lanes, which vectorises and leaves one logarithm in `FACTORS`.
    """
    total = 0.0
    products = np.empty(LANES)
    for block in range(0, len(scores), LANES * FACTORS):
        for lane in range(LANES):
            products[lane] = 1.0
        for start in range(block, min(block + LANES * FACTORS, len(scores)), LANES):
            relevant, score = truth[start : start + LANES], scores[start : start + LANES]
            for lane in range(len(score)):
                # Arithmetic instead of branches, which the compiler would not vectorise.
                target = np.float64(relevant[lane])
                likelihood = max(abs(1.0 - target - score[lane]), least_likelihood)
                exact = abs(target - score[lane]) < EQUAL_WITHIN
                products[lane] *= max(likelihood, np.float64(exact))
        for lane in range(LANES):
            total -= np.log(products[lane])
    return total


@kernel
def ranking_losses(truth: Truth, scores: Floats) -> tuple[float, float, float, float]:
    """Ranking loss, summed over the rows, under the rules meka, mulan, strict and worst.

    Three rules need only counts. MEKA's needs Weka's sort, but only where a relevant label ties with an
    irrelevant one, and then a recent equal row has usually been sorted already.
    """
    n_rows, n_labels = scores.shape
    n_slots = max(1, min(n_rows, REMEMBERED_CELLS // n_labels))
    remembered = np.empty((n_slots, n_labels))
    places = np.empty((n_slots, n_labels), np.int32)
    for slot in range(n_slots):
        remembered[slot, 0] = np.nan
    order = np.empty(n_labels, np.int32)
    relevant = np.empty(n_labels, np.int32)
    bits = scores.view(np.uint64)

    meka = mulan = strict = worst = 0.0
    for row in range(n_rows):
        n_relevant = 0
        for label in range(n_labels):
            relevant[n_relevant] = label
            n_relevant += truth[row, label]

        wrong = tied = tied_with_later = 0
        for index in range(n_relevant):
            label = relevant[index]
            score = scores[row, label]
            for other in range(n_labels):
                irrelevant = truth[row, other] == 0
                ties = irrelevant & (scores[row, other] == score)
                wrong += irrelevant & (scores[row, other] > score)
                tied += ties
                tied_with_later += ties & (other > label)

        wrong_in_weka = wrong
        if tied:
            digest = np.uint64(0)
            for label in range(n_labels):
                digest = (digest << np.uint64(5) | digest >> np.uint64(59)) + bits[row, label]
            slot = int(_scrambled(digest) * np.uint64(n_slots) >> np.uint64(32))
            differences = 0
            for label in range(n_labels):
                differences += remembered[slot, label] != scores[row, label]
            if differences:
                for label in range(n_labels):
                    remembered[slot, label] = scores[row, label]
                    order[label] = label
                weka_sort(remembered[slot], order)
                for place in range(n_labels):
                    places[slot, order[place]] = place
            # All labels placed above a relevant one, less the pairs of two relevant ones.
            wrong_in_weka = -(n_relevant * (n_relevant - 1) // 2)
            for index in range(n_relevant):
                wrong_in_weka += n_labels - 1 - places[slot, relevant[index]]

        pairs = max(1, n_relevant * (n_labels - n_relevant))
        meka += wrong_in_weka / pairs
        mulan += (wrong + tied_with_later) / pairs
        strict += wrong / pairs
        worst += (wrong + tied) / pairs
    return meka, mulan, strict, worst


@step
def _scrambled(digest: np.uint64) -> np.uint64:
    """32 well-mixed bits, by Fibonacci hashing."""
    return (digest ^ digest >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)
