"""Right and wrong decisions, counted in each row, for each label or over all, and their ratios."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

EXAMPLE, MACRO, MICRO = 1, 0, None
"""The axis of rows × labels along which decisions are counted, before the ratios are averaged."""


class Counts(NamedTuple):
    """`empty` is a ratio's value where nothing is relevant or predicted: 0 in MEKA and 1 in Mulan."""

    hits: Any
    false_alarms: Any
    misses: Any
    rejections: Any

    @classmethod
    def of(cls, relevant: NDArray[np.bool_], predicted: NDArray[np.bool_], axis: int | None) -> Self:
        hits = (relevant & predicted).sum(axis=axis)
        false_alarms, misses = predicted.sum(axis=axis) - hits, relevant.sum(axis=axis) - hits
        size = relevant.size if axis is None else relevant.shape[axis]
        return cls(hits, false_alarms, misses, size - hits - false_alarms - misses)

    @classmethod
    def of_known(
        cls,
        relevant: NDArray[np.bool_],
        predicted: NDArray[np.bool_],
        known: NDArray[np.bool_],
        axis: int | None,
    ) -> Self:
        """Of the decisions whose truth is known. A row or a label that has none is left out."""
        counts = cls.of(relevant, predicted & known, axis)
        counts = counts._replace(rejections=counts.rejections - (~known).sum(axis=axis))
        return counts if axis is None else cls(*(part[known.any(axis=axis)] for part in counts))

    @classmethod
    def weighted(
        cls,
        relevant: NDArray[np.bool_],
        predicted: NDArray[np.bool_],
        known: NDArray[np.bool_],
        weights: Floats,
        axis: int | None,
    ) -> Self:
        """`of_known` for each label or over all, where a decision counts the weight of its row."""
        kinds = relevant & predicted, ~relevant & predicted, relevant & ~predicted, ~relevant & ~predicted
        by_label = (weights @ (kind & known) for kind in kinds)
        return cls(*(part.sum() if axis is None else part[known.any(axis=0)] for part in by_label))

    def precision(self, empty: int = 0) -> Floats:
        return self._share(self.hits, self.hits + self.false_alarms, empty)

    def recall(self, empty: int = 0) -> Floats:
        return self._share(self.hits, self.hits + self.misses, empty)

    def f1(self, empty: int = 0) -> Floats:
        return self._share(2 * self.hits, 2 * self.hits + self.false_alarms + self.misses, empty)

    def jaccard(self, empty: int = 1) -> Floats:
        return self._share(self.hits, self.hits + self.false_alarms + self.misses, empty)

    def specificity(self, empty: int = 1) -> Floats:
        """The recall of the irrelevant. Here `empty` is for where everything is relevant and predicted."""
        return self._share(self.rejections, self.rejections + self.false_alarms, empty)

    def error_rate(self) -> Floats:
        return (self.false_alarms + self.misses) / sum(self)

    def harmonic(self) -> Floats:
        """`Metrics.P_Harmonic`: the harmonic mean of recall and specificity, or NaN if one is undefined."""
        with np.errstate(divide="ignore", invalid="ignore"):
            specificity = self.rejections / (self.rejections + self.false_alarms)
            return 2 / (1 / specificity + 1 / (self.hits / (self.hits + self.misses)))

    def _share(self, part: Any, whole: Any, empty: int) -> Floats:
        faultless = self.false_alarms + self.misses == 0
        return np.where(whole > 0, part / np.where(whole > 0, whole, 1), empty * faultless)
