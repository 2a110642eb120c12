"""A training set with its test rows, and the answers that it gets."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any, Literal, NamedTuple

import numpy as np

from mekatwin.data import Dataset
from mekatwin.measures import PAPER_MEASURES
from mekatwin.parity.pairs import Pair, Side
from mekatwin.runs import Experiment
from mekatwin.runs.cells import Measuring, failure, largest_difference
from mekatwin.runs.contenders import CONTROL
from mekatwin.runs.notation import read_call
from mekatwin.runs.plan import PAPER_SIZES, Plan, make_plan
from mekatwin.runs.problems import load_problems

Part = Literal["test rows", "labels", "features", "training rows"]
Place = tuple[str, int, int, int]
"""Dataset, fold, repeat and size."""

# Trees of the paper's sizes are seldom deep enough to show a fault in their pruning.
PORT_SIZES = (*PAPER_SIZES, 128, 256)
_MEASURING = Measuring(PAPER_MEASURES, threshold=0.5)


@dataclass(frozen=True)
class Case:
    train: Dataset
    test: Dataset
    seed: int | None = None
    """For both sides' random choices, in place of their own seeds."""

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
                return replace(self, train=_rows(self.train, kept))
            case "test rows":
                return replace(self, test=_rows(self.test, kept))
        cut = _labels if part == "labels" else _features
        return replace(self, train=cut(self.train, kept), test=cut(self.test, kept))


def _rows(data: Dataset, kept: Any) -> Dataset:
    return replace(data, X=data.X[kept], Y=data.Y[kept])


def _labels(data: Dataset, kept: Sequence[int]) -> Dataset:
    return replace(data, Y=data.Y[:, kept], label_names=[data.label_names[label] for label in kept])


def _features(data: Dataset, kept: Sequence[int]) -> Dataset:
    categories = {new: data.categories[old] for new, old in enumerate(kept) if old in data.categories}
    names = [data.feature_names[column] for column in kept]
    return replace(data, X=data.X[:, kept], feature_names=names, categories=categories)


def plan_splits(experiment: Experiment, default_sizes: Sequence[int] = PORT_SIZES) -> Plan:
    """The plan of an experiment's splits alone, which needs no Java: one cell each.

    Of the default sizes, it takes those that every pool can fill.
    """
    if experiment.sizes is None:
        problems = load_problems(experiment).values()
        if all(problem.splitter.protocol == "nested" for problem in problems):
            pool = min(len(problem.data.Y) for problem in problems) // experiment.folds
            sizes = [size for size in default_sizes if size <= pool] or default_sizes[:1]
            experiment = replace(experiment, data=[problem.data for problem in problems], sizes=sizes)
    return make_plan(replace(experiment, methods=[CONTROL], engines=None))


def places(plan: Plan) -> list[Place]:
    return [(cell.dataset, cell.fold, cell.repeat, cell.size) for cell in plan.cells]


def cases(plan: Plan, *, seeded: bool = False) -> Iterator[tuple[Place, Case]]:
    for place in places(plan):
        problem = plan.problems[place[0]]
        train, test = problem.splitter.rows(*place[1:])
        seed = _seed(plan, place) if seeded else None
        yield place, Case(_rows(problem.data, train), _rows(problem.data, test), seed)


def _seed(plan: Plan, place: Place) -> int:
    """A cell's own seed. With one seed, Java draws the same bootstrap positions in every cell, and the
    luck of that draw, which no number of repeats averages out, would be taken for the port's bias.

    It is a hash, since the members of an ensemble take consecutive seeds.
    """
    name = "/".join(map(str, (plan.experiment.seed, *place[1:])))
    return int.from_bytes(sha256(name.encode()).digest()[:3])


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

    def seeded(self, seed: int | None) -> Any:
        """An unfitted copy, with the seed as its parameter unless the user fixed that, or for {seed}."""
        estimator = deepcopy(self.estimator)
        if seed is None:
            return estimator
        for name, value in estimator.get_params().items():
            if isinstance(value, str):
                setattr(estimator, name, value.replace("{seed}", str(seed)))
            elif name == "seed" and "seed" not in read_call(self.text).parameters:
                estimator.seed = seed
        return estimator

    def _fresh(self, case: Case) -> Any:
        return self.seeded(case.seed).set_params(nominal=case.train.nominal)
