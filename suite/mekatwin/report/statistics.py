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
    means = table.groupby(STRATUM).mean()
    present = means.notna()
    if slope:
        doublings = present.mul(np.log2(means.index.get_level_values("size")), axis=0).where(present)
        doublings -= doublings.groupby("dataset").transform("mean")
        weights = doublings / (doublings**2).groupby("dataset").transform("sum")
    else:
        weights = present / present.groupby("dataset").transform("sum")
    weights /= present.groupby("dataset").any().sum()

    units = table.groupby([*STRATUM, *design.unit])
    unit_means, cell_counts = units.mean(), units.count()
    strata = unit_means.index.droplevel(list(design.unit))
    n_units = (cell_counts > 0).groupby(STRATUM).transform("sum")
    # A unit moves its stratum's mean by its share of the cells: the cluster-robust standard error.
    shares = cell_counts / cell_counts.groupby(STRATUM).transform("sum")
    residuals = (unit_means - means.loc[strata].to_numpy()) * shares * weights.loc[strata].to_numpy()
    residuals *= np.sqrt((1 + n_units * design.overlap) * n_units / (n_units - 1).clip(lower=1))
    errors = residuals.groupby(["dataset", *design.unit]).sum()
    fewest = n_units.where(n_units > 0).groupby("dataset").min()
    return Estimate(
        (means * weights).sum(min_count=1).to_numpy(),
        [np.where(fewest.loc[name] == 1, np.nan, part) for name, part in errors.groupby("dataset")],
        (fewest - 1).fillna(1).clip(lower=1).to_numpy(),
    )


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
