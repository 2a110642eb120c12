"""The measures of how each row's labels are ranked, and log loss."""

import numpy as np
from numpy.typing import NDArray

from mekatwin.measures.predictions import NothingToMeasure, Predictions, UndefinedMeasure


def log_loss(given: Predictions, capped_by: int = 0) -> float:
    """`Metrics.L_LogLossD`: a cell loses at most ln(rows). In `L_LogLossL`, capped by axis 1, ln(labels)."""
    return capped_log_loss(given, given.truth.shape[capped_by])


def capped_log_loss(given: Predictions, count: int) -> float:
    """A cell loses at most ln(count)."""
    from mekatwin_native.losses import summed_log_loss

    if given.lowest < 0 or given.highest > 1:
        raise UndefinedMeasure(
            f"log loss needs scores from 0 to 1, and these run from {given.lowest!r} to {given.highest!r}"
        )
    truth = given.truth
    return summed_log_loss(truth.ravel(), given.scores.ravel(), 1 / count) / truth.size


def ranking_loss(given: Predictions, ties: str) -> float:
    return given.ranking_losses[ties]


def one_error(given: Predictions) -> float:
    """`Metrics.L_OneError`: of several top labels, the first counts."""
    top = given.scores.argmax(axis=1, keepdims=True)
    return float((~np.take_along_axis(given.relevant, top, axis=1)).mean())


def average_precision(given: Predictions) -> float:
    """`Metrics.P_AveragePrecision`: tied labels share their worst rank, and a row without labels scores 1."""
    precision = precision_at_labels(given).sum(axis=1, where=given.relevant)
    n_relevant = given.relevant.sum(axis=1)
    return float(np.where(n_relevant > 0, precision / np.maximum(n_relevant, 1), 1).mean())


def precision_at_labels(given: Predictions) -> NDArray[np.float64]:
    """For each relevant label, the share of relevant ones among those that score at least as high."""
    from scipy.stats import rankdata

    rank = rankdata(-given.scores, method="max", axis=1)
    return rankdata(np.where(given.relevant, rank, np.inf), method="max", axis=1) / rank


def coverage(given: Predictions) -> float:
    """Mulan's `Coverage`: the labels above the lowest relevant one."""
    ranked = given.ranked_by_mulan
    above = ranked.shape[1] - 1 - ranked[:, ::-1].argmax(axis=1)
    return float((above * ranked.any(axis=1)).mean())


def one_error_mulan(given: Predictions) -> float:
    return float((~given.ranked_by_mulan[:, 0]).mean())


def average_precision_mulan(given: Predictions) -> float:
    """Mulan's `AveragePrecision`, over the rows that have a label."""
    ranked = given.ranked_by_mulan[given.relevant.any(axis=1)]
    if not len(ranked):
        raise NothingToMeasure("Mulan's average precision needs a row that has a label")
    return float(precision_at_ranks(ranked).mean(axis=1, where=ranked).mean())


def precision_at_ranks(ranked: NDArray[np.bool_]) -> NDArray[np.float64]:
    """In each row, the share of relevant entries among the first, the first two, and so on."""
    return ranked.cumsum(axis=1) / np.arange(1, ranked.shape[1] + 1)


def error_set_size(given: Predictions) -> float:
    return float(_wrong_pairs(given).mean())


def is_error(given: Predictions) -> float:
    return float((_wrong_pairs(given) > 0).mean())


def _wrong_pairs(given: Predictions) -> NDArray[np.intp]:
    ranked = given.ranked_by_mulan
    return (~ranked).cumsum(axis=1).sum(axis=1, where=ranked)
