"""Weka's J48, alone and as the base learner of the other methods."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from mekatwin_bridge.errors import JavaError
from mekatwin_bridge.estimator import JavaClassifier, refuse_nan
from mekatwin_bridge.inputs import flag, integer, number
from mekatwin_bridge.jvm import running_jvm
from mekatwin_bridge.recipes import Recipe, new


@dataclass(kw_only=True, eq=False, repr=False)
class TreeBased(JavaClassifier):
    """J48's options: -C, -M, -U, not -O, not -S, -A and not -J."""

    confidence: float = 0.25
    min_leaf: int = 2
    unpruned: bool = False
    collapse: bool = True
    subtree_raising: bool = True
    laplace: bool = False
    mdl_correction: bool = True

    def _tree(self) -> Recipe:
        tree = new(
            "mekatwin.NumberedJ48",
            number("confidence", self.confidence, above=0, below=1),
            integer("min_leaf", self.min_leaf, 1),
            flag("unpruned", self.unpruned),
            flag("collapse", self.collapse),
            flag("subtree_raising", self.subtree_raising),
            flag("laplace", self.laplace),
            flag("mdl_correction", self.mdl_correction),
        )
        # J48 itself says so only once it trains.
        if self.unpruned and (self.confidence != 0.25 or not self.subtree_raising):
            raise JavaError("J48 refuses a change of confidence or subtree_raising for an unpruned tree.")
        return tree

    def format_trees(self) -> list[str]:
        """Each tree in order of training, as Weka prints its branches."""
        check_is_fitted(self)
        with running_jvm(self._setup()) as jvm:
            texts = self._ask(jvm, "trees", self._model)
        return [text.split("--\n", 1)[1].split("\nNumber of Leaves")[0].strip("\n") for text in texts]


@dataclass(kw_only=True, eq=False, repr=False)
class J48(TreeBased):
    """Weka's C4.5, for a single label of any number of classes.

    Parameters
    ----------
    confidence : float, default 0.25
        -C: the lower, the more is pruned.
    min_leaf : int, default 2
        -M: the fewest rows in a leaf.
    unpruned : bool, default False
        -U: do not prune.
    collapse : bool, default True
        Remove subtrees that do not lower the training error. False is -O.
    subtree_raising : bool, default True
        Let pruning replace a node by its largest branch. False is -S.
    laplace : bool, default False
        -A: smooth the leaves' probabilities.
    mdl_correction : bool, default True
        Charge a numeric column for its many possible cuts. False is -J.
    nominal, time_limit, heap, jars, meka_version, stack, strict_math
        As for `BinaryRelevance`.

    Attributes
    ----------
    classes_ : ndarray
        The classes, in the order of the columns of `predict_proba`.

    Examples
    --------
    >>> from mekatwin.bridge import J48
    >>> print(J48().fit([[1], [2], [3], [4]], ["no", "no", "yes", "yes"]).format_trees()[0])
    x0 <= 2: 0 (2.0)
    x0 > 2: 1 (2.0)
    """

    def _recipe(self, n_labels: int | None) -> Recipe:
        return self._tree()

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train in Java on the rows of X, each with its class in y and an optional weight."""
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        self._fit(X, codes.astype(np.int32)[:, np.newaxis], len(classes), sample_weight)
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class; the first of several."""
        probabilities = self.predict_proba(X)
        refuse_nan(probabilities)
        return self.classes_[probabilities.argmax(axis=1)]
