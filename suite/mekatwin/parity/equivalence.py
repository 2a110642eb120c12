"""Are a port's measures within a margin of Java's? Two one-sided t tests on paired splits.

The series of a fold share a pool and a test set, so they are averaged, and only the folds count as
independent. Equivalence is claimed when every test finds it, which needs no correction for their number.
"""

from collections import defaultdict
from collections.abc import Mapping
from math import inf, isfinite, isnan
from typing import Literal, NamedTuple

import pandas as pd

from mekatwin.intervals import interval
from mekatwin.parity.pairs import Key, Pair

ALPHA = 0.05
TESTED_MEASURES = ("log_loss", "ranking_loss")


class Interval(NamedTuple):
    """The mean of the port's measure less Java's, with its 90% confidence interval."""

    method: str
    dataset: str
    size: int
    measure: str
    mean: float
    low: float
    high: float
    verdict: Literal["equivalent", "inconclusive", "beyond the margin"]


def intervals(pairs: Mapping[Key, Pair], margin: float) -> list[Interval]:
    """One for each method, dataset, size and measure, so that opposite differences cannot cancel out."""
    groups: dict[tuple[str, str, int, str], list[tuple[int, float]]] = defaultdict(list)
    for key, pair in pairs.items():
        differences = pair.measure_differences
        for measure in TESTED_MEASURES:
            if measure in differences:
                groups[key.method, key.dataset, key.size, measure].append((key.fold, differences[measure]))
    found = []
    for group, cells in groups.items():
        mean, low, high = _interval(cells)
        if -margin < low and high < margin:
            found.append(Interval(*group, mean, low, high, "equivalent"))
        else:
            beyond = low >= margin or high <= -margin
            found.append(Interval(*group, mean, low, high, "beyond the margin" if beyond else "inconclusive"))
    return found


def _interval(cells: list[tuple[int, float]]) -> tuple[float, float, float]:
    """From each cell's fold and difference."""
    folds, differences = zip(*cells, strict=True)
    if not all(map(isfinite, differences)):  # Only one side has the measure.
        return inf, inf, inf
    by_fold = pd.DataFrame(differences, pd.Index(folds, name="fold"))
    mean, low, high = map(float, interval(by_fold, level=1 - 2 * ALPHA).iloc[0])
    return (mean, -inf, inf) if isnan(low) else (mean, low, high)
