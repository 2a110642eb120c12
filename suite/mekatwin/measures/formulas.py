"""What each measure computes. MEKA's definition is followed wherever it has one."""

import numpy as np

from mekatwin.measures.predictions import Predictions, UndefinedMeasure


def log_loss(given: Predictions) -> float:
    """`Metrics.L_LogLossD`: a cell loses at most ln(rows)."""
    from mekatwin_native.losses import summed_log_loss

    if given.lowest < 0 or given.highest > 1:
        raise UndefinedMeasure(
            f"log loss needs scores from 0 to 1, and these run from {given.lowest!r} to {given.highest!r}"
        )
    truth = given.truth
    return summed_log_loss(truth.ravel(), given.scores.ravel(), 1 / len(truth)) / truth.size


def ranking_loss(given: Predictions, ties: str) -> float:
    return given.ranking_losses[ties]


def hamming_loss(given: Predictions) -> float:
    return float((given.relevant != given.predicted).mean())


def exact_match(given: Predictions) -> float:
    return float((given.relevant == given.predicted).all(axis=1).mean())


def accuracy(given: Predictions) -> float:
    """`Metrics.P_Accuracy`: a row's Jaccard index, which is 1 for two empty sets."""
    both = (given.relevant & given.predicted).sum(axis=1)
    either = (given.relevant | given.predicted).sum(axis=1)
    return float(np.where(either > 0, both / np.maximum(either, 1), 1).mean())


def f1(given: Predictions, axis: int | None) -> float:
    """`Metrics.P_FmicroAvg` over all cells, or `P_FmacroAvgL` along axis 0. Two empty sets score 0."""
    both = (given.relevant & given.predicted).sum(axis=axis)
    sizes = given.relevant.sum(axis=axis) + given.predicted.sum(axis=axis)
    return float(np.mean(2 * both / np.maximum(sizes, 1)))


def one_error(given: Predictions) -> float:
    """`Metrics.L_OneError`: of several top labels, the first counts."""
    top = given.scores.argmax(axis=1, keepdims=True)
    return float((~np.take_along_axis(given.relevant, top, axis=1)).mean())


def coverage(given: Predictions) -> float:
    """Mulan's `Coverage`: the labels above the lowest relevant one. Of tied labels, the later is higher."""
    ascending = np.take_along_axis(given.relevant, given.scores.argsort(axis=1, kind="stable"), axis=1)
    above = ascending.shape[1] - 1 - ascending.argmax(axis=1)
    return float((above * ascending.any(axis=1)).mean())


def average_precision(given: Predictions) -> float:
    """`Metrics.P_AveragePrecision`: tied labels share their worst rank, and a row without labels scores 1."""
    from scipy.stats import rankdata

    rank = rankdata(-given.scores, method="max", axis=1)
    rank_among_relevant = rankdata(np.where(given.relevant, rank, np.inf), method="max", axis=1)
    precision = (rank_among_relevant / rank).sum(axis=1, where=given.relevant)
    n_relevant = given.relevant.sum(axis=1)
    return float(np.where(n_relevant > 0, precision / np.maximum(n_relevant, 1), 1).mean())


def macro_auc(given: Predictions) -> float:
    """`Metrics.P_macroAUROC`, over the labels that have both values; Java gives NaN if one has not."""
    from scipy.stats import rankdata

    positives = given.relevant.sum(axis=0)
    pairs = positives * (len(given.truth) - positives)
    if not pairs.any():
        raise UndefinedMeasure("macro AUC needs a label that some test rows have and others lack")
    rank_sums = rankdata(given.scores, axis=0).sum(axis=0, where=given.relevant)
    right_pairs = rank_sums - positives * (positives + 1) / 2
    return float((right_pairs[pairs > 0] / pairs[pairs > 0]).mean())
