"""A training set with its test rows, and the answers that it gets."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from mekatwin.data import Dataset
from mekatwin.measures import PAPER_MEASURES
from mekatwin.parity.pairs import Pair, Side
from mekatwin.runs import Experiment
from mekatwin.runs.cells import Measuring, failure, largest_difference
from mekatwin.runs.contenders import CONTROL
from mekatwin.runs.plan import Plan, make_plan

Part = Literal["test rows", "labels", "features", "training rows"]
Place = tuple[str, int, int, int]
"""Dataset, fold, repeat and size."""

_MEASURING = Measuring(PAPER_MEASURES, threshold=0.5)


@dataclass(frozen=True)
class Case:
    train: Dataset
    test: Dataset

    @property
    def shape(self) -> dict[Part, int]:
        return {
            "training rows": len(self.train.Y),
            "test rows": len(self.test.Y),
            "features": self.train.X.shape[1],
            "labels": self.train.Y.shape[1],
        }

    def keeping(self, part: Part, kept: Sequence[int]) -> "Case":
        match part:
            case "training rows":
                return Case(_rows(self.train, kept), self.test)
            case "test rows":
                return Case(self.train, _rows(self.test, kept))
        cut = _labels if part == "labels" else _features
        return Case(cut(self.train, kept), cut(self.test, kept))


def _rows(data: Dataset, kept: Any) -> Dataset:
    return replace(data, X=data.X[kept], Y=data.Y[kept])


def _labels(data: Dataset, kept: Sequence[int]) -> Dataset:
    return replace(data, Y=data.Y[:, kept], label_names=[data.label_names[label] for label in kept])


def _features(data: Dataset, kept: Sequence[int]) -> Dataset:
    categories = {new: data.categories[old] for new, old in enumerate(kept) if old in data.categories}
    names = [data.feature_names[column] for column in kept]
    return replace(data, X=data.X[:, kept], feature_names=names, categories=categories)


def plan_splits(experiment: Experiment) -> Plan:
    """The plan of an experiment's splits alone, which needs no Java: one cell each."""
    return make_plan(replace(experiment, methods=[CONTROL], engines=None))


def places(plan: Plan) -> list[Place]:
    return [(cell.dataset, cell.fold, cell.repeat, cell.size) for cell in plan.cells]


def cases(plan: Plan) -> Iterator[tuple[Place, Case]]:
    for place in places(plan):
        problem = plan.problems[place[0]]
        train, test = problem.splitter.rows(*place[1:])
        yield place, Case(_rows(problem.data, train), _rows(problem.data, test))


class Answer(NamedTuple):
    side: Side
    scores: np.ndarray | None = None

    @classmethod
    def of(cls, case: Case, scores: np.ndarray, seconds: float | None, ranks_only: bool = False) -> "Answer":
        status, measures = _MEASURING.apply(case.test.Y, scores, case.train.Y, ranks_only)
        return cls(Side(status, measures, seconds), scores)


@dataclass(frozen=True)
class Trial:
    """A case with both its answers."""

    case: Case
    java: Answer
    tested: Answer
    tolerance: float | None

    def pair(self) -> Pair:
        gap = np.nan
        if self.java.side.measures and self.tested.side.measures:
            assert self.java.scores is not None and self.tested.scores is not None
            gap = largest_difference(self.java.scores, self.tested.scores)
        return Pair(self.java.side, self.tested.side, gap, self.tolerance)


@dataclass(frozen=True)
class Original:
    """A Java method."""

    text: str
    """As the user named it."""
    estimator: Any

    def ask(self, case: Case, time_limit: float | None = None) -> Answer:
        from mekatwin_bridge import JavaError, JavaTimeout

        estimator = self._fresh(case)
        estimator.time_limit = min(estimator.time_limit, time_limit or np.inf)
        try:
            timed = estimator.fit_and_score(case.train.X, case.train.Y, case.test.X)
        except JavaTimeout as error:
            return Answer(Side(failure("timeout", error)))
        except (JavaError, ValueError) as error:
            return Answer(Side(failure("java-error", error)))
        return Answer.of(case, timed.scores, timed.fit_seconds + timed.predict_seconds, timed.kind == "ranks")

    def trees(self, case: Case) -> list[str] | None:
        if not hasattr(self.estimator, "format_trees"):
            return None
        return list(self._fresh(case).fit(case.train.X, case.train.Y).format_trees())

    def _fresh(self, case: Case) -> Any:
        return deepcopy(self.estimator).set_params(nominal=case.train.nominal)
