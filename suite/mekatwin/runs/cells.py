"""One cell: train on its rows, score its test set, measure the scores."""

import zlib
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from time import process_time
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mekatwin.measures import MEASURES, measure_all
from mekatwin.measures.predictions import Threshold
from mekatwin.runs import foreign
from mekatwin.runs.contenders import Contender
from mekatwin.runs.problems import Problem
from mekatwin.splits import Rows

OK = "ok"
CRASHED = "crashed"
"""The kind of status that blames the machine and not the cell, so the next run tries the cell again."""
WARM_UP_ROWS = 64
_LONGEST_CAUSE = 500


class Cell(NamedTuple):
    dataset: str
    method: str
    engine: str
    fold: int
    repeat: int
    size: int


@dataclass(frozen=True)
class Measuring:
    names: Sequence[str]
    threshold: Threshold
    keep_scores: bool = False
    against_twin: bool = False
    """Whether a Java cell also runs its native twin, for the difference between their scores."""

    def apply(self, Y: Any, scores: Any, Y_train: Any, ranks_only: bool) -> tuple[str, dict[str, float]]:
        """The status that these scores earn, and the measures that they define."""
        if scores.shape != Y.shape:
            return failure("invalid-scores", f"the scores have shape {scores.shape}, not {Y.shape}"), {}
        values, problem = measure_all(
            Y,
            scores,
            names=self.names,
            threshold=self.threshold,
            train_cardinality=np.count_nonzero(Y_train) / len(Y_train),
            ranks_only=ranks_only,
        )
        return failure("invalid-scores", problem) if problem else OK, values


@dataclass
class Outcome:
    cell: Cell
    status: str
    measures: dict[str, float] = field(default_factory=dict)
    fit_seconds: float | None = None
    predict_seconds: float | None = None
    ranks_only: bool = False
    scores: bytes | None = None
    checksum: int | None = None
    """Of a named method's scores. It shows that the engines agree without keeping the scores of either."""
    twin_checksum: int | None = None
    score_difference: float | None = None


class Answer(NamedTuple):
    scores: NDArray[np.float64]
    fit_seconds: float
    predict_seconds: float
    ranks_only: bool = False


def failure(kind: str, cause: object) -> str:
    return f"{kind}: {' '.join(str(cause).split())[:_LONGEST_CAUSE]}"


class Bench:
    """Computes the cells of one dataset. Between cells it keeps the test rows, and no model or result."""

    def __init__(self, problem: Problem, measuring: Measuring) -> None:
        self._data, self._splitter, self._measuring = problem.data, problem.splitter, measuring
        self._test_key: Hashable = None
        self._in_java: dict[Contender, Any] = {}  # Never fitted: each only describes its Java object.

    def warm_up(self, contender: Contender, cell: Cell) -> None:
        """Run the method untimed on a few of a native cell's rows. The bridge warms Java up itself."""
        train = self._cut(cell)[:WARM_UP_ROWS]
        with suppress(Exception):  # The cell itself will say what is wrong.
            self._ask_python(contender, train, self._X_test[:WARM_UP_ROWS])

    def compute(self, contender: Contender, cell: Cell) -> Outcome:
        return self.ask(contender, cell)()

    def ask(self, contender: Contender, cell: Cell) -> Callable[[], Outcome]:
        """Train and score. The function returned measures the scores, while the test set is the same."""
        train = self._cut(cell)
        try:
            ask = self._ask_java if cell.engine == "meka" else self._ask_python
            return partial(self._judge, contender, cell, train, ask(contender, train, self._X_test))
        except Exception as error:
            return partial(Outcome, cell, _status_of(error, cell.engine))

    def _judge(self, contender: Contender, cell: Cell, train: Rows, answer: Answer) -> Outcome:
        scores, fit_seconds, predict_seconds, ranks_only = answer
        status, measures = self._measuring.apply(self._Y_test, scores, self._data.Y[train], ranks_only)
        outcome = Outcome(cell, status, measures, fit_seconds, predict_seconds, ranks_only)
        if self._measuring.keep_scores and scores.shape == self._Y_test.shape:
            outcome.scores = zlib.compress(scores.astype("<f8").tobytes(), level=1)
        if contender.kind == "named":
            outcome.checksum = _checksum(scores)
        if self._measuring.against_twin:
            with suppress(Exception):  # The difference stays unknown, which the run reports.
                twin = self._ask_python(contender, train, self._X_test).scores
                outcome.score_difference = largest_difference(scores, twin)
                outcome.twin_checksum = _checksum(twin)
        return outcome

    def _cut(self, cell: Cell) -> Rows:
        """Have the cell's test set at hand, and return its training rows."""
        train, test = self._splitter.rows(cell.fold, cell.repeat, cell.size)
        if (key := (self._data.fingerprint, test.tobytes())) != self._test_key:
            self._test_key, self._X_test, self._Y_test = key, self._data.X[test], self._data.Y[test]
        return train

    def _ask_java(self, contender: Contender, train: Rows, X_test: Any) -> Answer:
        if contender not in self._in_java:
            self._in_java[contender] = self._fresh(contender, "meka")
        X, Y = self._data.X[train], self._data.Y[train]
        timed = self._in_java[contender].fit_and_score(X, Y, X_test, self._test_key)
        return Answer(timed.scores, timed.fit_seconds, timed.predict_seconds, timed.kind == "ranks")

    def _ask_python(self, contender: Contender, train: Rows, X_test: Any) -> Answer:
        estimator, X, Y = self._fresh(contender, "native"), self._data.X[train], self._data.Y[train]
        if contender.kind == "foreign":
            X_test = X_test.copy()  # It might write into rows that later cells read.
        start = process_time()
        estimator.fit(X, Y)
        fitted = process_time()
        scores, ranks_only = foreign.answer(estimator, X_test)
        scored = process_time()
        if contender.kind == "foreign":
            scores = foreign.as_matrix(scores, estimator, Y.shape[1])
        return Answer(scores, fitted - start, scored - fitted, ranks_only)

    def _fresh(self, contender: Contender, engine: str) -> Any:
        estimator = deepcopy(contender.estimators[engine])
        if getattr(estimator, "nominal", False) is None:
            estimator.nominal = self._data.nominal
        return estimator


def _checksum(scores: NDArray[np.float64]) -> int:
    return zlib.crc32(np.ascontiguousarray(scores).data)


def largest_difference(scores: NDArray[np.float64], others: NDArray[np.float64]) -> float:
    """Infinite where only one side has a number, so that NaN is never taken for agreement."""
    differs = (scores != others) & ~(np.isnan(scores) & np.isnan(others))
    gaps = np.abs(scores[differs] - others[differs])
    return float(np.where(np.isnan(gaps), np.inf, gaps).max(initial=0.0))


def _status_of(error: Exception, engine: str) -> str:
    if engine == "meka":
        from mekatwin_bridge import JavaError, JavaTimeout, JavaUnavailable

        if isinstance(error, JavaUnavailable):
            raise error  # Every other Java cell would fail too.
        if isinstance(error, JavaTimeout):
            return failure("timeout", error)
        if isinstance(error, JavaError):
            return failure(CRASHED if str(error).startswith("The JVM died") else "java-error", error)
    kind = CRASHED if isinstance(error, MemoryError | OSError) else "error"
    return failure(kind, f"{type(error).__name__}: {error}")


def needs_kernels(contender: Contender, engine: str, measuring: Measuring) -> bool:
    """Whether its cells run a native method."""
    return contender.kind == "named" and (engine == "native" or measuring.against_twin)


def has_trees(contender: Contender) -> bool:
    """Whether it is a native method on J48, which has a kernel of its own for missing values."""
    return contender.kind == "named" and hasattr(contender.estimators["native"], "format_trees")


def load_kernels(of_methods: bool, missing_values: bool = False) -> None:
    """Compile the kernels of the measures, and of the native methods, or load them from the cache."""
    measure_all([[0, 1], [1, 0]], [[0.5, 0.5], [0.5, 0.5]], names=MEASURES)
    if of_methods:
        import mekatwin_native

        mekatwin_native.compile_kernels(missing_values=missing_values)
