"""MEKA's ensembles whose members get copies of rows, or a part of the features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from mekatwin_native.core.declaration import MEKA_CC, CommandLine, Configured, Declaration
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.method import Scorers, WeightedMethod, in_groups
from mekatwin_native.core.options import Option, integer
from mekatwin_native.core.parameters import whole_number
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Samples, View, Views, joined, listed_rows
from mekatwin_native.java.random import draws, generator, shuffle
from mekatwin_native.methods.meka.ensembles import Ensemble, ensemble_documented
from mekatwin_native.methods.meka.options import ENSEMBLE_OPTIONS, refuse_mbr_within

MOST_BAG_PERCENT = 1000


@Declaration(
    "meka.classifiers.multilabel.meta.BaggingMLdup",
    options=ENSEMBLE_OPTIONS,
    base=MEKA_CC,
    reseeds=True,
    finish=partial(refuse_mbr_within, "BaggingMLdup"),
    missing_labels="passed on",
    examples=("", "-I 3", "-S 4", "-P 130", "-W meka.BR"),
)
@ensemble_documented
@estimator
class BaggingMLdup(Ensemble, WeightedMethod):
    """Bagging with real copies of rows: `meka.classifiers.multilabel.meta.BaggingMLdup`.

    The score is the mean of the members'. Each learns from rows in the order in which they were drawn, with
    replacement, so this suits a learner that takes no weights.

    Parameters
    ----------
    {estimator}
    member : {"cc", "br"}, default "cc"
        Whether a member is a classifier chain or binary relevance.
    percent : int, default 67
        MEKA's -P: the number of draws, as a share of the rows. It may be up to 1000.
    {members}
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import BaggingMLdup
    >>> X, Y = [[x] for x in range(20)], [[x < 10, x >= 10] for x in range(20)]
    >>> BaggingMLdup(n_members=4).fit(X, Y).predict_proba([[2], [18]]).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """

    percent: int = 67

    def _check_parameters(self) -> None:
        super()._check_parameters()
        whole_number("percent", self.percent, most=MOST_BAG_PERCENT)

    def _samples(self, view: View, seeds: list[int]) -> Samples:
        size = len(view.rows)
        drawn = np.array([draws(generator(seed), size, size * int(self.percent) // 100) for seed in seeds])
        return listed_rows(view.rows[drawn], view.weights[drawn])


def _samples_under_two_rows(ensemble: Configured, X: Any, Y: np.ndarray) -> bool:
    return len(Y) * ensemble.settings["-P"] < 200


@Declaration(
    "meka.classifiers.multilabel.meta.RandomSubspaceML",
    options={"-A": Option("feature_percent", integer, 50), **ENSEMBLE_OPTIONS},
    base=MEKA_CC,
    reseeds=True,
    finish=partial(refuse_mbr_within, "RandomSubspaceML"),
    missing_labels="passed on",
    command_line=CommandLine(may_throw=_samples_under_two_rows),
    model_parts=("_Sums",),
    examples=("", "-I 3", "-S 4", "-P 90", "-A 30", "-W meka.BR"),
)
@ensemble_documented
@estimator
class RandomSubspaceML(Ensemble, WeightedMethod):
    """Members that see a part of the rows and features: `meka.classifiers.multilabel.meta.RandomSubspaceML`.

    As in MEKA, the score is the *sum* of the members' scores, so it runs from 0 to `n_members`. MEKA throws
    where a member gets fewer than two rows or no feature; here it learns from what it has.

    Parameters
    ----------
    {estimator}
    member : {"cc", "br"}, default "cc"
        Whether a member is a classifier chain or binary relevance.
    percent : int, default 67
        MEKA's -P: the share of the rows that a member gets.
    feature_percent : int, default 50
        MEKA's -A: its share of the features.
    n_members : int, default 10
        MEKA's -I.
    seed : int, default 1
        MEKA's -S. One stream draws for all members, and member i itself gets the seed plus i.
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import RandomSubspaceML
    >>> X, Y = [[x, -x] for x in range(20)], [[x < 10, x >= 10] for x in range(20)]
    >>> RandomSubspaceML(n_members=4).fit(X, Y).predict_proba([[2, -2], [18, -18]]).tolist()
    [[4.0, 0.0], [0.0, 4.0]]
    """

    percent: int = 67
    feature_percent: int = 50

    def _check_parameters(self) -> None:
        super()._check_parameters()
        whole_number("percent", self.percent, most=100)
        whole_number("feature_percent", self.feature_percent, most=100)

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        by_view = self._seeds_by_view(views, seeds)
        drawn = (self._draw(views.one(it), store.rows.width, own[0]) for it, own in enumerate(by_view))
        parts, features = zip(*drawn, strict=True)
        member_seeds = [seed for own in by_view for seed in own]
        members = Views(joined(list(parts)), np.arange(len(member_seeds)), np.concatenate(features))
        return _Sums(self._base().fit_many(store, members, Y, member_seeds), int(self.n_members))

    def _draw(self, view: View, width: int, seed: int) -> tuple[Samples, np.ndarray]:
        """Each member shuffles the rows on top of the earlier shuffles, and the features afresh."""
        stream, n_members, n_rows = generator(seed), int(self.n_members), len(view.rows)
        offered = np.arange(width) if view.features is None else view.features
        n_dropped = len(offered) - len(offered) * int(self.feature_percent) // 100
        order, features = np.arange(n_rows, dtype=np.int64), np.zeros((n_members, width), np.bool_)
        taken = np.empty((n_members, n_rows * int(self.percent) // 100), np.int64)
        for member in range(n_members):
            shuffle(order, stream)
            taken[member] = order[: taken.shape[1]]
            shuffle(columns := offered.astype(np.int64), stream)
            features[member, columns[n_dropped:]] = True
        return listed_rows(view.rows[taken], view.weights[taken]), features


@dataclass
class _Sums(Scorers):
    members: Scorers
    n_members: int

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        return in_groups(self.members.totals(rows, self.n_members), group)

    def format_trees(self) -> list[str]:
        return self.members.format_trees()
