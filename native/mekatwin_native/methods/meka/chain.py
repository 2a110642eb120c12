"""Classifier chains: each label's model also sees the labels before it."""

from collections.abc import Sequence

import numpy as np

from mekatwin_native.core.declaration import WEKA_J48, Declaration
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.method import Scorers, WeightedMethod
from mekatwin_native.core.options import Parameters
from mekatwin_native.core.parameters import java_seed
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Views
from mekatwin_native.java.random import generator, shuffle
from mekatwin_native.methods.chains.links import Chains, Ordered, check_order, earlier, link_tasks
from mekatwin_native.methods.meka.options import SEED_OPTION
from mekatwin_native.methods.transformation import BatchTransformation, with_learner_documented
from mekatwin_native.methods.votes import TREE_DECISION


def _unshuffled_for_seed_0(parameters: Parameters) -> Parameters:
    return parameters if parameters.get("seed") else parameters | {"order": "columns"}


@Declaration(
    "meka.classifiers.multilabel.CC",
    options=SEED_OPTION,
    base=WEKA_J48,
    unless_reseeded=_unshuffled_for_seed_0,
    missing_labels="kept",
    examples=("", "-S 3"),
)
@with_learner_documented
@estimator
class ClassifierChain(Ordered, BatchTransformation, WeightedMethod):
    """A model for each label, which also sees the labels before it: `meka.classifiers.multilabel.CC`.

    The scores are its decisions, 0 or 1, in the order of the columns.

    Parameters
    ----------
    {estimator}
    order : {"shuffled", "columns"} or sequence of int, default "shuffled"
        The order of the labels in the chain. MEKA shuffled them in 2013, and today keeps the columns'.
    seed : int, default 0
        Of the shuffle. An ensemble gives each member a seed, of which 0 keeps the order of the columns.
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import ClassifierChain
    >>> X, Y = [[1], [2], [8], [9]], [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> ClassifierChain(order=[1, 0]).fit(X, Y).predict_proba([[7]]).tolist()
    [[0.0, 1.0]]
    """

    order: str | Sequence[int] = "shuffled"
    seed: int = 0

    _keeps_rows_apart = True

    def check(self, n_labels: int | None = None) -> None:
        super().check(n_labels)
        java_seed(self.seed)
        check_order(self.order, ("shuffled", "columns"), n_labels)

    def _count_models(self, n_labels: int) -> int:
        return n_labels

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        chains = self._chains(views.size, Y.shape[1], seeds)
        tasks, classify = link_tasks(views, Y, chains, earlier(chains)), self._legacy.links_classify
        scorers = Chains(self._fit_tasks(store, tasks._replace(only_classify=classify)), chains)
        if classify:
            scorers.decision = TREE_DECISION
        return scorers

    def _chains(self, count: int, n_labels: int, seeds: Sequence[int] | None) -> np.ndarray:
        chains = np.empty((count, n_labels), np.int64)
        chains[:] = np.arange(n_labels) if isinstance(self.order, str) else self.order
        if isinstance(self.order, str) and self.order == "shuffled":
            for chain, seed in zip(chains, [int(self.seed)] * count if seeds is None else seeds, strict=True):
                # Today's `CC` takes the seed 0 for no shuffle.
                if seed or seeds is None or self._legacy.shuffles_for_seed_zero:
                    shuffle(chain, generator(seed))
        return chains
