"""J48 as a learner: all the trees of a batch are grown in one call, on columns that are sorted once."""

from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from mekatwin_native.core.answers import Answers, likeliest_classes
from mekatwin_native.core.columns import Columns, Inputs, take_columns
from mekatwin_native.core.declaration import CommandLine, Configured, Declaration
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import Learner, Models, Tasks
from mekatwin_native.core.memory import require_memory
from mekatwin_native.core.options import Option, integer, number
from mekatwin_native.core.parameters import number_between, switch, whole_number
from mekatwin_native.core.store import Query, Store
from mekatwin_native.java.stacks import StackMixin
from mekatwin_native.learners.batches import sizes_of
from mekatwin_native.learners.j48.blend import with_blends
from mekatwin_native.learners.j48.branching import J48Options
from mekatwin_native.learners.j48.forest import Forest
from mekatwin_native.learners.j48.old_thresholds import as_printed
from mekatwin_native.learners.j48.route import route
from mekatwin_native.learners.j48.text import format_tree
from mekatwin_native.learners.j48.train import train_forest
from mekatwin_native.weka.tolerance import EPSILON

_SWITCHES = (
    "unpruned",
    "collapse",
    "subtree_raising",
    "laplace",
    "mdl_correction",
    "binary_splits",
    "midpoints",
)


def _refused_together(j48: Configured) -> str | None:
    settings = j48.settings
    is_refused = settings["-U"] and (settings["-S"] or settings["-C"] != 0.25)
    return "Weka refuses J48's -U beside -C or -S" if is_refused else None


@Declaration(
    "weka.classifiers.trees.J48",
    options={
        "-L": Option(None),  # Keeps the training rows in the tree.
        "-O": Option("collapse", value=False),
        "-U": Option("unpruned"),
        "-S": Option("subtree_raising", value=False),
        "-B": Option("binary_splits"),
        "-A": Option("laplace"),
        "-J": Option("mdl_correction", value=False),
        "-doNotMakeSplitPointActualValue": Option("midpoints"),
        "-C": Option("confidence", number, np.float32(0.25), hidden_by="-U"),
        "-M": Option("min_leaf", integer, 2),
    },
    lacking={
        "-R": "reduced-error pruning, which also throws in Weka 3.9.7",
        "-N": "the folds of reduced-error pruning",
        "-Q": "the seed of reduced-error pruning",
    },
    setters={
        "confidenceFactor": "confidence",
        "minNumObj": "min_leaf",
        "unpruned": "unpruned",
        "collapseTree": "collapse",
        "subtreeRaising": "subtree_raising",
        "useLaplace": "laplace",
        "binarySplits": "binary_splits",
        "doNotMakeSplitPointActualValue": "midpoints",
        "useMDLcorrection": "mdl_correction",
    },
    command_line=CommandLine(needs_java=_refused_together),
    model_parts=("Trees",),
    examples=("", "-B", "-doNotMakeSplitPointActualValue", "-B -U -M 1 -A"),
)
@documented()
@estimator
class J48(StackMixin, Learner):
    """A decision tree for one target: Weka's C4.5, `weka.classifiers.trees.J48`.

    Parameters
    ----------
    confidence : float, default 0.25
        J48's -C: the lower, the more is pruned.
    min_leaf : int, default 2
        J48's -M: the least weight of rows in at least two branches of a split.
    unpruned : bool, default False
        J48's -U.
    collapse : bool, default True
        Whether to drop a subtree that lowers no training error. J48's -O turns it off.
    subtree_raising : bool, default True
        Whether pruning may put a branch in its parent's place. J48's -S turns it off.
    laplace : bool, default False
        J48's -A: add 1 to each class's count in a leaf.
    mdl_correction : bool, default True
        Whether a numeric split pays for its choice of cut. J48's -J turns it off.
    binary_splits : bool, default False
        J48's -B: a nominal column splits into one of its values and the rest, not into a branch a value.
    midpoints : bool, default False
        J48's -doNotMakeSplitPointActualValue: a threshold stays halfway between two values, and is not
        lowered to one that a training row has.
    {stack}
    {nominal}

    Examples
    --------
    >>> from mekatwin.native import J48
    >>> tree = J48().fit([[1], [2], [8], [9]], ["low", "low", "high", "high"])
    >>> tree.predict([[0], [7]]).tolist()
    ['low', 'high']
    """

    confidence: float = 0.25
    min_leaf: int = 2
    unpruned: bool = False
    collapse: bool = True
    subtree_raising: bool = True
    laplace: bool = False
    mdl_correction: bool = True
    binary_splits: bool = False
    midpoints: bool = False

    def _check_parameters(self) -> None:
        number_between("confidence", self.confidence, 1e-7, 1 - 1e-7)
        whole_number("min_leaf", self.min_leaf)
        for name in _SWITCHES:
            switch(name, getattr(self, name))
        if self._legacy.near_values_go_left and (self.binary_splits or self.midpoints):
            raise ValueError("With binary_splits or midpoints, J48 follows only today's Java.")

    def _options(self, *, smooth: bool) -> J48Options:
        return J48Options(
            *_with_quantile(self.confidence),
            min_leaf=int(self.min_leaf),
            prune=not self.unpruned,
            collapse=bool(self.collapse),
            subtree_raising=bool(self.subtree_raising),
            laplace=bool(self.laplace) and smooth,
            mdl_correction=bool(self.mdl_correction),
            binary_splits=bool(self.binary_splits),
            midpoints=bool(self.midpoints),
            old_thresholds=self._legacy.near_values_go_left,
        )

    def _sees_unlabelled_rows(self) -> bool:
        """`C45ModelSelection` counts them among all rows, and lowers a threshold to one of their values."""
        return True

    def fit_many(self, store: Store, tasks: Tasks) -> Models:
        options = self._options(smooth=not tasks.only_classify)  # J48 chooses a class without smoothing.
        if options.laplace:
            _require_smoothed_leaves(tasks, options.min_leaf)
        return Trees(train_forest(store, tasks, options), store.rows.width, options.old_thresholds)

    def format_trees(self) -> list[str]:
        """The tree, alone in a list, as Weka prints its branches, with features x0… and classes 0…."""
        self._check_fitted()
        return [self._models.format_tree(0, [str(kind) for kind in range(len(self.classes_))])]


def _require_smoothed_leaves(tasks: Tasks, min_leaf: int) -> None:
    """Each leaf has every class. A tree is taken to have a leaf for each class, if its rows allow that."""
    n_leaves = np.minimum(tasks.n_classes, sizes_of(tasks.views) // (2 * min_leaf))
    require_memory(
        32 * int(n_leaves @ tasks.n_classes),
        f"J48, with all {tasks.n_classes.max():,} classes in every leaf,",
        "Use fewer classes, or no Laplace smoothing.",
    )


@lru_cache
def _with_quantile(confidence: float) -> tuple[float, float]:
    """J48 holds the confidence, and takes it from 1, in single precision."""
    single = np.float32(confidence)
    return float(single), NormalDist().inv_cdf(float(np.float32(1) - single))


class Trees(Models):
    old_thresholds = False

    def __init__(self, forest: Forest, n_features: int, old_thresholds: bool = False) -> None:
        self.forest, self.n_features, self.old_thresholds = forest, n_features, old_thresholds
        is_tested = np.zeros(n_features + 1, np.bool_)  # The last stands for leaves and extra columns.
        is_tested[np.minimum(forest.nodes["column"], n_features)] = True
        (self.tested,) = is_tested[:-1].nonzero()

    def _tested_columns(self, query: Query) -> Columns:
        return query.shared(self, lambda: take_columns(query.rows, self.tested))

    def classes_a_row(self, query: Query, models: np.ndarray) -> int:
        """Rows share the distributions of the leaves, unless they lack a value."""
        has_missing = self._tested_columns(query).has_missing.any()
        return int(self.forest.n_classes[models].max()) if has_missing else 0

    def distributions(self, query: Query, models: np.ndarray) -> Answers:
        forest = self.forest
        inputs = Inputs(self._tested_columns(query), query.extras, query.extra_index)
        which = np.empty((len(models), query.n_rows), np.int32)
        if route(forest.root, forest.nodes, models, inputs, which):
            return with_blends(forest, models, inputs, which)
        return Answers(forest.root[models], forest.root[1:][models], which, *forest.answers)

    def classify(self, query: Query, models: np.ndarray) -> np.ndarray:
        """The first of near ties (`ClassifierTree.classifyInstance`)."""
        return self.classify_by(query, models, lambda answers: likeliest_classes(answers, EPSILON))

    def extras_read(self, shown: np.ndarray) -> np.ndarray:
        read, columns = np.zeros(shown.shape, np.bool_), self.forest.nodes["column"]
        (nodes,) = (columns >= self.n_features).nonzero()
        read[self.forest.root.searchsorted(nodes, side="right") - 1, columns[nodes] - self.n_features] = True
        return read

    def format_tree(self, model: int, class_names: Sequence[str]) -> str:
        forest = (
            self.forest._replace(nodes=as_printed(self.forest.nodes)) if self.old_thresholds else self.forest
        )
        return format_tree(forest, model, self.n_features, class_names)
