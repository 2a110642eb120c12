"""A model of a group is, to the bit, the model that its own table would give alone."""

from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mekatwin_native as native
from mekatwin_native.core.answers import as_matrix
from mekatwin_native.core.inputs import read_training_rows
from mekatwin_native.core.learner import Tasks
from mekatwin_native.core.simple import SimpleLearner
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Extras, Views, listed_rows, whole_view
from support.problems import COLUMN_KINDS, Problem

LEARNERS = [
    native.NaiveBayes(),
    native.NaiveBayes(kernel_density=True),
    native.Logistic(max_iterations=8),
    native.IBk(k=3, weighting="inverse", window=20),
]
N_ROWS, N_TEST, N_TASKS = 30, 11, 24
EXTRA_N_VALUES = np.array([2, 0, 4, 2, 3, 0])


@dataclass
class _Single:
    models: object
    n_classes: int

    def distributions(self, rows):
        return as_matrix(self.models.distributions(Query(rows), np.zeros(1, np.int64)), 0, self.n_classes)


def one_table_at_a_time(learner):
    class Alone(SimpleLearner):
        def fit_one(self, examples):
            view = whole_view(examples.weights)
            tasks = Tasks(view, examples.target[None], view.sample, np.array([examples.n_classes]))
            return _Single(
                learner.fit_many(Store(examples.rows, examples.n_values), tasks), examples.n_classes
            )

    return Alone()


def extra_columns(random, n_rows):
    values = random.rand(len(EXTRA_N_VALUES), n_rows)
    values = np.where(EXTRA_N_VALUES[:, None], np.floor(values * EXTRA_N_VALUES[:, None]), values)
    return np.where(random.rand(*values.shape) < 0.1, np.nan, values)


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
@pytest.mark.parametrize(("is_sparse", "hides_features"), [(False, True), (True, False), (True, True)])
def test_a_batch_of_any_views_gives_the_models_of_their_tables(learner, is_sparse, hides_features):
    random = np.random.RandomState(0)
    X, _, X_test, nominal = Problem(4, N_ROWS, 1, COLUMN_KINDS * 2, 0.02, False, is_sparse, N_TEST).build()
    schema, rows = read_training_rows(X, nominal, "")
    views = Views(
        samples=listed_rows(random.randint(N_ROWS, size=(3, 25)), random.choice([0, 0.3, 1, 2], (3, 25))),
        sample=random.randint(3, size=N_TASKS),
        features=random.rand(3 * hides_features, X.shape[1]) < 0.7,
        extras=Extras(extra_columns(random, N_ROWS), EXTRA_N_VALUES, 3),
        shown=random.rand(N_TASKS, 6) < np.where(EXTRA_N_VALUES, 0.4, 0.15),
    )
    n_classes, target = np.array([1, 2, 2, 5]), random.randint(4, size=N_TASKS)
    targets = random.randint(n_classes[:, None], size=(4, N_ROWS)).astype(np.int32)
    tasks = Tasks(views, targets, target, n_classes[target])
    # Each model has test values of its own for the extra columns.
    extras = np.vstack([extra_columns(random, N_TEST) for _ in range(N_TASKS)])
    query = Query(schema.read(X_test), extras, np.arange(len(extras), dtype=np.int32).reshape(N_TASKS, -1))

    together, alone = (
        it.fit_many(Store(rows, schema.n_values), tasks) for it in (learner, one_table_at_a_time(learner))
    )
    for asked in np.array_split(np.argsort(views.sample), 2):
        answers, expected = together.distributions(query, asked), alone.distributions(query, asked)
        for place, count in enumerate(tasks.n_classes[asked]):
            assert_array_equal(as_matrix(answers, place, count), as_matrix(expected, place, count))
