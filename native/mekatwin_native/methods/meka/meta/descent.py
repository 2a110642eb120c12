"""Training a base method for each divided group of labels, and following its answers down to the labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from mekatwin_native.core.gather import gathered
from mekatwin_native.core.learner import LEADING_COLUMN, Learner, Models, binary_tasks
from mekatwin_native.core.method import Method, Scorers, in_groups
from mekatwin_native.core.rows import Rows, count_rows
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Samples, Views, joined, marked_rows
from mekatwin_native.methods.meka.binary_relevance import BinaryRelevance
from mekatwin_native.methods.meka.meta.base import is_mekas_relevance
from mekatwin_native.methods.meka.meta.hierarchy import DIVIDED, NO_PARENT, Hierarchy
from mekatwin_native.methods.rehearsal import own_copy, scores_after
from mekatwin_native.methods.votes import BINARY_CLASSES, PROBABILITY, add_votes, in_turns

CALIBRATIONS = ("pcut1", "pcutl")
# `HOMER` uses it, whatever was asked for, where a group has fewer rows than parts.
THRESHOLD_OF_FEW_ROWS = 0.5
_LEAST_CALIBRATED = 1e-5


class _Forest(NamedTuple):
    """The hierarchies of all views, with their groups numbered consecutively."""

    parent: np.ndarray
    levels: list[np.ndarray]
    """The groups at each depth below the first parts."""
    leaf: np.ndarray
    """For each view and label, its group."""
    threshold: np.ndarray
    """What a group's score must exceed."""
    hangs_in_java: bool


def fit_hierarchies(
    store: Store, views: Views, hierarchies: list[Hierarchy], bases: list[Method], threshold: Any
) -> "MekaDescent":
    """Each view has a hierarchy and a base. A divided group learns from the rows where it is relevant."""
    store, counts = (
        store.described_by(store.relation.with_labels(None)),
        [len(it.parent) for it in hierarchies],
    )
    parent, depth, label, relevant = map(np.concatenate, zip(*(it[:4] for it in hierarchies), strict=True))
    view, is_part = np.arange(views.size).repeat(counts), parent != NO_PARENT
    parent[is_part] += np.flatnonzero(~is_part)[view[is_part]]
    leaf, leaves = np.empty((views.size, label.max() + 1), np.int64), np.flatnonzero(label >= 0)
    leaf[view[leaves], label[leaves]] = leaves
    levels = [np.flatnonzero(depth == number) for number in range(2, depth.max() + 1)]
    hangs = any(it.hangs_in_java for it in hierarchies)
    forest = _Forest(parent, levels, leaf, np.where(is_part, THRESHOLD_OF_FEW_ROWS, -np.inf), hangs)

    samples = joined([_samples(views, number, it) for number, it in enumerate(hierarchies)])
    features = views.features[views.sample[view[label == DIVIDED]]] if len(views.features) else views.features
    sample, n_rows = (np.cumsum(label == DIVIDED) - 1)[parent], np.diff(samples.start)
    parts = np.flatnonzero(is_part & (n_rows[sample] > 0))
    has_enough = n_rows[sample[parts]] >= np.bincount(parent[parts])[parent[parts]]
    if not isinstance(threshold, str):
        forest.threshold[parts[has_enough]] = _given(threshold, parent, parts[has_enough])
    lessons = Views(samples, sample[parts], features)

    if len(parts) and not isinstance(threshold, str) and _takes_parts_singly(base := bases[0]):
        tasks = binary_tasks(lessons, relevant, parts, LEADING_COLUMN)
        if bases[-1] is not base:
            seeds = np.array([it.estimator.seed for it in bases], np.int64)
            tasks = tasks._replace(seeds=seeds[view[parts]])
        return _AllAtOnce(forest, parts, base._fit_tasks(store, tasks))
    nodes = []
    for first, end in _runs(parent[parts]):
        own, lesson = parts[first:end], lessons._replace(sample=lessons.sample[first : first + 1])
        rows, Y, rehearsed = lesson.one(0).rows, np.ascontiguousarray(relevant[own].T, np.int8), None
        base = bases[view[own[0]]] if len(rows) > 1 else _with_full_bags(bases[view[own[0]]])
        scorers = base.fit_many(store, _alone(lesson), Y, None)
        if isinstance(threshold, str) and has_enough[first]:
            rehearsed = own_copy(gathered(store.rows, rows, None))
            forest.threshold[own] = _calibrated(scorers.totals(rehearsed, 1)[0], Y[rows].T, threshold)
        nodes.append(_Node(own, scorers, None if base._may_score_in_pieces() else rehearsed))
    return _NodeByNode(forest, nodes)


def _samples(views: Views, number: int, hierarchy: Hierarchy) -> Samples:
    view = views.one(number)
    marks = hierarchy.relevant[hierarchy.label == DIVIDED].take(view.rows, axis=1)
    start, positions, weights = marked_rows(marks, view.weights)
    return Samples(start, view.rows[positions], weights)


def _alone(lesson: Views) -> Views:
    view, features = lesson.one(0), lesson.features
    samples = Samples(np.array([0, len(view.rows)], np.int64), view.rows, view.weights)
    return Views(samples, np.zeros(1, np.int64), features[lesson.sample] if len(features) else features)


def _runs(values: np.ndarray) -> Iterator[tuple[int, int]]:
    return pairwise([*np.flatnonzero(np.diff(values, prepend=NO_PARENT)).tolist(), len(values)])


def _given(threshold: float | Sequence[float], parent: np.ndarray, parts: np.ndarray) -> Any:
    if np.ndim(threshold) == 0:
        return threshold
    first_part = np.maximum.accumulate(np.arange(len(parent)) * (np.diff(parent, prepend=0) != 0))
    return np.take(threshold, parts - first_part[parts])


def _takes_parts_singly(base: Method) -> TypeGuard[BinaryRelevance]:
    """Whether each part's model depends on nothing but its rows, so that all can go into one batch."""
    return is_mekas_relevance(base) and not (base._learner()._learns_from_test_rows() or _draws_bags(base))


def _draws_bags(base: Any) -> bool:
    return isinstance(learner := getattr(base, "estimator", None), Learner) and hasattr(learner, "percent")


def _with_full_bags(base: Any) -> Method:
    """`HOMER` sets Weka's bagging to 100%, so that it still draws a group's only row."""
    return replace(base, estimator=replace(base.estimator, percent=100)) if _draws_bags(base) else base


def _calibrated(scores: np.ndarray, truth: np.ndarray, rule: str) -> Any:
    """Thresholds under which about as many parts are accepted as are relevant. Both are parts × rows."""
    if rule == "pcut1":
        return _proportional_cut(np.sort(scores, axis=None), int(truth.sum()), scores.shape[1])
    cuts = zip(np.sort(scores), truth.sum(axis=1).tolist(), strict=True)
    return [_proportional_cut(own, n_relevant, len(own)) for own, n_relevant in cuts]


def _proportional_cut(ascending: np.ndarray, n_relevant: int, n_rows: int) -> float:
    """`ThresholdUtils.calibrateThreshold`, which cuts just *above* the lowest score that it should accept."""
    size, lowest = len(ascending), len(ascending) - n_relevant
    if size == n_rows and n_relevant < 2:
        return float(ascending[-2:].mean()) if n_relevant else 1.0
    if n_relevant < 2:
        return max(float(ascending[-2:].mean()), _LEAST_CALIBRATED)
    above = lowest + 1 if size == n_rows else max(lowest + 1, n_rows - 1)
    return max(float(ascending[lowest] + ascending[above]) / 2, _LEAST_CALIBRATED)


@dataclass
class MekaDescent(Scorers):
    forest: _Forest

    def _accepted(self, rows: Rows, accepted: np.ndarray) -> None:
        """For each group below the first and each row, mark whether it and all above it are accepted."""
        raise NotImplementedError

    def decisions(self, rows: Rows) -> np.ndarray:
        """Views × labels × rows."""
        accepted = np.zeros((len(self.forest.parent), count_rows(rows)), np.bool_)
        accepted[self.forest.parent == NO_PARENT] = True
        self._accepted(rows, accepted)
        return accepted[self.forest.leaf]

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        return in_groups(self.decisions(rows).astype(np.float64), group)


@dataclass
class _AllAtOnce(MekaDescent):
    parts: np.ndarray
    """The group of each model."""
    models: Models

    def _accepted(self, rows: Rows, accepted: np.ndarray) -> None:
        query, numbers = Query(rows), np.arange(len(self.parts))
        for turn, answers in in_turns(self.models, query, numbers):
            scores, parts = np.zeros((len(turn), query.n_rows)), self.parts[turn]
            add_votes(answers, PROBABILITY, turn, numbers - turn[0], scores)
            accepted[parts] = scores > self.forest.threshold[parts, np.newaxis]
        for level in self.forest.levels:
            accepted[level] &= accepted[self.forest.parent[level]]

    def format_trees(self) -> list[str]:
        return [self.models.format_tree(model, BINARY_CLASSES) for model in range(len(self.parts))]


class _Node(NamedTuple):
    parts: np.ndarray
    scorers: Scorers
    rehearsed: Rows | None


@dataclass
class _NodeByNode(MekaDescent):
    """As in Java, a group's base sees only the rows that reach it, which matters if it remembers them."""

    nodes: list[_Node]

    def _accepted(self, rows: Rows, accepted: np.ndarray) -> None:
        for parts, scorers, rehearsed in self.nodes:
            if len(reached := np.flatnonzero(accepted[self.forest.parent[parts[0]]])):
                scores = scores_after(rehearsed, scorers, gathered(rows, reached, None))
                accepted[np.ix_(parts, reached)] = scores > self.forest.threshold[parts, np.newaxis]

    def format_trees(self) -> list[str]:
        return [tree for node in self.nodes for tree in node.scorers.format_trees()]
