"""Means, paired differences and ranks, for tables with a row a split (dataset, fold, repeat, size)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from mekatwin.intervals import Design, interval

ALPHA = 0.05
STRATUM = ["dataset", "size"]
FRIEDMAN_DATASETS, FRIEDMAN_METHODS = 10, 3
"""The fewest for which Friedman's chi-squared approximation and Nemenyi's test are reported."""


def dataset_means(table: pd.DataFrame) -> pd.DataFrame:
    """Datasets × columns. Each size weighs the same, however many cells it has."""
    return table.groupby(STRATUM).mean().groupby("dataset").mean()


def mean(table: pd.DataFrame) -> pd.Series:
    """The mean over datasets and sizes, in which each dataset weighs the same."""
    return dataset_means(table).mean()


def paired_differences(
    table: pd.DataFrame, pairs: list[tuple[str, str]], design: Design, comparisons: int
) -> pd.DataFrame:
    """For each pair of columns, the first less the second, on the cells that both have."""
    firsts, seconds = (list(side) for side in zip(*pairs, strict=True))
    differences = pd.DataFrame(table[firsts].to_numpy() - table[seconds].to_numpy(), table.index)
    found = interval(differences, design, comparisons=comparisons)
    by_dataset = dataset_means(differences)
    return pd.DataFrame(
        {
            "method": firsts,
            "against": seconds,
            "cells": differences.count(),
            "difference": found["mean"],
            "low": found["low"],
            "high": found["high"],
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
