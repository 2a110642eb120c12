"""From machines' outputs to probabilities: a logistic model for each pair of classes, and their coupling."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.answers import as_matrix
from mekatwin_native.core.learner import Learner, Models, binary_tasks
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import EVERY_FEATURE, Extras, Samples, Views
from mekatwin_native.java.summing import add_up
from mekatwin_native.learners.smo.pairs import Pairs, RowLists
from mekatwin_native.learners.vectors.family import Family

# `MultiClassClassifier.pairwiseCoupling` stops when no probability moves by more than this.
_SETTLED = 1e-3


class Calibrators(NamedTuple):
    """A model for each machine. Each reads its machine's outputs as an extra column, and no feature."""

    models: Models
    mass: np.ndarray
    """The weight of each machine's rows."""

    def distributions(self, machines: np.ndarray, outputs: np.ndarray) -> list[np.ndarray]:
        line = np.zeros((len(self.mass), 1), np.int32)
        line[machines, 0] = np.arange(len(machines))
        answers = self.models.distributions(Query(_no_features(outputs.shape[1]), outputs, line), machines)
        return [as_matrix(answers, index, 2) for index in range(len(machines))]


def calibrate(
    learner: Learner, family: Family, pairs: Pairs, lists: RowLists, rows: np.ndarray, outputs: np.ndarray
) -> Calibrators:
    """Fit a calibrator for each machine. `rows` is grouped as `lists` is, but ordered like `outputs`."""
    machines = np.arange(len(pairs.task))
    owner = machines.repeat(np.diff(lists.start))
    is_second = family.targets[pairs.task[owner], rows] == pairs.second[owner]
    samples = Samples(lists.start, np.arange(len(rows), dtype=np.uint32), family.weights[rows])
    extras = Extras(outputs[np.newaxis], np.zeros(1, np.int64), 0)
    views = Views(samples, machines, EVERY_FEATURE, extras, np.ones((len(machines), 1), np.bool_))
    store = Store(_no_features(len(rows)), np.empty(0, np.int64))
    models = learner.fit_many(store, binary_tasks(views, is_second[np.newaxis], np.zeros_like(machines)))
    return Calibrators(models, _masses(lists.start, family.weights[lists.rows]))


def _no_features(n_rows: int) -> Rows:
    return Rows(np.zeros(n_rows + 1, np.int64), np.empty(0, np.int32), np.empty(0), 0, True)


@kernel
def _masses(start: np.ndarray, weights: np.ndarray) -> np.ndarray:
    masses = np.empty(len(start) - 1)
    for machine in range(len(masses)):
        masses[machine] = add_up(weights[start[machine] : start[machine + 1]])
    return masses


@kernel
def couple(pairs: Pairs, mass: np.ndarray, of_first: np.ndarray, result: np.ndarray) -> None:
    """Hastie and Tibshirani's pairwise coupling. `of_first[row, pair]` is the probability of `pairs.first`.

    Each class's probability is multiplied by its observed over its expected wins, until it converges.
    """
    observed, expected = np.empty(result.shape[1]), np.empty(result.shape[1])
    shares = np.empty(len(mass))
    for row in range(len(result)):
        p, has_moved = result[row], True
        p[:], shares[:] = 1.0 / len(p), 0.5
        _wins(pairs, mass, of_first[row], observed)
        while has_moved:
            _wins(pairs, mass, shares, expected)
            has_moved = False
            for kind in range(len(p)):
                old, is_out = p[kind], observed[kind] == 0 or expected[kind] == 0
                p[kind] = 0.0 if is_out else old * (observed[kind] / expected[kind])
                has_moved |= abs(old - p[kind]) > (0.0 if is_out else _SETTLED)
            total = add_up(p)
            for kind in range(len(p)):
                p[kind] /= total
            for pair in range(len(shares)):
                shares[pair] = p[pairs.first[pair]] / (p[pairs.first[pair]] + p[pairs.second[pair]])


@inner_step
def _wins(pairs: Pairs, mass: np.ndarray, shares: np.ndarray, wins: np.ndarray) -> None:
    wins[:] = 0.0
    for pair in range(len(mass)):
        wins[pairs.first[pair]] += mass[pair] * shares[pair]
        wins[pairs.second[pair]] += mass[pair] * (1 - shares[pair])
