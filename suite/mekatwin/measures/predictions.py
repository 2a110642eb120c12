"""True labels beside the scores for them, checked once for all measures."""

from collections.abc import Callable
from functools import cached_property
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mekatwin.errors import InputError
from mekatwin.measures.counts import Counts
from mekatwin.measures.near_ties import with_near_ties_joined
from mekatwin.measures.thresholds import Cardinality, Threshold, check_threshold, cut
from mekatwin.measures.thresholds import pcut1 as pcut1
from mekatwin.stacks import read_stack


class UndefinedMeasure(InputError):
    """These scores have no value under this measure."""


class NothingToMeasure(UndefinedMeasure):
    """The true labels leave it undefined, whatever the scores."""


class Predictions:
    """`truth` (int8) and finite `scores` (float64), both rows × labels.

    A missing truth is 0, and not `known`.
    `decisions`, if given, are the predicted labels, in place of the scores that reach the threshold.
    """

    def __init__(
        self,
        Y: Any,
        scores: Any,
        threshold: Threshold = 0.5,
        train_cardinality: Cardinality | None = None,
        decisions: Any = None,
        stack: str | None = None,
    ) -> None:
        self._stack = read_stack(stack)
        self.truth, self._missing = _truth_matrix(Y)
        self.scores = _frozen(_matrix(scores, "The scores"), np.float64)
        if self.scores.shape != self.truth.shape:
            raise InputError(f"The scores have shape {self.scores.shape}, but Y has {self.truth.shape}.")
        check_threshold(threshold, train_cardinality)
        self._decisions = None if decisions is None else _matrix(decisions, "The decisions") > 0
        if self._decisions is not None and self._decisions.shape != self.truth.shape:
            shapes = f"shape {self._decisions.shape}, not {self.truth.shape}"
            raise UndefinedMeasure(f"the predicted labels have {shapes}")
        self._threshold, self._train_cardinality = threshold, train_cardinality
        self._counts: dict[int | None, Counts] = {}
        self.lowest, self.highest = float(self.scores.min()), float(self.scores.max())
        if not (isfinite(self.lowest) and isfinite(self.highest)):
            count = np.count_nonzero(~np.isfinite(self.scores))
            raise UndefinedMeasure(f"{count} of {self.scores.size} scores are not finite")

    @property
    def has_missing(self) -> bool:
        return self._missing is not None

    @cached_property
    def known(self) -> NDArray[np.bool_]:
        return np.ones(self.truth.shape, bool) if self._missing is None else ~self._missing

    def part(self, pick: Callable[[NDArray[Any]], NDArray[Any]]) -> "Predictions":
        """Those of the cells that `pick` takes from a matrix. A threshold is still calibrated on all."""
        undecided = self._decisions is None and self._threshold == "own"
        decisions = None if undecided else pick(self.predicted)
        return Predictions(pick(self.truth), pick(self.scores), "own", None, decisions, self._stack)

    @cached_property
    def relevant(self) -> NDArray[np.bool_]:
        return self.truth.view(np.bool_)

    @cached_property
    def predicted(self) -> NDArray[np.bool_]:
        if self._decisions is not None:
            return self._decisions
        if self._threshold == "own":
            raise UndefinedMeasure("the threshold 'own' needs the method's decisions, and there are none")
        return cut(self.scores, self._threshold, self._train_cardinality)

    def counts(self, axis: int | None) -> Counts:
        if axis not in self._counts:
            decided = self.relevant, self.predicted
            self._counts[axis] = (
                Counts.of_known(*decided, self.known, axis) if self.has_missing else Counts.of(*decided, axis)
            )
        return self._counts[axis]

    @cached_property
    def _sorted_by_mulan(self) -> NDArray[np.float64]:
        """The scores as Mulan's sort tells them apart."""
        from mekatwin_native.java.stacks import habits_of

        return with_near_ties_joined(self.scores) if habits_of(self._stack).near_scores_tie else self.scores

    @cached_property
    def ranked_by_mulan(self) -> NDArray[np.bool_]:
        """Each row's truth from its top label down. `MultiLabelOutput` puts the later of a tie higher."""
        return np.take_along_axis(
            self.relevant, self._sorted_by_mulan.argsort(kind="stable")[:, ::-1], axis=1
        )

    @cached_property
    def ranked_rows(self) -> NDArray[np.bool_]:
        """Each label's truth from its top row down: labels × rows. Mulan puts the earlier of a tie higher."""
        return np.take_along_axis(self.relevant.T, (-self.scores.T).argsort(kind="stable"), axis=1)

    @cached_property
    def ranking_losses(self) -> dict[str, float]:
        """Ranking loss under every tie rule, which one pass gives."""
        from mekatwin_native.losses import ranking_losses

        meka, mulan, strict, worst = (
            total / len(self.truth) for total in ranking_losses(self.truth, self.scores)
        )
        if self._sorted_by_mulan is not self.scores:
            joined = _frozen(self._sorted_by_mulan, np.float64)
            mulan = ranking_losses(self.truth, joined)[1] / len(self.truth)
        return {"meka": meka, "mulan": mulan, "strict": strict, "half": (strict + worst) / 2, "worst": worst}


def _truth_matrix(Y: Any) -> tuple[NDArray[np.int8], NDArray[np.bool_] | None]:
    """And where it is missing, if it is anywhere."""
    truth, missing = _matrix(Y, "Y"), None
    if truth.dtype.kind == "f" and np.isnan(truth).any():
        truth, missing = np.where(np.isnan(truth), 0, truth), np.isnan(truth)
        if missing.all():
            raise UndefinedMeasure("all true labels are missing")
    # A run's labels are int8, and one pass over their bytes checks them.
    binary = truth.view(np.uint8).max() <= 1 if truth.itemsize == 1 else ((truth == 0) | (truth == 1)).all()
    if not binary:
        raise InputError(f"Y must hold only 0 and 1, but has {truth[(truth != 0) & (truth != 1)][0]}.")
    return _frozen(truth, np.int8), missing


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
