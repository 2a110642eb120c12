"""The adapter for a learner that trains one model at a time."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from mekatwin_native.core.answers import Answers, one_answer_a_row
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.gather import gathered
from mekatwin_native.core.learner import Learner, Models, Tasks
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Query, Store


class Examples(NamedTuple):
    """One task as a plain table, with its rows and columns in the order in which Java's learner has them."""

    rows: Rows
    n_values: np.ndarray
    """Each column's number of declared values; 0 for a numeric one."""
    target: np.ndarray
    n_classes: int
    weights: np.ndarray


class Model(Protocol):
    def distributions(self, rows: Rows) -> np.ndarray:
        """float64, of rows × classes. One line stands for all rows."""


@dataclass
class Certain:
    """The model of a task that has only one class."""

    kind: int
    n_classes: int

    def distributions(self, rows: Rows) -> np.ndarray:
        return np.eye(1, self.n_classes, self.kind)


class _Placed(NamedTuple):
    """A model, and the columns of its view."""

    model: Model
    features: np.ndarray | None
    extras: np.ndarray
    n_leading: int


@dataclass
class _SeparateModels(Models):
    placed: list[_Placed]

    def distributions(self, query: Query, models: np.ndarray) -> Answers:
        matrices = []
        for number in models:
            model, features, extras, n_leading = self.placed[number]
            lines = query.line[number, extras] if len(extras) else extras
            rows = gathered(query.rows, None, features, query.extras, lines, n_leading)
            matrices.append(np.asarray(model.distributions(rows), np.float64))
        return one_answer_a_row(matrices, query.n_rows)


@estimator
class SimpleLearner(Learner):
    """A subclass writes `fit_one`. It is never given a task that declares a single class."""

    def fit_one(self, examples: Examples) -> Model:
        """Train one model. The rows may be the caller's own, so a model copies what it keeps of them."""
        raise NotImplementedError

    def _reseeded(self, seed: int) -> "SimpleLearner":
        """The learner for a task to which an ensemble gave a seed. Only a `Randomizable` one takes it."""
        return self

    def fit_many(self, store: Store, tasks: Tasks) -> Models:
        return _SeparateModels([self._fit_task(store, tasks, task) for task in range(tasks.views.size)])

    def _fit_task(self, store: Store, tasks: Tasks, task: int) -> _Placed:
        view, extras, n_classes = tasks.views.one(task), tasks.views.extras, int(tasks.n_classes[task])
        n_leading = int(view.extras.searchsorted(extras.n_leading))
        if n_classes == 1:
            return _Placed(Certain(0, 1), None, view.extras[:0], 0)
        rows = gathered(store.rows, view.rows, view.features, extras.values, view.extras, n_leading)
        of_extras = extras.n_values[view.extras]
        of_features = store.n_values if view.features is None else store.n_values[view.features]
        n_values = np.concatenate([of_extras[:n_leading], of_features, of_extras[n_leading:]])
        target = tasks.targets[tasks.target[task], view.rows]
        learner = self if tasks.seeds is None else self._reseeded(int(tasks.seeds[task]))
        model = learner.fit_one(Examples(rows, n_values, target, n_classes, view.weights))
        return _Placed(model, view.features, view.extras, n_leading)
