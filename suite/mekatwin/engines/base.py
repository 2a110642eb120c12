"""What every engine does."""

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, Self

from mekatwin.data import Dataset, Header
from mekatwin.engines.replies import Kind, Reply, Status
from mekatwin.methods import MethodSpec

_OF_THE_MACHINE = {"MemoryError", "OSError", "CompilationError", "JavaCrashed", "JavaUnavailable"}
OUT_OF_RESOURCES = r"MemoryError|bad_alloc|out of memory|allocate memory|can't start new thread"
"""For libraries that say so only in words."""


class Task(NamedTuple):
    """Rows to train on, and rows to score."""

    X: Any
    Y: Any
    X_test: Any
    nominal: Mapping[int, int]
    test_key: Hashable = None
    """Tasks that follow one another with the same key, unless it is None, have the same test rows."""
    seed: int | None = None
    """For the method's random choices, in place of its own seed."""
    decide: bool = False
    """Whether the answer should have the labels that the method itself predicts."""
    header: Header | None = None
    """None for bare arrays."""
    weights: tuple[Any, Any] = (None, None)
    """Of the training rows, and of the test rows, from which a semi-supervised method learns too."""
    sparse_rows: tuple[Any, Any] = (None, None)
    """Of each of those rows, if the header's storage is mixed."""

    @classmethod
    def of(cls, train: Dataset, test: Dataset, **settings: Any) -> Self:
        header = train.header
        if "mixed" in (train.storage, test.storage) or train.storage != test.storage:
            header = replace(header, storage="mixed")
            settings["sparse_rows"] = train.is_sparse_row, test.is_sparse_row
        weights = train.weights, test.weights
        return cls(train.X, train.Y, test.X, train.nominal, header=header, weights=weights, **settings)


class Engine(ABC):
    @abstractmethod
    def make(self, spec: MethodSpec, task: Task) -> Any:
        """A new, unfitted estimator that has been told all that the engine knows of the task."""

    @abstractmethod
    def check(self, spec: MethodSpec, task: Task) -> None:
        """Raise `InputError`, without training, if the method cannot run on such rows."""

    @abstractmethod
    def answer(self, spec: MethodSpec, task: Task) -> Reply:
        """Train and score, and time both. A failure of the method is returned, and not raised."""


def status_of(error: BaseException, *, ran_only_our_code: bool = False) -> Status:
    """Our estimators refuse by ValueError, so any other exception from them alone is our mistake."""
    is_our_mistake = ran_only_our_code and not isinstance(error, ValueError)
    kind = Kind.CRASHED if is_our_mistake or _blames_the_machine(error) else Kind.ERROR
    return Status.of(kind, f"{type(error).__name__}: {error}")


def _blames_the_machine(error: BaseException) -> bool:
    """Also where a wrapper has raised another exception for it. By name, so as to import neither engine."""
    causes = [error]
    for cause in causes:
        classes = {cls.__name__ for cls in type(cause).__mro__}
        if classes & _OF_THE_MACHINE or re.search(OUT_OF_RESOURCES, str(cause)):
            return True
        if (deeper := cause.__cause__ or cause.__context__) and deeper not in causes:
            causes.append(deeper)
    return False
