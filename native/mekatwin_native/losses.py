"""Log loss and ranking loss. A run computes them on every cell, so they must cost less than a classifier."""

import numpy as np
from numpy.typing import NDArray

from mekatwin_native.compiling import kernel, step
from mekatwin_native.weka.sorting import weka_sort
from mekatwin_native.weka.tolerance import is_zero

Truth = NDArray[np.int8]
Floats = NDArray[np.float64]
Totals = tuple[float, float, float, float]

LANES = 256
FACTORS = 16
"""This many likelihoods of at least 1e-19 each can be multiplied without underflow."""
REMEMBERED_CELLS = 1 << 15
"""The size of the table of sorted rows, small enough to stay in the processor's cache."""
FEW_RELEVANT = 100
"""Comparing so many labels with all the others costs about as much as sorting the row."""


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
                exact = is_zero(target - score[lane])
                products[lane] *= max(likelihood, np.float64(exact))
        for lane in range(LANES):
            total -= np.log(products[lane])
    return total


def ranking_losses(truth: Truth, scores: Floats) -> Totals:
    """Ranking loss, summed over the rows, under the rules meka, mulan, strict and worst."""
    n_rows, n_labels = truth.shape
    has_many = n_labels > FEW_RELEVANT and np.count_nonzero(truth) > FEW_RELEVANT * n_rows
    return (by_sorting if has_many else by_comparing)(truth, scores)


@kernel
def by_comparing(truth: Truth, scores: Floats) -> Totals:
    """A row costs its labels times its relevant ones.

    Three rules need only counts. MEKA's needs Weka's sort, but only where a relevant label ties with an
    irrelevant one, and then a recent equal row has usually been sorted already.
    """
    n_rows, n_labels = scores.shape
    n_slots = max(1, min(n_rows, REMEMBERED_CELLS // n_labels))
    remembered = np.empty((n_slots, n_labels))
    positions = np.empty((n_slots, n_labels), np.int32)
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
                for position in range(n_labels):
                    positions[slot, order[position]] = position
            # All labels placed above a relevant one, less the pairs of two relevant ones.
            wrong_in_weka = -(n_relevant * (n_relevant - 1) // 2)
            for index in range(n_relevant):
                wrong_in_weka += n_labels - 1 - positions[slot, relevant[index]]

        pairs = max(1, n_relevant * (n_labels - n_relevant))
        meka += wrong_in_weka / pairs
        mulan += (wrong + tied_with_later) / pairs
        strict += wrong / pairs
        worst += (wrong + tied) / pairs
    return meka, mulan, strict, worst


@kernel
def by_sorting(truth: Truth, scores: Floats) -> Totals:
    """The same totals, to the last bit, at the cost of one sort a row."""
    n_rows, n_labels = scores.shape
    values, order = np.empty(n_labels), np.empty(n_labels, np.int32)
    # Labels with equal scores share a level: the first of their positions in the sorted row.
    levels, relevant_at = np.empty(n_labels, np.int32), np.empty(n_labels, np.int32)

    meka = mulan = strict = worst = 0.0
    for row in range(n_rows):
        for label in range(n_labels):
            values[label], order[label], relevant_at[label] = scores[row, label], label, 0
        weka_sort(values, order)

        level = n_relevant = relevant_below_level = wrong = wrong_in_weka = 0
        for position in range(n_labels):
            label = order[position]
            if values[label] != values[order[level]]:
                level, relevant_below_level = position, n_relevant
            levels[label] = level
            if truth[row, label]:
                n_relevant += 1
            else:
                wrong += relevant_below_level
                wrong_in_weka += n_relevant

        tied = tied_with_later = 0
        for label in range(n_labels):
            if truth[row, label]:
                relevant_at[levels[label]] += 1
            else:
                tied_with_later += relevant_at[levels[label]]
        for label in range(n_labels):
            if not truth[row, label]:
                tied += relevant_at[levels[label]]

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
