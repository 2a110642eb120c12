"""What the methods with J48 as their base learner share."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import numpy as np

from mekatwin_native.core.columns import Columns, take_columns
from mekatwin_native.core.estimator import Classifier, estimator
from mekatwin_native.core.parameters import number_between, switch, whole_number
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.samples import Samples
from mekatwin_native.core.table import sort_table
from mekatwin_native.learners.j48.forest import Plan, train_forest
from mekatwin_native.learners.j48.node import LEAF, Options
from mekatwin_native.learners.j48.text import format_tree
from mekatwin_native.methods.votes import NOBODY, Ballot, poll_trees


@estimator
class TreeBased(Classifier):
    """The parameters are J48's options -C, -M, -U, not -O, not -S, -A and not -J."""

    confidence: float = 0.25
    min_leaf: int = 2
    unpruned: bool = False
    collapse: bool = True
    subtree_raising: bool = True
    laplace: bool = False
    mdl_correction: bool = True

    def _options(self) -> Options:
        # J48 holds the confidence, and takes it from 1, in single precision.
        confidence = np.float32(number_between("confidence", self.confidence, 1e-7, 1 - 1e-7))
        return Options(
            confidence=float(confidence),
            z=NormalDist().inv_cdf(float(np.float32(1) - confidence)),
            min_leaf=whole_number("min_leaf", self.min_leaf),
            prune=not switch("unpruned", self.unpruned),
            collapse=switch("collapse", self.collapse),
            subtree_raising=switch("subtree_raising", self.subtree_raising),
            laplace=switch("laplace", self.laplace),
            mdl_correction=switch("mdl_correction", self.mdl_correction),
        )

    def _train(
        self,
        rows: Rows,
        targets: np.ndarray,
        samples: Samples,
        *,
        target: Any = None,
        sample: Any = 0,
        n_classes: Any = 2,
        chains: np.ndarray | None = None,
    ) -> None:
        """Train tree `t` on line `target[t]` of `targets` and on sample `sample[t]`.

        By default there is a tree for each line. With `chains`, an order of the targets for each sample,
        a tree also sees the targets before its own.
        """
        self._target = (
            np.arange(len(targets), dtype=np.int64) if target is None else _integers(target, len(target))
        )
        if chains is None:
            n_values, labels, place = self._schema.n_values, targets[:0].T, np.empty((0, 0), np.intp)
        else:
            n_values, labels, place = (
                np.append(self._schema.n_values, [2] * len(targets)),
                targets.T,
                chains.argsort(),
            )
        table = sort_table(rows, n_values, np.ascontiguousarray(labels, np.int8))
        plan = Plan(
            self._target,
            _integers(sample, len(self._target)),
            np.ascontiguousarray(targets, np.int32),
            _integers(n_classes, len(targets)),
            *samples,
            place.astype(np.int64),
        )
        self._forest = train_forest(table, plan, self._options())
        tested = self._forest.nodes["column"]
        self._tested = np.flatnonzero(np.bincount(tested[tested != LEAF])).astype(np.int64)
        self._n_columns = len(n_values)

    def _columns(self, rows: Rows) -> Columns:
        return take_columns(rows, self._tested, self._n_columns)

    def _poll(self, columns: Columns, rule: int, n_labels: int, rival: Any = NOBODY) -> np.ndarray:
        """For each target, a line with the sum of what its two-class trees give each row."""
        ballot = Ballot(rule, self._target, _integers(rival, len(self._target)), n_labels)
        return poll_trees(self._forest, columns, ballot, self.n_features_in_)

    def _class_names(self, tree: int) -> Sequence[str]:
        return [str(kind) for kind in range(self._forest.n_classes[tree])]

    def format_trees(self) -> list[str]:
        """Each tree in order of training, as Weka prints its branches, with features x0… and labels y0…."""
        self._check_fitted()
        trees = range(len(self._target))
        return [
            format_tree(self._forest, tree, self.n_features_in_, self._class_names(tree)) for tree in trees
        ]


def _integers(values: Any, length: int) -> np.ndarray:
    array = np.empty(length, np.int64)
    array[:] = values
    return array
