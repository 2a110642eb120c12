"""Finding thresholds. Scores and truth are labels × rows."""

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, step
from mekatwin_native.methods.mulan.thresholds.quality import (
    ROWS,
    Quality,
    count_units,
    mean_value,
    shortfall,
    unit_of,
    value,
)

GRID_POINTS = 11
SETTLED = 0.001
"""`SCut` stops when no label's sum of measures has moved by this share of its first sum."""
MOST_ROUNDS = 1000
_BLOCK = 64


@step
def _counts_at(scores: np.ndarray, truth: np.ndarray, cut: float, quality: Quality) -> np.ndarray:
    n_labels, n_rows = scores.shape
    counts = np.zeros((count_units(quality, n_rows, n_labels), 2, 2))
    for label in range(n_labels):
        for row in range(n_rows):
            counts[unit_of(quality, row, label), truth[label, row], int(scores[label, row] >= cut)] += 1
    return counts


@kernel
def best_on_grid(
    scores: np.ndarray, truth: np.ndarray, quality: Quality, low: float, pace: float, high: float
) -> float:
    """The first best of eleven thresholds from `low` to `high`.

    `OneThreshold` walks there by adding, and rounding can make it miss the last one. A measure over labels
    that has seen no row is perfect, so that threshold then wins unless another is perfect too.
    """
    best, least, cut = 0, np.inf, low
    for point in range(GRID_POINTS):
        if cut <= high:
            distance = shortfall(quality, mean_value(quality, _counts_at(scores, truth, cut, quality)))
        else:
            distance = np.inf if quality.units == ROWS else 0.0
        if distance < least:
            best, least = point, distance
        cut += pace
    return low + best * pace


@kernel
def best_for_each_label(
    scores: np.ndarray, truth: np.ndarray, candidates: np.ndarray, quality: Quality
) -> np.ndarray:
    """Round after round, each label takes the first best of its candidates while the others keep theirs."""
    n_labels, n_rows = scores.shape
    cuts, counts = np.zeros(n_labels), _counts_at(scores, truth, 0.5, quality)
    first_sums, last_sums = np.zeros(n_labels), np.zeros(n_labels)
    for turn in range(MOST_ROUNDS):
        has_settled = turn > 0
        for label in range(n_labels):
            cut, measured = cuts[label] if turn else 0.5, np.nan
            total, least = 0.0, np.inf
            for position in range(n_rows - 1, -1, -1):
                if position == n_rows - 1 or candidates[label, position] != cut:
                    _move_cut(counts, scores, truth, quality, label, cut, candidates[label, position])
                    cut, measured = candidates[label, position], mean_value(quality, counts)
                total += measured
                if shortfall(quality, measured) <= least:
                    cuts[label], least = cut, shortfall(quality, measured)
            _move_cut(counts, scores, truth, quality, label, cut, cuts[label])
            if turn == 0:
                first_sums[label] = total
            change, last_sums[label] = abs(total - last_sums[label]), total
            # Where the first sum is 0, Java divides by it and never stops.
            has_settled &= change == 0 or change / first_sums[label] < SETTLED
        if has_settled:
            break
    return cuts


@inner_step
def _move_cut(
    counts: np.ndarray,
    scores: np.ndarray,
    truth: np.ndarray,
    quality: Quality,
    label: int,
    old: float,
    new: float,
) -> None:
    for row in range(scores.shape[1]):
        unit, is_true = unit_of(quality, row, label), truth[label, row]
        counts[unit, is_true, int(scores[label, row] >= old)] -= 1
        counts[unit, is_true, int(scores[label, row] >= new)] += 1


@kernel
def best_counts(descending: np.ndarray, quality: Quality) -> np.ndarray:
    """For each row, how many of its top labels give the least expected shortfall, from 1 up.

    The scores are taken for the probabilities of independent labels. Rows go in blocks, side by side.
    """
    n_labels, n_rows = descending.shape
    best = np.zeros(n_rows, np.int64)
    # [n, k + 1]: the chance of k true labels among the top n, and among the bottom n.
    top, bottom = (
        np.zeros((n_labels + 1, n_labels + 2, _BLOCK)),
        np.zeros((n_labels + 1, n_labels + 2, _BLOCK)),
    )
    expected, least = np.zeros(_BLOCK), np.zeros(_BLOCK)
    for first in range(0, n_rows, _BLOCK):
        width = min(_BLOCK, n_rows - first)
        for row in range(width):
            top[0, 1, row], bottom[0, 1, row], least[row] = 1.0, 1.0, np.inf
        for n in range(n_labels):
            _add_label(top, n, descending, n, first, width)
            _add_label(bottom, n, descending, n_labels - 1 - n, first, width)
        for n in range(1, n_labels + 1):
            for hits in range(n + 1):
                for misses in range(n_labels - n + 1):
                    rejections = n_labels - n - misses
                    measured = value(quality, float(hits), float(n - hits), float(misses), float(rejections))
                    distance = shortfall(quality, measured)
                    for row in range(width):
                        expected[row] += (
                            distance * bottom[n_labels - n, misses + 1, row] * top[n, hits + 1, row]
                        )
            for row in range(width):
                if expected[row] < least[row]:
                    best[first + row], least[row] = n, expected[row]
                expected[row] = 0.0
    return best


@inner_step
def _add_label(chances: np.ndarray, n: int, scores: np.ndarray, label: int, first: int, width: int) -> None:
    for k in range(1, n + 3):
        for row in range(width):
            chance = scores[label, first + row]
            chances[n + 1, k, row] = chance * chances[n, k - 1, row] + (1 - chance) * chances[n, k, row]
