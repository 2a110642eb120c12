"""True labels beside the scores for them, checked once for all measures."""

from functools import cached_property
from math import floor, isfinite
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mekatwin.errors import InputError

Threshold = float | Literal["pcut1"]

LEAST_PCUT = 1e-5
"""`meka.core.ThresholdUtils`: PCut1 never predicts a label that scores 0."""


class UndefinedMeasure(InputError):
    """These scores have no value under this measure."""


class Predictions:
    """`truth` (int8) and finite `scores` (float64), both rows × labels.

    `decisions`, if given, are the predicted labels, in place of the scores that reach the threshold.
    """

    def __init__(
        self,
        Y: Any,
        scores: Any,
        threshold: Threshold = 0.5,
        train_cardinality: float | None = None,
        decisions: Any = None,
    ) -> None:
        self.truth = _truth_matrix(Y)
        self.scores = _frozen(_matrix(scores, "The scores"), np.float64)
        if self.scores.shape != self.truth.shape:
            raise InputError(f"The scores have shape {self.scores.shape}, but Y has {self.truth.shape}.")
        check_threshold(threshold, train_cardinality)
        self._decisions = None if decisions is None else np.asarray(decisions, dtype=bool)
        if self._decisions is not None and self._decisions.shape != self.truth.shape:
            shapes = f"shape {self._decisions.shape}, not {self.truth.shape}"
            raise UndefinedMeasure(f"the predicted labels have {shapes}")
        self._threshold, self._train_cardinality = threshold, train_cardinality
        self.lowest, self.highest = float(self.scores.min()), float(self.scores.max())
        if not (isfinite(self.lowest) and isfinite(self.highest)):
            count = np.count_nonzero(~np.isfinite(self.scores))
            raise UndefinedMeasure(f"{count} of {self.scores.size} scores are not finite")

    @cached_property
    def relevant(self) -> NDArray[np.bool_]:
        return self.truth.view(np.bool_)

    @cached_property
    def predicted(self) -> NDArray[np.bool_]:
        if self._decisions is not None:
            return self._decisions
        if self._threshold != "pcut1":
            return self.scores >= self._threshold
        assert self._train_cardinality is not None
        return self.scores >= pcut1(self.scores, self._train_cardinality)

    @cached_property
    def ranking_losses(self) -> dict[str, float]:
        """Ranking loss under every tie rule, which one pass gives."""
        from mekatwin_native.losses import ranking_losses

        meka, mulan, strict, worst = (
            total / len(self.truth) for total in ranking_losses(self.truth, self.scores)
        )
        return {"meka": meka, "mulan": mulan, "strict": strict, "half": (strict + worst) / 2, "worst": worst}


def check_threshold(threshold: Threshold, train_cardinality: float | None) -> None:
    if threshold == "pcut1":
        if train_cardinality is None or not 0 <= train_cardinality < np.inf:
            raise InputError("The threshold 'pcut1' needs train_cardinality: Y_train.sum(axis=1).mean().")
    elif not (isinstance(threshold, Real) and isfinite(threshold)):
        raise InputError(f"The threshold must be a number or 'pcut1', not {threshold!r}.")


def pcut1(scores: NDArray[np.float64], train_cardinality: float) -> float:
    """The one threshold at which test rows get about as many labels as training rows have.

    This is `meka.core.ThresholdUtils.calibrateThreshold`, with its habit of predicting one label too few.
    """
    n_rows, n_labels = scores.shape
    if train_cardinality > n_labels:
        raise InputError(f"train_cardinality is {train_cardinality}, but there are only {n_labels} labels.")
    wanted = floor(train_cardinality * n_rows + 0.5)
    if n_labels == 1 and wanted == 0:
        return 1.0
    lower = max(0, scores.size - max(wanted, 2))
    upper = min(lower + 1, scores.size - 1)
    if n_labels > 1:
        upper = max(upper, n_rows - 1)
    ascending = np.sort(scores, axis=None)
    middle = float(ascending[lower] + ascending[upper]) / 2
    return middle if n_labels == 1 and wanted == 1 else max(middle, LEAST_PCUT)


def _truth_matrix(Y: Any) -> NDArray[np.int8]:
    truth = _matrix(Y, "Y")
    # A run's labels are int8, and one pass over their bytes checks them.
    binary = truth.view(np.uint8).max() <= 1 if truth.itemsize == 1 else ((truth == 0) | (truth == 1)).all()
    if not binary:
        raise InputError(f"Y must hold only 0 and 1, but has {truth[(truth != 0) & (truth != 1)][0]}.")
    return _frozen(truth, np.int8)


def _matrix(values: Any, what: str) -> NDArray[Any]:
    try:
        matrix = np.asarray(values.toarray() if sparse.issparse(values) else values)
        if matrix.dtype.kind not in "biuf":
            matrix = matrix.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be a matrix of numbers: {error}") from None
    if matrix.ndim != 2 or matrix.size == 0:
        raise InputError(f"{what} must have shape (rows, labels), at least one of each, not {matrix.shape}.")
    return matrix


def _frozen(matrix: NDArray[Any], dtype: type) -> NDArray[Any]:
    """A read-only view in C order: Numba would compile a kernel again for each other kind of array."""
    view: NDArray[Any] = np.ascontiguousarray(matrix, dtype).view()
    view.flags.writeable = False
    return view
