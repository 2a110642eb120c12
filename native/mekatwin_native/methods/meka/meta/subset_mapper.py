"""Mapping a method's predictions to the labelsets of training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mekatwin_native.core.declaration import MEKA_BR, CommandLine, Declaration
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.inputs import missing_as_irrelevant
from mekatwin_native.core.method import Scorers, WeightedMethod, in_groups
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Views
from mekatwin_native.java.random import generator, shuffle
from mekatwin_native.methods.labelsets import as_classes
from mekatwin_native.methods.meka.binary_relevance import Relevances
from mekatwin_native.methods.meka.meta.base import MetaMethod, with_base_documented
from mekatwin_native.methods.transformation import BatchTransformation

_TIE_SEED = 1
_DISTANCES_AT_ONCE = 1 << 16


@Declaration(
    "meka.classifiers.multilabel.meta.SubsetMapper",
    base=MEKA_BR,
    missing_labels="passed on",
    command_line=CommandLine(remembers_training=lambda mapper: True),  # It keeps the labelsets that it saw.
    model_parts=("_Mapped",),
    examples=("", "-W meka.CC"),
)
@with_base_documented
@estimator
class SubsetMapper(MetaMethod, BatchTransformation, WeightedMethod):
    """The training labelset nearest to a base's prediction: `meka.classifiers.multilabel.meta.SubsetMapper`.

    The base's scores are rounded, and the labelset that differs from them in the fewest labels is scored with
    0 and 1. MEKA means to prefer the more frequent of two such labelsets, but never counts them, so a fixed
    shuffle decides.

    Parameters
    ----------
    {estimator}
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import SubsetMapper
    >>> X, Y = [[1], [2], [8], [9]], [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> SubsetMapper().fit(X, Y).predict_proba([[7]]).tolist()
    [[0.0, 1.0]]
    """

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        """It has no seed in Java, and so passes none on."""
        labelsets = [
            _in_order_of_ties(missing_as_irrelevant(Y[views.one(it).rows])) for it in range(views.size)
        ]
        return _Mapped(self._base().fit_many(store, views, Y, None), labelsets)


def _in_order_of_ties(Y: np.ndarray) -> np.ndarray:
    """The distinct labelsets, shuffled from the hash order of their bit strings; or the empty one."""
    if not len(Y):
        return np.zeros((1, Y.shape[1]))
    labelsets = as_classes(Y, np.arange(Y.shape[1])[np.newaxis], as_mulan=True)[1].labelsets
    shuffle(order := np.arange(len(labelsets), dtype=np.int64), generator(_TIE_SEED))
    return labelsets[order].astype(np.float64)


@dataclass
class _Mapped(Scorers):
    base: Scorers
    labelsets: list[np.ndarray]

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        decides = isinstance(self.base, Relevances) and self.base.models.has_own_rule()
        scores = (
            self.base.outputs(rows).decisions.astype(np.float64) if decides else self.base.totals(rows, 1)
        )
        for own, labelsets in zip(scores, self.labelsets, strict=True):
            labelsets.T.take(_nearest(as_bit_strings(own), labelsets), axis=1, out=own, mode="clip")
        return in_groups(scores, group)

    def format_trees(self) -> list[str]:
        return self.base.format_trees()


def as_bit_strings(scores: np.ndarray) -> np.ndarray:
    """Where the text of the rounded scores has a digit other than 0. Both are labels × rows.

    `SubsetMapper` prints the numbers side by side, and takes a digit for a label. So a count of 10 votes
    moves all later labels on by one position.
    """
    if not (scores >= 9.5).any():
        return scores >= 0.5
    rounded = np.where(scores >= 0.5, scores + 0.5, 0).astype(np.int64)
    powers = 10 ** np.arange(len(str(rounded.max())))
    last_place = (1 + powers[1:].searchsorted(rounded, side="right")).cumsum(axis=0) - 1
    bits = np.zeros((last_place.max() + 1, scores.shape[1]), np.bool_)
    for back, power in enumerate(powers):
        labels, rows = np.nonzero(rounded // power % 10)
        bits[last_place[labels, rows] - back, rows] = True
    return bits[: len(scores)]


def _nearest(bits: np.ndarray, labelsets: np.ndarray) -> np.ndarray:
    """For each column of bits, the first of the nearest labelsets. Sums of whole numbers have no order."""
    changes, sizes = 1 - 2 * labelsets.T, labelsets.sum(axis=1)
    step = 1 + _DISTANCES_AT_ONCE // len(labelsets)
    parts = (bits[:, first : first + step].astype(np.float64).T for first in range(0, bits.shape[1], step))
    return np.concatenate([(part @ changes + sizes).argmin(axis=1) for part in parts])
