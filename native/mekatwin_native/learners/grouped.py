"""The adapter for a learner that trains together all the models that have the same rows and features.

The labels of binary relevance are such a group, and so are the links of one chain.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from mekatwin_native.compiling import kernel
from mekatwin_native.core.answers import Answers
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.gather import gathered
from mekatwin_native.core.learner import Learner, Models, Tasks
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Extras

HIDDEN = -1
# Together, the groups of a batch may cache this many values about the test rows, of up to 12 bytes each.
MOST_KEPT = 1 << 24
_NO_EXTRAS = np.empty(0, np.int64)


class Group(NamedTuple):
    """Tasks that differ only in their targets, and in which of some nominal extra columns they see."""

    rows: Rows
    n_values: np.ndarray
    weights: np.ndarray
    targets: np.ndarray
    """The classes, of shape (tasks, rows)."""
    first_class: np.ndarray
    """Classes are numbered consecutively across tasks: task `t` has `first_class[t]:first_class[t + 1]`."""
    extras: Rows
    """By column, and dense."""
    extra_n_values: np.ndarray
    n_leading: int
    """This many of the extra columns come before the features."""
    shown: np.ndarray
    """A boolean mask of shape (tasks, extra columns)."""
    is_sparse: bool = False
    """Whether Java's rows are `SparseInstance`s."""


class Asked(NamedTuple):
    """Some tasks of a group, whose class probabilities are wanted."""

    tasks: np.ndarray
    extras: np.ndarray
    lines: np.ndarray
    """For each of these tasks and each extra column, the index of its test values in `extras`, or `HIDDEN`.
    """
    room: int
    """How many values the group may cache in `query.shared`, for later queries of its other tasks."""


class GroupModel(Protocol):
    def distributions(self, query: Query, asked: Asked, into: np.ndarray) -> None:
        """Write the probabilities to `into`, of shape (the classes of each task in turn, test rows)."""


@estimator
class GroupLearner(Learner):
    """A subclass writes `fit_group`."""

    def _fewest_classes(self, tasks: Tasks) -> int:
        """A task that declares fewer is not trained, and is certain of its one class."""
        return 2

    def fit_group(self, group: Group) -> GroupModel:
        """The rows may be the caller's own, so a model copies what it keeps of them."""
        raise NotImplementedError

    def _fit_placed(self, group: Group, store: Store, tasks: Tasks, members: list[int]) -> GroupModel:
        """`fit_group`, for a learner that needs to know where in Java's table the group's columns stand."""
        return self.fit_group(group)

    def fit_many(self, store: Store, tasks: Tasks) -> Models:
        views = tasks.views
        self._require_memory(store, int(tasks.n_classes.sum()), len(views.samples.rows))
        shown = views.shown if len(views.shown) else np.zeros((views.size, 0), np.bool_)
        is_alone = (shown & ~_are_codes(views.extras)).any(axis=1) if shown.size else False
        fewest = self._fewest_classes(tasks)
        members: dict[int, list[int]] = {}
        for task, key in enumerate(np.where(is_alone, -1 - np.arange(views.size), views.sample).tolist()):
            if tasks.n_classes[task] >= fewest:
                members.setdefault(key, []).append(task)
        group_of, position = np.full(views.size, HIDDEN), np.zeros(views.size, np.int64)
        for number, own in enumerate(members.values()):
            group_of[own], position[own] = number, np.arange(len(own))
        groups = [self._fit_members(store, tasks, own, shown[own]) for own in members.values()]
        return _GroupedModels(groups, group_of, position, tasks.n_classes.astype(np.int64))

    def _fit_members(self, store: Store, tasks: Tasks, members: list[int], shown: np.ndarray) -> "_Placed":
        """Fit one group.

        A task with a numeric or incomplete extra column is alone, and has it as a feature.
        """
        view, extras = tasks.views.one(members[0]), tasks.views.extras
        seen = np.flatnonzero(shown.any(axis=0))
        apart, folded = (
            (seen, _NO_EXTRAS) if not len(seen) or _are_codes(extras, seen).all() else (_NO_EXTRAS, seen)
        )
        n_before = int(folded.searchsorted(extras.n_leading))
        n_values = store.n_values if view.features is None else store.n_values[view.features]
        of_folded, size = extras.n_values[folded], len(view.rows)
        codes = extras.values[apart].take(view.rows, axis=1).reshape(-1) if len(apart) else np.empty(0)
        group = Group(
            rows=gathered(store.rows, view.rows, view.features, extras.values, folded, n_before),
            n_values=np.concatenate([of_folded[:n_before], n_values, of_folded[n_before:]]),
            weights=view.weights,
            targets=tasks.targets[tasks.target[members]].take(view.rows, axis=1),
            first_class=np.concatenate([[0], tasks.n_classes[members].cumsum()], dtype=np.int64),
            extras=Rows(
                np.arange(len(apart) + 1, dtype=np.int64) * size, np.empty(0, np.int32), codes, size, True
            ),
            extra_n_values=extras.n_values[apart],
            n_leading=int(apart.searchsorted(extras.n_leading)),
            shown=shown.take(apart, axis=1),
            is_sparse=store.relation.is_sparse,
        )
        model = self._fit_placed(group, store, tasks, members)
        return _Placed(model, view.features, folded, n_before, apart, group.shown)


def _are_codes(extras: Extras, chosen: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Whether each extra column is nominal, and has no missing value."""
    return (extras.n_values[chosen] > 0) & ~np.isnan(extras.values[chosen]).any(axis=1)


class _Placed(NamedTuple):
    """A group's model, and where its columns are found."""

    model: GroupModel
    features: np.ndarray | None
    folded: np.ndarray
    n_before: int
    apart: np.ndarray
    shown: np.ndarray

    def distributions(
        self, query: Query, models: np.ndarray, tasks: np.ndarray, room: int, into: np.ndarray
    ) -> None:
        lines = np.empty((len(tasks), 0), np.int64)
        if len(self.apart):
            lines = np.where(
                self.shown[tasks], query.extra_index[models].take(self.apart, axis=1), np.int64(HIDDEN)
            )
        asked = Asked(tasks, query.extras, lines, room if len(self.shown) > len(tasks) else 0)
        if self.features is not None or len(self.folded):
            folded = query.extra_index[models[0], self.folded] if len(self.folded) else self.folded
            rows = gathered(query.rows, None, self.features, query.extras, folded, self.n_before)
            query, carried = Query(rows), query.carried
            query.carried = carried
        self.model.distributions(query, asked, into)


@dataclass
class _GroupedModels(Models):
    groups: list[_Placed]
    group_of: np.ndarray
    place: np.ndarray
    n_classes: np.ndarray

    def classes_a_row(self, query: Query, models: np.ndarray) -> int:
        return int(self.n_classes[models].max())

    def distributions(self, query: Query, models: np.ndarray) -> Answers:
        first_line = np.concatenate([[0], self.n_classes[models].cumsum()], dtype=np.int64)
        lines, group_of = np.empty((first_line[-1], query.n_rows)), self.group_of[models]
        changes = np.flatnonzero(group_of[1:] != group_of[:-1]) + 1
        for first, end in pairwise([0, *changes.tolist(), len(models)]):
            into, run = lines[first_line[first] : first_line[end]], models[first:end]
            if group_of[first] == HIDDEN:
                into[:] = 1.0
            else:
                room = MOST_KEPT // len(self.groups)
                self.groups[group_of[first]].distributions(query, run, self.place[run], room, into)
        return _as_answers(lines, first_line)


@kernel
def _as_answers(lines: np.ndarray, first_line: np.ndarray) -> Answers:
    n_models, n_rows = len(first_line) - 1, lines.shape[1]
    first, end = np.empty(n_models, np.int64), np.empty(n_models, np.int64)
    which, start = np.empty((n_models, n_rows), np.int32), np.empty(n_models * n_rows + 1, np.int64)
    classes, probabilities = np.empty(lines.size, np.int64), np.empty(lines.size)
    start[0] = size = 0
    for model in range(n_models):
        first[model], end[model] = model * n_rows, (model + 1) * n_rows
        own, ends = lines[first_line[model] : first_line[model + 1]], start[first[model] + 1 :]
        for row in range(n_rows):
            for k in range(len(own)):
                classes[np.uint64(size)], probabilities[np.uint64(size)] = k, own[k, row]
                size += own[k, row] != 0
            which[model, row], ends[row] = row, size
    return Answers(first, end, which, start, classes[:size], probabilities[:size])
