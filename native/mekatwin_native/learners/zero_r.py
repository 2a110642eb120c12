"""Weka's ZeroR, which reads no feature."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils import Tags

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.answers import Answers, one_answer_a_row
from mekatwin_native.core.declaration import Declaration
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import Learner, Models, Tasks
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Samples


@Declaration("weka.classifiers.rules.ZeroR", model_parts=("_Shares",))
@documented()
@estimator
class ZeroR(Learner):
    """Each class's share of the weight, counted from 1, for every row: `weka.classifiers.rules.ZeroR`.

    Parameters
    ----------
    {nominal}

    Examples
    --------
    >>> from mekatwin.native import ZeroR
    >>> ZeroR().fit([[1], [2], [3]], ["no", "no", "yes"]).predict_proba([[7]]).tolist()
    [[0.6, 0.4]]
    """

    def fit_many(self, store: Store, tasks: Tasks) -> Models:
        shares, views = np.zeros((tasks.views.size, tasks.n_classes.max())), tasks.views
        _fill_all(views.samples, views.sample, tasks.targets, tasks.target, tasks.n_classes, shares)
        return _Shares(shares)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags


@dataclass(eq=False)
class _Shares(Models):
    shares: np.ndarray

    def distributions(self, query: Query, models: np.ndarray) -> Answers:
        return one_answer_a_row(list(self.shares[models, np.newaxis]), query.n_rows)

    def extras_read(self, shown: np.ndarray) -> np.ndarray:
        return np.zeros_like(shown)


@kernel
def _fill_all(
    samples: Samples,
    sample: np.ndarray,
    targets: np.ndarray,
    target: np.ndarray,
    n_classes: np.ndarray,
    shares: np.ndarray,
) -> None:
    for task in range(len(sample)):
        fill_shares(samples, sample[task], targets[target[task]], shares[task, : n_classes[task]])


@inner_step
def fill_shares(samples: Samples, sample: int, target: np.ndarray, shares: np.ndarray) -> None:
    """The total is a running sum of its own."""
    shares[:], total = 1.0, float(len(shares))
    for case in range(samples.start[sample], samples.start[sample + 1]):
        shares[target[samples.rows[case]]] += samples.weights[case]
        total += samples.weights[case]
    for kind in range(len(shares)):
        shares[kind] /= total
