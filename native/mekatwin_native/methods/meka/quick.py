"""The quick forms of binary relevance and of the chain, whose models learn from fewer negative rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mekatwin_native.core.declaration import WEKA_J48, CommandLine, Configured, Declaration
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import LEADING_COLUMN, Models, Tasks, binary_tasks
from mekatwin_native.core.memory import require_memory
from mekatwin_native.core.method import Scorers, in_groups
from mekatwin_native.core.options import Option, number
from mekatwin_native.core.parameters import number_between
from mekatwin_native.core.rows import Rows, count_rows
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Samples, View, Views, joined
from mekatwin_native.java.random import generator
from mekatwin_native.learners.batches import sizes_of
from mekatwin_native.learners.ensembles.reweighting import UNCLASSIFIED, evaluated_classes
from mekatwin_native.methods.chains.base import SeededLinks, shuffled
from mekatwin_native.methods.chains.links import Chains, Ordered, earlier, link_tasks, views_of
from mekatwin_native.methods.meka.options import SEED_OPTION
from mekatwin_native.methods.transformation import with_learner_documented
from mekatwin_native.methods.votes import BINARY_CLASSES

# `BRq` and `CCq` count a dropped row before they ask whether to drop any, so one goes even at a ratio of 1.
_LEAST_DROPPED = 1
_ALWAYS_DECIDING = ("J48", "SMO", "SGD", "ForeignLearner")

_with_ratio_documented = documented(
    ratio="""ratio : float, default 0.75
        MEKA's -P: the share of the rows that a model keeps, as far as dropping rows without its label can
        bring that about. At least one such row is always dropped.""",
)


@estimator
class _Quick(SeededLinks):
    ratio: float = 0.75

    _keeps_rows_apart = True

    def _check_parameters(self) -> None:
        super()._check_parameters()
        number_between("ratio", self.ratio)
        if self.ratio < 0:
            raise ValueError(f"ratio must not be negative, as {self.ratio!r} is.")

    def _thinned(self, views: Views, Y: np.ndarray, labels: np.ndarray, seeds: Sequence[int]) -> Views:
        """A view for each entry of `labels`, which has a row for each of these views."""
        purpose = f"Choosing from the {len(Y):,} rows for each of {labels.size:,} models"
        n_rows = int(sizes_of(views).sum())
        require_memory(24 * labels.shape[1] * n_rows, purpose, "Use fewer rows or labels, or BR or CC.")
        parts = [
            self._samples(views.one(it), Y, labels[it], generator(seed)) for it, seed in enumerate(seeds)
        ]
        return views_of(joined(parts), views, labels.shape[1])

    def _samples(self, view: View, Y: np.ndarray, labels: np.ndarray, stream: np.ndarray) -> Samples:
        size = len(view.rows)
        orders = np.array([shuffled(size, stream) for _ in labels])
        classes = Y[view.rows[orders], labels[:, np.newaxis]]
        is_negative = classes == 0
        n_dropped = max(size - int(size * min(float(self.ratio), 1) + 0.5), _LEAST_DROPPED)
        is_kept = (classes == 1) | (is_negative & (is_negative.cumsum(axis=1) > n_dropped))
        start, positions = np.zeros(len(labels) + 1, np.int64), orders[is_kept]
        is_kept.sum(axis=1).cumsum(out=start[1:])
        return Samples(start, view.rows[positions], view.weights[positions])


def _for_classes(tasks: Tasks) -> Tasks:
    return tasks._replace(only_classify=True)


class _Classes(Chains):
    """A link's decision is the learner's own choice of a class, which for J48 is 0 on a near tie."""

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        n_rows, n_labels = count_rows(rows), self.chains.shape[1]
        query = Query(rows, np.zeros((self.n_kept, n_rows)), self.read_from)
        scores = np.empty((*self.chains.shape, n_rows))
        for wave in self.waves:
            classes, is_read = self.models.classify(query, wave), self.kept_on[wave] >= 0
            scores[wave // n_labels, self.chains.take(wave)] = classes
            query.extras[self.kept_on[wave[is_read]]] = classes[is_read]
        return in_groups(scores, group)


@dataclass(eq=False)
class _SeparateClasses(Scorers):
    models: Models
    n_views: int
    n_labels: int
    may_abstain: bool = False
    """`AbstractClassifier.classifyInstance` is NaN where no class has a chance, and BRq passes that on."""

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        asked = Query(rows), np.arange(self.n_views * self.n_labels)
        if self.may_abstain:
            found = self.models.classify_by(*asked, evaluated_classes)
            classes = np.where(found == UNCLASSIFIED, np.nan, found)
        else:
            classes = self.models.classify(*asked)
        return in_groups(classes.reshape(self.n_views, self.n_labels, -1).astype(np.float64), group)

    def format_trees(self) -> list[str]:
        return [self.models.format_tree(it, BINARY_CLASSES) for it in range(self.n_views * self.n_labels)]


def _random_stream_goes_on(method: Configured) -> bool:
    return True


_OPTIONS = {"-P": Option("ratio", number, 0.75), **SEED_OPTION}


@Declaration(
    "meka.classifiers.multilabel.BRq",
    options=_OPTIONS,
    base=WEKA_J48,
    missing_labels="kept",
    command_line=CommandLine(remembers_training=_random_stream_goes_on),
    model_parts=("_Classes", "_SeparateClasses"),
    examples=("", "-P 0.5", "-S 3"),
)
@with_learner_documented
@_with_ratio_documented
@estimator
class QuickBinaryRelevance(_Quick):
    """Binary relevance on fewer negative rows: `meka.classifiers.multilabel.BRq`.

    The scores are its decisions, 0 or 1.

    Parameters
    ----------
    {estimator}
    {ratio}
    seed : int, default 0
        MEKA's -S: of the choice of rows.
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import QuickBinaryRelevance
    >>> X, Y = [[x] for x in range(20)], [[x < 10, x >= 10] for x in range(20)]
    >>> QuickBinaryRelevance().fit(X, Y).predict_proba([[0], [19]]).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        labels = np.arange(views.size * Y.shape[1]) % Y.shape[1]
        thinned = self._thinned(views, Y, labels.reshape(views.size, -1), self._seeds(views, seeds))
        may_abstain = type(self._learner()).__name__ not in _ALWAYS_DECIDING
        tasks = binary_tasks(thinned, Y.T, labels, LEADING_COLUMN)._replace(only_classify=not may_abstain)
        return _SeparateClasses(self._fit_tasks(store, tasks), views.size, Y.shape[1], may_abstain)


@Declaration(
    "meka.classifiers.multilabel.CCq",
    options=_OPTIONS,
    base=WEKA_J48,
    missing_labels="kept",
    command_line=CommandLine(remembers_training=_random_stream_goes_on),
    model_parts=("_Classes", "_SeparateClasses"),
    examples=("", "-P 0.5", "-S 3"),
)
@with_learner_documented
@_with_ratio_documented
@estimator
class QuickClassifierChain(Ordered, _Quick):
    """A classifier chain on fewer negative rows: `meka.classifiers.multilabel.CCq`.

    The scores are its decisions, 0 or 1.

    Parameters
    ----------
    {estimator}
    {ratio}
    seed : int, default 0
        MEKA's -S: of the choice of rows, and of the order of the labels, which even 0 shuffles.
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import QuickClassifierChain
    >>> X, Y = [[x] for x in range(20)], [[x < 10, x >= 10] for x in range(20)]
    >>> QuickClassifierChain(ratio=0.9).fit(X, Y).predict_proba([[0], [19]]).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        seeds = self._seeds(views, seeds)
        chains = np.array([shuffled(Y.shape[1], generator(seed)) for seed in seeds])
        tasks = link_tasks(self._thinned(views, Y, chains, seeds), Y, chains.reshape(-1, 1), earlier(chains))
        return _Classes(self._fit_tasks(store, _for_classes(tasks)), chains)
