"""Means and their uncertainty, for tables with a row a split (dataset, fold, repeat, size).

Sizes are nested and the chains of a fold share a pool and a test set, so cells are not independent.
They are averaged within a *unit* (the fold), and only the spread between units measures uncertainty.
The datasets are taken as given: an interval speaks of new random splits of them.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

ALPHA = 0.05
STRATUM = ["dataset", "size"]
FRIEDMAN_DATASETS, FRIEDMAN_METHODS = 10, 3
"""The fewest for which Friedman's chi-squared approximation and Nemenyi's test are reported."""


@dataclass(frozen=True)
class Design:
    unit: tuple[str, ...]
    """The index levels that tell a dataset's units apart; none where it has only one."""
    overlap: float = 0.0
    """Nadeau and Bengio's allowance for training sets that share rows: test rows over training rows."""


@dataclass(frozen=True)
class Estimate:
    """A value for each column, and each unit's share in its error."""

    values: Floats
    errors: list[Floats]
    """For each dataset, units × columns: the squares sum to its variance, NaN if that is unknown."""
    degrees: Floats
    """Datasets × columns: the degrees of freedom of each variance."""

    def combine(self, weights: Floats) -> "Estimate":
        """Linear combinations (columns × combinations) of columns that have the same cells."""
        degrees = np.repeat(self.degrees[:, :1], weights.shape[1], axis=1)
        return Estimate(self.values @ weights, [errors @ weights for errors in self.errors], degrees)

    def interval(self, comparisons: int = 1) -> tuple[Floats, Floats]:
        """Welch's t intervals, of which so many `comparisons` hold together at 95% (Bonferroni)."""
        variances = np.array([(errors**2).sum(axis=0) for errors in self.errors])
        variance = variances.sum(axis=0)
        with np.errstate(invalid="ignore"):
            degrees = variance**2 / (variances**2 / self.degrees).sum(axis=0)
        reach = np.where(variance == 0, 0, stats.t.isf(ALPHA / 2 / comparisons, degrees) * np.sqrt(variance))
        return self.values - reach, self.values + reach

    def resample(self, count: int) -> Floats:
        """Draws × columns: a wild bootstrap of the units, with Student's tails because they are few.

        Estimates on the same cells get the same multipliers, so their draws belong together.
        """
        rng = np.random.default_rng(0)
        draws = np.tile(self.values, (count, 1))
        for errors, degrees in zip(self.errors, self.degrees[:, 0], strict=True):
            spread = np.sqrt(degrees / rng.chisquare(degrees, (count, 1)))
            draws += spread * rng.standard_normal((count, len(errors))) @ errors
        return draws


def dataset_means(table: pd.DataFrame) -> pd.DataFrame:
    """Datasets × columns. Each size weighs the same, however many cells it has."""
    return table.groupby(STRATUM).mean().groupby("dataset").mean()


def mean(table: pd.DataFrame) -> pd.Series:
    """The mean over datasets and sizes, in which each dataset weighs the same."""
    return dataset_means(table).mean()


def estimate(table: pd.DataFrame, design: Design, *, slope: bool = False) -> Estimate:
    """Each column's `mean`, or its mean change when the training set doubles, on the cells it has."""
    index = table.index.to_frame(index=False)
    units = index.groupby(["dataset", *design.unit]).ngroup().to_numpy()
    cells, sizes = table.to_numpy(), index["size"].to_numpy()
    with np.errstate(invalid="ignore", divide="ignore"):
        parts = [
            _of_dataset(cells[rows], units[rows], sizes[rows], design.overlap, slope)
            for rows in index.groupby("dataset").indices.values()
        ]
        values, errors, n_units = zip(*parts, strict=True)
        n_datasets = np.count_nonzero(n_units, axis=0)
        degrees = np.maximum(np.array(n_units) - 1.0, 1)
        return Estimate(np.sum(values, axis=0) / n_datasets, [part / n_datasets for part in errors], degrees)


def _of_dataset(
    cells: Floats, units: Integers, sizes: Integers, overlap: float, slope: bool
) -> tuple[Floats, Floats, Integers]:
    """Each column's value, its units' cluster-robust errors, and the fewest units that any size has."""
    (_, unit), (distinct_sizes, size) = (np.unique(keys, return_inverse=True) for keys in (units, sizes))
    sums, counts = np.zeros((2, unit.max() + 1, len(distinct_sizes), cells.shape[1]))
    np.add.at(sums, (unit, size), np.nan_to_num(cells))
    np.add.at(counts, (unit, size), ~np.isnan(cells))
    n_cells, n_units = counts.sum(axis=0), np.count_nonzero(counts, axis=0)
    present, means = n_cells > 0, sums.sum(axis=0) / n_cells

    weights = present / present.sum(axis=0)
    if slope:
        doublings = np.log2(distinct_sizes)[:, None]
        centred = present * (doublings - (weights * doublings).sum(axis=0))
        weights = centred / (centred**2).sum(axis=0)
    # One unit has no spread, and its error of NaN leaves the whole estimate without an interval.
    inflation = np.sqrt((1 + n_units * overlap) * n_units / np.where(n_units > 1, n_units - 1, np.nan))
    errors = (weights * inflation * (sums - counts * means) / n_cells).sum(axis=1, where=present)
    fewest = np.min(n_units, axis=0, where=present, initial=len(sums)) * present.any(axis=0)
    return (weights * means).sum(axis=0, where=present), errors, fewest


def paired_differences(
    table: pd.DataFrame, pairs: list[tuple[str, str]], design: Design, comparisons: int
) -> pd.DataFrame:
    """For each pair of columns, the first less the second, on the cells that both have."""
    firsts, seconds = (list(side) for side in zip(*pairs, strict=True))
    differences = pd.DataFrame(table[firsts].to_numpy() - table[seconds].to_numpy(), table.index)
    found = estimate(differences, design)
    low, high = found.interval(comparisons)
    by_dataset = dataset_means(differences)
    return pd.DataFrame(
        {
            "method": firsts,
            "against": seconds,
            "cells": differences.count(),
            "difference": found.values,
            "low": low,
            "high": high,
            "datasets": by_dataset.count(),
            "datasets_lower": (by_dataset < 0).sum(),
            "datasets_higher": (by_dataset > 0).sum(),
        }
    )


@dataclass(frozen=True)
class Friedman:
    mean_ranks: pd.Series
    """By method, the best first."""
    n_datasets: int
    statistic: float
    p_value: float
    critical_difference: float
    """Nemenyi's: mean ranks at least this far apart differ at the 5% level."""


def friedman(losses: pd.DataFrame) -> Friedman | None:
    """Friedman's test on datasets × methods, or None where they are too few for it to mean something."""
    n_datasets, n_methods = losses.shape
    if n_datasets < FRIEDMAN_DATASETS or n_methods < FRIEDMAN_METHODS:
        return None
    all_tied = (losses.nunique(axis=1) == 1).all()
    statistic, p_value = (0.0, 1.0) if all_tied else stats.friedmanchisquare(*losses.to_numpy().T)
    spread = np.sqrt(n_methods * (n_methods + 1) / (12 * n_datasets))
    critical = stats.studentized_range.isf(ALPHA, n_methods, np.inf) * spread
    ranks = losses.rank(axis=1).mean().sort_values(kind="stable")
    return Friedman(ranks, n_datasets, float(statistic), float(p_value), float(critical))
