"""The adapter for a learner that trains one model at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from mekatwin_native.core.answers import Answers, one_answer_a_row
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.gather import gathered
from mekatwin_native.core.learner import Learner, Models, Tasks
from mekatwin_native.core.pieces import classify_in_pieces
from mekatwin_native.core.rows import Rows, count_rows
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
        """Class probabilities as float64 of shape (rows, classes), or (1, classes) if all rows get the same.

        Many rows may come in several calls, unless the learner says that it `_learns_from_test_rows`.
        """


@dataclass
class Certain:
    """The model of a task that has only one class."""

    kind: int
    n_classes: int

    def distributions(self, rows: Rows) -> np.ndarray:
        return np.eye(1, self.n_classes, self.kind)

    def classify(self, rows: Rows) -> np.ndarray:
        return np.full(count_rows(rows), self.kind)


class _Placed(NamedTuple):
    """A model, and the columns of its view."""

    model: Model
    features: np.ndarray | None
    extras: np.ndarray
    n_leading: int


@dataclass
class _SeparateModels(Models):
    placed: list[_Placed]
    n_classes: np.ndarray | None = None
    """None if the models must see all the test rows at once."""

    def classes_a_row(self, query: Query, models: np.ndarray) -> int:
        return 0 if self.n_classes is None else int(self.n_classes[models].max())

    def _with_rows(self, query: Query, models: np.ndarray) -> Iterator[tuple[Any, Rows]]:
        """Yield each of these models, with the test rows reduced to the columns of its view."""
        for number in models:
            model, features, extras, n_leading = self.placed[number]
            lines = query.extra_index[number, extras] if len(extras) else extras
            yield model, gathered(query.rows, None, features, query.extras, lines, n_leading)

    def distributions(self, query: Query, models: np.ndarray) -> Answers:
        asked = self._with_rows(query, models)
        matrices = [np.asarray(model.distributions(rows), np.float64) for model, rows in asked]
        return one_answer_a_row(matrices, query.n_rows)


class _DecidingModels(_SeparateModels):
    def has_own_rule(self) -> bool:
        return True

    def classify(self, query: Query, models: np.ndarray) -> np.ndarray:
        return classify_in_pieces(self._own_classes, query, models, self.classes_a_row(query, models))

    def _own_classes(self, query: Query, models: np.ndarray) -> np.ndarray:
        return np.array([model.classify(rows) for model, rows in self._with_rows(query, models)], np.int32)


@estimator
class SimpleLearner(Learner):
    """A subclass writes `fit_one`. It is never given a task that declares a single class."""

    def fit_one(self, examples: Examples) -> Model:
        """Train one model. The rows may be the caller's own, so a model copies what it keeps of them."""
        raise NotImplementedError

    def _has_own_rule(self) -> bool:
        """Whether its models also have `classify(rows)`, which gives the class that they decide on."""
        return False

    def _reseeded(self, seed: int) -> "SimpleLearner":
        """The learner for a task to which an ensemble gave a seed. Only a `Randomizable` one takes it."""
        return self

    def fit_many(self, store: Store, tasks: Tasks) -> Models:
        batch = _DecidingModels if self._has_own_rule() else _SeparateModels
        placed = [self._fit_task(store, tasks, task) for task in range(tasks.views.size)]
        return batch(placed, None if self._learns_from_test_rows() else tasks.n_classes.copy())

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
