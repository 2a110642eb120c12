"""The chain that finds its likeliest labelset."""

from collections.abc import Sequence

import numpy as np

from mekatwin_native.core.declaration import WEKA_J48, Declaration
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.method import Scorers
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Views
from mekatwin_native.errors import TooLarge
from mekatwin_native.java.random import generator
from mekatwin_native.methods.chains.base import SeededLinks, chain_order, with_chain_documented
from mekatwin_native.methods.chains.links import Ordered, earlier
from mekatwin_native.methods.chains.search import LikeliestLabelsets
from mekatwin_native.methods.meka.options import SEED_OPTION
from mekatwin_native.methods.transformation import with_learner_documented

# `PCC` stops after a million labelsets, and 20 labels have more.
MOST_LABELS = 19


@Declaration(
    "meka.classifiers.multilabel.PCC",
    options=SEED_OPTION,
    base=WEKA_J48,
    missing_labels="kept",
    examples=("", "-S 3"),
)
@with_learner_documented
@with_chain_documented
@estimator
class ProbabilisticClassifierChain(Ordered, SeededLinks):
    """A chain that predicts its likeliest labelset: `meka.classifiers.multilabel.PCC`.

    A label's score is its probability, given the labels before it in that labelset. More than 19 labels are
    refused with `TooLarge`: each one doubles the labelsets, and MEKA then no longer tries them all.

    Parameters
    ----------
    {estimator}
    {chain_seed}
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    Most rows have the first label, but the likeliest labelset does not.

    >>> from mekatwin.native import ProbabilisticClassifierChain
    >>> X, Y = [[0]] * 10, [[0, 0]] * 4 + [[1, 0]] * 3 + [[1, 1]] * 3
    >>> ProbabilisticClassifierChain(unpruned=True).fit(X, Y).predict_proba([[0]]).round(2).tolist()
    [[0.6, 0.3]]
    """

    _keeps_rows_apart = True

    def check(self, n_labels: int | None = None) -> None:
        super().check(n_labels)
        if n_labels is not None and n_labels > MOST_LABELS:
            raise TooLarge(
                f"{type(self).__name__} may have to weigh every set of {n_labels:,} labels for a row, and "
                f"the limit is {MOST_LABELS} labels. Use fewer, or MonteCarloClassifierChain (meka.MCC)."
            )

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        chains = np.array([chain_order(Y.shape[1], it, generator(it)) for it in self._seeds(views, seeds)])
        return LikeliestLabelsets(self._fit_conditionals(store, views, Y, chains, earlier(chains)), chains)
