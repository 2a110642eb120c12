"""Are a port's measures within a margin of Java's? Two one-sided t tests on paired splits.

The chains of a fold share a pool and a test set, so they are averaged, and only the folds count as
independent. Equivalence is claimed when every test finds it, which needs no correction for their number.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import inf, isfinite, sqrt
from statistics import fmean, stdev
from typing import Literal, NamedTuple

from scipy.special import stdtrit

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
    groups: dict[tuple[str, str, int, str], dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for key, pair in pairs.items():
        differences = pair.measure_differences
        for measure in TESTED_MEASURES:
            if measure in differences:
                groups[key.method, key.dataset, key.size, measure][key.fold].append(differences[measure])
    found = []
    for group, by_fold in groups.items():
        mean, low, high = _interval(by_fold.values())
        if -margin < low and high < margin:
            found.append(Interval(*group, mean, low, high, "equivalent"))
        else:
            beyond = low >= margin or high <= -margin
            found.append(Interval(*group, mean, low, high, "beyond the margin" if beyond else "inconclusive"))
    return found


def _interval(folds: Iterable[list[float]]) -> tuple[float, float, float]:
    means = [fmean(differences) for differences in folds]
    mean = fmean(means)
    if not isfinite(mean):  # Only one side has the measure.
        return mean, mean, mean
    if len(means) < 2:
        return mean, -inf, inf
    reach = float(stdtrit(len(means) - 1, 1 - ALPHA)) * stdev(means) / sqrt(len(means))
    return mean, mean - reach, mean + reach
