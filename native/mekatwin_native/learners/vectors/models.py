"""A batch of models, kept family by family."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from mekatwin_native.core.answers import Answers, one_answer_a_row
from mekatwin_native.core.learner import Models
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Query
from mekatwin_native.learners.vectors.products import ColumnBlock, dot_products, lines_of
from mekatwin_native.learners.vectors.scaling import Scaling

_NO_AND_YES = np.arange(3, dtype=np.int64), np.arange(2, dtype=np.int64), np.ones(2)


class Planes(NamedTuple):
    """Linear machines. An output is a row's dot product with the machine's weights, plus its bias."""

    scaling: Scaling
    weights: Rows
    bias: np.ndarray

    def results_a_row(self) -> int:
        return 0

    def outputs(self, machines: np.ndarray, lines: np.ndarray, block: ColumnBlock) -> np.ndarray:
        """The outputs, of shape (machines, rows). `lines[i]` locates the extra columns of `machines[i]`."""
        sums = np.empty((len(machines), block.end - block.first))
        dot_products(self.scaling, self.weights, machines, lines, block, sums)
        sums += self.bias[machines, np.newaxis]
        return sums

    def extras_read(self, task: np.ndarray, shown: np.ndarray) -> np.ndarray:
        """Given each machine's task: for each task, the extra columns that have a weight."""
        column, reads = self.scaling.column[self.weights.columns], np.zeros_like(shown)
        owner = task.repeat(np.diff(self.weights.start))
        reads[owner[column < 0], ~column[column < 0]] = True
        return reads


class FamilyModels(Protocol):
    """The models of one family, numbered from 0. `lines[i]` is `Query.extra_index` for `models[i]`."""

    @property
    def n_classes(self) -> np.ndarray | int:
        """Of each model, or of all."""

    @property
    def is_binary_and_certain(self) -> bool:
        """Whether each has two classes, and gives one of them a probability of 1."""

    def classify(self, query: Query, models: np.ndarray, lines: np.ndarray, classes: np.ndarray) -> None:
        """Write each model's class for each row. It is asked only if binary and certain."""

    def distributions(self, query: Query, models: np.ndarray, lines: np.ndarray) -> list[np.ndarray]:
        """For each model, a matrix of rows × classes."""

    def extras_read(self, shown: np.ndarray) -> np.ndarray: ...


class Families(Models):
    def __init__(self, n_models: int) -> None:
        self.families: list[FamilyModels] = []
        self.family, self.place = np.empty(n_models, np.int64), np.empty(n_models, np.int64)
        self.is_binary_and_certain = True

    def add(self, members: np.ndarray, trained: FamilyModels) -> None:
        self.family[members], self.place[members] = len(self.families), np.arange(len(members))
        self.families.append(trained)
        self.is_binary_and_certain &= trained.is_binary_and_certain

    def _runs(self, models: np.ndarray) -> Iterator[tuple[FamilyModels, slice]]:
        """Yield each run of consecutive models that belong to one family."""
        family = self.family[models]
        ends = [*(1 + np.flatnonzero(family[1:] != family[:-1])).tolist(), len(models)]
        for first, end in zip([0, *ends], ends if len(models) else (), strict=False):
            yield self.families[family[first]], slice(first, end)

    def distributions(self, query: Query, models: np.ndarray) -> Answers:
        if self.is_binary_and_certain:
            first = np.zeros(len(models), np.int64)
            return Answers(first, first + 2, self.classify(query, models), *_NO_AND_YES)
        position, lines, matrices = self.place[models], lines_of(query, models), []
        for trained, run in self._runs(models):
            matrices += trained.distributions(query, position[run], lines[run])
        return one_answer_a_row(matrices, query.n_rows)

    def classes_a_row(self, query: Query, models: np.ndarray) -> int:
        if self.is_binary_and_certain:
            return 0
        return max(int(np.max(trained.n_classes)) for trained, _ in self._runs(models))

    def classify(self, query: Query, models: np.ndarray) -> np.ndarray:
        if not self.is_binary_and_certain:
            return super().classify(query, models)
        position, lines = self.place[models], lines_of(query, models)
        classes = np.empty((len(models), query.n_rows), np.int32)
        for trained, run in self._runs(models):
            trained.classify(query, position[run], lines[run], classes[run])
        return classes

    def extras_read(self, shown: np.ndarray) -> np.ndarray:
        reads = np.empty_like(shown)
        for number, trained in enumerate(self.families):
            members = np.flatnonzero(self.family == number)
            reads[members] = trained.extras_read(shown[members])
        return reads
