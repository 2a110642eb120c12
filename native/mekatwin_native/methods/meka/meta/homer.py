"""MEKA's own HOMER, and its forest of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from mekatwin_native.core.declaration import MEKA_BR, WEKA, CommandLine, Configured, Declaration, Trait
from mekatwin_native.core.estimator import Classifier, estimator
from mekatwin_native.core.limits import has_java
from mekatwin_native.core.method import Method, Scorers, WeightedMethod, in_groups
from mekatwin_native.core.options import Option, Parameters, integer, number
from mekatwin_native.core.parameters import java_seed, number_between, one_of, whole_number
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Views, listed_rows
from mekatwin_native.errors import NoTwin
from mekatwin_native.java.random import draws, generator
from mekatwin_native.learners.ensembles.bagging import RandomForest
from mekatwin_native.learners.smo.learner import SMO
from mekatwin_native.methods.meka.ensembles import members_of, members_seeds
from mekatwin_native.methods.meka.meta.base import MetaMethod, with_base_documented
from mekatwin_native.methods.meka.meta.descent import CALIBRATIONS, MekaDescent, fit_hierarchies
from mekatwin_native.methods.meka.meta.hierarchy import DRAWN, MOST_DRAWN, grow
from mekatwin_native.methods.meka.options import (
    FULL_BAG_OPTIONS,
    SEED_OPTION,
    estimators_within,
    lacks_labelsets,
    refuse_mbr_within,
)
from mekatwin_native.methods.transformation import BatchTransformation

_NODE_THRESHOLD = 0.3
# `ERFH` draws these anew for each member's random forests, in this order.
_FOREST_RANGES = {"max_depth": range(20, 40), "percent": range(80, 101), "n_trees": range(30, 60)}


@estimator
class _OnHierarchies(MetaMethod, BatchTransformation, WeightedMethod):
    def _most_parts(self) -> int:
        raise NotImplementedError

    def _learn(self, store: Store, Y: np.ndarray, weights: np.ndarray) -> None:
        super()._learn(store, Y, weights)
        descent = self._scorers.members if isinstance(self._scorers, _Votes) else self._scorers
        assert isinstance(descent, MekaDescent)
        self.hangs_in_java_ = descent.forest.hangs_in_java

    def _called_one(self, store: Store, Y: np.ndarray) -> np.ndarray:
        """`HOMER` takes a label for relevant where its value is called "1", so one of {no,yes} never is."""
        if not (store.relation.label_values and has_java(self)):
            return Y
        relevant = Y.copy()
        for label, values in store.relation.label_values.items():
            relevant[:, label] = np.array([value == "1" for value in values])[Y[:, label]]
        return relevant

    def _check_base(self, n_labels: int | None) -> None:
        self._refuse_a_network_in(self.estimator)
        self._base().check(n_labels and min(self._most_parts(), n_labels))

    def _count_models(self, n_labels: int) -> int:
        """A hierarchy has fewer than four groups for each label."""
        n_parts = min(self._most_parts(), n_labels)
        return 4 * n_labels * super()._count_models(n_parts) // n_parts


_JAVA_CALIBRATIONS = {"PCut1": "pcut1", "c": "pcut1", "PCutL": "pcutl", "C": "pcutl"}


def _read_threshold(word: str) -> Any:
    if word in _JAVA_CALIBRATIONS:
        return _JAVA_CALIBRATIONS[word]
    try:
        is_list = word.startswith("[") and word.endswith("]")
        return tuple(map(number, word[1:-1].split(","))) if is_list else number(word)
    except ValueError:
        raise ValueError("a number, PCut1, PCutL or a list such as [0.2,0.5,0.5]") from None


def _read_splitter(word: str) -> str:
    """Java takes any other word for "random"."""
    return "cluster" if word == "cluster" else "random"


def _refuse_inexact_bases(name: str, parameters: Parameters) -> Parameters:
    within = list(estimators_within(parameters))
    if any(str(getattr(inner, "preset", "")).startswith("HOMER") for inner in within):
        raise NoTwin(f"{name} over MULAN's HOMER has no native twin, as it renames the labels.")
    if name == "ERFH" and [type(inner).__name__ for inner in within[1:2]] == ["ClassifierChain"]:
        raise NoTwin("ERFH has no native twin over a method that wraps CC, which it would reseed.")
    return refuse_mbr_within(name, parameters)


def _a_node_may_lack_labelsets(method: Configured, X: Any, Y: np.ndarray) -> bool:
    """A node has few rows and few labels, whatever the whole has."""
    return any(it.java.command_line.may_throw is lacks_labelsets for it in method.nested())


def _compares_labels(homer: Any, header: Any) -> bool:
    return homer.splitter == "cluster" or isinstance(homer.node_threshold, str) or bool(header.label_values)


@Declaration(
    "meka.classifiers.multilabel.meta.HOMER",
    options={
        "-k": Option("n_parts", integer, 3),
        **SEED_OPTION,
        "-t": Option("node_threshold", _read_threshold, "0.3"),
        "-ls": Option("splitter", _read_splitter, "random"),
    },
    base=MEKA_BR,
    finish=partial(_refuse_inexact_bases, "HOMER"),
    traits=Trait.LABEL_VALUES,
    missing_labels="irrelevant",
    compares_labels=_compares_labels,
    command_line=CommandLine(
        changes_options=lambda homer: homer.settings["-ls"] not in ("random", "cluster"),
        remembers_training=lambda homer: True,  # Its random stream goes on.
        may_throw=_a_node_may_lack_labelsets,
    ),
    examples=("", "-k 2", "-S 4", "-ls cluster", "-t 0.5", "-t PCut1", "-t PCutL", "-W meka.CC"),
)
@with_base_documented
@estimator
class MekaHOMER(_OnHierarchies):
    """A base method down a hierarchy of groups of labels: `meka.classifiers.multilabel.meta.HOMER`.

    Each group has a base that scores its parts, and learns from the rows that have any of its labels. A label
    scores 1 if it and all groups above it pass their threshold, and else 0. This is not Mulan's `HOMER`.

    MEKA's clustering can leave a part empty, and may then never end, or throw when that part is accepted.
    Here a label that no cluster will take joins the first with room, and an empty part gives no label.

    Parameters
    ----------
    {estimator}
    n_parts : int, default 3
        MEKA's -k: the number of parts into which a group is divided.
    splitter : {"random", "cluster"}, default "random"
        MEKA's -ls: whether the labels are dealt out at random, or clustered by the rows that have them.
    node_threshold : float, sequence of float, "pcut1" or "pcutl", default 0.3
        MEKA's -t: what a part's score must exceed. A sequence has a number for each of a group's parts.
        "pcut1" fits one threshold to each group's training rows, and "pcutl" one for each part. A group with
        fewer rows than parts always has 0.5.
    seed : int, default 0
        MEKA's -S.
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Attributes
    ----------
    hangs_in_java_ : bool
        Whether MEKA's clustering would never end on the training rows.

    Examples
    --------
    >>> from mekatwin.native import MekaHOMER
    >>> X, Y = [[1], [2], [8], [9]], [[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1]]
    >>> MekaHOMER(n_parts=2).fit(X, Y).predict_proba([[7]]).tolist()
    [[0.0, 0.0, 1.0, 1.0]]
    """

    n_parts: int = 3
    splitter: str = "random"
    node_threshold: float | str | Sequence[float] = _NODE_THRESHOLD
    seed: int = 0

    def _most_parts(self) -> int:
        return int(self.n_parts)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        n_parts = whole_number("n_parts", self.n_parts, least=2)
        one_of("splitter", self.splitter, ("random", "cluster"))
        java_seed(self.seed)
        given: Any = self.node_threshold
        if isinstance(given, str):
            one_of("node_threshold, if it is no number,", given, CALIBRATIONS)
            return
        for each in given if np.iterable(given) else [given]:
            number_between("node_threshold", each)
        if np.iterable(given) and np.size(self.node_threshold) < n_parts:
            raise ValueError(f"node_threshold needs a number for each of {n_parts} parts, not {given!r}.")

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        relevant, by_clusters = self._called_one(store, Y), self.splitter == "cluster"
        hierarchies = [
            grow(relevant, Y, views.one(index).rows, int(self.n_parts), by_clusters, generator(seed))
            for index, seed in enumerate([int(self.seed)] * views.size if seeds is None else seeds)
        ]
        return fit_hierarchies(store, views, hierarchies, [self._base()] * views.size, self.node_threshold)


def _may_reseed(erfh: Configured) -> bool:
    """ERFH gives a new seed to what its base wraps, if that takes one."""
    inner = [it.java for it in erfh.nested()][2:3]
    return not inner or not inner[0].name.startswith(WEKA) or Trait.RANDOMIZABLE in inner[0].traits


@Declaration(
    "meka.classifiers.multilabel.meta.ERFH",
    options={"-T": Option("vote_threshold", number, 0.4), **FULL_BAG_OPTIONS},
    base=MEKA_BR,
    finish=partial(_refuse_inexact_bases, "ERFH"),
    traits=Trait.LABEL_VALUES,
    command_line=CommandLine(changes_options=_may_reseed, may_throw=_a_node_may_lack_labelsets),
    model_parts=("_Votes",),
    remark="On few rows Java's clustering often never ends; the twin's does.",
    examples=("", "-I 3", "-S 4", "-T 0.2", "-P 50", "-W meka.CC"),
)
@with_base_documented
@estimator
class ERFH(_OnHierarchies):
    """A vote of `MekaHOMER`s on bootstrap samples: `meka.classifiers.multilabel.meta.ERFH`.

    A member clusters each group of labels into 2 to 6 parts, at random. The scores are 0 or 1. A learner that
    has a seed gets the member's, and a `RandomForest` also a random depth, bag size and number of trees.

    Parameters
    ----------
    {estimator}
    n_members : int, default 10
        MEKA's -I.
    vote_threshold : float, default 0.4
        MEKA's -T: a label scores 1 if more than this share of the members give it.
    seed : int, default 1
        MEKA's -S. Member i has the seed plus i.
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Attributes
    ----------
    hangs_in_java_ : bool
        Whether MEKA's clustering would never end on the training rows.

    Examples
    --------
    >>> from mekatwin.native import ERFH
    >>> X, Y = [[x] for x in range(20)], [[x < 10, x >= 10] for x in range(20)]
    >>> ERFH().fit(X, Y).predict_proba([[2], [18]]).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """

    n_members: int = 10
    vote_threshold: float = 0.4
    seed: int = 1

    def _most_parts(self) -> int:
        return MOST_DRAWN

    def _count_bases(self, n_labels: int) -> int:
        return int(self.n_members)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        whole_number("n_members", self.n_members)
        number_between("vote_threshold", self.vote_threshold)
        java_seed(self.seed)

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        by_view = members_seeds(
            [int(self.seed)] * views.size if seeds is None else seeds, int(self.n_members)
        )
        base, bags, hierarchies, bases = self._base(), [], [], []
        relevant = self._called_one(store, Y)
        for index, own in enumerate(by_view):
            view, streams = views.one(index), [generator(seed) for seed in own]
            drawn = np.array([draws(stream, len(view.rows), len(view.rows)) for stream in streams])
            bags.append(listed_rows(view.rows[drawn], view.weights[drawn]))
            for seed, stream, positions in zip(own, streams, drawn, strict=True):
                hierarchies.append(grow(relevant, Y, view.rows[positions], DRAWN, True, generator(seed)))
                bases.append(_varied(base, seed, stream))
        members = fit_hierarchies(store, members_of(views, bags), hierarchies, bases, _NODE_THRESHOLD)
        return _Votes(members, int(self.n_members), float(self.vote_threshold))


def _varied(base: Any, seed: int, stream: np.ndarray) -> Method:
    """A member's base. SMO has a seed too, but not as a `Randomizable`."""
    learner: Any = getattr(base, "estimator", None)
    is_seeded = isinstance(learner, Classifier) and hasattr(learner, "seed") and not isinstance(learner, SMO)
    if not is_seeded:
        return base
    ranges = _FOREST_RANGES if isinstance(learner, RandomForest) else {}
    drawn = {name: values[draws(stream, len(values), 1)[0]] for name, values in ranges.items()}
    return replace(base, estimator=replace(learner, seed=seed, **drawn))


@dataclass
class _Votes(Scorers):
    members: MekaDescent
    n_members: int
    threshold: float

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        decisions = self.members.decisions(rows)
        by_view = decisions.reshape(-1, self.n_members, *decisions.shape[1:])
        votes = by_view.view(np.uint8).sum(axis=1, dtype=np.min_scalar_type(self.n_members))
        is_enough = np.arange(self.n_members + 1) / self.n_members > self.threshold
        return in_groups(is_enough.astype(np.float64).take(votes), group)

    def format_trees(self) -> list[str]:
        return self.members.format_trees()
